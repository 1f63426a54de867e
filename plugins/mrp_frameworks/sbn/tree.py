"""SBN in a terminal: one clause per line."""

import re

from mrp_frameworks.sbn.format import SbnMultilineFormat
from mrp_suite.graph import Graph
from mrp_suite.visualization.tree import format_with_writer

_EMPTY_COMMENT_PATTERN = re.compile(r"(?m) +% *$")


def format_tree(graph: Graph) -> str | None:
    """Return the clauses, or None if they would omit part of `graph`."""
    text = format_with_writer(graph, SbnMultilineFormat(), header_pattern="%%")
    return text and _EMPTY_COMMENT_PATTERN.sub("", text)
