"""The spanning-tree algorithms."""

from itertools import product

import numpy as np
import pytest

from mrp_parsers.graph_based.decoding import decode_mst, find_connecting_edges


def is_tree(parents, root):
    def reaches_root(node):
        for _ in parents:
            node = parents[node]
        return node == root

    return parents[root] == root and all(map(reaches_root, range(len(parents))))


@pytest.mark.parametrize("size", range(1, 7))
def test_mst_matches_brute_force(size):
    rng, root = np.random.default_rng(size), size // 2
    trees = np.array([parents for parents in product(range(size), repeat=size) if is_tree(parents, root)])
    for _ in range(60):
        scores = rng.normal(size=(size, size))
        scores += scores.T * rng.choice([0, 1])  # nearly symmetric scores produce nested cycles
        scores += rng.normal(size=(size, size)) / 10
        assert decode_mst(scores, root) == trees[scores[trees, range(size)].sum(1).argmax()].tolist()


def test_components_are_connected_by_best_edges_above_threshold():
    scores = np.full((5, 5), -9.0)
    scores[2, 1], scores[0, 2], scores[1, 0], scores[3, 4], scores[4, 2] = -1, -2, 5, -3, -7
    assert find_connecting_edges(scores, [(0, 1)], threshold=-5) == [(2, 1), (3, 4)]
    assert find_connecting_edges(scores, [(0, 1)], threshold=-np.inf) == [(2, 1), (3, 4), (4, 2)]
