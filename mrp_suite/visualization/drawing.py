"""The shapes of a laid-out figure, which the SVG, PDF and TikZ renderers share.

Lengths are in pixels. The origin is the top left corner of the graph, and y points down.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from mrp_suite.visualization.figure import (
    BACKGROUND_COLOR,
    MUTED_COLOR,
    NODE_FILL_COLOR,
    Figure,
    FigureEdge,
    FigureNode,
    TextLine,
)
from mrp_suite.visualization.layout import EdgeRoute, Layout, Vertex, compute_layout
from mrp_suite.visualization.text import CHARACTER_WIDTH, LINE_HEIGHT, measure_text_width

type Point = tuple[float, float]
type Shape = Rectangle | Curve | Polygon | Text

MARGIN = 12
#: The lengths of a dash and of a gap.
DASH_PATTERN = (5, 3)
#: As in CSS; a point is 1/72 inch.
POINTS_PER_PIXEL = 0.75

_ARROWHEAD_SIZE = 7
_CORNER_RADIUS = 7
_MAX_PORT_SPACING = 12
_BASELINE_OFFSET = 11
_MIN_CAPTION_COLUMN_COUNT = 70
_STROKE_WIDTH, _ERROR_STROKE_WIDTH, _TOP_STROKE_WIDTH = 1, 1.8, 2.5


class Rectangle(NamedTuple):
    """A filled rectangle, with a border if `stroke_color` is set."""

    left: float
    top: float
    width: float
    height: float
    fill_color: str
    stroke_color: str | None = None
    stroke_width: float = 0
    corner_radius: float = 0


class Curve(NamedTuple):
    """A path from `start`. A segment is the endpoint of a line, or the three points of a cubic curve."""

    start: Point
    segments: list[tuple[Point, ...]]
    color: str
    stroke_width: float
    is_dashed: bool


class Polygon(NamedTuple):
    """A filled polygon."""

    points: list[Point]
    color: str


class Text(NamedTuple):
    """One line of text on the baseline `y`. `x` is its center, or its left end if not `is_centered`."""

    line: TextLine
    x: float
    y: float
    is_bold: bool
    is_centered: bool = True

    @property
    def is_italic(self) -> bool:
        """Whether the line is set in italics."""
        return self.line.kind == "anchors"


class Drawing(NamedTuple):
    """The shapes of a figure. The caption is above the graph, at negative y."""

    figure: Figure
    caption: list[Text]
    #: In the order of `Figure.edges` and `Figure.nodes`.
    edges: list[list[Shape]]
    nodes: list[list[Shape]]
    #: The size of the graph, without the caption and margins.
    graph_width: float
    graph_height: float

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """The left, top, width and height of the graph with its caption and margins."""
        top = (self.caption[0].y - _BASELINE_OFFSET if self.caption else 0) - MARGIN
        width = max([self.graph_width, *(measure_text_width(text.line.text) for text in self.caption)])
        return -MARGIN, top, width + 2 * MARGIN, self.graph_height + MARGIN - top

    def iter_shapes(self) -> Iterator[Shape]:
        """Yield all shapes in painting order."""
        return chain(self.caption, *self.edges, *self.nodes)


def draw_figure(figure: Figure) -> Drawing:
    """Lay out `figure`, and convert its caption, edges and nodes to shapes."""
    layout = compute_layout(figure)
    lines = figure.wrap_caption(max(_MIN_CAPTION_COLUMN_COUNT, int(layout.width / CHARACTER_WIDTH)))
    caption = [
        Text(line, 0, (index + 1 - len(lines)) * LINE_HEIGHT - MARGIN, bool(line.color), is_centered=False)
        for index, line in enumerate(lines)
    ]
    edges = [_draw_edge(edge, route, layout) for edge, route in zip(figure.edges, layout.routes, strict=True)]
    nodes = [_draw_node(node, vertex) for node, vertex in zip(figure.nodes, layout.nodes, strict=True)]
    return Drawing(figure, caption, edges, nodes, layout.width, layout.height)


def format_length(length: float) -> str:
    """Format `length` with at most one decimal."""
    return f"{length:.1f}".removesuffix(".0")


def _draw_node(node: FigureNode, vertex: Vertex) -> list[Shape]:
    stroke_width = _TOP_STROKE_WIDTH if node.top_line else _get_stroke_width(node.color)
    box = Rectangle(
        *_get_bounds(vertex), NODE_FILL_COLOR, node.color or MUTED_COLOR, stroke_width, _CORNER_RADIUS
    )
    return [box, *_draw_lines(node.all_lines, vertex, bold_labels=True)]


def _draw_edge(edge: FigureEdge, route: EdgeRoute, layout: Layout) -> list[Shape]:
    is_loop = edge.source == edge.target
    points = _compute_loop_points(route) if is_loop else _compute_edge_points(route, layout)
    if route.is_reversed:
        points.reverse()
    tip_x, tip_y = points[-1]
    base_y = tip_y + (_ARROWHEAD_SIZE if route.is_reversed or is_loop else -_ARROWHEAD_SIZE)
    points[-1] = tip_x, base_y
    # The arrowhead may be longer than the last straight segment.
    if (points[-2][1] - base_y) * (tip_y - base_y) > 0:
        points[-2] = points[-1]
    color = edge.color or MUTED_COLOR
    corners = [(tip_x, tip_y), (tip_x - _ARROWHEAD_SIZE / 2, base_y), (tip_x + _ARROWHEAD_SIZE / 2, base_y)]
    shapes: list[Shape] = [
        Curve(points[0], _compute_segments(points), color, _get_stroke_width(edge.color), edge.is_secondary),
        Polygon(corners, color),
    ]
    if edge.lines:
        shapes.append(Rectangle(*_get_bounds(route.label), BACKGROUND_COLOR))
        shapes += _draw_lines(edge.lines, route.label, bold_labels=False)
    return shapes


def _draw_lines(lines: Sequence[TextLine], vertex: Vertex, bold_labels: bool) -> Iterator[Text]:
    for index, line in enumerate(lines):
        y = vertex.y + (index - len(lines) / 2) * LINE_HEIGHT + _BASELINE_OFFSET
        yield Text(line, vertex.x, y, is_bold=bool(line.color) or (bold_labels and line.kind == "label"))


def _get_stroke_width(error_color: str | None) -> float:
    return _ERROR_STROKE_WIDTH if error_color else _STROKE_WIDTH


def _get_bounds(vertex: Vertex) -> tuple[float, float, float, float]:
    return vertex.x - vertex.width / 2, vertex.y - vertex.height / 2, vertex.width, vertex.height


def _compute_edge_points(route: EdgeRoute, layout: Layout) -> list[Point]:
    """Return the points at which an edge enters and leaves each layer, from the top down."""
    upper, *dummies, lower = route.vertices
    start_x = _compute_port_x(upper, upper.successors, dummies[0])
    end_x = _compute_port_x(lower, lower.predecessors, dummies[-1])
    return [
        (start_x, upper.y + upper.height / 2),
        (start_x, layout.layer_extents[upper.layer][1]),
        *((vertex.x, y) for vertex in dummies for y in layout.layer_extents[vertex.layer]),
        (end_x, layout.layer_extents[lower.layer][0]),
        (end_x, lower.y - lower.height / 2),
    ]


def _compute_loop_points(route: EdgeRoute) -> list[Point]:
    node, label = route.vertices
    x, y = _compute_port_x(node, node.successors, label), node.y + node.height / 2
    return [
        (x - 3, y),
        (label.x - 5, label.y),
        (label.x + 5, label.y),
        (x + 3, y + _ARROWHEAD_SIZE),
        (x + 3, y),
    ]


def _compute_port_x(node: Vertex, neighbors: Sequence[Vertex], neighbor: Vertex) -> float:
    """Return the x at which the edge to `neighbor` meets `node`. Ports follow the order of `neighbors`."""
    spacing = min(_MAX_PORT_SPACING, (node.width - _ARROWHEAD_SIZE) / len(neighbors))
    port_index = sum(other.order < neighbor.order for other in neighbors)
    return node.x + spacing * (port_index - (len(neighbors) - 1) / 2)


def _compute_segments(points: Sequence[Point]) -> list[tuple[Point, ...]]:
    """Return the segments of a curve whose tangent is vertical at each of `points`."""
    segments: list[tuple[Point, ...]] = []
    for (x0, y0), (x1, y1) in pairwise(points):
        if abs(x1 - x0) >= 0.1:
            middle_y = (y0 + y1) / 2
            segments.append(((x0, middle_y), (x1, middle_y), (x1, y1)))
        elif segments and len(segments[-1]) == 1:
            segments[-1] = ((x1, y1),)  # extends the previous vertical line
        elif y1 != y0:
            segments.append(((x1, y1),))
    return segments
