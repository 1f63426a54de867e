"""The transform that removes the boxes and `in` edges that can be inferred from the roles."""

from collections.abc import Mapping, Sequence

from mrp_frameworks.drg.labels import (
    MEMBERSHIP_LABEL,
    get_box_edge_violation,
    is_box,
    is_concept,
    is_role_edge,
)
from mrp_suite.graph import Edge, Graph, Token
from mrp_suite.graph.algorithms import group_edges_by_source, group_edges_by_target, index_nodes_by_id
from mrp_suite.graph.constraints import Constraints
from mrp_suite.graph.editing import add_node, add_property, pop_properties, remove_edges, remove_nodes
from mrp_suite.graph.framework import Transform

_PRESUPPOSITION = "PRESUPPOSITION"
_BOX_PROPERTY, _PRESUPPOSED, _NO_BOX = "box", "presupposed", "none"

#: By concept id: the ids of the boxes that contain the concept. Nearly every concept is in exactly one.
type _Memberships = dict[int, set[int]]
#: By concept id: the ids of the concepts that have a role edge to it.
type _Governors = Mapping[int, Sequence[int]]


class RemoveImpliedBoxes(Transform):
    """Removes the `in` edge of each concept that is in the box of its governor.

    A presupposition box with one head is replaced by the property `box` = `presupposed` on that head if the
    box of its governor presupposes it, or else by an edge labeled `presupposed` from the box that does.
    """

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        governors, memberships = _find_governors(graph), _get_explicit_memberships(graph)
        memberships = {concept: memberships.get(concept, set()) for concept in governors}
        explicit_memberships = {
            concept: boxes
            for concept, boxes in memberships.items()
            if len(boxes) != 1 or not governors[concept]
        }
        while True:
            inferred_memberships = _propagate_memberships(explicit_memberships, governors)
            mismatched_concepts = (
                concept
                for concept in (*inferred_memberships, *memberships)
                if inferred_memberships.get(concept) != memberships[concept]
            )
            if (concept := next(mismatched_concepts, None)) is None:
                break
            explicit_memberships[concept] = memberships[concept]
        remove_edges(
            graph, (edge for edge in _list_membership_edges(graph) if edge.target not in explicit_memberships)
        )
        for node in graph.nodes:
            if is_box(node):
                node.anchors = []
            elif explicit_memberships.get(node.id) == set():
                add_property(node, _BOX_PROPERTY, _NO_BOX)
        while _try_collapse_presupposition(graph, governors, memberships):
            pass

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        if not graph.nodes:
            return
        _ensure_top_is_box(graph)
        _remove_invalid_box_edges(graph)
        governors, explicit_memberships = _find_governors(graph), _get_explicit_memberships(graph)
        for edge in [edge for edge in graph.edges if edge.label == _PRESUPPOSED]:
            remove_edges(graph, [edge])
            if edge.target in governors and edge.target not in explicit_memberships:
                box = _add_box(graph, edge.target, explicit_memberships)
                graph.edges.append(Edge(box, edge.source, _PRESUPPOSITION))
        presupposed_boxes = {}
        for node in list(graph.nodes):
            box_values = [value for _, value in pop_properties(node, _BOX_PROPERTY)]
            if box_values and node.id in governors and node.id not in explicit_memberships:
                explicit_memberships[node.id] = set()
                if _PRESUPPOSED in box_values:
                    presupposed_boxes[node.id] = _add_box(graph, node.id, explicit_memberships)
        memberships = _propagate_memberships(explicit_memberships, governors)
        for concept in governors:
            if concept not in explicit_memberships:
                box = min(memberships.get(concept) or graph.tops)
                memberships[concept] = {box}
                graph.edges.append(Edge(box, concept, MEMBERSHIP_LABEL))
        for concept, box in presupposed_boxes.items():
            context_box = min(_get_default_context(concept, graph, governors, memberships))
            graph.edges.append(Edge(box, context_box, _PRESUPPOSITION))

    def constrain(self, constraints: Constraints) -> Constraints:
        return constraints.relax_constraints("properties")


def _find_governors(graph: Graph) -> _Governors:
    governors: dict[int, list[int]] = {node.id: [] for node in graph.nodes if is_concept(node)}
    for edge in filter(is_role_edge, graph.edges):
        if edge.source in governors and edge.target in governors:
            governors[edge.target].append(edge.source)
    return governors


def _list_membership_edges(graph: Graph) -> list[Edge]:
    nodes = index_nodes_by_id(graph)
    return [
        edge
        for edge in graph.edges
        if edge.label == MEMBERSHIP_LABEL and is_box(nodes[edge.source]) and is_concept(nodes[edge.target])
    ]


def _get_explicit_memberships(graph: Graph) -> _Memberships:
    edges_by_concept = group_edges_by_target(_list_membership_edges(graph))
    return {concept: {edge.source for edge in edges} for concept, edges in edges_by_concept.items()}


def _propagate_memberships(explicit_memberships: _Memberships, governors: _Governors) -> _Memberships:
    """Propagate boxes from governors level by level, so that ids and edge order have no effect."""
    memberships = dict(explicit_memberships)
    while next_level := {
        concept: {box for governor in governor_ids for box in memberships.get(governor, ())}
        for concept, governor_ids in governors.items()
        if concept not in memberships and any(governor in memberships for governor in governor_ids)
    }:
        memberships |= next_level
    return memberships


def _get_default_context(
    concept: int, graph: Graph, governors: _Governors, memberships: _Memberships
) -> set[int]:
    """Return the boxes that by default presuppose the box of `concept`."""
    governor_boxes = {box for governor in governors[concept] for box in memberships[governor]}
    return governor_boxes - memberships[concept] or set(graph.tops)


def _try_collapse_presupposition(graph: Graph, governors: _Governors, memberships: _Memberships) -> bool:
    """Replace one box that has only a head and a context; return whether there was such a box."""
    nodes = index_nodes_by_id(graph)
    incoming, outgoing = group_edges_by_target(graph.edges), group_edges_by_source(graph.edges)
    for box in filter(is_box, graph.nodes):
        targets = {edge.label: edge.target for edge in outgoing[box.id]}
        is_collapsible = len(outgoing[box.id]) == 2 and targets.keys() == {MEMBERSHIP_LABEL, _PRESUPPOSITION}
        if not is_collapsible or incoming[box.id] or box.id in graph.tops:
            continue
        head, context_box = targets[MEMBERSHIP_LABEL], targets[_PRESUPPOSITION]
        if memberships.get(head) == {box.id}:
            remove_nodes(graph, {box.id})
            if _get_default_context(head, graph, governors, memberships) == {context_box}:
                add_property(nodes[head], _BOX_PROPERTY, _PRESUPPOSED)
            else:
                graph.edges.append(Edge(context_box, head, _PRESUPPOSED))
            return True
    return False


def _add_box(graph: Graph, head: int, explicit_memberships: _Memberships) -> int:
    """Add a box whose only member is `head`, record it in `explicit_memberships`, and return its id."""
    box = add_node(graph).id
    graph.edges.append(Edge(box, head, MEMBERSHIP_LABEL))
    explicit_memberships[head] = {box}
    return box


def _remove_invalid_box_edges(graph: Graph) -> None:
    """Remove the predicted memberships and discourse relations that lack a box as endpoint."""
    nodes = index_nodes_by_id(graph)
    invalid_edges = [
        edge
        for edge in graph.edges
        if edge.label
        and not is_role_edge(edge)
        and get_box_edge_violation(
            nodes[edge.source],
            nodes[edge.target],
            is_membership=edge.label in (MEMBERSHIP_LABEL, _PRESUPPOSED),
        )
    ]
    remove_edges(graph, invalid_edges)


def _ensure_top_is_box(graph: Graph) -> None:
    boxes = [node.id for node in graph.nodes if is_box(node)]
    if not set(graph.tops) & set(boxes):
        nested_ids = {edge.target for edge in graph.edges if edge.label != _PRESUPPOSITION}
        graph.tops = [min(boxes, key=nested_ids.__contains__) if boxes else add_node(graph).id]
