"""Candidate generation: the tokens that match a concept lexically, numerically or as a cue word."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from mrp_suite.graph.transforms.token_text import TokenText
from mrp_suite.graph.transforms.value_types import ClockTime, parse_number
from mrp_suite.text.alignment_state import AlignmentState, Concept
from mrp_suite.text.cue_lexicon import normalize_word
from mrp_suite.utils.mentions import Mention, MentionFinder
from mrp_suite.utils.numerals import find_numerals

_EXACT_SCORE, _LEMMA_SCORE, _PREFIX_SCORE, _SUBSTRING_SCORE = 1.0, 0.95, 0.8, 0.5
# Added for each matched word, so that longer matches win.
_WORD_BONUS = 0.02
_MAX_PARTICLE_DISTANCE = 5
_CLOCK_TIME = ClockTime()
_FIRST_IDEOGRAPH = "\u2e80"


class Candidate(NamedTuple):
    """A possible alignment of one concept."""

    #: A match score is about 1 for an exact match, and lower for a weaker one.
    score: float
    #: The head token first.
    token_indices: tuple[int, ...]


def _get_common_prefix_length(first: str, second: str) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (left, right) in pairs if left != right), min(len(first), len(second)))


@lru_cache(maxsize=2**18)
def compute_similarity(stem: str, form: str, lemma: str) -> float:
    """Score a token, in [0, 1], as an inflection, derivation or compound of the label word `stem`.

    >>> forms = "happy", "happiness", "unhappy", "hat"
    >>> [round(compute_similarity("happy", form, form), 2) for form in forms]
    [1.0, 0.67, 0.5, 0.0]
    """
    if stem == form:
        return _EXACT_SCORE
    if stem == lemma:
        return _LEMMA_SCORE
    prefix_length = max(_get_common_prefix_length(stem, form), _get_common_prefix_length(stem, lemma))
    if prefix_length >= 4 or (prefix_length == 3 and len(stem) <= 3 + stem.endswith(("e", "y"))):
        stem_fraction, form_fraction = (
            prefix_length / len(stem),
            prefix_length / max(len(form), prefix_length),
        )
        return _PREFIX_SCORE * (1 + stem_fraction + form_fraction) / 3 + 0.07
    if stem >= _FIRST_IDEOGRAPH:
        return _SUBSTRING_SCORE if stem in form or form in stem else 0.0
    root = stem[:-1] if len(stem) > 4 else stem
    return _SUBSTRING_SCORE if (len(stem) >= 4 and root in form) or stem in form.split("-") else 0.0


class CandidateGenerator:
    """Finds the candidates of concepts in the sentence of one `AlignmentState`."""

    def __init__(self, state: AlignmentState) -> None:
        self._tokens, self._cues, self._language = state.tokens, state.cues, state.graph.language or "eng"
        self._forms = [normalize_word(token.form) for token in state.tokens]
        self._lemmas = [state.cues.get_lemma(token) for token in state.tokens]

    def find_candidates(self, concept: Concept) -> list[Candidate]:
        """Return the best candidate for each possible head token of `concept`."""
        candidates = [*self._match_lexically(concept.label_words), *self._match_numbers(concept.label_words)]
        if concept.fallback_concepts:
            candidates = [candidate for candidate in candidates if candidate.score >= _LEMMA_SCORE]
        if not concept.prefers_fallback:
            candidates += self._match_cues(concept.symbol)
        return list({candidate.token_indices[0]: candidate for candidate in sorted(candidates)}.values())

    def _match_lexically(self, label_words: Sequence[str]) -> Iterator[Candidate]:
        if not label_words:
            return
        label = "".join(label_words)
        for start, (form, lemma) in enumerate(zip(self._forms, self._lemmas, strict=True)):
            if label[0] == form[:1] and (span := self._match_span(label, start)):
                yield Candidate(_EXACT_SCORE + _WORD_BONUS * (max(len(label_words), len(span)) - 1), span)
            elif len(label_words) > 1:
                yield from self._match_multiword(label_words, start)
            elif score := compute_similarity(label, form, lemma):
                yield Candidate(score, (start,))

    def _match_span(self, label: str, start: int) -> tuple[int, ...]:
        """Return the indices from `start` whose forms concatenate to `label`, ignoring spaces and hyphens."""
        text, label = "", label.replace("-", "") or label
        for end in range(start, len(self._forms)):
            text += self._forms[end].replace("@-@", "").replace("-", "").replace(" ", "")
            if text == label:
                return tuple(range(start, end + 1))
            if not label.startswith(text):
                break
        return ()

    def _match_multiword(self, label_words: Sequence[str], start: int) -> Iterator[Candidate]:
        """Match a label whose words may be inflected, separated or absent: `look-up-05` in `looked it up`."""
        forms, lemmas = self._forms, self._lemmas
        form, lemma = forms[start], lemmas[start]
        first_word, *other_words = label_words
        if score := compute_similarity(first_word, form, lemma):
            indices = [start]
            for word in other_words:
                window = range(indices[-1] + 1, min(indices[-1] + 1 + _MAX_PARTICLE_DISTANCE, len(forms)))
                matches = [i for i in window if compute_similarity(word, forms[i], lemmas[i]) >= _LEMMA_SCORE]
                indices += matches[:1]
            is_complete = len(indices) == len(label_words)
            # A short uninflected word alone, such as `at` for `at-least`, is insufficient evidence.
            if is_complete or len(first_word) > 2 or lemma == first_word != form:
                score *= 1 if is_complete else _PREFIX_SCORE
                yield Candidate(score + _WORD_BONUS * len(indices), tuple(indices))
        elif any(
            len(word) > 3 and compute_similarity(word, form, lemma) >= _PREFIX_SCORE for word in other_words
        ):
            yield Candidate(_SUBSTRING_SCORE, (start,))

    @cached_property
    def _token_text(self) -> TokenText:
        return TokenText(self._tokens, self._language)

    @cached_property
    def _mention_finder(self) -> MentionFinder:
        return MentionFinder(self._token_text.text, self._language)

    @cached_property
    def _numerals(self) -> list[tuple[Fraction, tuple[int, ...]]]:
        """The value and token indices of each numeral expression, and of each token in isolation."""
        finder = self._mention_finder
        mentions: list[Mention[Any]] = [*finder.find_numbers(), *finder.find_years()]
        numerals = [
            (Fraction(value), tuple(self._token_text.get_token_indices(start, end)))
            for start, end, values, _ in mentions
            for value in values
        ]
        for index, form in enumerate(self._forms):
            numerals += [(numeral.value, (index,)) for numeral in find_numerals(form, self._language)]
        return numerals

    def _match_numbers(self, label_words: Sequence[str]) -> Iterator[Candidate]:
        """Match a number or a clock time by value."""
        if len(label_words) != 1:
            return
        [constant], spans = label_words, []
        if (number := parse_number(constant)) is not None:
            spans = [indices for value, indices in self._numerals if value == number]
        elif _CLOCK_TIME.is_valid(constant):
            spans = [
                tuple(self._token_text.get_token_indices(start, end))
                for start, end, values, _ in _CLOCK_TIME.find_mentions(self._mention_finder)
                if _CLOCK_TIME.select_value(constant, values) == constant
            ]
        for indices in spans:
            yield Candidate(_LEMMA_SCORE + _WORD_BONUS * len(indices), indices)

    def _match_cues(self, symbol: str) -> Iterator[Candidate]:
        for phrase, score in self._cues.phrase_scores.get(symbol, {}).items():
            if phrase[0] not in self._forms:
                continue
            for start in range(len(self._forms)):
                if tuple(self._forms[start : start + len(phrase)]) == phrase:
                    yield Candidate(score, (start,))
