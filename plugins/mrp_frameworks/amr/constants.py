"""Transforms that encode AMR's names and constants so that parsers can copy them from tokens."""

from collections.abc import Sequence
from dataclasses import replace

from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.algorithms import build_neighbor_map, group_edges_by_target, index_nodes_by_id
from mrp_suite.graph.anchors import get_anchored_tokens
from mrp_suite.graph.editing import add_node, add_property, pop_properties, remove_nodes
from mrp_suite.graph.framework import Transform
from mrp_suite.graph.transforms.copying import (
    NAME_RULES,
    NUMBER_RULE,
    WORD_RULES,
    CopyPolicy,
    build_multiword_rules,
    try_attach_constant,
)
from mrp_suite.graph.transforms.value_types import DAY_PATTERN, MONTH_PATTERN, ClockTime, DateField, ValueType
from mrp_suite.utils.mentions import MentionFinder

_NAME_PROPERTY = "<name>"
_CONSTANT_PREFIX = "<constant>"

# Special frames and entity types are excluded: they match a token only by coincidence.
_CONCEPT_POLICY = CopyPolicy(
    r"(?!.*-(?:91|entity|quantity)$|amr-|multi-sentence$)(.+?)(?:-\d+)?",
    WORD_RULES + build_multiword_rules(("-", "")),
)
_NAME_POLICY = CopyPolicy(rules=NAME_RULES)
_NUMBER_TYPE = ValueType()
_QUANTITY_TYPE = ValueType(is_required=True, joins_pairs=True)
DATE_FIELD_TYPES = {
    "year": DateField(is_required=True, find_values=MentionFinder.find_years, pattern=r"-?\d+"),
    "month": DateField(is_required=True, find_values=MentionFinder.find_months, pattern=MONTH_PATTERN),
    "day": DateField(is_required=True, find_values=MentionFinder.find_days, pattern=DAY_PATTERN),
}


def _get_constant_type(parent_label: str, role: str) -> ValueType | None:
    if parent_label in ("name", "string-entity", "url-entity") or role == "li":
        return None
    if role == "time":
        return ClockTime(is_required=parent_label == "date-entity")
    return _QUANTITY_TYPE if role == "quant" else DATE_FIELD_TYPES.get(role, _NUMBER_TYPE)


_VALUE_POLICY = CopyPolicy(rules=(NUMBER_RULE, *NAME_RULES), get_value_type=_get_constant_type)
_CONSTANT_POLICY = replace(_VALUE_POLICY, pattern=f"{_CONSTANT_PREFIX}(.+)")


def get_label_copy_policy(node: Node) -> CopyPolicy | None:
    """Return the copy policy of the label of `node`, or None if the label is never copied."""
    if _NAME_PROPERTY in node.properties:
        return None
    return _CONSTANT_POLICY if (node.label or "").startswith(_CONSTANT_PREFIX) else _CONCEPT_POLICY


def get_value_copy_policy(property_name: str) -> CopyPolicy | None:
    """Return the copy policy of the values of `property_name`, or None if they are never copied."""
    if property_name in ("polarity", "mode", "polite", "wiki"):
        return None
    return _NAME_POLICY if property_name == _NAME_PROPERTY else _VALUE_POLICY


def add_name_node(graph: Graph, entity: Node, name: str) -> None:
    """Attach to `entity` a `name` node with one `:opN` property for each word of `name`."""
    name_node = add_node(graph, "name", entity.anchors)
    for position, part in enumerate(name.split(), 1):
        add_property(name_node, f"op{position}", part)
    graph.edges.append(Edge(entity.id, name_node.id, "name"))


class CollapseNames(Transform):
    """Replaces a `name` node by a property of its entity, which takes the anchors of the name.

    For example, `city :name (name :op1 "New" :op2 "York")` becomes `city` with `<name>` = `New York`.
    """

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        nodes, neighbors = index_nodes_by_id(graph), build_neighbor_map(graph.edges)
        collapsed_ids = set()
        for edge in graph.edges:
            entity, name = nodes[edge.source], nodes[edge.target]
            is_leaf = len(neighbors[name.id]) == 1 and name.id not in graph.tops
            if edge.label == name.label == "name" and is_leaf and _NAME_PROPERTY not in entity.properties:
                parts = [str(name.get(f"op{index + 1}") or "") for index in range(len(name.properties))]
                if parts and " ".join(parts).split() == parts:
                    add_property(entity, _NAME_PROPERTY, " ".join(parts))
                    anchors = sorted(anchor for part in name.anchorings for anchor in part) or name.anchors
                    token_anchors = [token.anchor for token in get_anchored_tokens(anchors, tokens)]
                    entity.anchors = token_anchors or entity.anchors
                    collapsed_ids.add(name.id)
        remove_nodes(graph, collapsed_ids)

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        for entity in list(graph.nodes):
            for _, name in pop_properties(entity, _NAME_PROPERTY):
                add_name_node(graph, entity, str(name))


class ConstantsToNodes(Transform):
    """Converts a constant with its own token, such as the `3` of `three boas`, to a node at that token.

    A constant whose role is repeated also becomes a node, so that a node has each property at most once.
    """

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        for parent in list(graph.nodes):
            label_policy = get_label_copy_policy(parent) or _CONCEPT_POLICY
            for index, (role, value) in enumerate(pop_properties(parent, "")):
                anchors = parent.anchorings[index] if index < len(parent.anchorings) else []
                value_policy = get_value_copy_policy(role)
                if role == _NAME_PROPERTY or (
                    role not in parent.properties
                    and try_attach_constant(parent, label_policy, value, value_policy, anchors, tokens)
                ):
                    add_property(parent, role, value)
                else:
                    token_anchors = [token.anchor for token in get_anchored_tokens(anchors, tokens)]
                    constant = add_node(graph, f"{_CONSTANT_PREFIX}{value}", token_anchors)
                    graph.edges.append(Edge(parent.id, constant.id, role))

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        nodes, neighbors = index_nodes_by_id(graph), build_neighbor_map(graph.edges)
        incoming = group_edges_by_target(graph.edges)
        collapsed_ids = set()
        for node in graph.nodes:
            if node.label and node.label.startswith(_CONSTANT_PREFIX):
                # A predicted constant with more than one edge cannot be a property, and stays as a concept.
                node.label = node.label.removeprefix(_CONSTANT_PREFIX)
                if len(neighbors[node.id]) == len(incoming[node.id]) == 1 and node.id not in graph.tops:
                    [edge] = incoming[node.id]
                    add_property(nodes[edge.source], edge.label or "", node.label)
                    collapsed_ids.add(node.id)
        remove_nodes(graph, collapsed_ids)
