"""Alignment of tokens to character offsets, for formats that store no offsets."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from mrp_suite.errors import DataError
from mrp_suite.graph import Anchor

# Zero-width characters may separate tokens, as whitespace does.
_SEPARATOR_PATTERN = re.compile(r"[\s\u200b\u200e\u200f\u2060\ufeff\xad]*")
_WORD_PATTERN = re.compile(r"\S+")
_PUNCTUATION_VARIANTS = {
    "quote": r"""``|''|["“”„‟«»'‘’‚‛`´‹›]""",
    "dash": r"-{1,3}|[‐‑‒–—―−]",
    "ellipsis": r"\.\s?\.\s?\.|…",
}
_SYMBOL_PATTERN = re.compile(
    "".join(f"(?P<{name}>{variants})|" for name, variants in _PUNCTUATION_VARIANTS.items()) + r"\S"
)
_BRACKET_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def anchor_tokens(forms: Iterable[str], text: str) -> list[Anchor]:
    """Find the span of each token in `text`, ignoring differences in spacing, case, quotes and dashes.

    >>> text = "“Don’t”"
    >>> [text[span.start : span.end] for span in anchor_tokens(["``", "Do", "n't", "''"], text)]
    ['“', 'Do', 'n’t', '”']

    Raises:
        DataError: A token does not match, or `text` continues after the last token.
    """
    anchors, offset = [], 0
    for form in forms:
        form = form.strip() or form
        start = offset if text.startswith(form, offset) else _skip_separators(text, offset, form)
        if text.startswith(form, start):
            offset = start + len(form)
        elif match := _compile_variant_pattern(form).match(text, start):
            offset = match.end()
        else:
            raise DataError(f"the token {form!r} does not fit the text at {text[start : start + 20]!r}")
        anchors.append(Anchor(start, offset))
    if remainder := text[_skip_separators(text, offset) :]:
        raise DataError(f"the text continues after the last token: {remainder[:20]!r}")
    return anchors


def join_tokens(forms: Sequence[str]) -> tuple[str, list[Anchor]]:
    """Join the tokens with spaces, and return the text and the span of each token."""
    anchors, start = [], 0
    for form in forms:
        anchors.append(Anchor(start, start + len(form)))
        start += len(form) + 1
    return " ".join(forms), anchors


def anchor_or_join_tokens(forms: Sequence[str], text: str | None) -> tuple[str, list[Anchor]]:
    """Return the text and the span of each token; if `text` is None, join the tokens with spaces."""
    return join_tokens(forms) if text is None else (text, anchor_tokens(forms, text))


def find_word_spans(text: str, anchors: Iterable[Anchor] = ()) -> list[Anchor]:
    """Split `text` at whitespace and at the start and end of each anchor."""
    boundaries = sorted({0, len(text), *_get_boundaries(anchors)})
    return [
        Anchor(*match.span())
        for start, end in pairwise(boundaries)
        for match in _WORD_PATTERN.finditer(text, start, end)
    ]


def find_token_spans(text: str, anchors: Sequence[Anchor]) -> list[Anchor]:
    """Split `text` as `find_word_spans` does, except at whitespace inside an anchor.

    >>> [(span.start, span.end) for span in find_token_spans("in New York.", [Anchor(3, 11)])]
    [(0, 2), (3, 11), (11, 12)]
    """
    boundaries = _get_boundaries(anchors)
    anchored_offsets = {offset for anchor in anchors for offset in range(anchor.start, anchor.end)}
    tokens: list[Anchor] = []
    for word in find_word_spans(text, anchors):
        continues_token = (
            tokens
            and word.start in anchored_offsets
            and boundaries.isdisjoint(range(tokens[-1].end, word.start + 1))
        )
        tokens.append(Anchor(tokens.pop().start, word.end) if continues_token else word)
    return tokens


def find_overlapping_spans(spans: Sequence[Anchor], anchors: Sequence[Anchor]) -> list[int]:
    """Return the indices of the sorted `spans` that start inside one of `anchors`."""
    indices: set[int] = set()
    for anchor in anchors:
        start, end = (bisect_left(spans, Anchor(offset, offset)) for offset in (anchor.start, anchor.end))
        indices.update(range(start, end))
    return sorted(indices)


def _get_boundaries(anchors: Iterable[Anchor]) -> set[int]:
    return {offset for anchor in anchors for offset in (anchor.start, anchor.end)}


def _skip_separators(text: str, offset: int, form: str = "") -> int:
    separators = _SEPARATOR_PATTERN.match(text, offset)
    assert separators
    # A token may itself begin with a zero-width character.
    form_start = text.find(form, offset, separators.end() + len(form)) if form else -1
    return separators.end() if form_start < 0 else form_start


@lru_cache(maxsize=4096)
def _compile_variant_pattern(form: str) -> re.Pattern[str]:
    """Compile a pattern that matches every accepted spelling of `form`."""
    # `@-@` marks a split hyphen.
    unescaped = _BRACKET_ESCAPES.get(form) or re.sub(r"^@(?=\W)|(?<=\W)@$", "", form)
    patterns = [
        _PUNCTUATION_VARIANTS[symbol.lastgroup]
        if symbol.lastgroup
        else "|".join(map(re.escape, {symbol[0], unicodedata.normalize("NFD", symbol[0])}))
        for symbol in _SYMBOL_PATTERN.finditer(unicodedata.normalize("NFC", unescaped))
    ]
    return re.compile(r"\s*".join(f"(?:{pattern})" for pattern in patterns) or "(?!)", re.IGNORECASE)
