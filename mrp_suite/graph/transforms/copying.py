"""Template selection for labels and values, such that similar words get the same template."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from mrp_suite.graph.anchors import get_anchored_tokens
from mrp_suite.graph.model import Anchor, Node, Token
from mrp_suite.graph.transforms.templates import (
    ALL_TOKEN_SOURCES,
    HEAD_TOKEN_SOURCES,
    CopyRule,
    escape_template,
)
from mrp_suite.graph.transforms.value_types import ValueType, parse_number

# With looser limits, unrelated words match as copies.
_MIN_STEM_LENGTH = 3
_MAX_REMOVED_PREFIX_LENGTH = 3
_MAX_REMOVED_SUFFIX_LENGTH = 5
_MAX_ADDED_SUFFIX_LENGTH = 4

#: For dictionary words. The lemma has priority, so that all inflected forms share a template.
WORD_RULES = (
    CopyRule("lemma", "lower"), CopyRule("form", "lower"), CopyRule("lemma", "title"),
    CopyRule("form", "title"), CopyRule("form"), CopyRule("form", "upper"),
)  # fmt: skip
#: For names and other constants. The surface text has priority, and may have any number of tokens.
NAME_RULES = tuple(
    CopyRule(source, case, " ")
    for source in ("forms", "tokens", "lemmas")
    for case in ("", "title", "lower", "upper")
)
NUMBER_RULE = CopyRule("number")


def build_multiword_rules(separators: Sequence[str]) -> tuple[CopyRule, ...]:
    """Return the rules for lowercase multiword expressions that are joined by one of `separators`."""
    return tuple(
        CopyRule(source, "lower", separator) for source in ("lemmas", "forms") for separator in separators
    )


class TemplateMatch(NamedTuple):
    """A template, and the head token with which it produces the value."""

    template: str
    head_token: Token


@dataclass(frozen=True)
class CopyPolicy:
    """How one kind of label or property value is copied from tokens."""

    #: Matches the values that may be copied; its first group is the copied part.
    pattern: str = "(.+)"
    #: In order of priority.
    rules: tuple[CopyRule, ...] = WORD_RULES
    #: Whether a token may also supply only part of the value, lose a prefix or change its suffix.
    allows_edits: bool = True
    #: Maps the label of a constant's parent, and its role, to the type as which it is checked in decoding.
    get_value_type: Callable[[str, str], ValueType | None] | None = None

    def find_template(
        self, value: object, node_tokens: Sequence[Token], allow_any_head: bool = False
    ) -> TemplateMatch | None:
        """Find the template that produces `value`: the first rule that fits, or else the smallest edit.

        Args:
            value: A label or a property value. Only strings can be copied.
            node_tokens: The node's tokens, head first.
            allow_any_head: Whether a token other than the first may become the head.

        Returns:
            The match, or None if `value` cannot be copied.
        """
        if not node_tokens or not isinstance(value, str):
            return None
        if not (match := re.fullmatch(self.pattern, value, re.DOTALL)):
            return None
        prefix, suffix = escape_template(value[: match.start(1)]), escape_template(value[match.end(1) :])
        head_candidates = node_tokens if allow_any_head else node_tokens[:1]
        for template, head_token in self._iter_matches(match[1], node_tokens, head_candidates):
            return TemplateMatch(prefix + template + suffix, head_token)
        return None

    def _iter_matches(
        self, stem: str, node_tokens: Sequence[Token], head_candidates: Sequence[Token]
    ) -> Iterator[TemplateMatch]:
        for rule in self.rules:
            if rule.source in ALL_TOKEN_SOURCES:
                if rule.apply(node_tokens) == stem and (
                    rule != NUMBER_RULE or parse_number(stem) is not None
                ):
                    yield TemplateMatch(str(rule), node_tokens[0])
            else:
                for token in head_candidates:
                    if rule.apply([token]) == stem:
                        yield TemplateMatch(str(rule), token)
        if self.allows_edits:
            case = "title" if stem[0].isupper() else "lower"
            edits = [
                (cost, TemplateMatch(template, token))
                for source in HEAD_TOKEN_SOURCES
                for token in head_candidates
                for cost, template in _iter_edit_templates(stem, CopyRule(source, case), token)
            ]
            yield from (match for _, match in sorted(edits, key=lambda edit: edit[0]))


def _iter_edit_templates(stem: str, rule: CopyRule, token: Token) -> Iterator[tuple[int, str]]:
    """Yield the number of edited characters, and the template, for each edit of `token` that gives `stem`."""
    text = rule.apply([token])
    # One Chinese character carries as much information as a short word.
    min_length = 1 if unicodedata.east_asian_width(stem[0]) == "W" else _MIN_STEM_LENGTH
    if len(text) > 1 and (match := re.search(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])", stem)):
        template = escape_template(stem[: match.start()]) + str(rule) + escape_template(stem[match.end() :])
        yield len(stem) - len(text), template
    for start in range(min(_MAX_REMOVED_PREFIX_LENGTH + 1, len(text))):
        common_length = sum(takewhile(bool, map(eq, text[start:], stem, strict=False)))
        trim_count, suffix = len(text) - start - common_length, stem[common_length:]
        is_long_enough = common_length >= max(min_length + (start > 0 and min_length > 1), len(suffix))
        if (
            is_long_enough
            and trim_count <= _MAX_REMOVED_SUFFIX_LENGTH
            and len(suffix) <= _MAX_ADDED_SUFFIX_LENGTH
        ):
            template = str(rule._replace(start=start, trim_count=trim_count)) + escape_template(suffix)
            yield start + trim_count + len(suffix), template


def try_attach_constant(
    parent: Node,
    label_policy: CopyPolicy | None,
    value: object,
    value_policy: CopyPolicy | None,
    anchors: Sequence[Anchor],
    tokens: Sequence[Token],
) -> bool:
    """Try to anchor `parent` so that a constant can be one of its properties.

    A property copies only from the tokens of its node. Therefore `parent` takes the constant's anchors if
    its label is never copied, if it is unanchored, or if its head is one of the constant's tokens and its
    label does not copy from it. A constant that is not copied fits any parent.

    Args:
        parent: The node that the constant belongs to. Its anchors may be replaced.
        label_policy: The policy of `parent.label`, or None if it is never copied.
        value: The constant.
        value_policy: The policy of `value`, or None if it is never copied.
        anchors: The alignment of the constant.
        tokens: The tokens of the sentence.

    Returns:
        True if the constant can be a property, False if it needs a separate node.
    """
    parent_tokens = get_anchored_tokens(parent.anchors, tokens)
    constant_tokens = get_anchored_tokens(anchors, tokens)
    if not value_policy or not value_policy.find_template(value, constant_tokens):
        return True
    if replace(value_policy, allows_edits=False).find_template(value, parent_tokens):
        return True
    if (
        label_policy
        and parent_tokens
        and (
            parent_tokens[0] not in constant_tokens or label_policy.find_template(parent.label, parent_tokens)
        )
    ):
        return False
    parent.anchors = [token.anchor for token in constant_tokens]
    return True
