"""The gold graphs of the real corpora are valid, and decoding inverts their encoding."""

import pytest

from mrp_suite.formats import read
from support.frameworks import assert_round_trips, prepare_examples


@pytest.mark.parametrize(
    "path",
    [
        *(f"{corpus}/dev.mrp.gz" for corpus in ("ucca-eng", "ucca-deu", "eds-eng", "drg-eng", "drg-deu")),
        *("ptg-ces/dev.mrp.gz", "ptg-ces/train.mrp.gz", "ptg-eng/dev.mrp.gz"),
        *("amr-little-prince/dev.amr", "amr-massive/dev.amr", "amr-bio/dev.amr.gz"),
    ],
)
def test_corpus_graphs_round_trip(data, path):
    assert_round_trips(prepare_examples(list(read(data / path))[:200]))


def test_shared_task_graphs_round_trip(format_samples):
    for path in [*(format_samples / "mrp2020").iterdir(), format_samples / "mrp2019" / "lpps.mrp.gz"]:
        graphs = list(read(path))
        for name in {graph.framework for graph in graphs}:
            assert_round_trips(prepare_examples([graph for graph in graphs if graph.framework == name]))


def test_gold_corpora_are_valid(mrp, data):
    paths = [path for pattern in ("*/dev.mrp.gz", "*/dev.amr*") for path in data.glob(pattern)]
    # The SemEval-2019 release of UCCA repeats two primary edges as remote ones, which `validate` reports.
    paths = [path for path in paths if path.parent.name != "ucca-semeval-eng-wiki"]
    assert paths
    for path in paths:
        mrp("validate", path)
