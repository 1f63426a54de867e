"""Sugiyama's method. Edge labels are vertices too, so that nothing overlaps."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mrp_suite.visualization.figure import Figure, TextLine
from mrp_suite.visualization.layout.coordinates import LinearExpression, assign_coordinates
from mrp_suite.visualization.layout.crossings import minimize_crossings
from mrp_suite.visualization.layout.layers import (
    EdgeRoute,
    Layers,
    Vertex,
    assign_layers,
    generate_initial_orderings,
)
from mrp_suite.visualization.text import LINE_HEIGHT, measure_text_width

# All lengths are in pixels.
_NODE_PADDING = 6
_EMPTY_NODE_SIZE = 14
_VERTEX_SPACING = 10
_MIN_LAYER_GAP = 13
_MAX_LAYER_GAP = 70
_LAYER_GAP_PER_EDGE_WIDTH = 0.14


class Layout(NamedTuple):
    """The geometry of a figure, in pixels."""

    #: In the order of `Figure.nodes` and `Figure.edges`.
    nodes: list[Vertex]
    routes: list[EdgeRoute]
    #: The top and bottom y of each layer. Edges bend only between layers.
    layer_extents: list[tuple[float, float]]
    width: float
    height: float


def compute_layout(figure: Figure) -> Layout:
    """Compute the size and position of each node and edge label, and the route of each edge."""
    nodes, routes = assign_layers(figure)
    for node, vertex in zip(figure.nodes, nodes, strict=True):
        if node.all_lines:
            text_width, text_height = _measure_lines(node.all_lines)
            vertex.width, vertex.height = text_width + 2 * _NODE_PADDING, text_height + _NODE_PADDING
        else:
            vertex.width = vertex.height = _EMPTY_NODE_SIZE
    for edge, route in zip(figure.edges, routes, strict=True):
        route.label.width, route.label.height = _measure_lines(edge.lines)
    layers = minimize_crossings(generate_initial_orderings(figure, nodes))
    width = _assign_x_coordinates(layers, set(nodes))
    layer_extents = _assign_y_coordinates(layers)
    return Layout(nodes, routes, layer_extents, width, layer_extents[-1][1] if layer_extents else 0)


def _measure_lines(lines: Sequence[TextLine]) -> tuple[float, float]:
    return max((measure_text_width(line.text) for line in lines), default=0), len(lines) * LINE_HEIGHT


def _assign_x_coordinates(layers: Layers, nodes: set[Vertex]) -> float:
    """Set `x` of each vertex, and return the total width."""
    indices = {vertex: index for index, vertex in enumerate(vertex for layer in layers for vertex in layer)}
    constraints = [
        (indices[left], indices[right], (left.width + right.width) / 2 + _VERTEX_SPACING)
        for layer in layers
        for left, right in pairwise(layer)
    ]
    centers = assign_coordinates(len(indices), constraints, list(_generate_objective_terms(indices, nodes)))
    min_x = min((centers[index] - vertex.width / 2 for vertex, index in indices.items()), default=0)
    for vertex, index in indices.items():
        vertex.x = centers[index] - min_x
    return max((vertex.x + vertex.width / 2 for vertex in indices), default=0)


def _generate_objective_terms(
    indices: dict[Vertex, int], nodes: set[Vertex]
) -> Iterator[tuple[float, LinearExpression]]:
    """Favor straight long edges, labels directly above their only node, and nodes centered on their edges."""
    for vertex, index in indices.items():
        for successor in vertex.successors:
            weight = 1 if vertex in nodes or len(successor.predecessors) > 1 else 4
            yield weight, {index: 1, indices[successor]: -1}
        for neighbors in (vertex.predecessors, vertex.successors):
            if len(neighbors) > 1:
                yield 0.7, {index: 1, **{indices[neighbor]: -1 / len(neighbors) for neighbor in neighbors}}


def _assign_y_coordinates(layers: Layers) -> list[tuple[float, float]]:
    """Set `y` of each vertex, and return the extent of each layer."""
    extents, top = [], 0.0
    for layer in layers:
        height = max((vertex.height for vertex in layer), default=0)
        for vertex in layer:
            vertex.y = top + height / 2
        extents.append((top, top + height))
        # Nearly horizontal edges need a larger gap to stay distinguishable.
        max_edge_width = max(
            (abs(vertex.x - successor.x) for vertex in layer for successor in vertex.successors), default=0
        )
        top += height + min(_MIN_LAYER_GAP + _LAYER_GAP_PER_EDGE_WIDTH * max_edge_width, _MAX_LAYER_GAP)
    return extents
