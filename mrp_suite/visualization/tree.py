"""The format `tree`: each graph in the notation of its framework, for reading in a terminal."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pkgutil import resolve_name
from typing import Any, TextIO

from mrp_suite.errors import DataError
from mrp_suite.formats.base import DroppedCounts, Format
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.algorithms import group_edges_by_source, group_edges_by_target, index_nodes_by_id
from mrp_suite.graph.structure import find_structure_errors
lazy from mrp_suite.graph.framework import find_framework

INDENT = "  "
# C0 and C1 controls, line separators, bidirectional overrides and surrogates.
_CONTROL_PATTERN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class TreeFormat(Format):
    """The id, sentence and scalar fields of each graph, then the output of `Framework.tree_formatter`."""

    suffixes = (".tree",)
    extra_keys = None

    def write(self, graphs: Iterable[Graph], stream: TextIO, dropped_counts: DroppedCounts) -> None:
        """Write each graph, followed by a blank line."""
        for graph in graphs:
            if reason := next(find_structure_errors(graph), None):
                raise DataError(f"graph {graph.id!r}: {reason}")
            header: dict[str, Any] = {"id": graph.id, "snt": graph.input}
            header |= {
                key: value for key, value in (graph.extra or {}).items() if type(value) in (str, int, float)
            }
            lines = [f"# ::{key} {value}" for key, value in header.items() if value is not None]
            lines = list(map(_replace_controls, lines))
            if graph.nodes:
                graph = _sanitize_graph(graph)
                lines.append(_get_formatter(graph.framework)(graph) or format_generic_tree(graph))
            stream.write("\n".join(lines) + "\n\n")


@cache
def _get_formatter(framework_name: str | None) -> Callable[[Graph], str | None]:
    import_path = find_framework(framework_name).tree_formatter
    return resolve_name(import_path) if import_path else format_generic_tree


def _replace_controls(value: Any) -> Any:
    """Replace each control character of a string with one character, so that anchors remain valid."""
    if not isinstance(value, str):
        return value
    return _CONTROL_PATTERN.sub(lambda match: " " if match[0].isspace() else "\ufffd", value)


def _sanitize_graph(graph: Graph) -> Graph:
    graph = graph.copy()
    graph.id, graph.input, graph.extra = _replace_controls(graph.id), _replace_controls(graph.input), None
    for node in graph.nodes:
        node.properties = list(map(_replace_controls, node.properties))
    for edge in graph.edges:
        edge.normal = _replace_controls(edge.normal)
        edge.attributes = list(map(_replace_controls, edge.attributes))
    elements: list[Node | Edge] = [*graph.nodes, *graph.edges]
    for element in elements:
        element.label = _replace_controls(element.label)
        element.values = list(map(_replace_controls, element.values))
    return graph


def format_with_writer(graph: Graph, writer: Format, header_pattern: str) -> str | None:
    """Return the lines of `writer` that do not match `header_pattern`, or None if it drops any item."""
    stream, dropped_counts = io.StringIO(), DroppedCounts()
    try:
        writer.write([graph], stream, dropped_counts)
    except DataError:
        return None
    lines = [line for line in stream.getvalue().split("\n") if line and not re.match(header_pattern, line)]
    return None if dropped_counts.total() else "\n".join(lines)


def format_generic_tree(graph: Graph) -> str:
    """Return one indented line per edge. A node with several parents is expanded once, and has a `#id`."""
    nodes, incoming_edges = index_nodes_by_id(graph), group_edges_by_target(graph.edges)
    outgoing_edges = group_edges_by_source(graph.edges)
    root_ids = [*graph.tops, *(node_id for node_id in nodes if not incoming_edges[node_id]), *nodes]
    lines: list[str] = []
    visited_ids: set[int] = set()
    for root_id in root_ids:
        stack: list[tuple[int, Edge | None, int]] = [] if root_id in visited_ids else [(root_id, None, 0)]
        while stack:
            node_id, edge, depth = stack.pop()
            node, parts = nodes[node_id], ["top:"] if edge is None and node_id in graph.tops else []
            if edge:
                parts = [" ".join([edge.label or "-", *_format_pairs(edge.attributes, edge.values)]) + ":"]
            if node.label:
                parts.append(node.label)
            if not node.label or node_id in visited_ids or len(incoming_edges[node_id]) > bool(edge):
                parts.append(f"#{node_id}")
            if node_id not in visited_ids:
                visited_ids.add(node_id)
                parts += _format_pairs(node.properties, node.values)
                if node.anchors and graph.input:
                    parts.append(f'"{" ".join(graph.get_words(node))}"')
                stack += [(child.target, child, depth + 1) for child in reversed(outgoing_edges[node_id])]
            lines.append(INDENT * depth + " ".join(parts))
    return "\n".join(lines)


def _format_pairs(names: list[str], values: list[Any]) -> Iterator[str]:
    if names:
        yield f"[{', '.join(f'{name}={value}' for name, value in zip(names, values, strict=True))}]"
