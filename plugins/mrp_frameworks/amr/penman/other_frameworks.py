"""Graphs of frameworks other than AMR in PENMAN notation, such as PyDelphin's EDS."""

import re
from functools import cache

from mrp_frameworks.amr.penman.metadata import AMR
from mrp_frameworks.amr.roles import INVERSE_SUFFIX
from mrp_suite.errors import DataError
from mrp_suite.formats import DroppedCounts
from mrp_suite.graph import Anchor, Flavor, Graph, Node
from mrp_suite.graph.editing import reverse_edge
from mrp_suite.graph.framework import find_framework

_EDS, _DMRS = "eds", "dmrs"
_LNK_SPAN = re.compile(r"<(-?\d+):(-?\d+)>")
_DMRS_ROLE = re.compile(r".+-(?:N?EQ|HEQ|H)(?:-of)?")


def detect_framework(graph: Graph) -> str:
    """Return the framework of a graph whose file names none. Only DELPH-IN's graphs have `:lnk` spans."""
    if not graph.nodes or not _LNK_SPAN.fullmatch(graph.nodes[0].get("lnk") or ""):
        return AMR
    return _DMRS if any(_DMRS_ROLE.fullmatch(edge.label or "") for edge in graph.edges) else _EDS


def convert_to_framework(
    graph: Graph, framework: str, flavor: str | None, dropped_counts: DroppedCounts
) -> None:
    """Convert, in place, a graph that was read as AMR: `:lnk` gives anchors, and `-of` edges are reversed.

    Args:
        graph: The graph to convert.
        framework: The name of its actual framework.
        flavor: The value of its `::flavor` field. By default, the framework or the anchors determine it.
        dropped_counts: Counts the variable types of EDS, for which MRP has no field.

    Raises:
        DataError: A `:lnk` value is not a character span.
    """
    for edge in graph.edges:
        edge.normal = None
        if edge.label and edge.label.endswith(INVERSE_SUFFIX):
            reverse_edge(edge, edge.label.removesuffix(INVERSE_SUFFIX))
    for node in graph.nodes:
        _convert_properties(node, framework, dropped_counts)
    graph.framework = framework
    graph.flavor = int(flavor) if flavor in ("0", "1", "2") else _get_flavor(framework)
    if graph.flavor is None:
        graph.flavor = Flavor.ANCHORED if any(node.anchors for node in graph.nodes) else Flavor.UNANCHORED


@cache
def _get_flavor(framework: str) -> int | None:
    return find_framework(framework).flavor


def _convert_properties(node: Node, framework: str, dropped_counts: DroppedCounts) -> None:
    kept_indices = []
    for index, (name, value) in enumerate(zip(node.properties, node.values, strict=True)):
        if name == "lnk":
            if not (span := _LNK_SPAN.fullmatch(value)):
                raise DataError(f'the :lnk {value!r} is not a character span such as "<0:4>"')
            if int(span[1]) >= 0:  # <-1:-1> denotes no span
                node.anchors.append(Anchor(int(span[1]), int(span[2])))
        elif name == "type" and framework == _EDS:
            dropped_counts["variable types"] += 1
        else:
            kept_indices.append(index)
    names = [node.properties[index] for index in kept_indices]
    # PyDelphin lowercases EDS property names in PENMAN.
    node.properties = [name.upper() for name in names] if framework == _EDS else names
    node.values = [node.values[index] for index in kept_indices]
    node.anchorings = node.anchorings and [node.anchorings[index] for index in kept_indices]
