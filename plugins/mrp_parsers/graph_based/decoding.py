"""Decoding the tops and edges of one graph from scores, under a framework's constraints."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from mrp_parsers.graph_based.settings import GraphBasedSettings
from mrp_parsers.graph_based.vocabulary import EdgeLabelSet
from mrp_suite.graph.constraints import Constraints


class Arc(NamedTuple):
    """An unlabeled edge."""

    source: int
    target: int
    is_tree_edge: bool


class EdgeDecoder:
    """Selects tops, arcs and labels for one sentence. Score matrices are indexed [source, target]."""

    def __init__(
        self, settings: GraphBasedSettings, label_sets: Sequence[EdgeLabelSet], constraints: Constraints
    ) -> None:
        self.settings, self.constraints = settings, constraints
        labels_by_id = [{label for label, _ in label_set} for label_set in label_sets]
        self.unique_outgoing = [labels & constraints.unique_outgoing for labels in labels_by_id]
        self.unique_incoming = [labels & constraints.unique_incoming for labels in labels_by_id]

    def decode_tops(self, logits: np.ndarray) -> list[int]:
        """Return the indices of the top nodes; `logits` is (node_count,)."""
        return [int(logits.argmax())] if self.constraints.single_top else np.flatnonzero(logits > 0).tolist()

    def decode_arcs(
        self, non_tree_logits: np.ndarray, tree_log_probs: np.ndarray | None, top: int
    ) -> list[Arc]:
        """Return the arcs above `edge_threshold`, plus a spanning tree or the arcs that connect the graph.

        Args:
            non_tree_logits: (node_count, node_count).
            tree_log_probs: (node_count, node_count), or None if the framework has no tree.
            top: The root of the tree.
        """
        is_edge = (non_tree_logits > self.settings.edge_threshold) & (non_tree_logits >= non_tree_logits.T)
        sources, targets = np.nonzero(is_edge)
        edges = list(zip(sources.tolist(), targets.tolist(), strict=True))
        if tree_log_probs is None:
            threshold = -np.inf if self.constraints.connected else self.settings.join_threshold
            edges += find_connecting_edges(non_tree_logits, edges, threshold)
            return [Arc(source, target, False) for source, target in edges]
        parents = decode_mst(tree_log_probs, top)
        return [Arc(parent, child, True) for child, parent in enumerate(parents) if child != top] + [
            Arc(source, target, False)
            for source, target in edges
            if parents[target] != source and target != top
        ]

    def assign_labels(
        self, arcs: Sequence[Arc], candidates: Sequence[Sequence[int]], label_log_probs: Sequence[float]
    ) -> list[tuple[int, int, int]]:
        """Give each arc, most confident first, its best label set that violates no uniqueness constraint.

        Args:
            arcs: The arcs to label. One without a valid candidate is dropped.
            candidates: For each arc, label set ids in descending order of score.
            label_log_probs: For each arc, the log probability of its first candidate.

        Returns:
            Sorted (source, target, label set id) triples.
        """
        used_keys: set[Hashable] = set()
        edges = []
        for index in sorted(range(len(arcs)), key=label_log_probs.__getitem__, reverse=True):
            source, target, _ = arcs[index]
            for label_set_id in candidates[index]:
                # The complement distinguishes a node's incoming labels from its outgoing ones.
                keys = [(source, label) for label in self.unique_outgoing[label_set_id]]
                keys += [(~target, label) for label in self.unique_incoming[label_set_id]]
                if used_keys.isdisjoint(keys):
                    used_keys.update(keys)
                    edges.append((source, target, label_set_id))
                    break
        return sorted(edges)


def decode_mst(scores: np.ndarray, root: int) -> list[int]:
    """Find the maximum spanning arborescence with the Chu-Liu/Edmonds algorithm.

    Args:
        scores: Finite scores, indexed [parent, child]. The diagonal is ignored.
        root: The index of the root.

    Returns:
        The parent of each node; the root is its own parent.
    """
    scores = scores.astype(float)
    np.fill_diagonal(scores, -np.inf)
    scores[:, root], scores[root, root] = -np.inf, 0
    contractions = []
    parents = scores.argmax(0)
    while cycle := _find_cycle(parents.tolist(), root):
        # Contract the cycle into its first node, and disable the others by attaching them to the root.
        first, rest = cycle[0], cycle[1:]
        incoming, outgoing = scores[:, cycle] - scores[parents[cycle], cycle], scores[cycle]
        contractions.append((cycle, parents[cycle], incoming.argmax(1), outgoing.argmax(0)))
        scores[:, first], scores[first] = incoming.max(1), outgoing.max(0)
        scores[rest], scores[:, rest], scores[first, first] = -np.inf, -np.inf, -np.inf
        scores[root, rest] = 0
        parents = scores.argmax(0)
    for cycle, cycle_parents, entry_indices, exit_indices in reversed(contractions):
        external_parent, is_child = parents[cycle[0]], parents == cycle[0]
        parents[is_child] = np.array(cycle)[exit_indices[is_child]]
        parents[cycle] = cycle_parents
        parents[cycle[entry_indices[external_parent]]] = external_parent
    return list(parents.tolist())


def _find_cycle(parents: list[int], root: int) -> list[int]:
    visited_from = [-1] * len(parents)  # the start of the traversal that first reached each node
    visited_from[root] = len(parents)
    for start in range(len(parents)):
        node = start
        while visited_from[node] < 0:
            visited_from[node], node = start, parents[node]
        if visited_from[node] == start:
            cycle = [node]
            while parents[cycle[-1]] != node:
                cycle.append(parents[cycle[-1]])
            return cycle
    return []


def find_connecting_edges(
    scores: np.ndarray, edges: list[tuple[int, int]], threshold: float
) -> list[tuple[int, int]]:
    """Connect the weakly connected components of `edges` with Kruskal's algorithm.

    Args:
        scores: Indexed [source, target].
        edges: The existing (source, target) pairs.
        threshold: Only edges that score above it are added.

    Returns:
        The additional edges, in descending order of score.
    """
    parents = list(range(len(scores)))  # a union-find forest

    def find_root(node: int) -> int:
        while parents[node] != node:
            parents[node] = node = parents[parents[node]]
        return node

    for source, target in edges:
        parents[find_root(source)] = find_root(target)
    components = np.array([find_root(node) for node in range(len(parents))])
    new_edges = []
    while (is_disconnected := components[:, None] != components).any():
        source, target = divmod(int(np.where(is_disconnected, scores, -np.inf).argmax()), len(components))
        if not is_disconnected[source, target] or scores[source, target] <= threshold:
            break
        new_edges.append((source, target))
        components[components == components[source]] = components[target]
    return new_edges
