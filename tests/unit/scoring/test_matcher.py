import random
import tracemalloc
from itertools import permutations

import numpy as np
import pytest
from msgspec.structs import replace

from mrp_suite import Edge, Graph, MrpError, Node, evaluate
from mrp_suite.scoring.matcher import Restriction, find_best_mapping


def generate_tuples(rng, size):
    label_count = rng.randint(1, 3)
    node_tuples = [
        (node, node, f"label {rng.randrange(label_count)}") for node in range(size) if rng.random() < 0.6
    ]
    endpoints = [(rng.randrange(size), rng.randrange(size)) for _ in range(rng.randint(0, 3 * size))]
    return dict.fromkeys([*node_tuples, *((*pair, rng.randrange(label_count)) for pair in endpoints)])


def generate_transitive_relation(rng, size, density):
    """The relation may have cycles."""
    relation = np.array([[rng.random() < density for _ in range(size)] for _ in range(size)])
    for _ in range(size):
        relation |= relation @ relation
    return relation


def generate_restriction(rng, kind, gold_count, system_count):
    if kind == "order":
        return Restriction(
            np.ones((gold_count, system_count), bool),
            ~np.tri(gold_count, dtype=bool),
            ~np.tri(system_count, dtype=bool),
        )
    allowed_pairs = np.array([[rng.random() < 0.8 for _ in range(system_count)] for _ in range(gold_count)])
    gold_relation = generate_transitive_relation(rng, gold_count, 0.2) & ~np.eye(gold_count, dtype=bool)
    return (
        Restriction(allowed_pairs, gold_relation, generate_transitive_relation(rng, system_count, 0.2))
        if kind
        else None
    )


def is_feasible(mapping, restriction):
    pairs = [(i, j) for i, j in enumerate(mapping) if j >= 0]
    if len({j for _, j in pairs}) < len(pairs):
        return False
    return restriction is None or all(
        restriction.allowed_pairs[i, j]
        and (restriction.system_relation[j, image_of_k] or not restriction.gold_relation[i, k])
        for i, j in pairs
        for k, image_of_k in pairs
    )


def count_matches(mapping, gold, system):
    return sum((mapping[i], mapping[k], content) in system for i, k, content in gold)


def enumerate_mappings(gold_count, system_count):
    """Return every partial one-to-one mapping."""
    if gold_count == 0:
        return [()]
    return [
        (*prefix, j)
        for prefix in enumerate_mappings(gold_count - 1, system_count)
        for j in range(-1, system_count)
        if j < 0 or j not in prefix
    ]


@pytest.mark.slow
@pytest.mark.parametrize("kind", [None, "order", "dominance"])
def test_matches_brute_force(kind):
    for seed in range(300):
        rng = random.Random(seed)
        gold_count, system_count = rng.randint(1, 6), rng.randint(1, 5)
        gold, system = generate_tuples(rng, gold_count), generate_tuples(rng, system_count)
        restriction = generate_restriction(rng, kind, gold_count, system_count)
        ranked = sorted(
            (
                (count_matches(candidate, gold, system), candidate)
                for candidate in enumerate_mappings(gold_count, system_count)
            ),
            reverse=True,
        )
        optimum = next(score for score, candidate in ranked if is_feasible(candidate, restriction))
        result = find_best_mapping(gold, system, (gold_count, system_count), restriction)
        assert result.match_count == result.upper_bound == optimum, seed
        # A truncated search still returns a feasible mapping and a valid bound.
        truncated = find_best_mapping(gold, system, (gold_count, system_count), restriction, effort=1e-5)
        assert truncated.match_count <= optimum <= truncated.upper_bound, seed
        for mapping, match_count, _, _ in (result, truncated):
            assert is_feasible(mapping, restriction), seed
            assert count_matches(mapping, gold, system) == match_count, seed


@pytest.mark.slow
def test_matches_brute_force_on_dense_graphs_of_one_label():
    # Their bounds are weak, so that the search has to branch.
    all_mappings = np.array(list(permutations(range(8))))
    for seed in range(25):
        gold, system = np.random.default_rng(seed).random((2, 8, 8)) < 0.35
        optimum = sum(
            system[all_mappings[:, i], all_mappings[:, k]].astype(int) for i, k in np.argwhere(gold)
        ).max()
        tuples = [[(i, k, "edge") for i, k in np.argwhere(side).tolist()] for side in (gold, system)]
        result = find_best_mapping(*tuples, (8, 8))
        assert result.match_count == result.upper_bound == optimum, seed


def generate_tree(seed, size, label_count):
    rng = random.Random(seed)
    nodes = [Node(node, str(rng.randrange(label_count))) for node in range(size)]
    edges = [Edge(rng.randrange(node), node, str(rng.randrange(label_count))) for node in range(1, size)]
    return Graph("1", tops=[0], nodes=nodes, edges=edges)


@pytest.mark.parametrize("metric", ["mrp", "smatch"])
def test_tree_of_one_concept_matches_itself_reversed(metric):
    for seed in range(30):
        tree = generate_tree(seed, 12, 1)
        reversed_tree = Graph("1", tops=[0], nodes=tree.nodes[::-1], edges=tree.edges[::-1])
        assert evaluate([tree], [reversed_tree], metric).f1 == 1


@pytest.mark.slow
def test_500_nodes_give_a_mapping_and_a_bound():
    gold, system = [generate_tree(1, 500, 5)], [generate_tree(2, 500, 5)]
    quick, normal = evaluate(gold, system, effort="quick"), evaluate(gold, system)
    assert normal.proven == 0
    assert 0 < quick.f1 < normal.f1 < normal.bound.f1 <= quick.bound.f1
    assert [entry["bound"] for entry in normal.to_dict()["unproven"]] == [normal.bound.matched]
    assert evaluate(gold, system).to_dict() == normal.to_dict()
    assert evaluate(gold, gold).f1 == 1


@pytest.mark.parametrize("framework", [None, "ucca"])
def test_oversized_graph_is_rejected_before_allocation(framework):
    graphs = [replace(generate_tree(1, 6000, 5), framework=framework)]
    tracemalloc.start()
    try:
        with pytest.raises(MrpError, match=r"graph 1: with 6000 gold .* too large"):
            evaluate(graphs, graphs)
        assert tracemalloc.get_traced_memory()[1] < 6000**2
    finally:
        tracemalloc.stop()
