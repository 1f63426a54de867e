"""Comparing the raw and the tokenized text of a sentence, and moving anchors between them."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
lazy import html

from mrp_suite.graph import Anchor, Graph

_ESCAPES = {
    **{"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"},
    **{"``": '"', "''": '"', "--": "-", "---": "-", r"\/": "/", r"\*": "*"},
    **{"@-@": "-", "@,@": ",", "@.@": ".", "@/@": "/", "@:@": ":"},
}
# A unit is an escape sequence, a character reference or one non-whitespace character.
_UNIT_PATTERN = re.compile(
    "|".join([*map(re.escape, sorted(_ESCAPES, key=len, reverse=True)), r"&#?\w+;", r"\S"]), re.IGNORECASE
)
_NON_WHITESPACE_PATTERN = re.compile(r"\S")
_CANONICAL_CHARACTERS = str.maketrans(
    dict.fromkeys("“”„‟«»'‘’‚‛`´‹›", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff\xad", "")
)
# Tokenizers change the length of these runs, as in `U.S. .` for a sentence-final `U.S.`.
_COLLAPSED_CHARACTERS = '"-.'
_COLLAPSED_RUN_PATTERN = re.compile(rf"([{re.escape(_COLLAPSED_CHARACTERS)}])\1+")

#: For each character offset of one text that has a counterpart, the counterpart's span in another text.
type OffsetMap = dict[int, Anchor]


def normalize_sentence(text: str) -> str:
    """Return a key that ignores spacing, case, Unicode form, escapes and the style of quotes and dashes.

    >>> normalize_sentence("“Don’t (ever)…”") == normalize_sentence("`` Do n't -LRB- ever -RRB- ... ''")
    True
    """
    return _COLLAPSED_RUN_PATTERN.sub(r"\1", "".join(map(_normalize_unit, _UNIT_PATTERN.findall(text))))


def is_same_sentence(first: str, second: str) -> bool:
    """Return whether two texts differ at most as raw and tokenized text do."""
    return _differ_only_in_spacing(first, second) or normalize_sentence(first) == normalize_sentence(second)


def move_anchors(graph: Graph, text: str) -> Graph:
    """Return a copy of `graph` whose input is `text` and whose anchors cover the same characters in it.

    Args:
        graph: A graph with an input.
        text: A text for which `is_same_sentence(graph.input, text)` holds.
    """
    offsets = _map_offsets(graph.input or "", text)
    moved_graph = graph.copy()
    moved_graph.input = text
    for node in moved_graph.nodes:
        node.anchors = _move_spans(node.anchors, offsets)
        node.anchorings = [_move_spans(anchors, offsets) for anchors in node.anchorings]
    for edge in moved_graph.edges:
        edge.anchors = _move_spans(edge.anchors, offsets)
    return moved_graph


def _differ_only_in_spacing(first: str, second: str) -> bool:
    return "".join(first.split()) == "".join(second.split())


@lru_cache(maxsize=8192)
def _normalize_unit(unit: str) -> str:
    unescaped = _ESCAPES.get(unit.lower()) or html.unescape(unit)
    # Before decomposition for `´`, which has a space in it; after it for full-width forms.
    decomposed = unicodedata.normalize("NFKD", unescaped.translate(_CANONICAL_CHARACTERS).casefold())
    return "".join(decomposed.translate(_CANONICAL_CHARACTERS).split())


def _map_offsets(source: str, target: str) -> OffsetMap:
    is_exact = _differ_only_in_spacing(source, target)
    pattern, normalize = (_NON_WHITESPACE_PATTERN, str) if is_exact else (_UNIT_PATTERN, _normalize_unit)
    source_runs, target_runs = (_split_into_runs(text, pattern, normalize) for text in (source, target))
    offsets: OffsetMap = {}
    for source_run, target_run in zip(source_runs, target_runs, strict=True):
        for index, span in enumerate(source_run):
            # Runs of different lengths are matched proportionally.
            first_span = target_run[index * len(target_run) // len(source_run)]
            last_span = target_run[((index + 1) * len(target_run) - 1) // len(source_run)]
            for offset in range(span.start, span.end):
                offsets[offset] = Anchor(offsets.get(offset, first_span).start, last_span.end)
    return offsets


def _split_into_runs(
    text: str, pattern: re.Pattern[str], normalize: Callable[[str], str]
) -> Iterator[list[Anchor]]:
    """Yield the spans in `text` of each run of equal normalized characters."""
    characters = (
        (character, Anchor(*unit.span()))
        for unit in pattern.finditer(text)
        for character in normalize(unit[0])
    )
    for _, run in groupby(characters, itemgetter(0)):
        yield [span for _, span in run]


def _move_spans(anchors: Sequence[Anchor], offsets: OffsetMap) -> list[Anchor]:
    moved_anchors = []
    for anchor in anchors:
        if spans := [offsets[offset] for offset in range(anchor.start, anchor.end) if offset in offsets]:
            moved_anchors.append(Anchor(spans[0].start, spans[-1].end))
        else:  # it covers only whitespace, so it becomes an empty span
            position = next((offsets[i].end for i in reversed(range(anchor.start)) if i in offsets), 0)
            moved_anchors.append(Anchor(position, position))
    return moved_anchors
