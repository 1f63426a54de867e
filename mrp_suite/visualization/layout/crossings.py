"""Crossing minimization: barycenter sweeps over the layers, with swaps of adjacent vertices."""

from bisect import bisect_right, insort
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import itemgetter

from mrp_suite.visualization.layout.layers import Layers, Vertex

_MAX_SWEEPS = 24
_MAX_STALLED_SWEEPS = 5


def minimize_crossings(initial_orderings: Iterable[Layers]) -> Layers:
    """Improve each initial ordering, and return the first with the fewest crossings.

    `Vertex.order` is set to match the result.
    """
    candidates = []
    for layers in initial_orderings:
        crossing_count, ordering = _run_sweeps(layers)
        candidates.append((crossing_count, ordering))
        if not crossing_count:
            break
    _, best_ordering = min(candidates, key=itemgetter(0))
    for layer in best_ordering:
        _update_order(layer)
    return best_ordering


def count_crossings(layers: Sequence[Sequence[Vertex]]) -> int:
    """Count the pairs of edges that cross between adjacent layers."""
    crossing_count = 0
    for layer in layers:
        target_orders: list[int] = []  # sorted; those of the edges that start further left
        for vertex in layer:
            for successor in vertex.successors:
                crossing_count += len(target_orders) - bisect_right(target_orders, successor.order)
            for successor in vertex.successors:
                insort(target_orders, successor.order)
    return crossing_count


def _run_sweeps(layers: Layers) -> tuple[int, Layers]:
    """Return the lowest crossing count that the sweeps reach, and its ordering."""
    for layer in layers:
        _update_order(layer)
    best_ordering, min_crossings, best_sweep = [layer[:] for layer in layers], count_crossings(layers), 0
    for sweep in range(_MAX_SWEEPS):
        if not min_crossings or sweep - best_sweep > _MAX_STALLED_SWEEPS:
            break
        is_downward = sweep % 2 == 1
        for layer in layers if is_downward else reversed(layers):
            _sort_by_barycenter(layer, is_downward)
        for layer in layers:
            _swap_adjacent_vertices(layer, swap_on_ties=sweep % 4 > 1)
        if (crossing_count := count_crossings(layers)) < min_crossings:
            best_ordering, min_crossings, best_sweep = [layer[:] for layer in layers], crossing_count, sweep
    return min_crossings, best_ordering


def _update_order(layer: Sequence[Vertex]) -> None:
    for order, vertex in enumerate(layer):
        vertex.order = order


def _sort_by_barycenter(layer: list[Vertex], is_downward: bool) -> None:
    """Sort by the mean order of the neighbors in the previous layer; a vertex with none keeps its index."""
    barycenters = {
        vertex: sum(neighbor.order for neighbor in neighbors) / len(neighbors)
        for vertex in layer
        if (neighbors := vertex.predecessors if is_downward else vertex.successors)
    }
    sorted_vertices = iter(sorted(barycenters, key=barycenters.__getitem__))
    layer[:] = [next(sorted_vertices) if vertex in barycenters else vertex for vertex in layer]
    _update_order(layer)


def _swap_adjacent_vertices(layer: list[Vertex], swap_on_ties: bool) -> None:
    """Swap where that reduces crossings. A swap on a tie moves a crossing to a layer that may remove it."""
    for left_index, right_index in pairwise(range(len(layer))):
        left, right = layer[left_index], layer[right_index]
        current_count = swapped_count = 0
        for left_neighbors, right_neighbors in (
            (left.predecessors, right.predecessors),
            (left.successors, right.successors),
        ):
            for left_neighbor in left_neighbors:
                for right_neighbor in right_neighbors:
                    current_count += left_neighbor.order > right_neighbor.order
                    swapped_count += left_neighbor.order < right_neighbor.order
        if swapped_count < current_count or (
            swap_on_ties and current_count and swapped_count == current_count
        ):
            layer[left_index], layer[right_index] = right, left
            left.order, right.order = right_index, left_index
