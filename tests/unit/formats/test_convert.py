"""The `mrp convert` command."""

import json

import pytest

from mrp_suite.formats import read

PENMAN_TEXT = '# ::id a/1\n(c / city :wiki "Oslo")\n# ::id b\n(t / town)\n'


@pytest.fixture
def input_path(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.amr").write_text(PENMAN_TEXT)
    return tmp_path / "in" / "a.amr"


def test_converts_standard_streams_and_reports_dropped_items(mrp):
    result = mrp(
        "convert", "-", "-", "--from", "amr", "--language", "nor", "--mrp-conventions", input=PENMAN_TEXT
    )
    graph = json.loads(result.stdout.splitlines()[0])
    assert (graph["language"], graph["nodes"]) == ("nor", [{"id": 0, "label": "city"}])
    assert "1 :wiki links" in result.stderr
    assert "2 graph(s) have no sentence" in result.stderr
    for flags in ([], ["--keep-all"]):
        assert '"Oslo"' in mrp("convert", "-", "--from", "amr", *flags, input=PENMAN_TEXT).stdout


@pytest.mark.parametrize(
    ("name", "text"),
    [("t.tsv", 'b\t"A\ttown"\n'), ("t.txt", 'b\t"A\ttown"\n'), ("t.mrp", '{"id": "b", "input": "A\\ttown"}')],
)
def test_text_option_supplies_sentences_by_id(mrp, input_path, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    result = mrp("convert", input_path, tmp_path / "out.mrp.gz", "--text", tmp_path / name)
    assert [graph.input for graph in read(tmp_path / "out.mrp.gz")] == [None, "A\ttown"]
    assert "1 graph(s) have no sentence in" in result.stderr


def test_text_file_without_matching_ids_is_rejected(mrp, input_path, tmp_path):
    (tmp_path / "t.tsv").write_text("z\tSomething\n")
    assert "it has z, not b" in mrp("convert", input_path, "--text", tmp_path / "t.tsv", status=1).stderr


def test_filters_by_language_and_framework(mrp):
    lines = "".join(
        f'{{"id": "{index}", "language": "{code}"}}\n' for index, code in enumerate(["eng", "ces"])
    )
    assert json.loads(mrp("convert", "-", "--only-language", "ces", input=lines).stdout)["id"] == "1"
    result = mrp("convert", "-", "--only-framework", "amr", input=lines, status=1)
    assert "no graph to convert" in result.stderr


def test_output_directory_gets_one_file_per_graph(mrp, input_path, tmp_path):
    mrp("convert", input_path, f"{tmp_path}/out/", "--to", "amr")
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["a%2F1.amr", "b.amr"]
    assert [graph.id for graph in read(tmp_path / "out")] == ["a/1", "b"]


def test_input_is_never_overwritten(mrp, input_path):
    assert "also an input" in mrp("convert", input_path, input_path, status=2).stderr
    assert "in the input directory" in mrp("convert", input_path.parent, input_path, status=2).stderr
    assert "not empty" in mrp("convert", input_path, input_path.parent, "--to", "amr", status=2).stderr
    assert input_path.read_text() == PENMAN_TEXT


def test_failure_preserves_existing_output(mrp, input_path, tmp_path):
    input_path.write_text(PENMAN_TEXT + "(broken")
    (output := tmp_path / "out.mrp").write_text("old")
    assert "a.amr:5:1" in mrp("convert", input_path, output, status=1).stderr
    assert output.read_text() == "old"


def test_failure_leaves_no_partial_directory(mrp, input_path, tmp_path):
    input_path.write_text(PENMAN_TEXT + "(broken")
    mrp("convert", input_path, f"{tmp_path}/out/", "--to", "amr", status=1)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_invalid_output_formats_are_usage_errors(mrp, input_path):
    assert "only read" in mrp("convert", input_path, "--to", "pmb", status=2).stderr
    assert "did you mean 'conllu'" in mrp("convert", input_path, "--to", "conll", status=2).stderr
    assert "cannot infer the format" in mrp("convert", input_path, "out.xyz", status=2).stderr


def test_unsupported_fields_are_reported(mrp):
    line = '{"id": 1, "source": "web", "genre": "chat", "nodes": [{"id": 0, "label": "hi", "score": 1}]}'
    result = mrp("convert", "-", "--to", "amr", input=line)
    assert result.stdout == "# ::id 1\n# ::source web\n# ::genre chat\n(h / hi)\n\n"
    assert [line for line in result.stderr.splitlines() if "Left out" in line] == [
        "Left out: 1 values of the field score"
    ]
