"""Content sniffing: format detection for standard input and for generic file names such as `dev.txt`."""

import io
import re
import sys
from collections import Counter
from collections.abc import Buffer, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import BinaryIO

from mrp_suite.errors import DataError, Location
from mrp_suite.formats.tsv import MAX_ID_WORDS
from mrp_suite.utils.files import STANDARD_STREAM, PathLike, get_display_name, open_bytes

TEXT_FORMAT, TSV_FORMAT = "text", "tsv"

_MAX_SAMPLE_LINES = 100
_MAX_LINE_BYTES = 1 << 16
# Lines that may precede the first record of a file.
_PREAMBLE_PREFIXES = ("#", "%", "<?xml", "<!--")
# An id that ends in a digit, and a separator that no space or digit follows, unlike in a sentence or number.
_CSV_ROW_PATTERN = re.compile(r'[^\s,;]*\d"?[,;][^\s\d]')
_XML_START_PATTERN = re.compile(r'<\?xml\b|<[\w:-]+(?:\s+[\w:-]+="[^"]*")*\s*>$')
_TSV_ROW_PATTERN = re.compile(r"([^\t]+)\t")


class AmbiguousFormatError(DataError):
    """The content has a structure that plain text does not, but matches no format."""


def sniff_format(path: PathLike, signature_patterns: Mapping[str, str]) -> str | None:
    """Detect a format from the first lines of a file or of standard input, which stays unconsumed.

    Args:
        path: A regular file, or `-`.
        signature_patterns: For each format name, a pattern that matches the start of a typical line.

    Returns:
        The format whose signature matches the first record or a comment before it; else one that matches
        two later lines, so that a title or a malformed first record does not turn graphs into sentences;
        else `tsv` if at least half of the lines have two columns; else `text`. None if there is no content.

    Raises:
        AmbiguousFormatError: The content is unknown XML, or has columns other than `ID<tab>TEXT`.
    """
    lines: list[str] = []
    match_counts: Counter[str] = Counter()
    in_preamble = True
    with _open_sample(path) as sample:
        for line in filter(None, map(str.strip, sample)):
            for name, pattern in signature_patterns.items():
                if re.match(pattern, line):
                    match_counts[name] += 1
                    if in_preamble or match_counts[name] > 1:
                        return name
            in_preamble = in_preamble and line.startswith(_PREAMBLE_PREFIXES)
            lines.append(line)
    return _sniff_sentence_format(lines, Location(get_display_name(path))) if lines else None


def _sniff_sentence_format(lines: list[str], location: Location) -> str:
    """Choose between `text` and `tsv` for non-blank `lines` that match no signature."""
    if _XML_START_PATTERN.match(lines[0]):
        raise AmbiguousFormatError(
            f"the content is XML ({lines[0][:40]!r}); specify its format with --from", location
        )
    if sum(map(bool, map(_CSV_ROW_PATTERN.match, lines))) >= max(2, len(lines) - 1):
        raise AmbiguousFormatError(
            f"the lines look like CSV ({lines[1][:40]!r}); separate id and sentence with a tab, "
            "or use --from text for whole lines",
            location,
        )
    ids = [match[1] for match in map(_TSV_ROW_PATTERN.match, lines) if match]
    if 2 * len(ids) < len(lines):
        return TEXT_FORMAT
    if 2 * sum(len(column.split()) > MAX_ID_WORDS for column in ids) > len(ids):
        raise AmbiguousFormatError(
            f"the lines have tabs, but the first column ({ids[0][:40]!r}) does not look like an id; "
            "use --from tsv for ID<tab>TEXT lines, or --from text for whole lines",
            location,
        )
    return TSV_FORMAT


@contextmanager
def _open_sample(path: PathLike) -> Iterator[Iterator[str]]:
    """Yield the first lines, which are read on demand so that a slow pipe blocks no longer than needed."""
    consumed_bytes = bytearray()

    def read_lines(stream: BinaryIO) -> Iterator[str]:
        for line in islice(iter(partial(stream.readline, _MAX_LINE_BYTES), b""), _MAX_SAMPLE_LINES):
            consumed_bytes.extend(line)
            # The reader reports encoding errors.
            yield from line.decode("utf-8-sig", "replace").split("\r")

    with open_bytes(path) as stream:
        try:
            yield read_lines(stream)
        finally:
            if str(path) == STANDARD_STREAM:
                sys.stdin = io.TextIOWrapper(
                    io.BufferedReader(_ReplayedStdin(consumed_bytes)), encoding="utf-8"
                )


class _ReplayedStdin(io.RawIOBase):
    """The bytes that detection consumed, followed by the rest of standard input, which cannot seek."""

    def __init__(self, consumed_bytes: bytearray) -> None:
        self._consumed = io.BytesIO(consumed_bytes)
        self._stdin = sys.stdin  # the wrapper would close its buffer if it were garbage-collected

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        remainder = self._stdin.buffer
        assert isinstance(remainder, io.BufferedIOBase)
        return self._consumed.readinto(buffer) or remainder.readinto1(buffer)

    def fileno(self) -> int:
        return self._stdin.fileno()

    def isatty(self) -> bool:
        return self._stdin.isatty()
