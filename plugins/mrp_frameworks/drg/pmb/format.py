"""The format plugin for the clause files of the Parallel Meaning Bank."""

import re
from collections.abc import Iterator
from pathlib import Path

from mrp_suite.errors import DataError, Location
from mrp_suite.formats.base import Format, ReadOptions, mark_auto_id
from mrp_suite.formats.lines import Block, has_only_comments, read_blocks, skip_unreadable
from mrp_suite.graph import Anchor, Flavor, Graph
from mrp_suite.utils.files import STANDARD_STREAM, PathLike, open_text
from mrp_suite.utils.languages import get_mrp_language_code

# Lazy: format detection imports this module for input of any format.
lazy from mrp_frameworks.drg.pmb.clauses import Clause, add_clauses

DOCUMENT_ID = re.compile(r"(p\d\d/d\d{4,})(?:/([a-z]{2})\.)?")
# A comment starts at a `%` at the start of a line or after whitespace; `"%"` is a constant.
_COMMENT_START = re.compile(r"(?:^|\s)%")
_TERM = re.compile(r'"[^"]*"(?!\S)|\S+')
_ALIGNED_TOKEN = re.compile(r"(\S+) \[(\d+)\.\.\.(\d+)\]")
MAX_TEXT_LENGTH = 1_000_000


class PmbFormat(Format):
    """One clause per line, and a blank line after each document. The texts are in a sidecar `.raw` file."""

    suffixes = (".clf",)
    signature_pattern = r'%%% |b\d+\s+\S+\s+(?:[a-z]\d+|"\S+")(?:\s|$)'
    sidecar_suffixes = (".raw",)

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield the graph of each document, with the location of its first line."""
        raw_path, texts = read_raw_texts(path)
        position = 0
        for block in read_blocks(path, "%"):
            location = block[0][0]
            if has_only_comments(block, "%"):
                if any(DOCUMENT_ID.search(line) for _, line in block):
                    raise DataError("the file ends with a document that has no clauses", location)
                continue
            position += 1
            if raw_path and position > len(texts):
                raise DataError(f"{raw_path} has no text for document {position}", location)
            with skip_unreadable(options):
                yield (
                    build_graph(block, position, texts[position - 1] if raw_path else None, options),
                    location,
                )
        if position < len(texts):
            raise DataError(f"{len(texts)} texts for {position} documents", Location(str(raw_path)))


def read_raw_texts(path: PathLike) -> tuple[Path | None, list[str]]:
    """Read the sidecar of the clause file at `path`.

    `dev.txt.raw` has one line for each document of `dev.txt`; in a PMB release, `en.raw` is one document.

    Returns:
        The path of the sidecar and the text of each document; None and an empty list if there is none.
    """
    if str(path) == STANDARD_STREAM:
        return None, []
    name = Path(path).name.removesuffix(".gz")
    stems = (name, name.rpartition(".")[0], name.removesuffix(".drs.clf"))
    for raw_path in (Path(path).with_name(stem + suffix) for stem in stems for suffix in (".raw", ".raw.gz")):
        if raw_path.is_file():
            with open_text(raw_path) as stream:
                if name.endswith(".drs.clf") and DOCUMENT_ID.search(raw_path.resolve().as_posix()):
                    return raw_path, [stream.read().rstrip("\n")]
                return raw_path, [line.rstrip("\n") for line in stream if not line.isspace()]
    return None, []


def build_graph(block: Block, position: int, raw_text: str | None, options: ReadOptions) -> Graph:
    """Convert the lines of one document to a graph.

    Args:
        block: The lines, with their locations.
        position: The graph's id if neither the header nor the file's path has a document id.
        raw_text: The text from the sidecar. If None, the text is reconstructed from the alignments.
        options: A text in `options.texts` takes precedence over both.

    Raises:
        DataError: The block has several documents, or a clause or an offset is invalid.
    """
    start = block[0][0]
    headers = [line for _, line in block if line.startswith("%%%")]
    if len({match[1] for match in map(DOCUMENT_ID.search, headers) if match}) > 1:
        raise DataError("this document has no clauses, or no blank line after them", start)
    id_match = next(filter(None, map(DOCUMENT_ID.search, [*headers, Path(start.file).as_posix()])), None)
    graph = Graph(id_match[1] if id_match else str(position), Flavor.UNANCHORED, "drg", 1.1)
    if not id_match:
        mark_auto_id(graph)
    elif id_match[2]:
        graph.language = get_mrp_language_code(id_match[2])
    clauses = []
    forms_by_span: dict[Anchor, str] = {}
    for location, line in block:
        content, *comment = _COMMENT_START.split(line, maxsplit=1)
        aligned_forms = _parse_alignments("".join(comment), location)
        forms_by_span.update(aligned_forms)
        if not (terms := _TERM.findall(content)):
            continue
        if len(terms) not in (3, 4):
            raise DataError(f"a clause has three or four parts, not {len(terms)}", location)
        anchors = list(aligned_forms) if options.alignments or options.keep_all else []
        options.losses["alignments"] += len(aligned_forms) - len(anchors)
        clauses.append(Clause(terms[0], terms[1], terms[2:], anchors, location))
    add_clauses(graph, clauses, options)
    text = reconstruct_text(forms_by_span) if raw_text is None else raw_text
    graph.input = options.texts.get(graph.id, text)
    return graph


def _parse_alignments(comment: str, location: Location) -> dict[Anchor, str]:
    """Return the form of each token that `comment` lists as `FORM [START...END]`, by its span."""
    forms = {Anchor(int(start), int(end)): form for form, start, end in _ALIGNED_TOKEN.findall(comment)}
    if (offset := max((max(span.start, span.end) for span in forms), default=0)) > MAX_TEXT_LENGTH:
        raise DataError(f"the offset {offset} exceeds the maximum text length, {MAX_TEXT_LENGTH:,}", location)
    return forms


def reconstruct_text(forms_by_span: dict[Anchor, str]) -> str | None:
    """Return a text with each form at its span and a space for each `~`; None if there are no forms."""
    text = ""
    for span, form in sorted(forms_by_span.items()):
        text = (text.ljust(span.start)[: span.start] + form.replace("~", " ")).ljust(span.end)
    return text or None
