"""The three layouts of an SBN file, their detection, and the documents in each."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from mrp_frameworks.drg.pmb.format import DOCUMENT_ID, MAX_TEXT_LENGTH, reconstruct_text
from mrp_frameworks.sbn.syntax import Clause, split_clauses
from mrp_frameworks.sbn.vocabulary import BOX_OPERATORS, CONCEPT_PATTERN, INDEX_PATTERN
from mrp_suite.corpora.recipe import read_text
from mrp_suite.errors import DataError, Location
from mrp_suite.formats.base import ReadOptions
from mrp_suite.formats.lines import Block
from mrp_suite.graph import Anchor
from mrp_suite.utils.languages import get_mrp_language_code

#: "records": id, text and SBN on three lines. "lines": one SBN per line. "multiline": a clause per line.
type Layout = Literal["records", "lines", "multiline"]
type Lines = Iterable[tuple[Location, str]]

HEADER_PREFIX = "%%%"
#: The text line of a record that has no text.
MISSING_TEXT = "_"

_HEADER_FIELD = re.compile(r"%%%% (id|text) = (.*)")
_COMMENT_START = re.compile(r"(?:^|\s)%(?:\s|$)")
_SPAN = re.compile(r"\[(\d{1,12})-(\d{1,12})\]")


class Document(NamedTuple):
    """One document of a file, before its clauses are parsed."""

    location: Location
    clauses: list[Clause]
    id: str | None = None
    text: str | None = None
    language: str | None = None


def detect_layout(lines: Sequence[str]) -> Layout:
    """Return the layout of a file that starts with `lines`, any of which may be ill-formed."""
    lines = [line for line in lines if not line.startswith(HEADER_PREFIX)]
    blocks = [
        list(block) for is_blank, block in groupby(lines, lambda line: not line.strip()) if not is_blank
    ]
    record_count = sum(
        bool(DOCUMENT_ID.fullmatch(block[0].strip()))
        or (len(block) == 3 and not any(map(_has_clause_head, block[:2])))
        for block in blocks
    )
    if blocks and 2 * record_count >= len(blocks):
        return "records"
    contents = [_COMMENT_START.split(line, maxsplit=1)[0] for line in lines]
    if any(len(split_clauses(content)) > 1 for content in contents):
        return "lines"
    # A line with one clause is a whole document unless it has a comment or refers to another line.
    has_index = any(INDEX_PATTERN.match(token) for content in contents for token in content.split())
    return "multiline" if has_index or contents != lines else "lines"


def read_documents(lines: Lines, layout: Layout, options: ReadOptions) -> Iterator[Document]:
    """Yield the documents in `lines`.

    Raises:
        DataError: A block of lines is not one document, and `options.on_unreadable` is None.
    """
    if layout == "lines":
        yield from _read_single_lines(lines)
        return
    read_block: Callable[[Block], Document] = _read_record if layout == "records" else _read_multiline_block
    block: Block = []
    for is_blank, group in groupby(lines, lambda item: not item[1].strip()):
        block += () if is_blank else group
        if all(line.startswith(HEADER_PREFIX) for _, line in block):
            continue  # a header belongs to the next block
        try:
            yield read_block(block)
        except DataError as error:
            options.reject_graph(error)
        block = []


def _has_clause_head(line: str) -> bool:
    tokens = line.split()
    has_operator = tokens[0] in BOX_OPERATORS and any(map(INDEX_PATTERN.match, tokens[1:2]))
    return has_operator or any(map(CONCEPT_PATTERN.fullmatch, tokens))


def _read_single_lines(lines: Lines) -> Iterator[Document]:
    """Yield a document for each line, which may be `TEXT<tab>SBN`. Only trailing blank lines are skipped."""
    empty_documents: list[Document] = []
    for location, line in lines:
        if not line.strip():
            empty_documents.append(Document(location, []))
        elif not line.startswith(HEADER_PREFIX):
            yield from empty_documents
            empty_documents = []
            text, _, notation = line.strip().rpartition("\t")
            if text and _has_clause_head(text):
                text, notation = "", line
            yield Document(location, split_clauses(notation), text=text or None)


def _read_record(block: Block) -> Document:
    while block[0][1].startswith(HEADER_PREFIX):
        block = block[1:]
    if len(block) != 3:
        raise DataError(
            f"expected 3 lines (id, text, SBN) and a blank line, got {len(block)} line(s)", block[0][0]
        )
    (_, document_id), (_, text), (location, notation) = block
    return Document(
        location, split_clauses(notation), document_id.strip(), None if text == MISSING_TEXT else text
    )


def _read_multiline_block(block: Block) -> Document:
    fields, clauses = {}, []
    forms_by_span: dict[Anchor, str] = {}
    for location, line in block:
        if field_match := _HEADER_FIELD.fullmatch(line):
            fields[field_match[1]] = field_match[2]
        elif not line.startswith(HEADER_PREFIX):
            content, *comment = _COMMENT_START.split(line, maxsplit=1)
            aligned_forms = _parse_alignments("".join(comment), location)
            forms_by_span |= aligned_forms
            clauses += split_clauses(content, list(aligned_forms))
    location = block[0][0]
    path = Path(location.file)
    headers = [line for _, line in block if line.startswith(HEADER_PREFIX)]
    id_match = next(filter(None, map(DOCUMENT_ID.search, [path.as_posix(), *headers])), None)
    # A PMB release has `en.raw` beside `en.drs.sbn`.
    raw_path = path.with_name(path.name.removesuffix(".drs.sbn") + ".raw")
    raw_text = read_text(raw_path).rstrip("\n") if id_match and raw_path.is_file() else None
    return Document(
        location,
        clauses,
        fields.get("id", "").strip() or (id_match[1] if id_match else None),
        fields.get("text") or raw_text or reconstruct_text(forms_by_span),
        get_mrp_language_code(id_match[2]) if id_match and id_match[2] else None,
    )


def _parse_alignments(comment: str, location: Location) -> dict[Anchor, str]:
    """Return the words of each `WORDS [START-END]` in `comment`, by their span."""
    parts = _SPAN.split(comment)
    forms = {
        Anchor(int(start), int(end)): words.strip()
        for words, start, end in zip(parts[::3], parts[1::3], parts[2::3], strict=False)
    }
    for span in forms:
        if not span.start <= span.end <= MAX_TEXT_LENGTH:
            raise DataError(
                f"expected start <= end <= {MAX_TEXT_LENGTH:,}, got [{span.start}-{span.end}]", location
            )
    return forms
