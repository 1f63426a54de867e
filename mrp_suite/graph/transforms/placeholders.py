"""The transform that replaces labels and values by templates, so that parsers generalize to unseen words."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from mrp_suite.graph.algorithms import group_edges_by_target, index_nodes_by_id
from mrp_suite.graph.anchors import get_anchored_tokens, get_covering_span
from mrp_suite.graph.editing import add_property, pop_properties
from mrp_suite.graph.model import Graph, Node, Token
from mrp_suite.graph.transforms.anchoring import order_anchors_head_first
from mrp_suite.graph.transforms.base import Transform
from mrp_suite.graph.transforms.copying import (
    NAME_RULES,
    NUMBER_RULE,
    WORD_RULES,
    CopyPolicy,
    build_multiword_rules,
)
from mrp_suite.graph.transforms.grounding import Constant, ground_constants
from mrp_suite.graph.transforms.templates import (
    ALL_TOKEN_SOURCES,
    escape_template,
    fill_template,
    get_template_sources,
)

_DEFAULT_LABEL_POLICY = CopyPolicy(rules=WORD_RULES + build_multiword_rules("_+- "))
# Short values are mostly tags, which equal their token only by coincidence.
_DEFAULT_VALUE_POLICY = CopyPolicy("(.{3,})", WORD_RULES + NAME_RULES, allows_edits=False)
# Starts a property that suppresses one correction of a node, so that encoding is reversible. The rest of the
# name is the suppressed value, so a parser that learns the property cannot disable other corrections.
_VERBATIM_PREFIX = "<verbatim>"


class _TypedField(NamedTuple):
    """A label or a property value whose policy has `get_value_type`."""

    node: Node
    #: The index in `node.values`, or None for the label.
    value_index: int | None
    policy: CopyPolicy
    parent: Node
    role: str


class _Correction(NamedTuple):
    node: Node
    #: The index in `node.values`, or None for the label.
    value_index: int | None
    text: str


def has_placeholder(value: str) -> bool:
    """Return whether an encoded label or value copies from tokens, so that its node must be anchored.

    >>> has_placeholder("_{lemma.lower}_n_1"), has_placeholder("udef_q"), has_placeholder("{{lemma}")
    (True, False, False)
    """
    return isinstance(value, str) and bool(get_template_sources(value))


@dataclass(frozen=True)
class Placeholders(Transform):
    """Replaces the part of a label or value that matches the node's tokens by a placeholder.

    Decoding also corrects each constant that has a value type to the value that the sentence states.
    """

    #: Returns the policy of a node's label, or None if it is never copied.
    get_label_policy: Callable[[Node], CopyPolicy | None] = lambda node: _DEFAULT_LABEL_POLICY
    #: Returns the policy of the values of a named property, or None if they are never copied.
    get_value_policy: Callable[[str], CopyPolicy | None] = lambda name: _DEFAULT_VALUE_POLICY
    #: The meaning of a node's anchors. "words": its tokens, any of which may become the head. "ends": the
    #: ends of a span. "alignment": an aligner's output, of which only the copied tokens are kept.
    anchors: Literal["words", "ends", "alignment"] = "words"

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Replace every label and string value by a template."""
        for node in graph.nodes:
            self._encode_node(node, tokens)
        for node, _, text in list(self._find_corrections(graph, tokens)):
            if (name := _VERBATIM_PREFIX + text) not in node.properties:
                add_property(node, name, True)

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Correct the constants that contradict the sentence, and fill every template."""
        corrections = [
            correction
            for correction in self._find_corrections(graph, tokens)
            if _VERBATIM_PREFIX + correction.text not in correction.node.properties
        ]
        for node, value_index, text in corrections:
            if value_index is None:
                node.label = escape_template(text)
            else:
                node.values[value_index] = escape_template(text)
        for node in graph.nodes:
            pop_properties(node, _VERBATIM_PREFIX)
            if not any(isinstance(value, str) and "{" in value for value in (node.label, *node.values)):
                continue
            node_tokens = self._get_node_tokens(node, tokens)
            node.label = node.label and fill_template(node.label, node_tokens)
            node.values = [
                fill_template(value, node_tokens) if isinstance(value, str) else value
                for value in node.values
            ]

    def _encode_node(self, node: Node, tokens: Sequence[Token]) -> None:
        label_policy = self.get_label_policy(node)
        value_policies = [self.get_value_policy(name) for name in node.properties]
        node_tokens = self._get_node_tokens(node, tokens) if label_policy or any(value_policies) else []
        allow_any_head = self.anchors != "ends"
        if match := label_policy and label_policy.find_template(node.label, node_tokens, allow_any_head):
            node.label = match.template
            if match.head_token is not node_tokens[0]:
                node.anchors = order_anchors_head_first(match.head_token, node_tokens)
                node_tokens = self._get_node_tokens(node, tokens)
        elif node.label:
            node.label = escape_template(node.label)
        for index, (policy, value) in enumerate(zip(value_policies, node.values, strict=True)):
            if isinstance(value, str):
                match = policy and policy.find_template(value, node_tokens)
                node.values[index] = match.template if match else escape_template(value)
        if self.anchors == "alignment" and not _copies_all_tokens(node):
            del node.anchors[1:]

    def _find_corrections(self, graph: Graph, tokens: Sequence[Token]) -> Iterator[_Correction]:
        """Yield the corrected text of each constant of an encoded graph that contradicts the sentence."""
        constants, locations = [], []
        for node, value_index, policy, parent, role in self._find_typed_fields(graph):
            template = node.label if value_index is None else node.values[value_index]
            value_type = policy.get_value_type and policy.get_value_type(parent.label or "", role)
            if not value_type or not isinstance(template, str):
                continue
            node_tokens = self._get_node_tokens(node, tokens)
            if match := re.fullmatch(policy.pattern, fill_template(template, node_tokens), re.DOTALL):
                token_indices = [tokens.index(token) for token in node_tokens]
                is_number = NUMBER_RULE.source in get_template_sources(template)
                constants.append(Constant(match[1], value_type, role, token_indices, is_number))
                locations.append((node, value_index, match))
        if not constants:
            return
        texts = ground_constants(constants, tokens, graph.language, self.anchors != "alignment")
        for (node, value_index, match), text in zip(locations, texts, strict=True):
            if text != match[1]:
                prefix, suffix = match.string[: match.start(1)], match.string[match.end(1) :]
                yield _Correction(node, value_index, prefix + text + suffix)

    def _find_typed_fields(self, graph: Graph) -> Iterator[_TypedField]:
        nodes, incoming_edges = index_nodes_by_id(graph), group_edges_by_target(graph.edges)
        for node in graph.nodes:
            if (policy := self.get_label_policy(node)) and policy.get_value_type:
                edge = min(incoming_edges[node.id], key=lambda edge: edge.label or "", default=None)
                parent, role = (nodes[edge.source], edge.label or "") if edge else (node, "")
                yield _TypedField(node, None, policy, parent, role)
            for value_index, name in enumerate(node.properties):
                if (policy := self.get_value_policy(name)) and policy.get_value_type:
                    yield _TypedField(node, value_index, policy, node, name)

    def _get_node_tokens(self, node: Node, tokens: Sequence[Token]) -> list[Token]:
        if self.anchors == "ends" and len(node.anchors) > 1:
            return get_anchored_tokens([node.anchors[0], get_covering_span(node.anchors)], tokens)
        return get_anchored_tokens(node.anchors, tokens)


def _copies_all_tokens(node: Node) -> bool:
    templates = [value for value in (node.label, *node.values) if isinstance(value, str)]
    return any(
        source in ALL_TOKEN_SOURCES for template in templates for source in get_template_sources(template)
    )
