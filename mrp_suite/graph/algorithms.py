"""Graph algorithms: adjacency, reachability, connected components, cycles and feedback arc sets."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

lazy from scipy.optimize import Bounds, LinearConstraint, milp

from mrp_suite.graph.model import Edge, Graph, Node


def index_nodes_by_id(graph: Graph) -> dict[int, Node]:
    """Map each node id to its node."""
    return {node.id: node for node in graph.nodes}


def get_normalized_edges(graph: Graph) -> list[Edge]:
    """Return the edges, replacing each one that has a `normal` label by a reversed edge with that label."""
    return [Edge(edge.target, edge.source, edge.normal) if edge.normal else edge for edge in graph.edges]


def group_edges_by_source(edges: Iterable[Edge]) -> defaultdict[int, list[Edge]]:
    """Map each node id to its outgoing edges."""
    outgoing_edges = defaultdict(list)
    for edge in edges:
        outgoing_edges[edge.source].append(edge)
    return outgoing_edges


def group_edges_by_target(edges: Iterable[Edge]) -> defaultdict[int, list[Edge]]:
    """Map each node id to its incoming edges."""
    incoming_edges = defaultdict(list)
    for edge in edges:
        incoming_edges[edge.target].append(edge)
    return incoming_edges


def build_successor_map(edges: Iterable[Edge]) -> dict[int, list[int]]:
    """Map the id of each node that has outgoing edges to the ids of their targets."""
    return {source: [edge.target for edge in group] for source, group in group_edges_by_source(edges).items()}


def build_neighbor_map(edges: Iterable[Edge]) -> defaultdict[int, list[int]]:
    """Map each node id to the ids of its adjacent nodes, ignoring edge direction."""
    neighbors = defaultdict(list)
    for edge in edges:
        neighbors[edge.source].append(edge.target)
        neighbors[edge.target].append(edge.source)
    return neighbors


def find_reachable_nodes(start_id: int, successors: Mapping[int, Sequence[int]]) -> list[int]:
    """Return `start_id` and the ids that are reachable from it, in breadth-first order."""
    queue, visited = [start_id], {start_id}
    for node_id in queue:
        for successor in successors.get(node_id, ()):
            if successor not in visited:
                visited.add(successor)
                queue.append(successor)
    return queue


def find_connected_components(graph: Graph) -> list[list[int]]:
    """Return the node ids of each weakly connected component."""
    neighbors = build_neighbor_map(graph.edges)
    components: list[list[int]] = []
    visited: set[int] = set()
    for node in graph.nodes:
        if node.id not in visited:
            components.append(find_reachable_nodes(node.id, neighbors))
            visited.update(components[-1])
    return components


def find_cycle(edges: Sequence[Edge], excluded_indices: Collection[int] = ()) -> list[int]:
    """Find one directed cycle by depth-first search, ignoring the edges at `excluded_indices`.

    >>> find_cycle([Edge(0, 1), Edge(1, 2), Edge(2, 1)])
    [1, 2]

    Returns:
        The indices of the cycle's edges, or an empty list if there is no cycle.
    """
    unexplored: dict[int, list[int]] = {}
    for index, edge in enumerate(edges):
        if index not in excluded_indices:
            unexplored.setdefault(edge.source, []).append(index)
    for start_id in unexplored:
        path: list[int] = []
        depths = {start_id: 0}
        node_id = start_id
        while path or unexplored[start_id]:
            if unexplored.get(node_id):
                path.append(unexplored[node_id].pop())
                node_id = edges[path[-1]].target
                if node_id in depths:
                    return path[depths[node_id] :]
                depths[node_id] = len(path)
            else:
                del depths[node_id]
                node_id = edges[path.pop()].source
    return []


def find_feedback_arc_set(edges: Sequence[Edge], costs: Sequence[int]) -> list[int]:
    """Find a minimum-cost set of edges whose removal makes the graph acyclic.

    The search is exact: it solves the hitting-set problem for the cycles found so far, until no cycle
    remains. The set is minimal, so reversing its edges also removes every cycle except self-loops.

    Args:
        edges: The edges of the graph.
        costs: A positive cost for each edge.

    Returns:
        The indices of the selected edges, in ascending order.
    """
    cycles: list[list[int]] = []
    selected_indices: list[int] = []
    while new_cycles := _find_disjoint_cycles(edges, set(selected_indices)):
        cycles += new_cycles
        selected_indices = _find_minimum_hitting_set(cycles, costs)
    return selected_indices


def _find_disjoint_cycles(edges: Sequence[Edge], excluded_indices: set[int]) -> list[list[int]]:
    cycles = []
    while cycle := find_cycle(edges, excluded_indices):
        cycles.append(cycle)
        excluded_indices.update(cycle)
    return cycles


def _find_minimum_hitting_set(cycles: Sequence[Sequence[int]], costs: Sequence[int]) -> list[int]:
    edge_indices = sorted({index for cycle in cycles for index in cycle})
    if len(edge_indices) == sum(map(len, cycles)):  # the common case: no two cycles share an edge
        return sorted(min(cycle, key=lambda index: (costs[index], index)) for cycle in cycles)
    incidence_matrix = [[int(index in cycle) for index in edge_indices] for cycle in cycles]
    solution = milp(
        [costs[index] for index in edge_indices],
        constraints=LinearConstraint(incidence_matrix, lb=1),
        integrality=1,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    return [index for index, indicator in zip(edge_indices, solution.x, strict=True) if indicator > 0.5]
