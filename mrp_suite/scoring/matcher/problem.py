"""Two sets of tuples as a quadratic assignment problem, with scores for node pairs and for arc pairs.

Notation in this package: i and k are gold nodes, j and l are system nodes, a is a gold arc and b a system
arc. All the tuples between two distinct nodes are represented by one arc in each direction.
"""

# ruff: noqa: E741  (the index `l` is part of the notation)

from typing import NamedTuple

import numpy as np

from mrp_suite.scoring.matcher.jit import UNMAPPED, BoolArray, IntArray, compile_entry_point, compile_kernel


class Adjacency(NamedTuple):
    """The arcs of one graph in CSR form."""

    #: The arcs that leave node i are those from `offsets[i]` up to `offsets[i + 1]`.
    offsets: IntArray
    #: For each arc, its target node and the arc in the opposite direction.
    targets: IntArray
    reverse_arcs: IntArray


class Problem(NamedTuple):
    """The objective and the pairwise constraints of a search."""

    gold: Adjacency
    system: Adjacency
    #: [i, j]: the count of one-node tuples that match if i maps to j.
    node_scores: IntArray
    #: [a, b]: the count of two-node tuples that match if the endpoints of a map to those of b.
    arc_scores: IntArray
    #: As in `Restriction`. Both have shape (0, 0) if the mapping is unrestricted.
    gold_relation: BoolArray
    system_relation: BoolArray


@compile_entry_point
def build_adjacency(tuples: IntArray, node_count: int) -> tuple[IntArray, IntArray, IntArray, IntArray]:
    """Build the arcs of one graph.

    Args:
        tuples: Shape (tuple_count, 3); each row holds two node indices and a content id.
        node_count: The number of nodes.

    Returns:
        The three fields of `Adjacency`, and the arc index of each tuple.
    """
    arc_indices = np.zeros((node_count, node_count), np.int32)
    for row in range(len(tuples)):
        arc_indices[tuples[row, 0], tuples[row, 1]] = arc_indices[tuples[row, 1], tuples[row, 0]] = 1
    offsets = np.zeros(node_count + 1, np.int32)
    targets = np.zeros(2 * len(tuples), np.int32)
    arc_count = 0
    for source in range(node_count):
        for target in range(node_count):
            if arc_indices[source, target] and source != target:
                arc_indices[source, target], targets[arc_count] = arc_count, target
                arc_count += 1
        offsets[source + 1] = arc_count
    reverse_arcs = np.zeros(arc_count, np.int32)
    for source in range(node_count):
        for arc in range(offsets[source], offsets[source + 1]):
            reverse_arcs[arc] = arc_indices[targets[arc], source]
    tuple_arcs = np.zeros(len(tuples), np.int32)
    for row in range(len(tuples)):
        tuple_arcs[row] = arc_indices[tuples[row, 0], tuples[row, 1]]
    return offsets, targets, reverse_arcs, tuple_arcs


@compile_entry_point
def fill_scores(
    problem: Problem,
    gold_tuples: IntArray,
    gold_arcs: IntArray,
    system_tuples: IntArray,
    system_arcs: IntArray,
    allowed_pairs: BoolArray,
) -> None:
    """Fill `problem.node_scores` and `problem.arc_scores` in place.

    Args:
        problem: A problem whose scores are zero.
        gold_tuples: The gold tuples, as for `build_adjacency`.
        gold_arcs: The arc index of each gold tuple.
        system_tuples: The system tuples.
        system_arcs: The arc index of each system tuple.
        allowed_pairs: [i, j]; cleared in place for the node pairs that cannot match any tuple.
    """
    gold_count, system_count = allowed_pairs.shape
    can_match = np.zeros((gold_count, system_count), np.int32)
    for gold_row in range(len(gold_tuples)):
        i, k, content_id = gold_tuples[gold_row, 0], gold_tuples[gold_row, 1], gold_tuples[gold_row, 2]
        for system_row in range(len(system_tuples)):
            if system_tuples[system_row, 2] != content_id:
                continue
            j, l = system_tuples[system_row, 0], system_tuples[system_row, 1]
            if (i == k) != (j == l) or not (allowed_pairs[i, j] and allowed_pairs[k, l]):
                continue
            if i == k:
                problem.node_scores[i, j] += 1
            elif has_conflict(problem, i, j, k, l):
                continue
            else:
                a, b = gold_arcs[gold_row], system_arcs[system_row]
                problem.arc_scores[a, b] += 1
                problem.arc_scores[problem.gold.reverse_arcs[a], problem.system.reverse_arcs[b]] += 1
            can_match[i, j] = can_match[k, l] = 1
    for i in range(gold_count):
        for j in range(system_count):
            allowed_pairs[i, j] = can_match[i, j] > 0


@compile_kernel
def has_conflict(problem: Problem, i: int, j: int, k: int, l: int) -> bool:
    """Return whether the restriction forbids mapping both i to j and k to l."""
    if len(problem.gold_relation) == 0:
        return False
    violates_forward = problem.gold_relation[i, k] and not problem.system_relation[j, l]
    return bool(violates_forward or (problem.gold_relation[k, i] and not problem.system_relation[l, j]))


@compile_kernel
def count_node_matches(problem: Problem, mapping: IntArray, i: int, j: int) -> int:
    """Count the tuples of i that match if i maps to j and the other nodes follow `mapping`."""
    if j == UNMAPPED:
        return 0
    gold, system = problem.gold, problem.system
    match_count: int = problem.node_scores[i, j] + 0
    for a in range(gold.offsets[i], gold.offsets[i + 1]):
        l = mapping[gold.targets[a]]
        for b in range(system.offsets[j], system.offsets[j + 1]):
            if system.targets[b] == l:
                match_count += problem.arc_scores[a, b]
    return match_count


@compile_kernel
def count_matches(problem: Problem, mapping: IntArray) -> int:
    """Count the tuples that match under `mapping`."""
    # A two-node tuple is counted at both endpoints, so one-node tuples are counted twice too.
    double_count = 0
    for i in range(len(mapping)):
        if mapping[i] != UNMAPPED:
            double_count += (
                count_node_matches(problem, mapping, i, mapping[i]) + problem.node_scores[i, mapping[i]]
            )
    return double_count // 2
