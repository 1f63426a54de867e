"""Helpers for line-based formats, which have one token, clause or sentence per line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from mrp_suite.errors import DataError, Location
from mrp_suite.formats.base import DroppedCounts, ReadOptions
from mrp_suite.utils.files import PathLike, get_display_name, open_text

#: The lines of one record, each with its location.
type Block = list[tuple[Location, str]]

BYTE_ORDER_MARK = "\ufeff"
_LINE_BREAK_PATTERN = re.compile(r"[\r\n]")
_DELIMITER_PATTERN = re.compile(r"[\r\n\t]")
_QUOTED_PATTERN = re.compile(r'"((?:[^"]|"")*)"')


def read_lines_with_locations(path: PathLike) -> Iterator[tuple[Location, str]]:
    """Yield each line with its location, without the line terminator.

    Concatenated files have a byte-order mark at the start of an inner line, which is removed too.
    """
    file_name = get_display_name(path)
    with open_text(path) as stream:
        for line_number, line in enumerate(stream, 1):
            yield Location(file_name, line_number), line.rstrip("\n").removeprefix(BYTE_ORDER_MARK)


def read_blocks(path: PathLike, comment_prefix: str) -> Iterator[Block]:
    """Yield the blocks of lines that blank lines separate.

    A block of comments is merged into the next block, so only the last block can consist of comments alone.
    """
    block: Block = []
    for location, line in read_lines_with_locations(path):
        if line.strip():
            block.append((location, line))
        elif not has_only_comments(block, comment_prefix):
            yield block
            block = []
    if block:
        yield block


@contextmanager
def skip_unreadable(options: ReadOptions) -> Iterator[None]:
    """Pass a `DataError` of the block to `options.on_unreadable` and continue; raise it if that is None."""
    try:
        yield
    except DataError as error:
        options.reject_graph(error)


def has_only_comments(block: Block, comment_prefix: str) -> bool:
    """Return whether every line of `block` starts with `comment_prefix`."""
    return all(line.startswith(comment_prefix) for _, line in block)


def replace_line_breaks(text: str, dropped_counts: DroppedCounts) -> str:
    """Replace each line break character with a space, which preserves character offsets."""
    text, replacement_count = _LINE_BREAK_PATTERN.subn(" ", text)
    dropped_counts["line breaks inside a sentence"] += replacement_count
    return text


def format_column(value: object, dropped_counts: DroppedCounts) -> str:
    """Format `value` as a tab-separated column: `_` if it is empty, and spaces for tabs and line breaks."""
    text, replacement_count = _DELIMITER_PATTERN.subn(" ", "" if value is None else str(value))
    dropped_counts["tabs and line breaks inside a column"] += replacement_count
    return text or "_"


def unquote_column(column: str) -> str | None:
    """Remove CSV quoting from `column`; return None if it is not a valid quoted field.

    >>> unquote_column('"say ""hi"" now"'), unquote_column('"hi" and "bye"')
    ('say "hi" now', None)
    """
    match = _QUOTED_PATTERN.fullmatch(column)
    return match[1].replace('""', '"') if match else None
