"""Repair of labels, properties, attributes, anchors and conflicting edges."""

from collections.abc import Hashable, Sequence
from typing import Any

from mrp_suite.graph.algorithms import build_neighbor_map, find_reachable_nodes, index_nodes_by_id
from mrp_suite.graph.anchors import get_anchored_tokens, get_covering_span, is_punctuation
from mrp_suite.graph.constraints import Constraints, Fallbacks, Presence
from mrp_suite.graph.editing import add_node, remove_edges, remove_nodes
from mrp_suite.graph.model import Anchor, Edge, Graph, Token
from mrp_suite.graph.transforms.templates import fill_template


def repair_nodes(
    graph: Graph, tokens: Sequence[Token], constraints: Constraints, fallbacks: Fallbacks
) -> None:
    """Add required labels and anchors, remove forbidden ones, and give an empty graph one node."""
    allows_anchors = constraints.anchors is not Presence.FORBIDDEN
    for node in graph.nodes:
        node.anchors = list(dict.fromkeys(node.anchors)) if allows_anchors else []
        node.properties, node.values = _filter_pairs(node.properties, node.values, constraints.properties)
    if constraints.partitions_tokens:
        _partition_tokens(graph, tokens)
    if constraints.anchors is Presence.REQUIRED:
        _copy_nearest_anchors(graph)
    needs_anchor = constraints.anchored_leaves and not any(node.anchors for node in graph.nodes)
    if tokens and (needs_anchor or not graph.nodes):
        first_word = next((token for token in tokens if not is_punctuation(token)), tokens[0])
        add_node(graph, anchors=[first_word.anchor] if allows_anchors else [])
    for node in graph.nodes:
        if constraints.node_labels is Presence.FORBIDDEN:
            node.label = None
        elif constraints.node_labels is Presence.REQUIRED and not node.label:
            node.label = fill_template(fallbacks.node_label, get_anchored_tokens(node.anchors, tokens))
        if constraints.single_anchor and len(node.anchors) > 1:
            node.anchors = [get_covering_span(node.anchors)]


def repair_edges(graph: Graph, constraints: Constraints, fallbacks: Fallbacks) -> None:
    """Replace invalid edge labels, and remove conflicting edges, keeping tree edges and then earlier ones."""
    used_keys: set[Hashable] = set()
    conflicting_edges = []
    requires_label = constraints.edge_labels is Presence.REQUIRED
    for edge in sorted(graph.edges, key=lambda edge: edge.has_flag(constraints.tree_except or "")):
        edge.attributes, edge.values = _filter_pairs(edge.attributes, edge.values, constraints.attributes)
        if constraints.edge_labels is Presence.FORBIDDEN:
            edge.label = None
        elif not constraints.allows_edge_label(edge.label) if edge.label else requires_label:
            edge.label = fallbacks.edge_label
        keys = _get_uniqueness_keys(edge, constraints)
        if used_keys.isdisjoint(keys) and (constraints.loops or edge.source != edge.target):
            used_keys.update(keys)
        else:
            conflicting_edges.append(edge)
    remove_edges(graph, conflicting_edges)


def _get_uniqueness_keys(edge: Edge, constraints: Constraints) -> list[Hashable]:
    """Return keys such that two edges conflict if they have one in common."""
    endpoints = (edge.source, edge.target)
    attributes = frozenset(edge.attributes) - {constraints.tree_except}
    keys: list[Hashable] = [(*endpoints, edge.label, attributes) if constraints.multigraph else endpoints]
    if edge.label in constraints.unique_outgoing:
        keys.append(("outgoing", edge.source, edge.label))
    if edge.label in constraints.unique_incoming:
        keys.append(("incoming", edge.target, edge.label))
    return keys


def _filter_pairs(names: list[str], values: list[Any], presence: Presence) -> tuple[list[str], list[Any]]:
    """Remove duplicate name-value pairs, or all pairs if they are forbidden."""
    if presence is Presence.FORBIDDEN or not names:
        return [], []
    pairs = {(name, str(value)): (name, value) for name, value in zip(names, values, strict=True)}.values()
    return [name for name, _ in pairs], [value for _, value in pairs]


def _partition_tokens(graph: Graph, tokens: Sequence[Token]) -> None:
    """Assign a shared token to the node with the fewest anchors, and add a node for each uncovered token."""
    assigned_anchors: set[Anchor] = set()
    for node in sorted(graph.nodes, key=lambda node: len(node.anchors)):
        node_tokens = get_anchored_tokens(node.anchors, tokens)
        node.anchors = [token.anchor for token in node_tokens if token.anchor not in assigned_anchors]
        assigned_anchors.update(node.anchors)
    for token in tokens:
        if token.anchor not in assigned_anchors:
            add_node(graph, anchors=[token.anchor])


def _copy_nearest_anchors(graph: Graph) -> None:
    """Give each unanchored node the anchors of the nearest anchored node; remove it if none is connected."""
    unanchored_nodes = [node for node in graph.nodes if not node.anchors]
    if not unanchored_nodes:
        return
    nodes, neighbors = index_nodes_by_id(graph), build_neighbor_map(graph.edges)
    for node in unanchored_nodes:
        candidates = (nodes[node_id].anchors for node_id in find_reachable_nodes(node.id, neighbors))
        node.anchors = list(next(filter(None, candidates), ()))
    remove_nodes(graph, {node.id for node in unanchored_nodes if not node.anchors})
