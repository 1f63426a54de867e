"""Warnings for input that parses without an error but yields useless graphs: prose, or another language.

Both checks aggregate counts over windows of consecutive inputs, so an isolated outlier triggers neither.
"""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

lazy import sentencex
lazy import simplemma

from mrp_suite.text.sentences import MAX_CHARACTERS, Sentence
from mrp_suite.text.tokenizer_spec import choose_default_spec, needs_segmentation
from mrp_suite.utils.languages import get_language_subtag

WINDOW_SIZE = 100
_MIN_PROSE_RATIO = 1 / 3
# Text in a dictionary's language has up to 4% unknown words, and text in a related language over 40%.
_MIN_UNKNOWN_RATIO = 0.3
# Added to the threshold count, so that a few technical terms in one short sentence do not exceed it.
_UNKNOWN_WORD_MARGIN = 2.5
# The other dictionaries, such as those of Hebrew and Malay, lack too many ordinary words for that ratio.
_CHECKED_DICTIONARIES = frozenset(
    "ar bg ca cs da de el en es fa fi fr hbs id it la lb lt nb nl nn pl pt ro ru sk sl sv tr uk".split()  # noqa: SIM905
)

_TERMINATOR = re.compile(r"[.!?。！？]")
_POSSIBLE_BOUNDARY = re.compile(r"""\w\w[.!?]["'”’)]*\s+["'“‘(]?\w|[。！？]\w""")
_DIGIT_OR_ASCII_PUNCTUATION = re.compile(r"[!-@\[-`{-~]")

logger = logging.getLogger(__name__)


@dataclass
class _Window:
    """Counts over up to `WINDOW_SIZE` inputs."""

    input_count: int = 0
    total_count: int = 0
    #: The minimum denominator of the ratio.
    min_total_count: int = 1
    flagged_count: int = 0
    #: The input with the highest `flagged_count`, and that count.
    example: str = ""
    example_count: int = 0

    def add_input(self, text: str, flagged_count: int, total_count: int) -> None:
        """Count an input with `flagged_count` suspicious lines or words out of `total_count`."""
        self.input_count += 1
        self.total_count += total_count
        self.flagged_count += flagged_count
        if flagged_count > self.example_count:
            self.example, self.example_count = text, flagged_count

    def format_example(self) -> str:
        """Return `example`, truncated and quoted."""
        return repr(self.example if len(self.example) <= 60 else f"{self.example[:60]}...")


def check_for_prose[T](
    inputs: Iterable[T], get_text: Callable[[T], str | None], language: str | None, option: str
) -> Iterator[T]:
    """Yield `inputs` unchanged, and warn once if they are lines of running prose instead of sentences.

    Args:
        inputs: The lines, in any representation.
        get_text: Returns the text of an input, or None to exempt the input.
        language: Selects the rules for sentence boundaries.
        option: The caller's spelling of the option that splits sentences.
    """
    inputs, window, previous = iter(inputs), _Window(), ""
    for item in inputs:
        if text := (get_text(item) or "")[:MAX_CHARACTERS].strip():
            is_prose = _continues_line(previous, text) or _has_sentence_boundary(text, language)
            window.add_input(text, is_prose, 1)
            previous = text
        yield item
        if window.input_count == WINDOW_SIZE:
            if _report_prose(window, option):
                yield from inputs
                return
            # The last few lines of a long input are too small a sample for a separate ratio.
            window = _Window(min_total_count=WINDOW_SIZE)
    _report_prose(window, option)


def _report_prose(window: _Window, option: str) -> bool:
    if window.flagged_count < _MIN_PROSE_RATIO * max(window.total_count, window.min_total_count):
        return False
    logger.warning(
        f"The input looks like running prose: {window.flagged_count} of {window.total_count} line(s) "
        f"contain several sentences or continue one, such as {window.format_example()}. "
        f"Each line is parsed as one sentence; use {option} to split the text into sentences."
    )
    return True


def _continues_line(previous: str, line: str) -> bool:
    """Return whether a sentence wraps across two lines. False for text without capitals or terminators."""
    return (
        (previous[-1:].isalnum() or previous.endswith((",", "-")))
        and line[0].islower()
        and not (previous + line).islower()
        and bool(_TERMINATOR.search(previous + line))
    )


def _has_sentence_boundary(line: str, language: str | None) -> bool:
    if not _POSSIBLE_BOUNDARY.search(line):
        return False
    segments = sentencex.segment(get_language_subtag(language), line)
    return sum(any(map(str.isalpha, segment)) for segment in segments) > 1


class LanguageCheck:
    """Warns once for each language if sentences that are assumed to be in it have many foreign words."""

    def __init__(self) -> None:
        self._windows: defaultdict[str, _Window] = defaultdict(_Window)
        self._reported: set[str] = set()

    def add_sentence(self, sentence: Sentence) -> None:
        """Count the foreign words of `sentence`, and evaluate its window if that is full."""
        if not (language := sentence.language) or language in self._reported:
            return
        counts = [_count_foreign_words(token.form, language) for token in sentence.tokens]
        window = self._windows[language]
        window.add_input(sentence.text, sum(count for count, _ in counts), sum(count for _, count in counts))
        if window.input_count == WINDOW_SIZE:
            self._close_window(language)

    def flush(self) -> None:
        """Evaluate the incomplete windows at the end of the input."""
        for language in list(self._windows):
            self._close_window(language)

    def _close_window(self, language: str) -> None:
        window = self._windows.pop(language)
        if window.flagged_count >= _UNKNOWN_WORD_MARGIN + _MIN_UNKNOWN_RATIO * window.total_count:
            self._reported.add(language)
            logger.warning(
                f"The input does not look like the model's language ({language}): "
                f"{window.flagged_count / window.total_count:.0%} of the words checked are unknown in it, "
                f"as in {window.format_example()}. "
                "Use a model for the input's language, or specify the language."
            )


@lru_cache(maxsize=2**16)
def _count_foreign_words(form: str, language: str) -> tuple[int, int]:
    """Return the foreign and total word counts of a token, or zeros for names, numbers and punctuation."""
    if len(form) < 2 or not form[0].isalpha() or form != form.lower():
        return 0, 0
    if _DIGIT_OR_ASCII_PUNCTUATION.search(form):
        return 0, 0
    subtag = get_language_subtag(language)
    if needs_segmentation(subtag):
        return form.isascii(), 1
    if (dictionary := choose_default_spec(subtag).lemma_dictionary or "") not in _CHECKED_DICTIONARIES:
        return 0, 0
    # A whole clause of Chinese or Japanese is one token under another language's rules.
    word_count = len(form) if unicodedata.east_asian_width(form[0]) == "W" else 1
    return 0 if simplemma.is_known(form, dictionary) else word_count, word_count
