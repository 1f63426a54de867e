import runpy
from pathlib import Path

import pytest

from mrp_suite import config

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "alignment.py"


@pytest.mark.parametrize(
    ("corpus", "splits", "min_accuracy"),
    [("amr-little-prince", ("train", "dev", "test"), 0.95), ("drg-eng", ("dev",), 0.92)],
)
def test_combined_aligner_matches_gold_dev_alignments(data, corpus, splits, min_accuracy):
    benchmark = runpy.run_path(str(BENCHMARK))
    pattern, iter_records = benchmark["CORPORA"][corpus]
    graphs, sentences = benchmark["load_corpus"]([data / corpus / pattern.format(split) for split in splits])
    aligned = config.build("aligner", "combined").align(graphs, sentences)
    assert all(node.anchors for graph in aligned for node in graph.nodes)
    is_correct = [
        record.is_correct
        for record in iter_records(data / corpus, "dev", {graph.id: graph for graph in aligned})
    ]
    assert sum(is_correct) / len(is_correct) >= min_accuracy
