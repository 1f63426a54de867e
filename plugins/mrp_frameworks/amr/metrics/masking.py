"""Masking of names, for scoring translations that spell or localize names differently."""

import re

from mrp_suite.graph import Graph, Node
from mrp_suite.graph.editing import add_property, pop_properties

#: The constant that replaces every name.
NAME_MASK = "NAME"

_NAME_PART_ROLE = re.compile(r"op\d+", re.IGNORECASE)


def get_name_parts(node: Node) -> list[str]:
    """Return the `:opN` values of a `name` node, or an empty list for any other node."""
    if (node.label or "").lower() != "name":
        return []
    properties = zip(node.properties, node.values, strict=True)
    return [str(value) for role, value in properties if _NAME_PART_ROLE.fullmatch(role)]


def mask_names(graph: Graph) -> Graph:
    """Return a copy of `graph` in which each name is one constant. Nodes and edges keep their indices.

    >>> [node] = mask_names(Graph("1", nodes=[Node(0, "name", ["op1", "op2"], ["New", "York"])])).nodes
    >>> node.properties, node.values
    (['op1'], ['NAME'])
    """
    masked_graph = graph.copy()
    for node in filter(get_name_parts, masked_graph.nodes):
        for role, value in pop_properties(node, ""):
            if not _NAME_PART_ROLE.fullmatch(role):
                add_property(node, role, value)
        node.anchorings = []  # they were indexed by the removed properties
        add_property(node, "op1", NAME_MASK)
    return masked_graph
