"""The format `tree`."""

import unicodedata

import pytest

import mrp_suite as mrp
from mrp_suite import Anchor, Edge, Graph, Node
from support.tiny_models import get_sample_path


def format_body(graph):
    return [line for line in mrp.dumps(graph, "tree").splitlines() if line and not line.startswith("# ::")]


@pytest.mark.parametrize("framework", ["amr", "eds"])
def test_native_notation_is_used(framework):
    for graph in mrp.read(get_sample_path(framework, "dev")):
        native_lines = mrp.dumps(graph, framework).splitlines()
        assert format_body(graph) == [line for line in native_lines if line and not line.startswith("#")]


def test_sbn_has_one_clause_per_line():
    [graph] = mrp.loads("owl.n.01 hoot.v.01 Agent -1", "sbn")
    assert [line.split() for line in format_body(graph)] == [["owl.n.01"], ["hoot.v.01", "Agent", "-1"]]


def test_ucca_marks_remote_implicit_and_discontinuous_units():
    nodes = [
        Node(0),
        Node(1, anchors=[Anchor(0, 4), Anchor(8, 10)]),
        Node(2, anchors=[Anchor(5, 7)]),
        Node(3),
    ]
    edges = [Edge(0, 2, "A"), Edge(0, 1, "P"), Edge(0, 1, "D"), Edge(0, 3, "A")]
    edges.append(Edge(1, 2, "A", attributes=["remote"], values=[True]))
    graph = Graph("1", 1, "ucca", input="Give it up", tops=[0], nodes=nodes, edges=edges)
    assert format_body(graph) == ["A IMPLICIT", "P|D Give … up", "  A* it", "A it"]


def test_drs_boxes_are_nested_and_aligned():
    [graph] = mrp.loads('b1 NEGATION b2\nb2 REF x1\nb2 owl "n.01" x1\nb2 Name x1 "梟"\n', "pmb")
    assert format_body(graph) == [
        "┌ b1 ────────────────┐",
        "│                    │",
        "├────────────────────┤",
        "│ NEGATION           │",
        "│ ┌ b2 ────────────┐ │",
        "│ │ x1             │ │",
        "│ ├────────────────┤ │",
        "│ │ owl.n.01(x1)   │ │",
        '│ │ Name(x1, "梟") │ │',
        "│ └────────────────┘ │",
        "└────────────────────┘",
    ]


@pytest.mark.parametrize("framework", ["amr", "drg", "eds", "ptg", "ucca", None])
def test_irregular_graph_is_shown_whole(framework):
    nodes = [Node(0, "a", ["p"], ["v"]), Node(1), Node(2, "island")]
    graph = Graph(
        "1", None, framework, input="", tops=[0], nodes=nodes, edges=[Edge(0, 1, "X"), Edge(1, 0, "Y")]
    )
    assert format_body(graph) == ["top: a #0 [p=v]", "  X: #1", "    Y: a #0", "island"]


@pytest.mark.parametrize("framework", ["amr", "drg", "eds", "ptg", "ucca"])
def test_control_characters_are_replaced(framework):
    graph, text = next(mrp.read(get_sample_path(framework, "dev"))), "\x1b[2J\x9b\r\u202e\x07"
    graph.id, graph.input, graph.extra = text, text + graph.input, {text: text}
    for element in (*graph.nodes, *graph.edges):
        element.label = element.label and element.label + text
        element.values = [text] * len(element.values)
    output = mrp.dumps(graph, "tree")
    assert {character for character in output if unicodedata.category(character)[0] == "C"} == {"\n"}
    assert "[2J" in output
