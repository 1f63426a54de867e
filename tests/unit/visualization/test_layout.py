"""Layout invariants, on the sample graphs and on random ones."""

from itertools import combinations, pairwise
from random import Random

import pytest

from mrp_suite import Edge, Graph, Node, read
from mrp_suite.visualization.figure import build_figure
from mrp_suite.visualization.layout import compute_layout
from mrp_suite.visualization.layout.crossings import count_crossings
from support.tiny_models import get_sample_path
from support.visualization import load_sample_graphs


def generate_graph(rng):
    """Generate a graph that may have self-loops, cycles, parallel edges and several components."""
    size = rng.randrange(9)
    nodes = [Node(index, rng.choice([None, "a", "a-long-label-01", "北京"])) for index in range(size)]
    edges = [
        Edge(rng.randrange(size), rng.randrange(size), rng.choice([None, "ARG0"]))
        for _ in range(rng.randrange(2 * size + 1))
    ]
    return Graph("1", tops=[0][:size], nodes=nodes, edges=edges)


def get_layers(layout):
    vertices = {*layout.nodes, *(vertex for route in layout.routes for vertex in route.vertices)}
    return [
        sorted((vertex for vertex in vertices if vertex.layer == layer), key=lambda vertex: vertex.x)
        for layer in range(len(layout.layer_extents))
    ]


@pytest.mark.slow
def test_nothing_overlaps_and_edges_join_their_nodes():
    rng = Random(0)
    for graph in [*load_sample_graphs()[::2], *(generate_graph(rng) for _ in range(40))]:
        layout = compute_layout(build_figure(graph))
        assert all(upper[1] < lower[0] for upper, lower in pairwise(layout.layer_extents))
        layers = get_layers(layout)
        for layer, (top, bottom) in zip(layers, layout.layer_extents, strict=True):
            assert all(left.x + left.width / 2 < right.x - right.width / 2 for left, right in pairwise(layer))
            assert all(
                vertex.width / 2 - 0.1 <= vertex.x <= layout.width - vertex.width / 2 + 0.1
                for vertex in layer
            )
            assert all(vertex.height <= bottom - top + 0.1 for vertex in layer)
        vertices = dict(zip((node.id for node in graph.nodes), layout.nodes, strict=True))
        for edge, route in zip(graph.edges, layout.routes, strict=True):
            endpoints = [route.vertices[0], route.vertices[-1]][:: -1 if route.is_reversed else 1]
            assert edge.source == edge.target or endpoints == [vertices[edge.source], vertices[edge.target]]
        segments = [
            [(vertex.x, successor.x) for vertex in layer for successor in vertex.successors]
            for layer in layers
        ]
        expected_crossings = sum(
            (top1 - top2) * (bottom1 - bottom2) < 0
            for layer in segments
            for (top1, bottom1), (top2, bottom2) in combinations(layer, 2)
        )
        assert count_crossings(layers) == expected_crossings


def test_tree_has_no_crossings_and_keeps_word_order():
    for graph in read(get_sample_path("ucca", "dev")):
        graph.edges = [edge for edge in graph.edges if not edge.has_flag("remote")]
        figure = build_figure(graph)
        layout = compute_layout(figure)
        anchors = {vertex: node.anchors for node, vertex in zip(figure.nodes, layout.nodes, strict=True)}
        assert count_crossings(get_layers(layout)) == 0
        for layer in get_layers(layout)[::2]:
            assert [anchors[vertex] for vertex in layer] == sorted(anchors[vertex] for vertex in layer)


@pytest.mark.parametrize(
    ("endpoints", "expected_layers"),
    [([(0, 1), (1, 2), (3, 2)], [0, 2, 4, 2, 0]), ([(0, 1), (1, 2), (0, 2), (3, 2)], [0, 2, 4, 2, 0])],
    ids=["all edges span one rank", "one edge spans two ranks"],
)
def test_layers_minimize_edge_length(endpoints, expected_layers):
    graph = Graph("1", nodes=list(map(Node, range(5))), edges=[Edge(*pair) for pair in endpoints])
    assert [vertex.layer for vertex in compute_layout(build_figure(graph)).nodes] == expected_layers


def test_secondary_edge_of_a_cycle_is_reversed():
    edges = [Edge(2, 1, attributes=["remote"], values=[True]), Edge(1, 2), Edge(0, 2), Edge(0, 1)]
    layout = compute_layout(build_figure(Graph("1", tops=[0], nodes=list(map(Node, range(3))), edges=edges)))
    assert [route.is_reversed for route in layout.routes] == [True, False, False, False]
