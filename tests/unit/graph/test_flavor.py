"""A `Flavor` is interchangeable with its integer value."""

from collections import Counter

import pytest

import mrp_suite
from mrp_suite.graph import Anchor, Edge, Flavor, Graph, Node
from mrp_suite.graph.framework import Framework
from support.frameworks import get_validation_errors


def test_flavor_is_written_as_an_integer(tmp_path):
    graph = Graph("1", Flavor.ANCHORED, "eds", time="2020-06-01")
    mrp_suite.write([graph], tmp_path / "graph.mrp")
    assert '"flavor":1,' in (tmp_path / "graph.mrp").read_text().replace(" ", "")
    assert "flavor=1," in repr(graph)


@pytest.mark.parametrize("flavor", [2, Flavor.UNANCHORED])
def test_unanchored_framework_removes_alignments(flavor):
    framework = type("Unanchored", (Framework,), {"flavor": flavor})()
    nodes = [Node(0, anchors=[Anchor(0, 1)]), Node(1, None, ["p"], ["v"], [[Anchor(0, 1)]]), Node(2)]
    graph, dropped_counts = Graph("1", nodes=nodes, edges=[Edge(0, 1, anchors=[Anchor(0, 1)])]), Counter()
    expected = Graph("1", nodes=[Node(0), Node(1, None, ["p"], ["v"]), Node(2)], edges=[Edge(0, 1)])
    assert framework.remove_alignments(graph, dropped_counts) == expected
    assert dropped_counts == {"alignments of nodes": 2, "alignments of edges": 1}
    assert graph != expected


def test_undefined_flavor_is_a_validation_error():
    assert get_validation_errors(Graph("1", 7, "eds")) == ["the flavor must be 0, 1 or 2, got 7"]
