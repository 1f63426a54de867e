"""The syntax of PENMAN: trees and atoms."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import penman

from mrp_frameworks.amr.penman.blocks import STRING_PATTERN, Block, split_blocks
from mrp_suite.errors import DataError, Location

#: A variable and its branches, each a role and a target. The target is an atom or a subtree.
type Tree = penman.types.Node

#: The limit on nested parentheses. Real graphs stay below 30, and the penman library is recursive.
MAX_DEPTH = 200
_DELIMITER = re.compile(rf'{STRING_PATTERN}|[()"]|(?<![^\s()])#.*')
_ATOM = re.compile(rf"({STRING_PATTERN}|[^~]*)(?:~(?:[a-z]\.?)?([\d,]+))?")
_SYMBOL = re.compile(r'[^\s"()/:~#][^\s"()/:~]*')
# The penman library misparses unquoted fractions and clock times, reads a no-break space as a letter, and
# reads a concept such as `#Rcp` as a comment. Escapes of equal length avoid this and preserve error columns.
_NONSTANDARD_SPACE = r"[^\S \t\r\n]"
_MISPARSED_TEXT = re.compile(
    rf"{STRING_PATTERN}|(?<=\s)(?P<number>\d+(?:[/:]\d+)+)(?=[\s)~]|$)|(?P<space>{_NONSTANDARD_SPACE})"
)
_DIGIT_SEPARATOR = re.compile(r"[/:](?<=\d.)\d")
_HASH_ATOM = re.compile(rf'{STRING_PATTERN}|(?P<prefix>/\s*|:[^\s"()/:]+\s+)#(?=[^\s#:])')
_ESCAPE_TABLE = str.maketrans("/:#", "\ufdd0\ufdd1\ufdd2")
_UNESCAPE_TABLE = str.maketrans("\ufdd0\ufdd1\ufdd2", "/:#")


class Entry(NamedTuple):
    """The metadata and the tree of one graph in a file."""

    #: The `::key value` pairs in file order. A key may be repeated.
    fields: list[tuple[str, str]]
    tree: Tree
    location: Location
    #: The lines of the graph, without comments; empty if the metadata has no graph.
    lines: list[str]

    @property
    def metadata(self) -> dict[str, str]:
        """The last value of each key."""
        return dict(self.fields)

    def join_lines(self) -> str:
        """Return the text of the graph as one line."""
        return " ".join(filter(None, map(str.strip, self.lines))).translate(_UNESCAPE_TABLE)


def parse_entries(stream: Iterable[str], file_name: str) -> Iterator[Entry]:
    """Yield the entries of a file.

    Raises:
        DataError: A graph is malformed, or there is text that is neither a graph nor a comment.
    """
    for block in split_blocks(stream):
        yield from parse_block(block, file_name)


def parse_block(block: Block, file_name: str) -> list[Entry]:
    """Parse the graphs of `block`, whose fields belong to the first. Raises as `parse_entries` does."""
    if not block.lines:
        return [Entry(block.fields, (None, []), Location(file_name, block.line_number), [])]
    return [
        Entry(
            [] if index else block.fields, _parse_tree(lines, start), Location(file_name, start.line), lines
        )
        for index, (lines, start) in enumerate(_split_graphs(block, file_name))
    ]


def format_tree(tree: Tree) -> str:
    """Return the indented text of a tree from `parse_block`."""
    text: str = penman.format(penman.Tree(tree), indent=6)
    return text.translate(_UNESCAPE_TABLE)


def parse_atom(atom: str) -> tuple[str, list[int]]:
    """Return a concept, role or constant without its quotes, and the token indices of its marker.

    >>> parse_atom('"example.org/~kim"~e.3,4')
    ('example.org/~kim', [3, 4])
    """
    token_indices = []
    if "~" in atom and (match := _ATOM.fullmatch(atom)):
        atom, token_indices = match[1], [int(index) for index in (match[2] or "").split(",") if index]
    if not atom.startswith('"'):
        return atom if atom.isascii() else atom.translate(_UNESCAPE_TABLE), token_indices
    if "\\" not in atom:
        return atom[1:-1], token_indices
    try:
        return json.loads(atom, strict=False).encode().decode(), token_indices
    except ValueError:  # an invalid escape sequence or a lone surrogate is read literally
        return re.sub(r'\\(["\\])', r"\1", atom[1:-1]), token_indices


def quote_string(text: str) -> str:
    """Return the quoted atom that `parse_atom` reads as `text`."""
    return json.dumps(text, ensure_ascii=False)


def is_symbol(text: str) -> bool:
    """Return whether `text` is a valid atom without quotes."""
    return bool(_SYMBOL.fullmatch(text))


def _split_graphs(block: Block, file_name: str) -> Iterator[tuple[list[str], Location]]:
    """Yield the lines and the start location of each balanced pair of outermost parentheses."""
    lines: list[str] = []
    depth, start = 0, Location(file_name)
    for line_number, line in enumerate(block.lines, block.line_number):
        if "#" in line:
            line = _HASH_ATOM.sub(_escape_hash, line)
        elif depth and '"' not in line:
            # Fast path for a line that can neither end the graph nor exceed the depth limit.
            open_count, close_count = line.count("("), line.count(")")
            if close_count < depth <= MAX_DEPTH - open_count:
                depth += open_count - close_count
                lines.append(line)
                continue
        offset = 0
        for match in _DELIMITER.finditer(line):
            delimiter = match[0]
            if not depth:
                end = match.start() if delimiter[0] in "(#" else match.end()
                _check_blank(line, offset, end, file_name, line_number)
                offset = match.start()
            if delimiter == "(":
                if not depth:
                    start, lines = Location(file_name, line_number, offset + 1), []
                if (depth := depth + 1) > MAX_DEPTH:
                    raise DataError(f"the graph is nested too deeply: the limit is {MAX_DEPTH} levels", start)
            elif delimiter == ")":
                depth -= 1
                if not depth:
                    lines.append(line[offset : match.end()].rjust(match.end()))
                    yield lines, start
                    offset = match.end()
            elif delimiter == '"':
                raise DataError(
                    "this string has no closing quote", Location(file_name, line_number, match.end())
                )
            elif delimiter[0] == "#":
                line = line[: match.start()]
        if depth:
            lines.append(line[offset:].rjust(len(line)))
        else:
            _check_blank(line, offset, len(line), file_name, line_number)
    if depth:
        raise DataError(f"the graph that starts here lacks {depth} closing bracket(s)", start)


def _check_blank(line: str, start: int, end: int, file_name: str, line_number: int) -> None:
    """Raise `DataError` unless `line[start:end]`, which is outside any graph, is whitespace."""
    if text := line[start:end].lstrip():
        message = f"{text.rstrip()[:20]!r} is outside any graph; expected '(' or a '#' comment"
        raise DataError(message, Location(file_name, line_number, end - len(text) + 1))


def _escape_hash(match: re.Match[str]) -> str:
    return match["prefix"] + "#".translate(_ESCAPE_TABLE) if match["prefix"] else match[0]


def _escape_misparsed_text(match: re.Match[str]) -> str:
    if match["space"]:
        return " "
    return match[0].translate(_ESCAPE_TABLE) if match["number"] else match[0]


def _parse_tree(lines: list[str], start: Location) -> Tree:
    # The library's lexer tries each of its patterns at every space, so indentation is removed first.
    stripped_lines = [line.strip() for line in lines]
    text = " ".join(stripped_lines)
    if not text.isprintable() or _DIGIT_SEPARATOR.search(text):  # of all whitespace, only " " is printable
        stripped_lines = [_MISPARSED_TEXT.sub(_escape_misparsed_text, line).strip() for line in lines]
    try:
        return next(penman.iterparse(stripped_lines)).node
    except penman.DecodeError as error:
        line_index, offset = (error.lineno or 1) - 1, error.offset or 0
        indentation = len(lines[line_index]) - len(lines[line_index].lstrip())
        excerpt = (error.text or "")[offset:].translate(_UNESCAPE_TABLE).strip()[:20]
        location = Location(start.file, (start.line or 1) + line_index, indentation + offset + 1)
        raise DataError(
            f"malformed PENMAN at {excerpt!r} ({str(error.message).lower()})", location
        ) from error
