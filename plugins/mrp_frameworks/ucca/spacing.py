"""Restoring the original spacing of tokenized sentences from the text of their book."""

import re
from itertools import accumulate, compress

from mrp_suite.formats import DroppedCounts
from mrp_suite.graph import Anchor, Graph

# The annotated text has the reformed German spelling and ASCII punctuation.
_SPELLING_TABLE = str.maketrans({"ß": "ss", "’": "'", "–": "-"})
_PAGE_BREAK = re.compile(r"(-?)\s*^\f?—\s*\d+\s*—$\s*", re.MULTILINE)
_CHAPTER_HEADING = re.compile(r"\d+\. KAPITEL")
_SPACE_AT_PUNCTUATION = re.compile(r"(?<=\()\s+|\s+(?=[),:;?!]|\.(?!\.))")


def remove_page_numbers(text: str) -> str:
    r"""Remove the page and chapter numbers from the text of a scanned book.

    >>> remove_page_numbers("der Geist\n\n—6—\nder Kauf-\n\n— 7 —\nleute")
    'der Geist der Kaufleute'
    """
    return _CHAPTER_HEADING.sub(" ", _PAGE_BREAK.sub(lambda match: "" if match[1] else " ", text))


def detokenize_text(text: str) -> str:
    """Restore the conventional spacing around the punctuation of a tokenized text.

    >>> detokenize_text("`` Ja , bitte ... '' ( leise ) .")
    '"Ja, bitte ..." (leise).'
    """
    return _SPACE_AT_PUNCTUATION.sub("", re.sub(r"``\s*|\s*''", '"', text)).replace("--", "-")


class SpacingIndex:
    """The text of a book, in which sentences are searched without regard to whitespace."""

    def __init__(self, text: str) -> None:
        words = text.translate(_SPELLING_TABLE).split()
        self._unspaced_text = "".join(words)
        self._word_ends = set(accumulate(map(len, words)))

    def restore_spacing(self, graph: Graph, dropped_counts: DroppedCounts) -> None:
        """Remove, in place, the spaces of `graph.input` that the book lacks, and shift the anchors."""
        text = graph.input or ""
        position = self._unspaced_text.find("".join(text.translate(_SPELLING_TABLE).split()))
        if position < 0:
            dropped_counts["original spacings, of sentences that are not in the book"] += 1
            return
        keep_mask = []
        for character in text:
            keep_mask.append(not character.isspace() or position in self._word_ends)
            position += len(character.translate(_SPELLING_TABLE).strip())
        offsets = [0, *accumulate(map(int, keep_mask))]
        graph.input = "".join(compress(text, keep_mask))
        for node in graph.nodes:
            node.anchors = [Anchor(offsets[span.start], offsets[span.end]) for span in node.anchors]
