"""In-place edits of graphs, nodes and edges."""

from collections.abc import Collection, Iterable
from typing import Any

from mrp_suite.graph.model import Anchor, Edge, Graph, Node


def add_node(graph: Graph, label: str | None = None, anchors: Iterable[Anchor] = ()) -> Node:
    """Append a node with an unused id, and return it."""
    node = Node(max((node.id for node in graph.nodes), default=-1) + 1, label, anchors=list(anchors))
    graph.nodes.append(node)
    return node


def remove_nodes(graph: Graph, node_ids: Collection[int]) -> None:
    """Remove nodes, their incident edges and their entries in `graph.tops`."""
    if node_ids:
        graph.nodes = [node for node in graph.nodes if node.id not in node_ids]
        graph.edges = [
            edge for edge in graph.edges if edge.source not in node_ids and edge.target not in node_ids
        ]
        graph.tops = [top for top in graph.tops if top not in node_ids]


def merge_nodes(graph: Graph, kept_id: int, merged_ids: Collection[int]) -> None:
    """Redirect the edges and tops of `merged_ids` to `kept_id`, without new self-loops or duplicates."""
    edges: dict[tuple[int | str | None, ...], Edge] = {}
    for edge in graph.edges:
        if edge.source in merged_ids or edge.target in merged_ids:
            edge.source = kept_id if edge.source in merged_ids else edge.source
            edge.target = kept_id if edge.target in merged_ids else edge.target
            if edge.source == edge.target:
                continue
        edges.setdefault((edge.source, edge.target, edge.label, *edge.attributes), edge)
    graph.edges = list(edges.values())
    graph.tops = list(dict.fromkeys(kept_id if top in merged_ids else top for top in graph.tops))
    remove_nodes(graph, merged_ids)


def remove_edges(graph: Graph, edges: Iterable[Edge]) -> None:
    """Remove edges by identity, so that edges which are merely equal to them remain."""
    removed_ids = set(map(id, edges))
    graph.edges = [edge for edge in graph.edges if id(edge) not in removed_ids]


def clear_anchors(graph: Graph) -> None:
    """Remove the anchors of all nodes, properties and edges."""
    for node in graph.nodes:
        node.anchors, node.anchorings = [], []
    for edge in graph.edges:
        edge.anchors = []


def reverse_edge(edge: Edge, label: str | None) -> None:
    """Swap the source and target of `edge`, and set its `label` for the new direction."""
    edge.source, edge.target, edge.label = edge.target, edge.source, label


def add_property(node: Node, name: str, value: Any) -> None:
    """Append a property, even if the node already has one of that name."""
    node.properties.append(name)
    node.values.append(value)


def pop_properties(node: Node, prefix: str) -> list[tuple[str, Any]]:
    """Remove the properties whose names start with `prefix`.

    Returns:
        The name, without `prefix`, and the value of each removed property.
    """
    # Decoding calls this several times for each node, and few calls remove anything.
    if prefix not in "".join(node.properties):
        return []
    pairs = list(zip(node.properties, node.values, strict=True))
    node.properties = [name for name, _ in pairs if not name.startswith(prefix)]
    node.values = [value for name, value in pairs if not name.startswith(prefix)]
    return [(name.removeprefix(prefix), value) for name, value in pairs if name.startswith(prefix)]


def set_edge_flag(edge: Edge, attribute: str, value: bool) -> None:
    """Set a Boolean attribute, such as `remote`, to true, or remove it if `value` is false."""
    pairs = [pair for pair in zip(edge.attributes, edge.values, strict=True) if pair[0] != attribute]
    if value:
        pairs.append((attribute, True))
    edge.attributes, edge.values = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
