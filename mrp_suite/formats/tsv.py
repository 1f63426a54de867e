"""Sentences with their ids: `ID<tab>TEXT` lines."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TextIO

from mrp_suite.errors import DataError, Location
from mrp_suite.formats.base import DroppedCounts, Format, ReadOptions
from mrp_suite.formats.lines import read_lines_with_locations, replace_line_breaks, unquote_column
from mrp_suite.graph import Graph
from mrp_suite.utils.files import PathLike

#: The location, id and text of a line.
type Row = tuple[Location, str, str]

#: A first column with more words than this is treated as a sentence.
MAX_ID_WORDS = 2

logger = logging.getLogger(__name__)
_ID_HEADER_PATTERN = re.compile(r"(?:(?:sent|sentence|graph)[ _-]?)?id", re.IGNORECASE)
_TEXT_HEADER_PATTERN = re.compile(r"text|sentence|sent|snt|input|translation", re.IGNORECASE)


class TsvFormat(Format):
    """An id, a tab and a sentence on each line. A header row such as `id<tab>text` is skipped."""

    suffixes = (".tsv",)
    is_low_priority = True
    stores_graphs = False
    unsupported_fields = ("framework", "language", "source", "provenance", "targets")

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield a graph without nodes for each row."""
        rows = (
            (location, *_parse_row(line, location))
            for location, line in read_lines_with_locations(path)
            if line.replace('""', "").strip()
        )
        for location, graph_id, text in chain(_read_first_rows(rows), rows):
            if not _is_header(graph_id, text):  # concatenated files repeat it
                yield Graph(graph_id, input=text), location

    def write(self, graphs: Iterable[Graph], stream: TextIO, dropped_counts: DroppedCounts) -> None:
        """Write the id and input sentence of each graph, with CSV quoting where necessary."""
        for graph in graphs:
            dropped_counts["nodes"] += len(graph.nodes)
            if "\t" in graph.id or not graph.id.strip():
                raise DataError(
                    f"the graph id {graph.id!r} is blank or contains a tab, which tsv cannot store"
                )
            columns = [
                replace_line_breaks(graph.id, dropped_counts),
                replace_line_breaks(graph.input or "", dropped_counts),
            ]
            if any("\t" in column or unquote_column(column) is not None for column in columns):
                columns = ['"' + column.replace('"', '""') + '"' for column in columns]
            stream.write("\t".join(columns) + "\n")


def _read_first_rows(rows: Iterator[Row]) -> list[Row]:
    """Consume `rows` up to the first with a text; drop a title above a header, and check the column order."""
    first_rows: list[Row] = []
    for row in rows:
        location, graph_id, text = row
        if _is_header(graph_id, text):
            return []
        if _is_header(text, graph_id) or (len(text.split()) == 1 and len(graph_id.split()) > MAX_ID_WORDS):
            raise DataError("this row has the text before the id; expected ID<tab>TEXT", location)
        first_rows.append(row)
        if text.strip():
            break
    if first_rows and not first_rows[0][2].strip():
        logger.warning("%s: the id %r has no sentence; if the row is a title, remove it", *first_rows[0][:2])
    return first_rows


def _is_header(id_column: str, text_column: str) -> bool:
    return bool(
        _ID_HEADER_PATTERN.fullmatch(id_column.strip())
        and _TEXT_HEADER_PATTERN.fullmatch(text_column.strip())
    )


def _parse_row(line: str, location: Location) -> tuple[str, str]:
    graph_id, tab, text = line.partition("\t")
    if not tab or not graph_id.strip():
        raise DataError("expected an id, a tab and the sentence, as on every line of a tsv file", location)
    text = text.rstrip("\t")  # spreadsheets export empty trailing columns
    unquoted_id, unquoted_text = unquote_column(graph_id), unquote_column(text)
    graph_id = (graph_id if unquoted_id is None else unquoted_id).strip()
    # Quotes around a sentence are part of it, unless the row shows other signs of CSV quoting.
    if unquoted_text is not None and (unquoted_id is not None or '"' in unquoted_text or "\t" in text):
        return graph_id, unquoted_text
    if "\t" in text:
        raise DataError("expected only an id and a sentence, but a tab starts a third column", location)
    return graph_id, text
