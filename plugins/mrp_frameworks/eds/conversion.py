"""Conversion between PyDelphin's `EDS` objects and graphs."""

from delphin import eds
from delphin.lnk import Lnk
from msgspec.structs import replace

from mrp_frameworks.eds.conventions import CARG
from mrp_suite.errors import DataError
from mrp_suite.formats import DroppedCounts
from mrp_suite.graph import Anchor, Edge, Flavor, Graph, Node
from mrp_suite.graph.anchors import get_covering_span

# The properties of instance variables (sort `x`); all others belong to events (sort `e`).
_INSTANCE_PROPERTIES = frozenset({"PERS", "NUM", "GEND", "IND", "PT"})


def convert_to_graph(structure: eds.EDS, graph_id: str, dropped_counts: DroppedCounts) -> Graph:
    """Convert `structure` to a graph that has no `input`.

    Raises:
        DataError: A node identifier is duplicated or undefined.
    """
    graph = Graph(graph_id, Flavor.ANCHORED, "eds", 1.1)
    node_ids = {node.id: index for index, node in enumerate(structure.nodes)}
    if len(node_ids) < len(structure.nodes):
        raise DataError("two nodes have the same identifier")

    def get_node_id(identifier: str) -> int:
        if identifier not in node_ids:
            raise DataError(f"{identifier} is not a node")
        return node_ids[identifier]

    for eds_node in structure.nodes:
        properties = {**({} if eds_node.carg is None else {CARG: eds_node.carg}), **eds_node.properties}
        node = Node(get_node_id(eds_node.id), eds_node.predicate, list(properties), list(properties.values()))
        if eds_node.cfrom >= 0:
            node.anchors = [Anchor(eds_node.cfrom, eds_node.cto)]
        elif eds_node.lnk:
            dropped_counts["anchors that are not character spans"] += 1
        graph.nodes.append(node)
        graph.edges += [Edge(node.id, get_node_id(target), role) for role, target in eds_node.edges.items()]
    graph.tops = [] if structure.top is None else [get_node_id(structure.top)]
    return graph


def convert_to_eds(graph: Graph, dropped_counts: DroppedCounts) -> eds.EDS:
    """Convert `graph` to an `EDS` with ERG-style identifiers: `_1` for a quantifier, `x2`, `e3`.

    Raises:
        DataError: A node has no label.
    """
    edges = [_normalize_edge(edge) for edge in graph.edges]
    binding_edges = [edge for edge in edges if edge.label == "BV"]
    sorts = {edge.target: "x" for edge in binding_edges} | {edge.source: "_" for edge in binding_edges}
    eds_nodes: dict[int, eds.Node] = {}
    for position, node in enumerate(graph.nodes, 1):
        if not node.label:
            raise DataError(f"graph {graph.id}: EDS requires node labels, but node {node.id} has none")
        # Property names are case-insensitive in EDS, and lower case in the data of the 2019 shared task.
        properties = dict(zip(map(str.upper, node.properties), map(str, node.values), strict=True))
        dropped_counts["repeated properties"] += len(node.properties) - len(properties)
        dropped_counts["gaps between a node's anchors"] += len(node.anchors[1:])
        carg = properties.pop(CARG, None)
        sort = sorts.get(node.id, "e" if _INSTANCE_PROPERTIES.isdisjoint(properties) else "x")
        span = get_covering_span(node.anchors) if node.anchors else None
        eds_nodes[node.id] = eds.Node(
            f"{sort}{position}",
            node.label,
            type=sort.replace("_", "x") if properties else None,
            properties=properties,
            carg=carg,
            lnk=span and Lnk.charspan(span.start, span.end),
        )
    for edge in edges:
        arguments = eds_nodes[edge.source].edges
        dropped_counts["edge attributes"] += len(edge.attributes)
        if edge.label and edge.label.upper() not in arguments:
            arguments[edge.label.upper()] = eds_nodes[edge.target].id
        else:
            dropped_counts["edges with a missing or duplicate role"] += 1
    dropped_counts["tops after the first"] += len(graph.tops[1:])
    return eds.EDS(eds_nodes[graph.tops[0]].id if graph.tops else None, list(eds_nodes.values()))


def _normalize_edge(edge: Edge) -> Edge:
    """Reverse an inverted edge such as `BV-of`, because EDS has only outgoing roles."""
    return replace(edge, source=edge.target, target=edge.source, label=edge.normal) if edge.normal else edge
