"""Feedback arc sets, and the transform that breaks cycles."""

from itertools import combinations
from random import Random

from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.algorithms import find_cycle, find_feedback_arc_set
from mrp_suite.graph.framework import Framework, FrameworkSettings, find_framework
from support.frameworks import build_example, compute_fingerprint


def is_acyclic(edges):
    """Check by repeatedly removing source nodes, independently of the code under test."""
    while remaining_edges := [edge for edge in edges if any(other.target == edge.source for other in edges)]:
        if len(remaining_edges) == len(edges):
            return False
        edges = remaining_edges
    return True


def generate_edges(random):
    return [
        Edge(random.randrange(5), random.randrange(5), f"e{index}") for index in range(random.randrange(11))
    ]


def test_feedback_arc_set_cost_matches_brute_force():
    random = Random(0)
    for _ in range(120):
        edges = generate_edges(random)
        costs, indices = [random.randint(1, 3) for _ in edges], range(len(edges))
        feedback_set_costs = {
            subset: sum(costs[index] for index in subset)
            for size in range(len(edges) + 1)
            for subset in combinations(indices, size)
            if is_acyclic([edges[index] for index in indices if index not in subset])
        }
        assert feedback_set_costs[tuple(find_feedback_arc_set(edges, costs))] == min(
            feedback_set_costs.values()
        )
        assert bool(find_cycle(edges)) != is_acyclic(edges)


def test_reversed_edges_and_self_loops_are_restored():
    random, framework = Random(1), Framework()
    for _ in range(100):
        graph = Graph(
            "1", nodes=[Node(index, f"n{index}") for index in range(5)], edges=generate_edges(random)
        )
        encoded = framework.encode(graph, [])
        assert is_acyclic(encoded.edges)
        assert compute_fingerprint(framework.decode(encoded, [])) == compute_fingerprint(graph)


def test_drop_mode_removes_only_edge_shared_by_two_cycles():
    edges = [(0, 1, "a"), (0, 2, "b"), (1, 3, "c"), (2, 3, "d"), (3, 0, "back")]
    graph, tokens = build_example("dm", "word", [("x", [0])] * 4, edges)
    encoded = Framework(FrameworkSettings(cycles="drop")).encode(graph, tokens)
    assert [edge.label for edge in encoded.edges] == ["a", "b", "c", "d"]


def test_ucca_reverses_two_remote_edges_rather_than_one_primary_edge():
    nodes = [(None, []), (None, []), (None, []), (None, [0]), (None, [1])]
    primary_edges = [(0, 1, "H"), (1, 2, "A"), (2, 3, "C"), (2, 4, "E")]
    graph, tokens = build_example(
        "ucca", "a b", nodes, [*primary_edges, (3, 1, "A", "remote"), (4, 1, "D", "remote")]
    )
    ucca = find_framework("ucca")
    encoded = ucca.encode(graph, tokens)
    assert [
        (edge.source, edge.target, edge.label) for edge in encoded.edges if not edge.has_flag("remote")
    ] == primary_edges
    assert [edge.label for edge in encoded.edges if edge.has_flag("remote")] == ["A<turned>", "D<turned>"]
    assert ucca.decode(encoded, tokens) == graph
