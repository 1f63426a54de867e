"""Layer assignment. Nodes occupy the even layers, and edge labels the odd layers between them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from mrp_suite.graph.algorithms import find_reachable_nodes
from mrp_suite.visualization.figure import Figure
from mrp_suite.visualization.layout.coordinates import assign_coordinates

#: The vertices of each layer from left to right, starting with the top layer.
type Layers = list[list[Vertex]]

_VIRTUAL_ROOT = -1


@dataclass(eq=False)
class Vertex:
    """A node, an edge label, or a dummy vertex where an edge passes a layer. `x` and `y` are its center."""

    layer: int
    width: float = 0
    height: float = 0
    x: float = 0
    y: float = 0
    #: The index in its layer.
    order: int = 0
    #: The adjacent vertices in the layer above, and in the layer below.
    predecessors: list[Vertex] = field(default_factory=list, repr=False)
    successors: list[Vertex] = field(default_factory=list, repr=False)


@dataclass
class EdgeRoute:
    """The path of an edge through the layers."""

    #: From the top down, including both endpoints. A self-loop has only its node and its label.
    vertices: list[Vertex]
    label: Vertex
    #: Whether the edge points up, to break a cycle.
    is_reversed: bool


def assign_layers(figure: Figure) -> tuple[list[Vertex], list[EdgeRoute]]:
    """Return a vertex for each node and a route for each edge, with minimal weighted edge length."""
    id_to_index = {node.id: index for index, node in enumerate(figure.nodes)}
    endpoints = [(id_to_index[edge.source], id_to_index[edge.target]) for edge in figure.edges]
    reversed_indices = _find_feedback_edges(figure, endpoints)
    downward_pairs = [
        pair[::-1] if index in reversed_indices else pair for index, pair in enumerate(endpoints)
    ]
    weighted_edges = [
        (upper, lower, 1 if edge.is_secondary else 3)
        for (upper, lower), edge in zip(downward_pairs, figure.edges, strict=True)
        if upper != lower
    ]
    ranks = _find_tight_ranks(len(id_to_index), weighted_edges) or assign_coordinates(
        len(id_to_index),
        [(upper, lower, 1) for upper, lower, _ in weighted_edges],
        [(weight, {lower: 1, upper: -1}) for upper, lower, weight in weighted_edges],
    )
    nodes = [Vertex(2 * round(rank)) for rank in ranks]
    routes = [
        _build_route(nodes[upper], nodes[lower], index in reversed_indices)
        for index, (upper, lower) in enumerate(downward_pairs)
    ]
    return nodes, routes


def generate_initial_orderings(figure: Figure, nodes: Sequence[Vertex]) -> Iterator[Layers]:
    """Yield depth-first orderings of the layers that follow the word order where possible."""
    text_offsets = {
        vertex: fmean(anchor.start for anchor in node.anchors) if node.anchors else 0
        for node, vertex in zip(figure.nodes, nodes, strict=True)
    }
    tops = {vertex for node, vertex in zip(figure.nodes, nodes, strict=True) if node.top_line}

    def get_text_offset(vertex: Vertex) -> float:
        while vertex not in text_offsets and vertex.successors:
            vertex = vertex.successors[0]
        return text_offsets.get(vertex, 0)

    def sort_successors(vertex: Vertex) -> list[Vertex]:
        return sorted(vertex.successors, key=get_text_offset)

    def sort_neighbors(vertex: Vertex) -> list[Vertex]:
        return sorted(vertex.predecessors + vertex.successors, key=get_text_offset)

    roots = sorted((vertex for vertex in nodes if not vertex.predecessors), key=get_text_offset)
    # The first ordering has no crossings on a tree. Graphs with many roots need the other two.
    yield _order_depth_first(sorted(roots, key=lambda vertex: vertex not in tops), sort_successors)
    yield _order_depth_first(roots, sort_successors)
    yield _order_depth_first(roots, sort_neighbors)


def _order_depth_first(roots: list[Vertex], get_neighbors: Callable[[Vertex], list[Vertex]]) -> Layers:
    layers: dict[int, list[Vertex]] = defaultdict(list)
    visited: set[Vertex] = set()
    stack = roots[::-1]
    while stack:
        if (vertex := stack.pop()) not in visited:
            visited.add(vertex)
            layers[vertex.layer].append(vertex)
            stack += reversed(get_neighbors(vertex))
    return [layers[index] for index in range(max(layers, default=-1) + 1)]


def _find_tight_ranks(node_count: int, edges: Iterable[tuple[int, int, int]]) -> list[float] | None:
    """Return ranks at which each `(upper, lower, weight)` of `edges` has length 1, or None if there are none.

    Such ranks are optimal, and most graphs have them, which saves their linear program.
    """
    neighbors: list[list[tuple[int, int]]] = [[] for _ in range(node_count)]
    for upper, lower, _ in edges:
        neighbors[upper].append((lower, 1))
        neighbors[lower].append((upper, -1))
    ranks: dict[int, float] = {}
    for start in range(node_count):
        if start in ranks:
            continue
        component_ranks, stack = {start: 0}, [start]
        while stack:
            node = stack.pop()
            for neighbor, offset in neighbors[node]:
                if neighbor not in component_ranks:
                    component_ranks[neighbor] = component_ranks[node] + offset
                    stack.append(neighbor)
                elif component_ranks[neighbor] != component_ranks[node] + offset:
                    return None
        min_rank = min(component_ranks.values())
        ranks |= {node: rank - min_rank for node, rank in component_ranks.items()}
    return [ranks[node] for node in range(node_count)]


def _find_feedback_edges(figure: Figure, endpoints: Sequence[tuple[int, int]]) -> set[int]:
    """Return the indices of the edges to reverse for acyclicity. Primary edges near a top have priority."""
    successors = defaultdict(list)
    for source, target in endpoints:
        successors[source].append(target)
    successors[_VIRTUAL_ROOT] = [index for index, node in enumerate(figure.nodes) if node.top_line]
    visit_order = {node: order for order, node in enumerate(find_reachable_nodes(_VIRTUAL_ROOT, successors))}
    edge_indices = sorted(
        range(len(endpoints)),
        key=lambda index: (
            figure.edges[index].is_secondary,
            visit_order.get(endpoints[index][0], len(visit_order)),
        ),
    )
    acyclic_successors: dict[int, list[int]] = defaultdict(list)
    feedback_indices = set()
    for index in edge_indices:
        source, target = endpoints[index]
        if source != target and source in find_reachable_nodes(target, acyclic_successors):
            feedback_indices.add(index)
            source, target = target, source
        acyclic_successors[source].append(target)
    return feedback_indices


def _build_route(upper: Vertex, lower: Vertex, is_reversed: bool) -> EdgeRoute:
    if upper is lower:
        vertices = [upper, Vertex(upper.layer + 1)]
        label = vertices[1]
    else:
        vertices = [upper, *map(Vertex, range(upper.layer + 1, lower.layer)), lower]
        label = vertices[1 if is_reversed else -2]  # next to the arrowhead
    for predecessor, successor in pairwise(vertices):
        predecessor.successors.append(successor)
        successor.predecessors.append(predecessor)
    return EdgeRoute(vertices, label, is_reversed)
