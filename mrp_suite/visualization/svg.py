"""Rendering figures as SVG. A document has no style sheet and no ids, so that a page can embed many."""

from collections.abc import Iterable, Iterator
from html import escape

from mrp_suite.visualization.drawing import (
    DASH_PATTERN,
    Curve,
    Drawing,
    Point,
    Polygon,
    Rectangle,
    Shape,
    Text,
    draw_figure,
    format_length,
)
from mrp_suite.visualization.figure import BACKGROUND_COLOR, TEXT_COLOR, Figure
from mrp_suite.visualization.text import FONT_FAMILY, FONT_SIZE


def render_svg(figures: Iterable[Figure]) -> str:
    """Render `figures` below each other in one document."""
    return serialize_drawings(map(draw_figure, figures))


def serialize_drawings(drawings: Iterable[Drawing]) -> str:
    """Serialize `drawings` below each other as one document."""
    groups, total_width, total_height = [], 0.0, 0.0
    for drawing in drawings:
        left, top, width, height = drawing.bounds
        offset = _format_point((-left, total_height - top))
        groups.append(f'<g transform="translate({offset})">{"".join(_format_groups(drawing))}</g>')
        total_width, total_height = max(total_width, width), total_height + height
    width_text, height_text = format_length(total_width), format_length(total_height)
    size = f'width="{width_text}" height="{height_text}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width_text} {height_text}" {size} '
        f'font-family="{FONT_FAMILY}" font-size="{FONT_SIZE}" fill="{TEXT_COLOR}" text-anchor="middle">'
        f'<rect {size} fill="{BACKGROUND_COLOR}"/>{"".join(groups)}</svg>'
    )


def _format_groups(drawing: Drawing) -> Iterator[str]:
    yield f'<g class="caption">{_format_shapes(drawing.caption)}</g>'
    for edge, shapes in zip(drawing.figure.edges, drawing.edges, strict=True):
        endpoints = f'data-source="{edge.source}" data-target="{edge.target}"'
        yield f'<g class="edge" {endpoints}>{_format_shapes(shapes)}</g>'
    for node, shapes in zip(drawing.figure.nodes, drawing.nodes, strict=True):
        attributes = f'data-id="{node.id}"'
        if node.mapped_id is not None:
            attributes += f' data-mapped-id="{node.mapped_id}"'
        if node.anchors:
            attributes += f' data-anchors="{" ".join(f"{span.start}:{span.end}" for span in node.anchors)}"'
        yield f'<g class="node" {attributes}><title>node {node.id}</title>{_format_shapes(shapes)}</g>'


def _format_shapes(shapes: Iterable[Shape]) -> str:
    return "".join(map(_format_shape, shapes))


def _format_shape(shape: Shape) -> str:
    match shape:
        case Text():
            return _format_text(shape)
        case Rectangle():
            left, top, width, height = map(format_length, (shape.left, shape.top, shape.width, shape.height))
            style = _format_stroke(shape.stroke_color, shape.stroke_width) if shape.stroke_color else ""
            style += f' rx="{shape.corner_radius}"' if shape.corner_radius else ""
            bounds = f'x="{left}" y="{top}" width="{width}" height="{height}"'
            return f'<rect {bounds} fill="{shape.fill_color}"{style}/>'
        case Curve():
            path = "".join(
                ("L" if len(segment) == 1 else "C") + _format_points(segment) for segment in shape.segments
            )
            style = _format_stroke(shape.color, shape.stroke_width)
            style += f' stroke-dasharray="{_format_point(DASH_PATTERN)}"' if shape.is_dashed else ""
            return f'<path d="M{_format_point(shape.start)}{path}" fill="none"{style}/>'
        case Polygon():
            return f'<polygon points="{_format_points(shape.points)}" fill="{shape.color}"/>'


def _format_text(text: Text) -> str:
    """Format a `text` element. No other element contains a graph's strings."""
    attributes = f'x="{format_length(text.x)}" y="{format_length(text.y)}"'
    if (color := text.line.fill_color) != TEXT_COLOR:
        attributes += f' fill="{color}"'
    if text.is_bold:
        attributes += ' font-weight="bold"'
    if text.is_italic:
        attributes += ' font-style="italic"'
    if not text.is_centered:
        attributes += ' text-anchor="start"'
    if text.line.kind == "confidence":
        attributes += ' class="confidence"'
    return f"<text {attributes}>{escape(text.line.text, quote=False)}</text>"


def _format_stroke(color: str, width: float) -> str:
    return f' stroke="{color}"' + (f' stroke-width="{width}"' if width != 1 else "")


def _format_points(points: Iterable[Point]) -> str:
    return " ".join(map(_format_point, points))


def _format_point(point: Point) -> str:
    return f"{format_length(point[0])},{format_length(point[1])}"
