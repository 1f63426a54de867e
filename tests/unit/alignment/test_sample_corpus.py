"""The built-in sample corpus on which the demo and the tests train."""

from collections import Counter

import pytest

from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.formats import read
from support.alignment import read_sample

FRAMEWORKS = ("ucca", "eds", "ptg", "drg", "amr")


@pytest.mark.parametrize("split", ["train", "dev"])
@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_sample_is_valid_parallel_and_has_provenance(mrp, framework, split):
    path = resolve_data_path(f"corpus:sample/{framework}/{split}")
    assert "warning:" not in mrp("validate", path).output.lower()
    graphs = list(read(path))
    sentences = [(graph.id, graph.input) for graph in read(resolve_data_path(f"corpus:sample/amr/{split}"))]
    assert [(graph.id, graph.input) for graph in graphs] == sentences
    headers = {(graph.framework, graph.language, graph.provenance) for graph in graphs}
    assert headers == {(framework, "eng", "model-labelled sample")}


def test_sample_covers_remote_edges_discontinuity_reentrancy_and_cycles():
    ucca = read_sample("ucca")
    assert any(edge.has_flag("remote") for graph in ucca for edge in graph.edges)
    assert any(
        node.anchors[-1].start > node.anchors[0].end + 1
        for graph in ucca
        for node in graph.nodes
        if node.anchors
    )
    assert any(max(Counter(edge.target for edge in graph.edges).values()) > 1 for graph in read_sample("amr"))
    (relative_clause,) = (
        graph for graph in read_sample("ptg") if graph.input == "The woman who called left."
    )
    assert {(2, 3), (3, 4), (4, 2)} <= {(edge.source, edge.target) for edge in relative_clause.edges}
