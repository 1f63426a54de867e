"""Repair of tops, connectivity and tree structure."""

import math
from collections.abc import Iterable, Mapping, Sequence

from mrp_suite.graph.algorithms import (
    build_successor_map,
    find_connected_components,
    find_reachable_nodes,
    group_edges_by_source,
    group_edges_by_target,
    index_nodes_by_id,
)
from mrp_suite.graph.anchors import get_anchored_tokens, get_covering_span, is_punctuation
from mrp_suite.graph.constraints import Constraints, Fallbacks
from mrp_suite.graph.editing import add_node, remove_nodes, set_edge_flag
from mrp_suite.graph.model import Anchor, Edge, Graph, Node, Token
from mrp_suite.graph.structure import find_unanchored_leaves


def prune_unanchored_leaves(graph: Graph, constraints: Constraints) -> None:
    """Remove nodes that have neither anchors nor children, until there are none."""
    while leaf_ids := find_unanchored_leaves(graph, constraints.implicit_property):
        remove_nodes(graph, set(leaf_ids))


def select_top(graph: Graph, edges: Sequence[Edge]) -> None:
    """Make the candidate with the most descendants along `edges` the only top.

    The candidates are the current tops, or all nodes if there is no top.
    """
    if len(graph.tops) != 1:
        candidate_ids = graph.tops or [node.id for node in graph.nodes]
        graph.tops = [_find_node_with_most_descendants(candidate_ids, build_successor_map(edges))]


def connect_components(graph: Graph, tokens: Sequence[Token], fallbacks: Fallbacks) -> None:
    """Attach each other component to the node of the top's component that is nearest in the text."""
    components = find_connected_components(graph)
    if len(components) == 1:
        return
    nodes, successors = index_nodes_by_id(graph), build_successor_map(graph.edges)
    main_component = max(components, key=lambda ids: (not set(graph.tops).isdisjoint(ids), len(ids)))
    for component in components:
        if component is not main_component:
            root = nodes[_find_node_with_most_descendants(component, successors)]
            parent_id = min(
                main_component,
                key=lambda node_id: (_compute_text_distance(nodes[node_id], root), node_id not in graph.tops),
            )
            graph.edges.append(Edge(parent_id, root.id, _select_edge_label(root.anchors, tokens, fallbacks)))


def repair_tree(graph: Graph, tokens: Sequence[Token], flag: str, fallbacks: Fallbacks) -> None:
    """Make the primary edges a spanning tree rooted at the top, and remove the edges into the top.

    Args:
        graph: A graph with at least one node, modified in place.
        tokens: The tokens of the sentence.
        flag: The attribute of the edges that are not primary, such as `remote`.
        fallbacks: The labels for added edges.
    """
    for edge in graph.edges:
        if not edge.has_flag(flag):
            set_edge_flag(edge, flag, False)
    primary_edges = [edge for edge in graph.edges if not edge.has_flag(flag)]
    nodes = index_nodes_by_id(graph)
    successors, outgoing_edges = build_successor_map(primary_edges), group_edges_by_source(primary_edges)
    select_top(graph, primary_edges)
    [top] = graph.tops
    if nodes[top].anchors and top not in successors and len(nodes) > 1:
        top = add_node(graph).id  # a terminal cannot be the parent of the other nodes
        graph.tops, nodes = [top], index_nodes_by_id(graph)
    graph.edges = [edge for edge in graph.edges if edge.target != top]
    parents: dict[int, int | None] = {}

    def attach_subtree(root_id: int, parent_id: int | None) -> None:
        parents[root_id] = parent_id
        queue = [root_id]
        for node_id in queue:
            for edge in outgoing_edges[node_id]:
                if edge.target not in parents:
                    parents[edge.target] = node_id
                    queue.append(edge.target)

    attach_subtree(top, None)
    while unattached_ids := [node_id for node_id in nodes if node_id not in parents]:
        root_id = _find_node_with_most_descendants(unattached_ids, successors)
        incoming_edges = group_edges_by_target(graph.edges)[root_id]
        if parent_edge := next((edge for edge in incoming_edges if edge.source in parents), None):
            set_edge_flag(parent_edge, flag, False)
        else:
            subtree_ids = find_reachable_nodes(root_id, successors)
            anchors = [anchor for node_id in subtree_ids for anchor in nodes[node_id].anchors]
            parent_id = _find_lowest_enclosing_node(anchors, parents, nodes)
            label = _select_edge_label(anchors, tokens, fallbacks)
            parent_edge = Edge(top if parent_id is None else parent_id, root_id, label)
            graph.edges.append(parent_edge)
        attach_subtree(root_id, parent_edge.source)
    for edge in graph.edges:
        if parents[edge.target] != edge.source and not edge.has_flag(flag):
            set_edge_flag(edge, flag, True)


def _find_node_with_most_descendants(node_ids: Iterable[int], successors: Mapping[int, Sequence[int]]) -> int:
    return max(node_ids, key=lambda node_id: len(find_reachable_nodes(node_id, successors)))


def _compute_text_distance(first: Node, second: Node) -> float:
    if not first.anchors or not second.anchors:
        return math.inf
    return abs(first.anchors[0].start - second.anchors[0].start)


def _select_edge_label(
    target_anchors: Sequence[Anchor], tokens: Sequence[Token], fallbacks: Fallbacks
) -> str:
    target_tokens = get_anchored_tokens(target_anchors, tokens)
    if fallbacks.punctuation_edge_label and target_tokens and all(map(is_punctuation, target_tokens)):
        return fallbacks.punctuation_edge_label
    return fallbacks.edge_label


def _find_lowest_enclosing_node(
    anchors: Sequence[Anchor], parents: Mapping[int, int | None], nodes: Mapping[int, Node]
) -> int | None:
    """Return the lowest unanchored common ancestor of the tokens to the left and right of `anchors`."""
    if not anchors:
        return None
    span = get_covering_span(anchors)
    attached_anchors = [(anchor, node_id) for node_id in parents for anchor in nodes[node_id].anchors]
    left_anchors = [pair for pair in attached_anchors if pair[0].end <= span.start]
    right_anchors = [pair for pair in attached_anchors if pair[0].start >= span.end]
    if not left_anchors or not right_anchors:
        return None
    predecessors = {node_id: [parent_id] for node_id, parent_id in parents.items() if parent_id is not None}
    left_ancestors = find_reachable_nodes(max(left_anchors)[1], predecessors)
    right_ancestors = set(find_reachable_nodes(min(right_anchors)[1], predecessors))
    common_ancestors = (node_id for node_id in left_ancestors if node_id in right_ancestors)
    return next((node_id for node_id in common_ancestors if not nodes[node_id].anchors), None)
