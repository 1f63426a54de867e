"""Conversion between character spans and tokens."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec.structs import replace

from mrp_suite.graph.model import Anchor, Token

_get_start, _get_end = attrgetter("start"), attrgetter("end")


def covered_tokens(anchors: Iterable[Anchor], tokens: Sequence[Token]) -> list[int]:
    """Return the distinct indices of the tokens that overlap `anchors`, in the order of `anchors`.

    >>> covered_tokens([Anchor(2, 9)], [Token("x-Year", 0, 6, "x-year"), Token("3 1/2", 7, 12, "3 1/2")])
    [0, 1]
    """
    indices: dict[int, None] = {}
    for anchor in anchors:
        first_index = bisect_right(tokens, anchor.start, key=_get_end)
        indices.update(dict.fromkeys(range(first_index, bisect_left(tokens, anchor.end, key=_get_start))))
    return list(indices)


def get_anchored_tokens(anchors: Sequence[Anchor], tokens: Sequence[Token]) -> list[Token]:
    """Return the tokens that overlap `anchors`, in the order of `anchors`."""
    return [tokens[index] for index in covered_tokens(anchors, tokens)]


def get_token_anchors(indices: Iterable[int], tokens: Sequence[Token]) -> list[Anchor]:
    """Return the anchor of the token at each of `indices`."""
    return [tokens[index].anchor for index in indices]


def get_covering_span(anchors: Sequence[Anchor]) -> Anchor:
    """Return the shortest span that contains all of `anchors`, which must not be empty."""
    return Anchor(min(map(_get_start, anchors)), max(map(_get_end, anchors)))


def is_punctuation(token: Token) -> bool:
    """Return whether the token has no letter and no digit."""
    return not any(map(str.isalnum, token.form))


def split_tokens_at_anchors(tokens: Sequence[Token], anchors: Iterable[Anchor], text: str) -> list[Token]:
    """Split each token inside which an anchor starts or ends.

    Each part keeps the tags of its token, and its lemma is its form.
    """
    boundaries = sorted({offset for anchor in anchors for offset in (anchor.start, anchor.end)})
    split_tokens = []
    for token in tokens:
        offsets = boundaries[bisect_right(boundaries, token.start) : bisect_left(boundaries, token.end)]
        if not offsets:
            split_tokens.append(token)
            continue
        for start, end in pairwise([token.start, *offsets, token.end]):
            if part := text[start:end].strip():
                offset = text.index(part, start)
                form = unicodedata.normalize("NFC", part)
                split_tokens.append(
                    replace(token, form=form, lemma=form, start=offset, end=offset + len(part))
                )
    return split_tokens
