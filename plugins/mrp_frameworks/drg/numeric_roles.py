"""Repair of the roles of predicted numeric constants."""

from collections.abc import Sequence

from mrp_frameworks.drg.constants import TIME_ROLE_TYPES
from mrp_frameworks.drg.labels import ROLE_PREFIX, is_constant
from mrp_suite.graph import Edge, Graph, Token
from mrp_suite.graph.algorithms import group_edges_by_source, group_edges_by_target, index_nodes_by_id
from mrp_suite.graph.editing import remove_edges
from mrp_suite.graph.framework import Transform
from mrp_suite.graph.transforms.value_types import infer_role, parse_number

_QUANTITY_ROLE = ROLE_PREFIX + "Quantity"


class RepairNumericRoles(Transform):
    """Ensures in decoding that time roles match their constants, and a concept has one numeric quantity."""

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        pass

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        _repair_time_roles(graph)
        _remove_repeated_quantities(graph)


def _repair_time_roles(graph: Graph) -> None:
    """Infer the role of each invalid time constant: `YearOfCentury "February"` becomes `MonthOfYear "02"`."""
    nodes, incoming = index_nodes_by_id(graph), group_edges_by_target(graph.edges)
    for edge in graph.edges:
        constant, role = nodes[edge.target], (edge.label or "").removeprefix(ROLE_PREFIX)
        if role in TIME_ROLE_TYPES and is_constant(constant) and len(incoming[constant.id]) == 1:
            text = (constant.label or "").strip('"')
            if not TIME_ROLE_TYPES[role].is_valid(text) and (
                inferred_field := infer_role(text, TIME_ROLE_TYPES)
            ):
                edge.label, constant.label = ROLE_PREFIX + inferred_field[0], f'"{inferred_field[1]}"'


def _remove_repeated_quantities(graph: Graph) -> None:
    """If a concept has several numeric quantities, remove those that belong to another concept."""
    nodes = index_nodes_by_id(graph)
    edges = [
        edge
        for edge in graph.edges
        if edge.label == _QUANTITY_ROLE
        and nodes[edge.source].anchors
        and nodes[edge.target].anchors
        and parse_number((nodes[edge.target].label or "").strip('"')) is not None
    ]

    def rank_edge(edge: Edge) -> tuple[bool, int]:
        # A numeral usually precedes its noun.
        offset = nodes[edge.source].anchors[0].start - nodes[edge.target].anchors[0].start
        return offset < 0, abs(offset)

    edges_by_constant = group_edges_by_target(edges)
    for concept_edges in group_edges_by_source(edges).values():
        if len(concept_edges) < 2:
            continue
        nearest_edge = min(concept_edges, key=rank_edge)
        for edge in concept_edges:
            constant_edges = edges_by_constant[edge.target]
            if len(constant_edges) > 1 and not (edge is nearest_edge is min(constant_edges, key=rank_edge)):
                constant_edges.remove(edge)
                remove_edges(graph, [edge])
