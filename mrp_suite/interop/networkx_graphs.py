"""Conversion between graphs and NetworkX multigraphs."""

from typing import Any

lazy import networkx

from mrp_suite.errors import UsageError
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.interop.fields import build_record, check_graph, export_fields


def to_networkx(graph: Graph) -> Any:
    """Return a `networkx.MultiDiGraph` whose graph, node and edge attributes are the fields of `graph`.

    A node is its id, and the key of an edge is its index in `graph.edges`.
    """
    multigraph = networkx.MultiDiGraph(**export_fields(check_graph(graph), ("nodes", "edges")))
    multigraph.add_nodes_from((node.id, export_fields(node, ("id",))) for node in graph.nodes)
    multigraph.add_edges_from(
        (edge.source, edge.target, index, export_fields(edge, ("source", "target")))
        for index, edge in enumerate(graph.edges)
    )
    return multigraph


def from_networkx(digraph: Any) -> Graph:
    """Invert `to_networkx`, or convert any other directed NetworkX graph.

    Nodes are renumbered unless all are integers. Tops that are no longer nodes are dropped.

    Raises:
        UsageError: `digraph` is not a directed NetworkX graph.
        DataError: An attribute has the wrong type.
    """
    if not isinstance(digraph, networkx.DiGraph):
        raise UsageError(f"expected a networkx.DiGraph or MultiDiGraph, got {type(digraph).__name__}")
    has_integer_ids = all(type(node) is int for node in digraph)
    ids = {node: node if has_integer_ids else index for index, node in enumerate(digraph)}
    tops = [ids[top] for top in digraph.graph.get("tops", ()) if top in ids]
    graph = build_record(Graph, {"id": "1", **digraph.graph, "tops": tops})
    graph.nodes = [build_record(Node, {**data, "id": ids[node]}) for node, data in digraph.nodes(data=True)]
    edges = list(networkx.MultiDiGraph(digraph).edges(keys=True, data=True))
    if all(type(key) is int for _, _, key, _ in edges):
        edges.sort(key=lambda edge: edge[2])
    graph.edges = [
        build_record(Edge, {**data, "source": ids[source], "target": ids[target]})
        for source, target, _, data in edges
    ]
    return check_graph(graph)
