"""The content of a graph drawing, independent of its output format."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mrp_suite.errors import DataError
from mrp_suite.graph.algorithms import build_successor_map, find_reachable_nodes, index_nodes_by_id
from mrp_suite.graph.confidence import get_confidence
from mrp_suite.graph.model import Anchor, Edge, Graph, Node
from mrp_suite.graph.structure import OVERLAY_FRAMEWORKS, find_structure_errors
from mrp_suite.visualization.text import abbreviate_text, sanitize_text

type ErrorType = Literal["missing", "surplus"]

TEXT_COLOR = "#1f2933"
MUTED_COLOR = "#616e7c"
BACKGROUND_COLOR = "#ffffff"
NODE_FILL_COLOR = "#f0f4f8"
#: Blue and vermilion are distinguishable for color-blind readers.
ERROR_COLORS = {"missing": "#0060df", "surplus": "#d1350b"}

_COLOR_KEYS = {"missing": "blue: missing from the system graph", "surplus": "red: not in the gold graph"}
_MAX_ANCHOR_TEXT_LENGTH = 28


@dataclass
class GraphDiff:
    """The elements of a graph that the other graph of its pair lacks."""

    error_type: ErrorType = "surplus"
    #: ("tops" | "labels" | "anchors", node id), ("properties", node id, name, value),
    #: ("edges", edge index) and ("attributes", edge index, name), with names and values in lower case.
    elements: set[tuple[object, ...]] = field(default_factory=set)
    #: The other graph's node id for each mapped node; None if there is no other graph.
    node_mapping: dict[int, int] | None = None

    def get_color(self, *element: object) -> str | None:
        """Return the error color if `element` is in `elements`, else None."""
        return ERROR_COLORS[self.error_type] if element in self.elements else None


class TextLine(NamedTuple):
    """One line of a node's or an edge's text."""

    text: str
    kind: Literal["label", "detail", "anchors", "confidence"]
    #: The error color, if the line is an error.
    color: str | None = None

    @property
    def fill_color(self) -> str:
        """The color in which the line is drawn."""
        return self.color or (MUTED_COLOR if self.kind in ("detail", "confidence") else TEXT_COLOR)


class FigureNode(NamedTuple):
    """A node as it is drawn."""

    id: int
    lines: list[TextLine]
    #: The error color, if the node is unmapped.
    color: str | None
    #: The node's anchors, which for an unlabeled node include those of its descendants.
    anchors: list[Anchor]
    #: The line `top`, if the node is a top.
    top_line: TextLine | None
    #: The id of the corresponding node in the other graph.
    mapped_id: int | None

    @property
    def all_lines(self) -> list[TextLine]:
        """`top_line`, if there is one, followed by `lines`."""
        return [self.top_line, *self.lines] if self.top_line else self.lines


class FigureEdge(NamedTuple):
    """An edge as it is drawn."""

    source: int
    target: int
    lines: list[TextLine]
    #: The error color, if the edge is an error.
    color: str | None
    #: Whether the edge has a flag such as `remote`. It is then dashed, and has lower priority in the layout.
    is_secondary: bool


class Figure(NamedTuple):
    """A graph as it is drawn, with sanitized text."""

    title: str
    sentence: str
    nodes: list[FigureNode]
    edges: list[FigureEdge]
    #: The line that explains the error color, if the graph is one of a pair.
    color_key: TextLine | None

    def wrap_caption(self, column_count: int) -> list[TextLine]:
        """Return the title and the sentence in lines of at most `column_count` characters, then the key."""
        lines = [
            TextLine(line, "label")
            for text in (self.title, self.sentence)
            for line in textwrap.wrap(text, column_count)
        ]
        return [*lines, self.color_key] if self.color_key else lines


def build_figure(
    graph: Graph, diff: GraphDiff | None = None, title_suffix: str = "", aligned_graph: Graph | None = None
) -> Figure:
    """Build the figure of a graph.

    Args:
        graph: The graph to draw.
        diff: The elements to color as errors.
        title_suffix: Follows the id, framework and language in the title.
        aligned_graph: A copy of `graph` that supplies `FigureNode.anchors`.

    Raises:
        DataError: The graph is an overlay or is malformed.
    """
    if graph.framework in OVERLAY_FRAMEWORKS:
        raise DataError(f"graph {graph.id} is an overlay, which cannot be drawn without its base graph")
    for message in find_structure_errors(graph):
        raise DataError(f"graph {graph.id}: {message}")
    diff = diff or GraphDiff()
    edges = [_build_edge(edge, index, diff) for index, edge in enumerate(graph.edges)]
    children = _build_child_map(graph, edges)
    aligned_nodes = index_nodes_by_id(aligned_graph or graph)
    nodes = []
    for node in graph.nodes:
        covered_ids = [node.id] if node.label else find_reachable_nodes(node.id, children)
        anchors = {
            anchor
            for covered_node in map(aligned_nodes.__getitem__, covered_ids)
            for anchoring in (covered_node.anchors, *covered_node.anchorings)
            for anchor in anchoring
        }
        top_line = (
            TextLine("top", "detail", diff.get_color("tops", node.id)) if node.id in graph.tops else None
        )
        mapped_id = None if diff.node_mapping is None else diff.node_mapping.get(node.id)
        color = ERROR_COLORS[diff.error_type] if diff.node_mapping is not None and mapped_id is None else None
        lines = _build_node_lines(node, graph.input, diff)
        nodes.append(FigureNode(node.id, lines, color, sorted(anchors), top_line, mapped_id))
    title_parts = [graph.id, graph.framework, graph.language, title_suffix, format_confidence(graph)]
    title = sanitize_text(" · ".join(filter(None, title_parts)))
    color_key = TextLine(_COLOR_KEYS[diff.error_type], "label", ERROR_COLORS[diff.error_type])
    is_paired = diff.node_mapping is not None
    return Figure(title, sanitize_text(graph.input or ""), nodes, edges, color_key if is_paired else None)


def format_confidence(element: Graph | Node | Edge) -> str:
    """Format the probability in `element.extra["confidence"]`; the result is empty if there is none.

    >>> [format_confidence(Node(0, extra={"confidence": value})) for value in (0.934, 0.0004, "high")]
    ['p=0.93', 'p<0.01', '']
    """
    confidence: object = get_confidence(element)
    if isinstance(confidence, bool) or not isinstance(confidence, int | float) or not 0 <= confidence <= 1:
        return ""
    return "p<0.01" if confidence < 0.01 else f"p={confidence:.2f}"


def _build_child_map(graph: Graph, edges: Sequence[FigureEdge]) -> Mapping[int, Sequence[int]]:
    """Map each node id to the ids of the children whose words the node covers.

    A secondary edge counts only if no primary path from a root reaches its target. So a remote edge of UCCA
    does not count, and a `member` edge of PTG does.
    """
    edge_pairs = list(zip(graph.edges, edges, strict=True))
    children = build_successor_map(edge for edge, figure_edge in edge_pairs if not figure_edge.is_secondary)
    root_ids = graph.tops or {node.id for node in graph.nodes} - {edge.target for edge in edges}
    reachable_ids = {node_id for root_id in root_ids for node_id in find_reachable_nodes(root_id, children)}
    return build_successor_map(
        edge
        for edge, figure_edge in edge_pairs
        if not figure_edge.is_secondary or edge.target not in reachable_ids
    )


def _build_node_lines(node: Node, sentence: str | None, diff: GraphDiff) -> list[TextLine]:
    lines = []
    if node.label:
        lines.append(TextLine(sanitize_text(node.label), "label", diff.get_color("labels", node.id)))
    for name, value in zip(node.properties, node.values, strict=True):
        color = diff.get_color("properties", node.id, name.lower(), str(value).lower())
        lines.append(TextLine(sanitize_text(f"{name} {value}"), "detail", color))
    if node.anchors:
        anchor_text = " ".join(
            sentence[anchor.start : anchor.end] if sentence else f"{anchor.start}:{anchor.end}"
            for anchor in sorted(node.anchors)
        )
        anchor_text = abbreviate_text(sanitize_text(anchor_text), _MAX_ANCHOR_TEXT_LENGTH)
        lines.append(TextLine(anchor_text, "anchors", diff.get_color("anchors", node.id)))
    lines.append(TextLine(format_confidence(node), "confidence"))
    return [line for line in lines if line.text]


def _build_edge(edge: Edge, index: int, diff: GraphDiff) -> FigureEdge:
    color = diff.get_color("edges", index)
    lines = [TextLine(sanitize_text(edge.label or ""), "label", color)]
    for name, value in zip(edge.attributes, edge.values, strict=True):
        text = name if str(value).lower() == "true" else f"{name} {value}"
        lines.append(
            TextLine(sanitize_text(text), "detail", diff.get_color("attributes", index, name.lower()))
        )
    lines.append(TextLine(format_confidence(edge), "confidence"))
    is_secondary = any(map(edge.has_flag, edge.attributes))
    return FigureEdge(edge.source, edge.target, [line for line in lines if line.text], color, is_secondary)
