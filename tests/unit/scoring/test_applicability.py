"""Which metrics apply to which graphs, and format-independent scores."""

import json
import unicodedata

import pytest

from mrp_suite import evaluate, read, write
from support.scoring import build_record

PENMAN_WITH_WIKI = (
    '# ::id 1 ::date 2020\n# ::snt Bergen waits.\n(w / wait-01 :ARG1 (c / city :wiki "Bergen"))\n'
)
PENMAN_WITHOUT_WIKI = "# ::id 1\n(w / wait-01 :ARG1 (c / city))\n"
ANCHORED_NODES = [{"id": 0, "label": "owl", "anchors": [{"from": 0, "to": 3}]}]


@pytest.mark.parametrize(
    ("framework", "arguments"),
    [
        *((name, ["--metric", metric]) for name in ("amr", "drg") for metric in ("edm", "ucca", "sdp")),
        ("eds", ["--metric", "ucca"]),
        ("eds", ["--metric", "sdp"]),
        ("ucca", ["--metric", "edm"]),
        ("ptg", ["--metric", "edm"]),
        ("drg", ["--metric", "smatch", "--breakdown"]),
        ("drg", ["--metric", "smatch", "--mask-names"]),
        ("eds", ["--metric", "smatch", "--analysis"]),
    ],
)
def test_metric_that_does_not_apply_is_an_error(mrp, write_files, framework, arguments):
    graphs = [build_record(1, "owl", framework=framework, input="Owl", nodes=ANCHORED_NODES)]
    failure = mrp("evaluate", *write_files(graphs, graphs), *arguments, status=1)
    assert f"does not apply to graph 1 ({framework})" in failure.stderr
    assert not failure.stdout


def test_anchored_metric_needs_anchors_in_gold(mrp, write_files):
    paths = write_files([build_record(1, "see", "owl")], [build_record(1, "see", "cat")])
    assert "no gold graph has any" in mrp("evaluate", *paths, "--metric", "edm", status=1).stderr


@pytest.mark.parametrize("metric", ["mrp", "smatch"])
def test_penman_scores_as_its_mrp_copy(write_files, tmp_path, metric):
    [penman_path] = write_files(PENMAN_WITH_WIKI, suffix="amr")
    write(read(penman_path), mrp_path := tmp_path / "copy.mrp")
    assert "Bergen" in json.loads(mrp_path.read_text())["nodes"][1]["values"]
    assert (
        evaluate(read(penman_path), read(mrp_path), metric).f1
        == evaluate(read(mrp_path), read(penman_path), metric).f1
        == 1
    )


def test_only_smatch_counts_wiki(mrp, write_files, run_evaluate):
    def count_properties(*arguments):
        return run_evaluate(PENMAN_WITH_WIKI, PENMAN_WITHOUT_WIKI, *arguments, suffix="amr")["properties"][
            "g"
        ]

    assert count_properties("--metric", "smatch") == 1
    assert count_properties("--metric", "smatch", "--no-wiki") == count_properties() == 0
    paths = write_files(PENMAN_WITH_WIKI, PENMAN_WITHOUT_WIKI, suffix="amr")
    assert "1 :wiki links" in mrp("evaluate", *paths).stderr
    assert "only the gold graphs have :wiki" in mrp("evaluate", *paths, "--metric", "smatch").stderr
    assert not mrp("evaluate", paths[0], paths[0], "--metric", "smatch").stderr
    assert "has no option 'no_wiki'" in mrp("evaluate", *paths, "--no-wiki", status=2).stderr
    assert "F1 1.000" in mrp("show", paths[1], "--gold", paths[0]).stdout


def test_graph_without_a_framework_needs_the_same_flavor(mrp, write_files):
    paths = write_files([build_record(1, "owl", framework="eds")], [build_record(1, "owl", flavor=0)])
    assert "has flavor 1 and system graph 1 has flavor 0" in mrp("evaluate", *paths, status=1).stderr


def test_labels_and_values_are_compared_in_nfc(run_evaluate):
    composed = '(c / café :name (n / name :op1 "Zoë"))'
    assert run_evaluate(composed, unicodedata.normalize("NFD", composed), suffix="amr")["all"]["f"] == 1


def test_word_alignments_are_not_surplus_anchors(run_evaluate):
    gold = [build_record(1, "owl", framework="amr", input="Owl")]
    assert run_evaluate(gold, [build_record(1, "owl", input="Owl", nodes=ANCHORED_NODES)])["all"]["f"] == 1
