"""Streaming sentence splitting."""

import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TextIO

lazy from sentencex import segment

from mrp_suite.graph import Anchor
from mrp_suite.text.sentences import MAX_CHARACTERS
from mrp_suite.utils.languages import get_language_subtag


def split_sentences(stream: TextIO, language: str | None) -> Iterator[str]:
    r"""Yield the sentences of `stream`. A blank line ends a paragraph; other line breaks are ignored.

    >>> import io
    >>> list(split_sentences(io.StringIO("A title\n\nDr. Owl flew\nhome. It was late."), "eng"))
    ['A title', 'Dr. Owl flew home.', 'It was late.']
    """
    return (sentence for sentence, _ in locate_sentences(stream, language))


def locate_sentences(stream: TextIO, language: str | None) -> Iterator[tuple[str, Anchor]]:
    """Yield each sentence of `split_sentences` with its span, whose text differs only in whitespace."""
    # The text after the last sentence, and its offset.
    pending_text, offset = "", 0

    def read_chunk() -> str:
        nonlocal pending_text, offset
        chunk = stream.readline(MAX_CHARACTERS)
        length = len(pending_text) + len(chunk)
        pending_text = (pending_text + chunk).lstrip()
        offset += length - len(pending_text)
        return chunk

    for sentence in filter(None, map(str.strip, _iter_segments(read_chunk, get_language_subtag(language)))):
        start = end = pending_text.index(sentence[0])
        for word in sentence.split():
            # A line break inside a Chinese or Japanese word leaves no space in the sentence.
            for part in [word] if pending_text.startswith(word, pending_text.index(word[0], end)) else word:
                end = pending_text.index(part, end) + len(part)
        yield sentence, Anchor(offset + start, offset + end)
        pending_text, offset = pending_text[end:], offset + end


def _iter_segments(read_chunk: Callable[[], str], subtag: str) -> Iterator[str]:
    paragraph, at_line_start = "", True
    # Read bounded chunks, because the whole input may be a single line.
    for chunk in iter(read_chunk, ""):
        if at_line_start and chunk.isspace():
            yield from segment(subtag, _join_lines(paragraph))
            paragraph = ""
        else:
            paragraph += chunk
        at_line_start = chunk.endswith("\n")
        if len(paragraph) > 3 * MAX_CHARACTERS:
            text = paragraph.rstrip()
            segments, trailing_whitespace = segment(subtag, _join_lines(text)), paragraph[len(text) :]
            # Keep the last segments buffered: the next chunk may continue them or close their quotation.
            remainder = ""
            while segments and len(remainder) + len(segments[-1]) <= MAX_CHARACTERS:
                remainder = segments.pop() + remainder
            yield from segments
            paragraph = remainder + trailing_whitespace[-2:]
    yield from segment(subtag, _join_lines(paragraph))


def _join_lines(text: str) -> str:
    lines = list(filter(None, map(str.strip, text.split("\n"))))
    return "".join(lines[:1]) + "".join(
        line if _is_unspaced_script(previous[-1]) or _is_unspaced_script(line[0]) else f" {line}"
        for previous, line in pairwise(lines)
    )


def _is_unspaced_script(character: str) -> bool:
    """Return whether `character` is Chinese or Japanese, whose lines may break inside a word."""
    is_wide = unicodedata.east_asian_width(character) in "WF" and unicodedata.category(character)[0] in "LNP"
    return is_wide and not unicodedata.name(character, "").startswith("HANGUL")
