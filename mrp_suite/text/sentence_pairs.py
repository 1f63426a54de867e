"""Files of sentence pairs with optional gold links, and the evaluation of word alignments against them.

A line is `source<TAB>target[<TAB>gold links]`, with spaces between words.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from mrp_suite.errors import DataError, Location
from mrp_suite.formats.lines import unquote_column
from mrp_suite.text.word_aligner import Link, SentencePair
from mrp_suite.utils.files import PathLike, get_display_name, open_text

_LINK_PATTERN = re.compile(r"([0-9]{1,9})([-p])([0-9]{1,9})")


class GoldLinks(NamedTuple):
    """The gold alignment of one sentence pair."""

    sure: frozenset[Link]
    #: A superset of `sure`.
    possible: frozenset[Link]


class SentencePairRecord(NamedTuple):
    """One line of a file of sentence pairs."""

    pair: SentencePair
    #: None if the line has no links.
    gold: GoldLinks | None


@dataclass
class LinkCounts:
    """Corpus-level counts for precision, recall and alignment error rate (Och and Ney 2003)."""

    pair_count: int = 0
    predicted: int = 0
    sure: int = 0
    predicted_sure: int = 0
    predicted_possible: int = 0

    def add_pair(self, links: Iterable[Link], gold: GoldLinks) -> None:
        """Count the predicted `links` and the `gold` links of one sentence pair."""
        predicted = set(links)
        self.pair_count += 1
        self.predicted += len(predicted)
        self.sure += len(gold.sure)
        self.predicted_sure += len(predicted & gold.sure)
        self.predicted_possible += len(predicted & gold.possible)

    @property
    def precision(self) -> float:
        """The fraction of predicted links that are sure or possible."""
        return self.predicted_possible / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        """The fraction of sure links that are predicted."""
        return self.predicted_sure / max(self.sure, 1)

    @property
    def error_rate(self) -> float:
        """The alignment error rate (AER)."""
        total = self.predicted + self.sure
        return (total - self.predicted_sure - self.predicted_possible) / max(total, 1)

    def __str__(self) -> str:
        return f"precision {self.precision:.1%}, recall {self.recall:.1%}, AER {self.error_rate:.1%}"


def read_sentence_pairs(path: PathLike) -> Iterator[SentencePairRecord]:
    """Yield a record for every line. A blank line is a pair of empty sentences, to preserve line numbers.

    Raises:
        DataError: The file is empty, or a line is malformed.
    """
    with open_text(path) as stream:
        line_number = 0
        for line_number, line in enumerate(stream, 1):
            yield _parse_line(line.rstrip("\n"), Location(get_display_name(path), line_number))
    if not line_number:
        raise DataError("the file contains no sentence pairs", Location(get_display_name(path)))


def format_links(links: Iterable[Link]) -> str:
    """Format links in the Pharaoh format.

    >>> format_links([(0, 0), (1, 2)])
    '0-0 1-2'
    """
    return " ".join(f"{source}-{target}" for source, target in links)


def _parse_line(line: str, location: Location) -> SentencePairRecord:
    if line.strip() and "\t" not in line:
        raise DataError("expected a sentence, a tab and its translation, but there is no tab", location)
    source, target, links, *extra_columns = [*map(_remove_csv_quoting, line.split("\t")), "", ""]
    if any(column.strip() for column in extra_columns):
        raise DataError("expected at most three columns: sentence, translation and gold links", location)
    # Split on U+0020 only: splitting on a no-break space, as in "10 000", would shift the indices.
    pair = ([word for word in source.split(" ") if word], [word for word in target.split(" ") if word])
    return SentencePairRecord(pair, _parse_links(links, pair, location) if links.strip() else None)


def _remove_csv_quoting(column: str) -> str:
    """Unquote `column`, unless its outer quotation marks are both separate words of the sentence."""
    unquoted = unquote_column(column)
    if unquoted is None or (unquoted.startswith(" ") and unquoted.endswith(" ") and '"' not in unquoted):
        return column
    return unquoted


def _parse_links(column: str, pair: SentencePair, location: Location) -> GoldLinks:
    source_length, target_length = map(len, pair)
    sure, possible = set(), set()
    for text in column.split():
        if not (match := _LINK_PATTERN.fullmatch(text)):
            reason = f"column 3 must contain gold links such as 0-1 (sure) or 0p1 (possible), got {text!r}"
            raise DataError(reason, location)
        link = (int(match[1]), int(match[3]))
        if link[0] >= source_length or link[1] >= target_length:
            raise DataError(
                f"the link {text} is out of range for sentences of {source_length} and {target_length} "
                "words; indices start at 0",
                location,
            )
        possible.add(link)
        if match[2] == "-":
            sure.add(link)
    return GoldLinks(frozenset(sure), frozenset(possible))
