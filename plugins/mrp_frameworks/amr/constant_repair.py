"""Repair of predicted dates, quantities and names."""

import calendar
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from mrp_frameworks.amr.constants import DATE_FIELD_TYPES, add_name_node
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.algorithms import build_neighbor_map, index_nodes_by_id
from mrp_suite.graph.editing import add_property, pop_properties
from mrp_suite.graph.framework import Transform
from mrp_suite.graph.transforms.token_text import TokenText
from mrp_suite.graph.transforms.value_types import ClockTime, infer_role, parse_number
from mrp_suite.utils.mentions import MentionFinder
from mrp_suite.utils.numerals import format_number

_DATE_ROLE_TYPES = {**DATE_FIELD_TYPES, "time": ClockTime()}
_LEAP_YEAR = 2000


class RepairConstants(Transform):
    """Ensures in decoding that dates are in range, quantities have a number, and names are `name` nodes."""

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        pass

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        for node in graph.nodes:
            if node.label == "date-entity":
                _repair_date(node)
        _restore_quantities(graph, tokens)
        _repair_names(graph)


def find_invalid_date_fields(date: Node) -> list[tuple[str, Any]]:
    """Return the role and value of each field of a `date-entity` that is out of range, such as June 31."""
    fields = [
        (role, value)
        for role, value in zip(date.properties, date.values, strict=True)
        if role in DATE_FIELD_TYPES and not DATE_FIELD_TYPES[role].is_valid(str(value))
    ]
    month, day = date.get("month"), date.get("day")
    is_in_range = month and day and ("month", month) not in fields and ("day", day) not in fields
    if is_in_range and int(day) > calendar.monthrange(_LEAP_YEAR, int(month))[1]:
        fields.append(("day", day))
    return fields


def _repair_date(date: Node) -> None:
    """Move each invalid field to a role for which it is valid (`:day 2026` to `:year`), or remove it."""
    invalid_fields = _pop_invalid_date_fields(date)
    for _, value in invalid_fields:
        inferred_field = infer_role(str(value), _DATE_ROLE_TYPES)
        if inferred_field and inferred_field[0] not in date.properties:
            add_property(date, *inferred_field)
    if invalid_fields:
        _pop_invalid_date_fields(date)


def _pop_invalid_date_fields(date: Node) -> list[tuple[str, Any]]:
    invalid_fields = find_invalid_date_fields(date)
    for field in pop_properties(date, ""):
        if field not in invalid_fields:
            add_property(date, *field)
    return invalid_fields


def find_numberless_units(graph: Graph) -> list[Edge]:
    """Return the `:unit` edge of each quantity that has no number."""
    nodes = index_nodes_by_id(graph)
    quantified_ids = {edge.source for edge in graph.edges if edge.label in ("quant", "value")}
    return [
        edge
        for edge in graph.edges
        if edge.label == "unit"
        and (nodes[edge.source].label or "").endswith("-quantity")
        and edge.source not in quantified_ids
        and not nodes[edge.source].properties
    ]


def find_unused_numbers(graph: Graph, text: str) -> Iterator[tuple[int, int, Fraction]]:
    """Yield the span and value of each unambiguous numeral of `text` whose value is nowhere in `graph`."""
    constants = [str(value) for node in graph.nodes for value in (node.label, *node.values)]
    used_numbers = {parse_number(part) for item in constants for part in (item, *re.findall(r"[\d.]+", item))}
    for start, end, [number], is_ambiguous in MentionFinder(text, graph.language).find_numbers():
        if not is_ambiguous and number not in used_numbers:
            yield start, end, number


def _restore_quantities(graph: Graph, tokens: Sequence[Token]) -> None:
    """Set the missing `:quant` of each quantity to an unused numeral that is adjacent to its unit."""
    if not (unit_edges := find_numberless_units(graph)):
        return
    nodes, token_text = index_nodes_by_id(graph), TokenText(tokens, graph.language)
    restored_numbers = set()
    for start, end, number in find_unused_numbers(graph, token_text.text):
        indices = token_text.get_token_indices(start, end)
        adjacent_anchors = {token.anchor for token in tokens[max(indices[0] - 1, 0) : indices[-1] + 2]}
        for edge in unit_edges:
            quantity, unit_anchors = nodes[edge.source], nodes[edge.target].anchors
            is_available = number not in restored_numbers and not quantity.properties
            if is_available and adjacent_anchors.intersection(unit_anchors):
                add_property(quantity, "quant", format_number(number))
                restored_numbers.add(number)


def _repair_names(graph: Graph) -> None:
    """Label the target of each `:name` edge `name`, and convert each `:name` constant to such a node."""
    nodes, neighbors = index_nodes_by_id(graph), build_neighbor_map(graph.edges)
    for edge in graph.edges:
        target = nodes[edge.target]
        has_parts = target.properties and all(re.fullmatch(r"op\d+", role) for role in target.properties)
        if edge.label == "name" and has_parts and len(neighbors[target.id]) == 1:
            target.label = "name"
    for entity in list(graph.nodes):
        if "name" in entity.properties:
            index = entity.properties.index("name")
            del entity.properties[index]
            add_name_node(graph, entity, str(entity.values.pop(index)))
