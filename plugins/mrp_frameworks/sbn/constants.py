"""The copy policies of concepts and constants, and the transform that anchors constants."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from mrp_frameworks.drg.constants import TIME_ROLE_TYPES
from mrp_frameworks.drg.labels import get_label_copy_policy as get_drg_label_copy_policy
from mrp_frameworks.sbn.vocabulary import RELATIONS, is_box
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.algorithms import index_nodes_by_id
from mrp_suite.graph.anchors import get_anchored_tokens
from mrp_suite.graph.editing import add_node, add_property, remove_nodes
from mrp_suite.graph.framework import Transform
from mrp_suite.graph.transforms.copying import NAME_RULES, NUMBER_RULE, CopyPolicy, try_attach_constant
from mrp_suite.graph.transforms.value_types import DAY_PATTERN, MONTH_PATTERN, DateField, ValueType
from mrp_suite.utils.mentions import Mention, MentionFinder

#: The constants that are not copied, even if the sentence has that word.
DEICTIC_CONSTANTS = ("now", "speaker", "hearer", "?", "+", "-")
#: In an encoded graph, starts the label of a constant that is a node.
_CONSTANT_PREFIX = "="
_NAME_ROLE = "Name"


@dataclass(frozen=True)
class _Year(ValueType):
    """A year as in DRG, except that a decade has single quotation marks: `'196X'`."""

    is_remote = True

    def find_mentions(self, finder: MentionFinder) -> Iterator[Mention[str]]:
        for mention in TIME_ROLE_TYPES["YearOfCentury"].find_mentions(finder):
            yield mention._replace(
                values=tuple(f"'{year}'" if "X" in year else year for year in mention.values)
            )

    def is_valid(self, constant: str) -> bool:
        return TIME_ROLE_TYPES["YearOfCentury"].is_valid(constant.strip("'"))


# Unlike in DRG, months and days have no leading zero.
_VALUE_TYPES: dict[str, ValueType | None] = {
    **TIME_ROLE_TYPES,
    "YearOfCentury": _Year(is_required=True),
    "MonthOfYear": DateField(is_required=True, find_values=MentionFinder.find_months, pattern=MONTH_PATTERN),
    "DayOfMonth": DateField(is_required=True, find_values=MentionFinder.find_days, pattern=DAY_PATTERN),
    "Quantity": ValueType(is_required=True, joins_pairs=True),
    **dict.fromkeys((_NAME_ROLE, "Unit")),
}
_NUMBER_TYPE = ValueType(joins_pairs=True)
_DEICTIC_PATTERN = "|".join(map(re.escape, DEICTIC_CONSTANTS))
_VALUE_POLICY = CopyPolicy(
    rf'(?!(?:{_DEICTIC_PATTERN})$)"?(.+?)"?',
    (NUMBER_RULE, *NAME_RULES),
    get_value_type=lambda parent_label, role: _VALUE_TYPES.get(role, _NUMBER_TYPE),
)
_NAME_POLICY = replace(_VALUE_POLICY, rules=NAME_RULES)
_CONSTANT_NODE_POLICY = replace(_VALUE_POLICY, pattern=_CONSTANT_PREFIX + _VALUE_POLICY.pattern)


def get_label_copy_policy(node: Node) -> CopyPolicy | None:
    """Return the copy policy of the label of an encoded node; None for a box or a named concept."""
    if _is_constant_node(node):
        return _CONSTANT_NODE_POLICY
    if is_box(node) or str(node.get(_NAME_ROLE)).startswith('"'):
        return None
    return get_drg_label_copy_policy(node)


def get_value_copy_policy(role: str) -> CopyPolicy | None:
    """Return the copy policy of the constants of `role`, or None if it is not a role or an operator."""
    if role == _NAME_ROLE:
        return _NAME_POLICY
    return _VALUE_POLICY if role in RELATIONS else None


class AnchorConstants(Transform):
    """Anchors a concept to the tokens of its constant, or else makes the constant a node at those tokens.

    `floor.n.02 Order 8` needs a node, because the concept and the constant copy from different tokens.
    """

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        for node in list(graph.nodes):
            label_policy = get_label_copy_policy(node)
            constants = list(zip_longest(node.properties, node.values, node.anchorings, fillvalue=()))
            node.properties, node.values, node.anchorings = [], [], []
            for role, value, anchors in constants:
                value_policy = get_value_copy_policy(str(role))
                # Parsers predict one value for each property name.
                if role not in node.properties and try_attach_constant(
                    node, label_policy, value, value_policy, anchors or node.anchors, tokens
                ):
                    add_property(node, str(role), value)
                else:
                    constant_tokens = get_anchored_tokens(anchors or node.anchors, tokens)
                    constant_anchors = [token.anchor for token in constant_tokens]
                    constant = add_node(graph, f"{_CONSTANT_PREFIX}{value}", constant_anchors)
                    graph.edges.append(Edge(node.id, constant.id, str(role)))

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        nodes = index_nodes_by_id(graph)
        constant_ids = {node.id for node in graph.nodes if _is_constant_node(node)}
        for edge in graph.edges:
            if edge.target in constant_ids and edge.label:
                value = (nodes[edge.target].label or "").removeprefix(_CONSTANT_PREFIX)
                add_property(nodes[edge.source], edge.label, value)
        remove_nodes(graph, constant_ids)


def _is_constant_node(node: Node) -> bool:
    return (node.label or "").startswith(_CONSTANT_PREFIX)
