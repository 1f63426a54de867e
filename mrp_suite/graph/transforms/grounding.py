"""Grounding of numeric constants: each one gets the value of one expression of the sentence."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mrp_suite.graph.model import Token
from mrp_suite.graph.transforms.token_text import TokenText
from mrp_suite.graph.transforms.value_types import ValueType
from mrp_suite.utils.mentions import Mention, MentionFinder
from mrp_suite.utils.numerals import format_number


@dataclass(frozen=True)
class Constant:
    """A predicted constant, after its template is filled."""

    text: str
    value_type: ValueType
    role: str
    #: The indices of its node's tokens, head first.
    token_indices: Sequence[int]
    #: Whether the template was `{number}`, so that the constant must be a number.
    is_number: bool


class _Candidate(NamedTuple):
    """A mention, located by token indices."""

    token_indices: frozenset[int]
    values: tuple[str, ...]
    is_ambiguous: bool


def ground_constants(
    constants: Sequence[Constant], tokens: Sequence[Token], language: str | None, within_anchors: bool
) -> list[str]:
    """Correct each constant to the value that the sentence states at its tokens.

    Args:
        constants: The typed constants of one graph.
        tokens: The whole sentence.
        language: The language of the sentence.
        within_anchors: Read only the constant's tokens, for frameworks in which each word of `two hundred`
            has a node. Otherwise an expression may extend beyond them, or lie elsewhere.

    Returns:
        The corrected text of each of `constants`.
    """
    if not within_anchors:
        return _Grounder(tokens, language, constants).ground_all()
    used_indices = {index for constant in constants for index in constant.token_indices}
    texts = []
    for constant in constants:
        indices = _extend_to_words(constant.token_indices, tokens, used_indices)
        local_indices = [indices.index(index) for index in constant.token_indices]
        local_constant = replace(constant, token_indices=local_indices, is_number=False)
        texts += _Grounder([tokens[index] for index in indices], language, [local_constant]).ground_all()
    return texts


def _extend_to_words(indices: Sequence[int], tokens: Sequence[Token], used_indices: set[int]) -> list[int]:
    """Extend the span of `indices` to whole words (`ninety-nine`), unless those have another constant."""
    if not indices:
        return []
    first, last = min(indices), max(indices)
    while first > 0 and tokens[first - 1].end == tokens[first].start:
        first -= 1
    while last + 1 < len(tokens) and tokens[last].end == tokens[last + 1].start:
        last += 1
    token_span, word_span = range(min(indices), max(indices) + 1), range(first, last + 1)
    return list(token_span if used_indices.intersection(word_span).difference(token_span) else word_span)


class _Grounder:
    """Matches constants to the mentions in one token sequence."""

    def __init__(self, tokens: Sequence[Token], language: str | None, constants: Sequence[Constant]) -> None:
        self.token_text = TokenText(tokens, language)
        self.finder = MentionFinder(self.token_text.text, language)
        self.constants = constants
        self.candidates = {
            value_type: list(map(self.locate_mention, value_type.find_mentions(self.finder)))
            for value_type in {constant.value_type for constant in constants}
        }

    def locate_mention(self, mention: Mention[str]) -> _Candidate:
        indices = frozenset(self.token_text.get_token_indices(mention.start, mention.end))
        return _Candidate(indices, mention.values, mention.is_ambiguous)

    def ground_all(self) -> list[str]:
        texts = [self.ground_constant(constant) for constant in self.constants]
        # Constants on one token with as many numerals (`10–20`) take them in the order of their roles.
        groups = defaultdict(list)
        for index, constant in enumerate(self.constants):
            if constant.token_indices and re.fullmatch(r"op\d+", constant.role):
                groups[constant.value_type, constant.token_indices[0]].append(index)
        for (value_type, token_index), indices in groups.items():
            matches = _filter_by_token(self.candidates[value_type], token_index)
            if len(matches) == len(indices) > 1:
                indices.sort(key=lambda index: self.constants[index].role)
                for index, candidate in zip(indices, matches, strict=True):
                    texts[index] = value_type.select_value(texts[index], candidate.values)
        return texts

    def ground_constant(self, constant: Constant) -> str:
        value_type, text = constant.value_type, constant.text
        is_valid = value_type.is_valid(text)
        if not constant.token_indices or not (is_valid or value_type.is_required or constant.is_number):
            return text
        other_constants = [other for other in self.constants if other is not constant]
        used_indices = {index for other in other_constants for index in other.token_indices[:1]}
        candidates = self.candidates[value_type]
        if not (value_type.is_required or constant.is_number):
            candidates = [candidate for candidate in candidates if not candidate.is_ambiguous]
        if not (matches := self.select_candidates(constant, candidates, used_indices, is_valid)):
            return text
        if value_type.joins_pairs and (pair := self.join_pair(matches[0], used_indices)):
            return pair
        return value_type.select_value(text, tuple(value for match in matches for value in match.values))

    def select_candidates(
        self, constant: Constant, candidates: list[_Candidate], used_indices: set[int], is_valid: bool
    ) -> list[_Candidate]:
        """Return the candidates at the constant's head, or else the nearest that no other constant uses."""
        head_index = constant.token_indices[0]
        if matches := _filter_by_token(candidates, head_index):
            return matches

        def rank_candidate(candidate: _Candidate) -> tuple[int, int]:
            return _compute_distance(candidate, constant.token_indices), _compute_distance(
                candidate, [head_index]
            )

        unused = [candidate for candidate in candidates if used_indices.isdisjoint(candidate.token_indices)]
        eligible = [
            candidate
            for candidate in unused
            if not candidate.is_ambiguous or rank_candidate(candidate)[0] == 0
        ]
        if not (nearest := min(eligible, key=rank_candidate, default=None)):
            return []
        distance = rank_candidate(nearest)[0]
        if not is_valid or distance == 0:
            return [nearest]
        # A valid constant can represent a word that is not a numeral, such as `both`.
        select_value = constant.value_type.select_value
        is_stated = any(
            select_value(constant.text, candidate.values) == constant.text for candidate in unused
        )
        is_in_range = distance == 1 or constant.value_type.is_remote
        return [nearest] if is_in_range and not is_stated else []

    def join_pair(self, candidate: _Candidate, used_indices: set[int]) -> str | None:
        """Return the range or score that includes `candidate`, unless another constant uses it."""
        for first, second in self.finder.find_number_pairs():
            indices = set(self.token_text.get_token_indices(first.start, second.end))
            if candidate.token_indices <= indices and used_indices.isdisjoint(indices):
                return f"{format_number(first.values[0])}-{format_number(second.values[0])}"
        return None


def _filter_by_token(candidates: Sequence[_Candidate], token_index: int) -> list[_Candidate]:
    return [candidate for candidate in candidates if token_index in candidate.token_indices]


def _compute_distance(candidate: _Candidate, token_indices: Sequence[int]) -> int:
    return min(abs(first - second) for first in candidate.token_indices for second in token_indices)
