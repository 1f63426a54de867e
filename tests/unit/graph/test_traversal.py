"""A node's children, parents and words."""

import pytest

from mrp_suite import Anchor, Edge, Graph, Node
from mrp_suite.errors import UsageError

NODES = [
    Node(0),
    Node(1, anchors=[Anchor(8, 10)]),
    Node(2, anchors=[Anchor(0, 7)]),
    Node(3, anchors=[Anchor(11, 14)]),
]
EDGES = [
    Edge(0, 1, "P"),
    Edge(0, 2, "A"),
    Edge(0, 2, "D"),
    Edge(0, 0, "X"),
    Edge(0, 3, "A", None, ["remote"], [True]),
]
GRAPH = Graph("1", input="Big owl is out", nodes=NODES, edges=EDGES)


def test_children_and_parents_are_distinct():
    assert [node.id for node in GRAPH.get_children(0)] == [1, 2, 0, 3]
    assert GRAPH.get_children(NODES[0], "A") == NODES[2:]
    assert (GRAPH.get_parents(2), GRAPH.get_parents(2, "P")) == (NODES[:1], [])


def test_words_are_in_text_order_without_remote_units():
    assert GRAPH.get_words(0) == ["Big", "owl", "is"]


def test_unknown_id_is_rejected():
    with pytest.raises(UsageError, match="no node with the id 9"):
        GRAPH.get_words(9)
