"""AMR in a terminal: PENMAN."""

from mrp_frameworks.amr.penman.format import PenmanFormat
from mrp_suite.graph import Graph
from mrp_suite.visualization.tree import format_with_writer


def format_tree(graph: Graph) -> str | None:
    """Return the PENMAN text and the tokens of its alignments, or None if it would omit part of `graph`."""
    return format_with_writer(graph, PenmanFormat(), header_pattern="#(?! ::tok )")
