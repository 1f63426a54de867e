import json

import pytest

from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.formats import read
from support.alignment import format_alignments

AMR_PATH = resolve_data_path("corpus:sample/amr/dev")


def test_overlay_round_trips_alignment(mrp, tmp_path):
    mrp("align", AMR_PATH, "-o", tmp_path / "aligned.mrp")
    mrp("align", AMR_PATH, "--overlay", "-o", tmp_path / "overlay.mrp")
    mrp("align", AMR_PATH, "--given", tmp_path / "overlay.mrp", "-o", tmp_path / "again.mrp")
    aligned = list(read(tmp_path / "aligned.mrp"))
    assert all(node.anchors for graph in aligned for node in graph.nodes)
    assert list(read(tmp_path / "again.mrp")) == aligned
    overlay = next(read(tmp_path / "overlay.mrp"))
    assert (overlay.framework, overlay.edges, overlay.nodes[0].label) == ("alignment", [], None)


def test_penman_output_has_isi_markers(mrp):
    assert "open-01~e.2" in mrp("align", AMR_PATH, "--to", "amr").stdout


@pytest.mark.slow
def test_train_graphs_affect_alignment_but_are_not_written(mrp, tmp_path):
    def write_corpus(name, *pairs):
        (tmp_path / name).write_text("".join(f"# ::snt {text}\n(x / {label})\n\n" for text, label in pairs))
        return tmp_path / name

    graphs = write_corpus("one.amr", ("tuolla koira", "dog"))
    extra = write_corpus("more.amr", ("koira", "dog"), ("tuolla kissa", "cat"), ("kissa", "cat"))
    for flags, expected in (([], "dog=tuolla"), (["--train", extra], "dog=koira")):
        mrp("align", graphs, "--language", "fin", *flags, "-o", tmp_path / "out.mrp")
        assert [format_alignments(graph) for graph in read(tmp_path / "out.mrp")] == [[expected]]


def test_companion_tokens_are_used(mrp, tmp_path):
    (tmp_path / "in.amr").write_text('# ::id 1\n# ::snt New York\n(n / name :op1 "New" :op2 "York")\n')
    (tmp_path / "in.conllu").write_text(
        "# sent_id = 1\n# text = New York\n1\tNew York\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
    )
    mrp("align", tmp_path / "in.amr", "--companion", tmp_path / "in.conllu", "-o", tmp_path / "out.mrp")
    assert format_alignments(next(read(tmp_path / "out.mrp"))) == [
        "name=New York",
        "New=New York",
        "York=New York",
    ]


def test_replaced_anchors_and_empty_sentences_are_reported(mrp):
    assert "anchors, which are replaced" in mrp("align", "-", input=mrp("align", AMR_PATH).stdout).stderr
    empty = json.dumps({"id": "7", "input": "", "nodes": [{"id": 0, "label": "cat"}]})
    assert "such as 7, have unaligned nodes" in mrp("align", "-", input=empty).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-"], 1, "graph 7 has no input text"),
        ([AMR_PATH, "--aligner", "given"], 1, "found no alignments"),
        ([resolve_data_path("corpus:sample/eds/dev")], 2, "anchors of eds are part of its graphs"),
        ([AMR_PATH, "--given", "absent.mrp"], 1, "absent.mrp"),
        ([AMR_PATH, "--aligner", "rule"], 2, "did you mean 'rules'"),
        ([AMR_PATH, "--aligner", "em", "--given", AMR_PATH], 2, "--given needs"),
        ([AMR_PATH, "--overlay", "--to", "amr"], 2, "only be written as MRP"),
    ],
)
def test_invalid_arguments_are_reported(mrp, arguments, status, message):
    assert message in mrp("align", *arguments, status=status, input='{"id": 7}').stderr


def test_output_inside_input_directory_is_rejected(mrp, tmp_path):
    result = mrp("align", AMR_PATH, "--train", tmp_path, "-o", tmp_path / "out.mrp", status=2)
    assert "lies in the input directory" in result.stderr
    assert "only one of the files" in mrp("align", "-", "--train", "-", status=2).stderr


CITY_AMR = """# ::id b ::annotator X
# ::snt Bergen waits.
(w / wait-01 :ARG1 (c / city :wiki "Bergen" :quant 1 :name (n / name :op1 "Bergen")))
"""


def test_wiki_and_metadata_are_kept(mrp, tmp_path):
    (tmp_path / "in.amr").write_text(CITY_AMR)
    result = mrp("align", tmp_path / "in.amr", "--to", "amr")
    assert all(part in result.stdout for part in ("# ::annotator X\n", ':wiki "Bergen"', "wait-01~e.1"))
    assert "Left out" not in result.stderr


def test_overlay_uses_properties_of_mrp_conventions(mrp, tmp_path):
    (tmp_path / "in.amr").write_text(CITY_AMR)
    assert json.loads(mrp("align", tmp_path / "in.amr", "--overlay").stdout)["nodes"][1]["properties"] == [
        "quant"
    ]
    overlay = {"id": "b", "nodes": [{"id": 1, "anchorings": [[{"from": 12, "to": 13}]]}]}
    (tmp_path / "overlay.mrp").write_text(json.dumps(overlay))
    city = json.loads(mrp("align", tmp_path / "in.amr", "--given", tmp_path / "overlay.mrp").stdout)["nodes"][
        1
    ]
    assert (city["properties"], city["anchorings"]) == (["wiki", "quant"], [[], [{"from": 12, "to": 13}]])


def test_overlay_rejects_id_with_two_sentences(mrp, tmp_path):
    (tmp_path / "in.amr").write_text(
        "".join(f"# ::id 1\n# ::snt {word}\n(x / {word})\n" for word in ("go", "stop"))
    )
    (tmp_path / "overlay.mrp").write_text('{"id": "1", "nodes": [{"id": 0, "anchors": [{"#": 0}]}]}')
    result = mrp("align", tmp_path / "in.amr", "--given", tmp_path / "overlay.mrp", status=1)
    assert "the id has two sentences, 'go' and 'stop'" in result.stderr
