"""Reversible PTG transforms for the edges outside the tectogrammatical tree."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mrp_suite.graph import Edge, Graph, Token
from mrp_suite.graph.algorithms import build_successor_map, find_reachable_nodes, group_edges_by_target
from mrp_suite.graph.constraints import Constraints
from mrp_suite.graph.editing import add_property, pop_properties, remove_edges, set_edge_flag
from mrp_suite.graph.framework import Transform

_EFFECTIVE_FLAG = "effective"
_MEMBER_FLAG = "member"
_SECONDARY_FLAG = "secondary"
_IRREGULAR_PROPERTY = "<irregular>"


def is_secondary(edge: Edge) -> bool:
    """Return whether `edge` is outside the tree: an effective, coreference or bridging edge."""
    return edge.has_flag(_EFFECTIVE_FLAG) or (edge.label or "").lower().startswith(("coref", "bridging"))


class ImpliedEffectiveEdges(Transform):
    """Omits the effective edges that can be inferred from the tree."""

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Remove a node's incoming effective edges if they equal the inferred edges; else mark the node."""
        actual_edges = group_edges_by_target(edge for edge in graph.edges if edge.has_flag(_EFFECTIVE_FLAG))
        inferred_edges = _infer_effective_edges(graph)
        redundant_edges = []
        for node in graph.nodes:
            if _get_edge_keys(actual_edges[node.id]) == _get_edge_keys(inferred_edges[node.id]):
                redundant_edges += actual_edges[node.id]
            else:
                add_property(node, _IRREGULAR_PROPERTY, True)
        remove_edges(graph, redundant_edges)

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Add the inferred effective edges into each unmarked node."""
        inferred_edges = _infer_effective_edges(graph)
        for node in graph.nodes:
            if not pop_properties(node, _IRREGULAR_PROPERTY):
                graph.edges += inferred_edges[node.id]


class FlagSecondaryEdges(Transform):
    """Gives all secondary edges one attribute, so that a parser can constrain the others to form a tree."""

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Set the attribute `secondary` on each edge outside the tree."""
        for edge in filter(is_secondary, graph.edges):
            set_edge_flag(edge, _SECONDARY_FLAG, True)

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Remove the attribute `secondary`."""
        for edge in graph.edges:
            set_edge_flag(edge, _SECONDARY_FLAG, False)

    def constrain(self, constraints: Constraints) -> Constraints:
        """Add the advisory constraint that the edges without the attribute form a tree."""
        advisory = constraints.advisory | {"tree_except"}
        return replace(constraints, tree_except=_SECONDARY_FLAG, advisory=advisory)


def _get_edge_keys(edges: Sequence[Edge]) -> set[tuple[object, ...]]:
    return {(edge.source, edge.label, *filter(edge.has_flag, edge.attributes)) for edge in edges}


def _infer_effective_edges(graph: Graph) -> defaultdict[int, list[Edge]]:
    """Return the effective edges that the tree implies, by target node id.

    A node depends on the parent of the outermost coordination of which it is a member. If that parent is
    itself a coordination, the node depends on each of its members. A coordination has no effective parent.
    """
    tree_edges = [edge for edge in graph.edges if not is_secondary(edge)]
    member_edges = [edge for edge in tree_edges if edge.has_flag(_MEMBER_FLAG)]
    incoming_edges, members = group_edges_by_target(tree_edges), build_successor_map(member_edges)
    coordinations_by_member = {
        member: [edge.source for edge in edges]
        for member, edges in group_edges_by_target(member_edges).items()
    }
    inferred_edges = []
    for edge in tree_edges:
        if edge.target in members:
            continue
        parent_edges = [edge]
        if edge.has_flag(_MEMBER_FLAG):
            coordinations = find_reachable_nodes(edge.source, coordinations_by_member)
            parent_edges = [
                parent_edge for node_id in coordinations for parent_edge in incoming_edges[node_id]
            ]
        heads = (
            head
            for parent_edge in parent_edges
            if not parent_edge.has_flag(_MEMBER_FLAG)
            for head in find_reachable_nodes(parent_edge.source, members)
        )
        inferred_edges += [
            Edge(head, edge.target, edge.label, attributes=[_EFFECTIVE_FLAG], values=[True])
            for head in heads
            if head not in members and head not in (edge.source, edge.target)
        ]
    return group_edges_by_target(inferred_edges)
