"""EDS in a terminal: its native serialization."""

from mrp_frameworks.eds.native_format import EdsFormat
from mrp_suite.graph import Graph
from mrp_suite.visualization.tree import format_with_writer


def format_tree(graph: Graph) -> str | None:
    """Return the native text, or None if it would omit part of `graph`."""
    return format_with_writer(graph, EdsFormat(), header_pattern="#")
