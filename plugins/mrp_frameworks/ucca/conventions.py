"""The reduced form in which the MRP 2020 task distributed UCCA."""

from msgspec.structs import replace

from mrp_frameworks.ucca.metadata import EXTRA_KEY, PassageMetadata, load_metadata
from mrp_suite.formats import DroppedCounts
from mrp_suite.graph import Edge, Graph, Node


def is_implicit(node: Node) -> bool:
    """Return whether `node` is an implicit unit, which has no tokens."""
    return bool(node.properties) and str(node.get("implicit")).lower() == "true"


def reduce_graph(graph: Graph, dropped_counts: DroppedCounts) -> Graph:
    """Return `graph` without implicit units, linkage and XML metadata, copying it only if it has any.

    Node ids do not change.
    """
    implicit_ids = {node.id for node in graph.nodes if is_implicit(node)}
    elements: list[Graph | Node | Edge] = [graph, *graph.nodes, *graph.edges]
    if not implicit_ids and not any(element.extra and EXTRA_KEY in element.extra for element in elements):
        return graph
    dropped_counts["implicit units"] += len(implicit_ids)
    dropped_counts["linkage relations"] += len(load_metadata(graph, PassageMetadata).linkage)
    return replace(
        _remove_metadata(graph),
        tops=[top for top in graph.tops if top not in implicit_ids],
        nodes=[_remove_metadata(node) for node in graph.nodes if node.id not in implicit_ids],
        edges=[
            _remove_metadata(edge)
            for edge in graph.edges
            if edge.source not in implicit_ids and edge.target not in implicit_ids
        ],
    )


def _remove_metadata[T: (Graph, Node, Edge)](element: T) -> T:
    if not element.extra:
        return element
    return replace(
        element, extra={key: value for key, value in element.extra.items() if key != EXTRA_KEY} or None
    )
