"""Conversion between SBN strings and graphs."""

from mrp_frameworks.sbn.serialization import build_clauses
from mrp_frameworks.sbn.syntax import parse_clauses, split_clauses
from mrp_suite.graph import Graph


def parse_sbn(notation, text=None, graph_id="1"):
    """Return the graph of a well-formed document."""
    graph = Graph(graph_id, 2, "sbn", input=text, language="eng")
    parse_clauses(graph, split_clauses(notation))
    return graph


def format_sbn(graph):
    """Return the notation of a graph, without repairing it."""
    return " ".join(token for clause in build_clauses(graph) for token in clause.tokens)
