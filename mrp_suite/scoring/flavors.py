"""A graph's framework and flavor, which determine whether its anchors are part of its annotation."""

from functools import cache

from mrp_suite.graph import Flavor, Graph
from mrp_suite.graph.framework import find_framework

get_framework = cache(find_framework)


def get_flavor(graph: Graph) -> int | None:
    """Return `graph.flavor`, or the flavor of the graph's framework if that is None."""
    return get_framework(graph.framework).flavor if graph.flavor is None else graph.flavor


def has_anchors(graph: Graph) -> bool:
    """Return whether any node has an anchor."""
    return any(node.anchors for node in graph.nodes)


def is_anchored(graph: Graph) -> bool:
    """Return whether the graph has anchors other than the word alignments of an unanchored framework."""
    return has_anchors(graph) and get_flavor(graph) != Flavor.UNANCHORED
