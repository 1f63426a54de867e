"""`mrp submit`, on the sample's gold graphs and on invalid variants of them."""

import html
import json
import os
from zipfile import ZipFile

import pytest
from msgspec.structs import replace

from mrp_suite import Anchor, Edge, Graph, read, write
from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.formats.mrp import dumps
from support.tiny_models import get_sample_path

INPUT = resolve_data_path("corpus:sample/input")
OUTPUTS = [get_sample_path(name, "dev") for name in ("amr", "drg", "eds", "ptg", "ucca")]


@pytest.fixture(autouse=True)
def _change_to_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def amr_graphs():
    return list(read(get_sample_path("amr", "dev")))


@pytest.fixture
def submit(mrp, tmp_path):
    """Submit graphs unmodified, and assert that an archive exists if and only if the command succeeds."""

    def run_submit(graphs, *arguments, status=0, input=INPUT):
        (tmp_path / "system.mrp").write_text("".join(f"{dumps(graph)}\n" for graph in graphs), "utf-8")
        result = mrp("submit", input, "system.mrp", "-o", "out.zip", *arguments, status=status)
        assert (tmp_path / "out.zip").exists() == (status == 0)
        return result

    return run_submit


@pytest.mark.slow
def test_graphs_are_merged_in_input_order(mrp):
    table = [line.split() for line in mrp("submit", INPUT, *OUTPUTS, "-o", "out.zip").stdout.splitlines()]
    assert table[1] == ["amr", "eng", "8", "8", "0"] and table[-1] == ["all", "40", "40", "0"]
    expected = [(item.id, target) for item in read(INPUT) for target in item.targets]
    assert [(graph.id, graph.framework) for graph in read("out.zip")] == expected
    assert "40 graph(s), 0 error(s), 0 warning(s)" in mrp("validate", "out.zip").stderr
    assert json.loads(mrp("evaluate", OUTPUTS[2], "out.zip", "--json").stdout)["all"]["f"] == 1
    with ZipFile("out.zip") as archive:
        assert archive.namelist() == ["README.md", "submission.mrp"]
        readme = " ".join(archive.read("README.md").decode().split())
    assert "| dev.mrp | eds | eng | model-labelled sample | 8 |" in readme


def test_archive_is_reproducible(mrp, tmp_path):
    mrp("submit", INPUT, *OUTPUTS, "-o", "first.zip")
    mrp("submit", INPUT, *map(os.path.relpath, reversed(OUTPUTS)), "-o", "second.zip")
    assert (tmp_path / "first.zip").read_bytes() == (tmp_path / "second.zip").read_bytes()
    with ZipFile("first.zip") as archive:
        assert {member.date_time for member in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": "other"}, "graph other: the input has no such id"),
        ({"id": "1", "extra": {"numbered": True}}, "this id is the graph's position"),
        ({"id": "dev-01", "input": None}, "duplicate of the amr graph at system.mrp:1"),
        ({"language": "deu"}, "its language is deu, but the input's is eng"),
        ({"framework": "dm"}, "the input's targets are ucca, eds, ptg, drg, amr, not dm"),
        ({"framework": None}, "the field framework is missing"),
        ({"input": "Another text."}, "its text differs from the input's at character 0"),
        ({"input": None, "extra": {"numbered": True}}, "neither an id nor a text"),
        ({"tops": []}, "0 tops rather than one"),
        ({"edges": [Edge(0, 99, "ARG0")]}, "99, which is not a node"),
    ],
)
def test_invalid_graph_is_rejected(submit, amr_graphs, change, message):
    stderr = submit([amr_graphs[0], replace(amr_graphs[1], **change)], "--partial", status=1).stderr
    assert message in stderr and "error: system.mrp:2: " in stderr


def test_missing_and_empty_graphs_require_partial(submit, amr_graphs):
    amr_graphs[1] = replace(amr_graphs[1], tops=[], nodes=[], edges=[])
    rejected_result = submit(amr_graphs, status=1, input=get_sample_path("amr", "dev"))
    assert "1 graph(s) are missing or empty, such as dev-02 (amr, eng)" in rejected_result.stderr
    assert "there is no graph to submit" in submit(amr_graphs[1:2], "--partial", status=1).stderr
    partial_result = submit(amr_graphs, "--partial")
    assert partial_result.stdout.splitlines()[-1].split() == ["all", "40", "7", "33"]
    assert "Left out: 1 empty graphs" in partial_result.stderr and len(list(read("out.zip"))) == 7


def test_header_is_normalized_and_non_mrp_fields_are_removed(submit, amr_graphs):
    graph = amr_graphs[0].copy()
    graph.extra = {"repaired": True, "numbered": True, "score": 0.5}
    graph.language, graph.time, graph.targets = "en", "yesterday", ["amr"]
    graph.nodes[0].anchors = [Anchor(0, 3)]
    stderr = submit([graph, replace(amr_graphs[1], language=None, input=None, time=None)], "--partial").stderr
    assert list(read("out.zip")) == amr_graphs[:2]
    for description in ("values of the field score", "alignments of nodes", "times that mtool cannot read"):
        assert f"Left out: 1 {description}" in stderr


def test_same_id_in_two_languages(submit, amr_graphs):
    pair = [replace(amr_graphs[0], language=language) for language in ("eng", "zho")]
    write(pair, "input.mrp")
    result = submit([replace(amr_graphs[0], language=None)], status=1, input="input.mrp")
    assert "its language is missing, but the input's is eng and zho" in result.stderr
    submit(reversed(pair), input="input.mrp")
    assert list(read("out.zip")) == pair


def test_plain_text_input_requires_targets_and_language(submit, amr_graphs, tmp_path):
    (tmp_path / "input.txt").write_text(amr_graphs[0].input)
    graphs = [replace(amr_graphs[0], id="1", time=None)]
    assert "--framework" in submit(graphs, status=1, input="input.txt").stderr
    assert "--language" in submit(graphs, "--framework", "amr", status=1, input="input.txt").stderr
    submit(graphs, "--framework", "amr", "--language", "en", input="input.txt")
    assert list(read("out.zip")) == [replace(graphs[0], time="1980-01-01")]


def test_input_with_conflicting_texts_is_rejected(submit, amr_graphs):
    write([Graph("1", language="eng", targets=["amr"], input=text) for text in "ab"], "input.mrp")
    assert (
        "input 1 has a different text at input.mrp:1"
        in submit(amr_graphs, status=1, input="input.mrp").stderr
    )


def test_invalid_output_paths_are_usage_errors(mrp):
    assert "has to end in .zip" in mrp("submit", INPUT, *OUTPUTS, "-o", "out.tgz", status=2).stderr
    assert "mrp submit" in mrp("convert", OUTPUTS[0], "out.zip", status=2).stderr
    mrp("submit", INPUT, *OUTPUTS, "-o", "out.zip")
    assert "is also an input" in mrp("submit", INPUT, "out.zip", "-o", "out.zip", status=2).stderr


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"README": b""}, "exactly one *.mrp file, but this archive has none"),
        ({"a.mrp": b"", "b/c.mrp": b""}, "has 2: a.mrp, b/c.mrp"),
        ({"a.mrp": '{"id": "é"}'.encode("latin-1")}, "not UTF-8"),
        ({"a.mrp": b'{"id": "1"}\n{'}, "other.zip/a.mrp:2: not one complete JSON object"),
    ],
)
def test_invalid_archive_contents_are_rejected(mrp, members, message):
    with ZipFile("other.zip", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    assert message in mrp("stats", "other.zip", status=1).stderr


def test_corrupt_archive_is_rejected(mrp, tmp_path):
    mrp("submit", INPUT, *OUTPUTS, "-o", "out.zip")
    content = (tmp_path / "out.zip").read_bytes()
    for corrupt_content in (content[:-100], content[:1000] + bytes(20) + content[1020:]):
        (tmp_path / "out.zip").write_bytes(corrupt_content)
        assert "out.zip" in mrp("validate", "out.zip", status=1).stdout


def test_validate_warns_about_invalid_mtool_time(mrp, amr_graphs):
    with ZipFile("other.zip", "w") as archive:
        archive.writestr("a.mrp", dumps(replace(amr_graphs[0], time="1 June")))
    assert "the time is not like 2020-06-01" in mrp("validate", "other.zip").stdout


def test_archive_in_corpus_directory_is_skipped(mrp, amr_graphs):
    write(amr_graphs, "corpus/amr.mrp")
    mrp("submit", INPUT, *OUTPUTS, "-o", "corpus/out.zip")
    assert list(read("corpus")) == amr_graphs


def test_readme_escapes_user_text(submit, amr_graphs):
    provenance = r"<img src=x> [a](b) *c* _d_ `e` \| &amp; https://example.org"
    submit([replace(amr_graphs[0], provenance=provenance)], "--partial")
    with ZipFile("out.zip") as archive:
        cell = archive.read("README.md").decode().splitlines()[-1].split("|")[4].strip()
    assert html.unescape(cell) == provenance
    assert set(cell).isdisjoint("<>[]*_`\\:")


def test_mrp_conventions_are_applied(submit, amr_graphs):
    graph = amr_graphs[0].copy()
    graph.nodes[0].properties.append("wiki")
    graph.nodes[0].values.append("Oslo")
    assert "Left out: 1 :wiki links" in submit([graph], "--partial").stderr
    assert list(read("out.zip")) == amr_graphs[:1]
