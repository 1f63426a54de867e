"""Reduction of English Resource Grammar (ERG) analyses to the form of the 2020 shared task."""

from mrp_frameworks.eds import erg
from mrp_suite.formats import DroppedCounts
from mrp_suite.graph import Graph, Node

#: The node property for a predicate's constant argument, such as a name or a number.
CARG = "CARG"


def reduce_graph(graph: Graph, dropped_counts: DroppedCounts) -> Graph:
    """Return a copy of a complete ERG analysis with only marked properties and normalized predicates.

    A graph is complete if it has a property value that the reduced form never has. Any other graph is
    returned unchanged: the rules need such values (PT, IND) as context, and a parser's output in the
    task's form must be scored unmodified.
    """
    is_complete = any(
        erg.is_unmarked_value(name, value)
        for node in graph.nodes
        for name, value in _get_properties(node).items()
    )
    if not is_complete:
        return graph
    graph = graph.copy()
    for node in graph.nodes:
        node.label = node.label and erg.normalize_predicate(node.label)
        _reduce_properties(node, dropped_counts)
    return graph


def _get_properties(node: Node) -> dict[str, str]:
    return {
        name.upper(): str(value).lower() for name, value in zip(node.properties, node.values, strict=True)
    }


def _reduce_properties(node: Node, dropped_counts: DroppedCounts) -> None:
    indices = {name.upper(): index for index, name in enumerate(node.properties)}
    kept_indices = [
        indices[name]
        for name in (CARG, *erg.select_marked_properties(_get_properties(node)))
        if name in indices
    ]
    dropped_counts["default property values"] += len(node.properties) - len(kept_indices)
    node.anchorings = [node.anchorings[index] for index in kept_indices if index < len(node.anchorings)]
    node.properties = [node.properties[index] for index in kept_indices]
    node.values = [node.values[index] for index in kept_indices]
