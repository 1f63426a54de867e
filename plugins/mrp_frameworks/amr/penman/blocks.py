"""Splitting a PENMAN file into blocks of metadata and graph text, which isolates syntax errors."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

STRING_PATTERN = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_FIELD_KEY = re.compile(r"::(?<![^\s#]::)(\S+)")
# The values of these fields are free text, in which `::` does not start another field.
_TEXT_KEY = re.compile(r"(?:snt|tok)(?:-[a-z]{2,3})?|tokens|lemmas|zh")
# A graph has one of each, so a second one belongs to the next graph.
_UNIQUE_KEYS = frozenset({"id", "snt", "tok"})
_TRAILING_ROLE = re.compile(r'(?<![^\s()"]):[^\s()"]*\s*(?:#.*)?$')
# The position at which a file without a final newline was concatenated with another.
_FILE_BOUNDARY = re.compile(rf"{STRING_PATTERN}|(?P<boundary>(?<=\))(?:[ \t]*\ufeff|(?=# ?::\w)))")


@dataclass
class Block:
    """The `::key value` fields before a graph, and the consecutive lines of its text."""

    #: The line number of the first item of `lines` or, if there is none, of the first field.
    line_number: int = 0
    fields: list[tuple[str, str]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    def get_unique_keys(self) -> set[str]:
        """Return the keys in `fields` that a graph can have only once."""
        return {key for key, _ in self.fields if key in _UNIQUE_KEYS}


def split_blocks(stream: Iterable[str]) -> Iterator[Block]:
    """Yield the blocks of a file. A block without `lines` is a sentence whose graph is missing."""
    pending_header = Block()
    for block in _split_paragraphs(stream):
        if pending_header.fields:
            if pending_header.get_unique_keys() & block.get_unique_keys():
                yield pending_header
            else:
                block.fields[:0] = pending_header.fields
                if not block.lines:
                    block.line_number = pending_header.line_number
        pending_header = Block() if block.lines else block
        if block.lines:
            yield block
    if pending_header.get_unique_keys():
        yield pending_header


def _split_paragraphs(stream: Iterable[str]) -> Iterator[Block]:
    """Like `split_blocks`, but fields that a blank line separates from their graph form their own block."""
    block, last_graph_line, follows_blank_line = Block(), "", False
    for line_number, line in _enumerate_lines(stream):
        first_character = line.lstrip()[:1]
        if first_character and first_character != "#":
            if block.lines and _starts_next_graph(line, last_graph_line, follows_blank_line):
                yield block
                block = Block()
            if not block.lines:
                block.line_number = line_number
            block.lines.append(last_graph_line := line)
            follows_blank_line = False
        elif first_character and (fields := _parse_fields(line)):
            if block.lines or (block.fields and (follows_blank_line or _starts_next_header(block, fields))):
                yield block
                block = Block()
            block.line_number = block.line_number or line_number
            block.fields += fields
            follows_blank_line = False
        else:  # a blank line, or a comment without fields
            if block.lines:
                block.lines.append("")
            follows_blank_line = follows_blank_line or not first_character
    if block.fields or block.lines:
        yield block


def _enumerate_lines(stream: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield the lines with their numbers, split at the boundaries of concatenated files and without BOMs."""
    for line_number, raw_line in enumerate(stream, 1):
        line, start = raw_line.lstrip("\ufeff"), 0
        if (")#" in line or "\ufeff" in line) and not line.lstrip().startswith("#"):
            for match in _FILE_BOUNDARY.finditer(line):
                if match["boundary"] is not None:
                    yield line_number, line[start : match.start()]
                    start = match.end()
        yield line_number, line[start:]


def _starts_next_header(block: Block, fields: list[tuple[str, str]]) -> bool:
    key = fields[0][0]
    if key == "id":
        return key in block.get_unique_keys()
    return key in _UNIQUE_KEYS and key == block.fields[0][0] and fields[0] != block.fields[0]


def _starts_next_graph(line: str, previous_line: str, follows_blank_line: bool) -> bool:
    is_start = line[0] == "(" or (follows_blank_line and not line[0].isspace() and line[0] not in ":/)")
    return (
        is_start
        and not _TRAILING_ROLE.search(previous_line)
        and not previous_line.rstrip().endswith(("(", "/"))
    )


def _parse_fields(comment: str) -> list[tuple[str, str]]:
    fields = []
    match = _FIELD_KEY.search(comment)
    while match:
        key, value_start = match[1], match.end()
        match = None if _TEXT_KEY.fullmatch(key) else _FIELD_KEY.search(comment, value_start)
        fields.append((key, comment[value_start : match.start() if match else None].strip()))
    return fields
