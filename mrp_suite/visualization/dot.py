"""Rendering figures in Graphviz's DOT language."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TextIO

from mrp_suite.formats.base import DroppedCounts, Format
from mrp_suite.graph import Graph
from mrp_suite.visualization.figure import (
    MUTED_COLOR,
    NODE_FILL_COLOR,
    TEXT_COLOR,
    Figure,
    TextLine,
    build_figure,
)

_CAPTION_COLUMN_COUNT = 90


class DotFormat(Format):
    """DOT as a write-only format."""

    suffixes = (".dot", ".gv")
    is_low_priority = True
    unsupported_fields = ("source", "provenance", "targets")

    def write(self, graphs: Iterable[Graph], stream: TextIO, dropped_counts: DroppedCounts) -> None:
        """Write a `digraph` for each graph."""
        stream.writelines(render_dot(build_figure(graph)) for graph in graphs)


def render_dot(figure: Figure) -> str:
    """Render one `digraph`. The graph's text occurs only in labels, where it is escaped."""
    caption = figure.wrap_caption(_CAPTION_COLUMN_COUNT)
    statements = [
        f"graph [label={_format_label(caption)}, labelloc=t, fontname=Helvetica]",
        f'node [shape=box, style="rounded,filled", color="{MUTED_COLOR}", fillcolor="{NODE_FILL_COLOR}", '
        "fontname=Helvetica]",
        f'edge [color="{MUTED_COLOR}", fontname=Helvetica, fontsize=12]',
    ]
    for node in figure.nodes:
        attributes = {
            "label": _format_label(node.all_lines),
            "color": node.color and f'"{node.color}"',
            "penwidth": node.top_line and "2.5",
            "shape": not node.all_lines and "circle, width=0.2",
        }
        statements.append(f"{node.id} [{_format_attributes(attributes)}]")
    for edge in figure.edges:
        attributes = {
            "label": _format_label(edge.lines),
            "color": edge.color and f'"{edge.color}"',
            "style": edge.is_secondary and "dashed",
        }
        statements.append(f"{edge.source} -> {edge.target} [{_format_attributes(attributes)}]")
    return "digraph {\n" + "".join(f"  {statement};\n" for statement in statements) + "}\n"


def _format_attributes(attributes: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in attributes.items() if value)


def _format_label(lines: Sequence[TextLine]) -> str:
    """Format an HTML-like label, which unlike a plain one can color each line."""
    return f"<{'<br/>'.join(map(_format_line, lines))}>" if lines else '""'


def _format_line(line: TextLine) -> str:
    # Graphviz expands escape sequences such as \N in HTML-like labels too.
    text = escape(line.text, quote=False).replace("\\", "\\\\")
    if line.kind == "anchors":
        text = f"<i>{text}</i>"
    return text if line.fill_color == TEXT_COLOR else f'<font color="{line.fill_color}">{text}</font>'
