"""Partitioning an aligned graph into the subgraphs that single actions create."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mrp_parsers.stack_transformer.actions import Action, ActionType, Branch, Label, Subgraph
from mrp_parsers.stack_transformer.assignment import TokenAssignment, assign_nodes_to_tokens
from mrp_suite.graph import Edge, Graph, Token
from mrp_suite.graph.algorithms import build_neighbor_map, find_reachable_nodes


class Segment(NamedTuple):
    """The nodes of one stack item: a subgraph and the dependents of its root."""

    root_id: int
    token_index: int
    subgraph: Subgraph
    dependent_actions: list[Action]

    @property
    def action(self) -> Action:
        """The action that creates `subgraph`."""
        is_entity = self.subgraph.branches or self.subgraph.concept.pairs
        return Action(ActionType.ENTITY if is_entity else ActionType.PRED, subgraph=self.subgraph)


class Partition(NamedTuple):
    """A graph as segments and the edges between them."""

    #: In order of creation.
    segments: list[Segment]
    edges: list[Edge]
    #: The indices of the tokens that are merged with the next token.
    merged_tokens: set[int]


def partition_graph(graph: Graph, tokens: Sequence[Token]) -> Partition:
    """Partition an encoded graph that has one top.

    An entity is a node whose label has no placeholder, together with its properties that have one, and its
    subtrees that have one and lie on the same token. This finds names, dates and quantities in any language.
    """
    assignment = assign_nodes_to_tokens(graph, tokens)
    concepts, token_indices, merged_tokens = assignment
    reachable = find_reachable_nodes(graph.tops[0], build_neighbor_map(graph.edges))
    node_order = list(dict.fromkeys([*reachable, *concepts]))
    subtrees = _find_local_subtrees(graph, node_order, assignment)

    def list_subtree_nodes(node_id: int) -> list[int]:
        return [
            node_id,
            *(other for child_id, _ in subtrees[node_id] for other in list_subtree_nodes(child_id)),
        ]

    segments: list[Segment] = []
    absorbed_ids: set[int] = set()
    for node_id in node_order:
        if node_id in absorbed_ids:
            continue
        label, pairs = concepts[node_id].text, concepts[node_id].pairs
        is_abstract = not Label(label).copy_sources
        entity_pairs = tuple(pair for pair in pairs if is_abstract and Label(None, (pair,)).copy_sources)
        dependents = [
            Action(ActionType.DEPENDENT, constant=pair) for pair in pairs if pair not in entity_pairs
        ]
        entity_branches = []
        for child_id, branch in subtrees[node_id]:
            if branch.subgraph.has_placeholder and is_abstract:
                entity_branches.append(branch)
            elif not branch.is_inverted and not branch.subgraph.branches:
                dependents.append(Action(ActionType.DEPENDENT, branch.role, branch.subgraph))
            else:
                continue
            absorbed_ids.update(list_subtree_nodes(child_id))
        subgraph = _build_subgraph(Label(label, entity_pairs), entity_branches)
        segments.append(Segment(node_id, token_indices[node_id], subgraph, sorted(dependents, key=str)))
    # Among the segments of a token, those that copy from it come first.
    segments.sort(key=lambda segment: (segment.token_index, not segment.subgraph.has_placeholder))
    edges = [edge for edge in graph.edges if absorbed_ids.isdisjoint((edge.source, edge.target))]
    return Partition(segments, edges, merged_tokens)


def _find_local_subtrees(
    graph: Graph, node_order: list[int], assignment: TokenAssignment
) -> dict[int, list[tuple[int, Branch]]]:
    """For each node, find the subtrees on its token that have no other edge to the rest of the graph.

    Returns:
        For each node id, the root id and the branch of each such subtree.
    """
    incident_edges: dict[int, list[Edge]] = defaultdict(list)
    for edge in graph.edges:
        incident_edges[edge.source].append(edge)
        incident_edges[edge.target].append(edge)
    subtrees: dict[int, list[tuple[int, Branch]]] = defaultdict(list)
    unvisited, token_indices = set(node_order), assignment.token_indices
    for node_id in reversed(node_order):  # from the leaves up
        unvisited.remove(node_id)
        child_ids = {child_id for child_id, _ in subtrees[node_id]}
        external_edges = [
            edge for edge in incident_edges[node_id] if child_ids.isdisjoint((edge.source, edge.target))
        ]
        if len(external_edges) == 1:
            [edge] = external_edges
            is_inverted = edge.source == node_id
            parent_id = edge.target if is_inverted else edge.source
            if parent_id in unvisited and token_indices[parent_id] == token_indices[node_id]:
                branches = [branch for _, branch in subtrees[node_id]]
                subgraph = _build_subgraph(assignment.concepts[node_id], branches)
                subtrees[parent_id].append((node_id, Branch(Label.from_edge(edge), subgraph, is_inverted)))
    return subtrees


def _build_subgraph(concept: Label, branches: list[Branch]) -> Subgraph:
    return Subgraph(concept, tuple(sorted(branches, key=str)))
