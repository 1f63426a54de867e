"""Conversion to and from Penman, PyDelphin, NetworkX and triples."""

import json

import networkx
import penman
import pytest
from delphin.codecs import eds, simplemrs

import mrp_suite as mrp
from mrp_suite import Anchor, Edge, Graph, Node
from mrp_suite.errors import DataError, UsageError
from support.tiny_models import get_sample_path

CONVERSIONS = ("penman", "delphin", "networkx", "triples")


def build_irregular_graph():
    """A graph with two tops, a disconnected node, parallel edges, attributes and extra fields."""
    nodes = [
        Node(7, "run (fast)", ["a", "a"], [1, "x"], anchors=[Anchor(0, 1), Anchor(4, 5)], extra={"p": 0.5}),
        Node(3, "Owl", anchors=[Anchor(2, 3)]),
        Node(5, "island"),
    ]
    edges = [Edge(7, 3, "A", attributes=["remote"], values=[True], id=4), Edge(3, 7, "B"), Edge(7, 3, "A")]
    return Graph("g 1", 1, "other", input="a b\nc", tops=[7, 5], nodes=nodes, edges=edges, extra={"k": [1]})


def round_trip(graph, name):
    return getattr(mrp, f"from_{name}")(getattr(mrp, f"to_{name}")(graph))


@pytest.mark.parametrize("name", CONVERSIONS)
def test_round_trip_is_lossless(name):
    frameworks = ["amr", "eds"] if name == "delphin" else ["amr", "drg", "eds", "ptg", "ucca"]
    graphs = [graph for framework in frameworks for graph in mrp.read(get_sample_path(framework, "dev"))]
    for graph in [*graphs, build_irregular_graph(), Graph("empty")]:
        assert round_trip(graph, name) == graph


def test_triples_are_hashable_and_survive_json():
    triples = mrp.to_triples(graph := build_irregular_graph())
    assert ((7, ":A", 3), "@remote", True) in set(triples)
    assert mrp.from_triples(json.loads(json.dumps(triples))) == graph


def test_penman_edits_keep_what_penman_cannot_store():
    penman_graph = mrp.to_penman(expected := build_irregular_graph())
    penman_graph.triples.remove(("o", ":B", "r"))
    penman_graph.triples += [("o", ":C", "n"), ("n", ":instance", "new")]
    penman_graph.triples[0] = ("r", ":instance", "walk")
    expected.nodes[0].label = "walk"
    expected.nodes.append(Node(8, "new"))
    expected.edges[1:] = [expected.edges[2], Edge(3, 8, "C")]
    assert mrp.from_penman(penman_graph) == expected


def test_removed_delphin_node_takes_its_edges_along():
    structure = mrp.to_delphin(expected := build_irregular_graph())
    structure.nodes[0].edges.clear()
    del structure.nodes[1]
    del expected.nodes[1]
    expected.edges = []
    assert mrp.from_delphin(structure) == expected


def test_objects_from_the_libraries_are_converted():
    text = "# ::id a\n(b / boy :ARG0-of (g / go-02) :mod (s / small))"
    assert mrp.from_penman(penman.decode(text)) == mrp.from_penman(penman.parse(text)) == mrp.loads(text)[0]
    text = "{e2: e2:_rain_v_1<3:8>[]}"
    assert mrp.from_delphin(eds.decode(text)) == mrp.loads(text, "eds")[0]
    mrs = simplemrs.decode(
        "[ TOP: h0 INDEX: e2 RELS: < [ _rain_v_1<3:8> LBL: h1 ARG0: e2 ] > HCONS: < h0 qeq h1 > ]"
    )
    assert mrp.from_delphin(mrs).nodes == [Node(0, "_rain_v_1", anchors=[Anchor(3, 8)])]
    graph = mrp.from_networkx(networkx.DiGraph([("a", "b", {"label": "A", "weight": 2})], tops=["a"]))
    assert (graph.tops, graph.edges) == ([0], [Edge(0, 1, "A", extra={"weight": 2})])


@pytest.mark.parametrize("name", CONVERSIONS)
def test_invalid_arguments_are_rejected(name):
    with pytest.raises(UsageError, match="expected one Graph"):
        getattr(mrp, f"to_{name}")([Graph("1")])
    with pytest.raises(DataError, match="graph 1"):
        getattr(mrp, f"to_{name}")(Graph("1", edges=[Edge(0, 1)]))
    with pytest.raises(mrp.MrpError, match="expected"):
        getattr(mrp, f"from_{name}")("(a / b)")
