"""Assigning each node of a graph to a token position and to a slot at that position.

Token positions count from 1. Position 0 is a virtual root token, which represents the whole sentence.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.algorithms import group_edges_by_source, group_edges_by_target
from mrp_suite.graph.anchors import covered_tokens
from mrp_suite.graph.transforms.placeholders import has_placeholder

ROOT_POSITION = 0


class NodeClass(NamedTuple):
    """The output class that the node decoder predicts for a node."""

    label: str | None
    is_anchored: bool
    #: The label of the edge from the parent, which distinguishes unlabeled or unanchored nodes; else None.
    role: str | None

    def __str__(self) -> str:
        return repr(tuple(self))


class AssignedNode(NamedTuple):
    """A node with its token position and its class."""

    node: Node
    token_position: int
    node_class: NodeClass
    #: The positions of its anchored tokens other than the head token.
    extra_positions: list[int]


class _Location(NamedTuple):
    token_position: int
    #: The number of edges to the node from which it inherits the position.
    distance: int


def assign_nodes_to_tokens(
    graph: Graph, tokens: Sequence[Token], head_labels: Sequence[str]
) -> list[AssignedNode]:
    """Assign every node to a token position.

    Args:
        graph: An encoded graph.
        tokens: Its sentence.
        head_labels: Edge labels in order of priority, for choosing the head child of an unlabeled node.

    Returns:
        The nodes in decoding order: by position, and within a position from the narrowest to the widest.
    """
    anchor_positions = {
        node.id: [index + 1 for index in covered_tokens(node.anchors, tokens)] for node in graph.nodes
    }
    # Attributes mark non-tree edges, so the edges without attributes take priority.
    edges = sorted(graph.edges, key=lambda edge: bool(edge.attributes))
    incoming, outgoing = group_edges_by_target(edges), group_edges_by_source(edges)
    locations = {
        node_id: _Location(positions[0], 0) for node_id, positions in anchor_positions.items() if positions
    }
    locations |= {top: _Location(ROOT_POSITION, 0) for top in graph.tops if top not in locations}
    _locate_unanchored_nodes(graph, locations, incoming, outgoing, head_labels)
    assigned_nodes = []
    for node in graph.nodes:
        positions = anchor_positions[node.id]
        parent_edges = incoming[node.id] if node.label is None or not positions else []
        roles = (edge.label or "" for edge in parent_edges if edge.source == parent_edges[0].source)
        node_class = NodeClass(node.label, bool(positions), min(roles, default=None))
        location = locations.setdefault(node.id, _Location(ROOT_POSITION, 1))
        assigned_nodes.append(AssignedNode(node, location.token_position, node_class, positions[1:]))

    def get_sort_key(assigned: AssignedNode) -> tuple[object, ...]:
        node, token_position, node_class, extra_positions = assigned
        extent = max((abs(position - token_position) for position in extra_positions), default=0)
        return *locations[node.id], extent, not has_placeholder(node_class.label or ""), str(node_class)

    return sorted(assigned_nodes, key=get_sort_key)


def _locate_unanchored_nodes(
    graph: Graph,
    locations: dict[int, _Location],
    incoming: dict[int, list[Edge]],
    outgoing: dict[int, list[Edge]],
    head_labels: Sequence[str],
) -> None:
    """Add the unanchored nodes to `locations`.

    An unlabeled node, such as a UCCA unit or a DRG box, inherits the position of its head child.
    A labeled node inherits the position of its parent.
    """
    label_ranks = {label.lower(): rank for rank, label in enumerate(head_labels)}

    def get_head_rank(edge: Edge) -> tuple[object, ...]:
        return label_ranks.get((edge.label or "").lower(), len(label_ranks)), locations[edge.target]

    def find_head_child(edges: Sequence[Edge]) -> int | None:
        candidates = [edge for edge in edges if edge.target in locations]
        return min(candidates, key=get_head_rank).target if candidates else None

    def find_preferred_neighbor(node: Node) -> int | None:
        if node.label is not None:
            return next((edge.source for edge in incoming[node.id][:1] if edge.source in locations), None)
        tree_edges = [edge for edge in outgoing[node.id] if not edge.attributes]
        return find_head_child(tree_edges) if all(edge.target in locations for edge in tree_edges) else None

    def find_fallback_neighbor(node: Node) -> int | None:
        parents = (edge.source for edge in incoming[node.id] if edge.source in locations)
        return next(parents, None) if (child := find_head_child(outgoing[node.id])) is None else child

    while pending := [node for node in graph.nodes if node.id not in locations]:
        for find_neighbor in (find_preferred_neighbor, find_fallback_neighbor):
            if neighbors := {
                node.id: other for node in pending if (other := find_neighbor(node)) is not None
            }:
                break
        else:
            return
        locations |= {
            node_id: _Location(locations[neighbor].token_position, locations[neighbor].distance + 1)
            for node_id, neighbor in neighbors.items()
        }
