"""[incr tsdb()] profiles, the format of Redwoods and other DELPH-IN treebanks."""

import logging
import warnings
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from delphin import eds, tsdb
from delphin.codecs import simplemrs
from delphin.exceptions import PyDelphinException, PyDelphinWarning

from mrp_frameworks.eds import erg
from mrp_frameworks.eds.conversion import convert_to_graph
from mrp_suite.errors import DataError, Location
from mrp_suite.formats.base import DroppedCounts, Format, ReadOptions, attach_location
from mrp_suite.graph import Anchor, Graph
from mrp_suite.utils.files import PathLike, open_text

#: The key in a graph's `extra` for an `i-wf` other than 1, and for an `i-input` whose markup was removed.
EXTRA_KEY = "tsdb"
_ALTERNATIVE_RESULTS = "alternative results of an item"

logger = logging.getLogger(__name__)


class TsdbFormat(Format):
    """A directory of database tables, whose schema is in the file `relations`."""

    directory_marker = tsdb.SCHEMA_FILENAME

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield the EDS of each item's preferred result, or else of its first result.

        If `options.keep_all` is false, skip the items that the shared task would not have used.
        """
        directory = Path(path)
        if not tsdb.is_database_directory(directory):
            raise DataError("a tsdb profile is a directory with a `relations` file", Location(str(path)))
        profile_name = directory.resolve().name
        items = {row[0]: row[1:] for row, _ in _read_table(directory, "item", "i-id", "i-input", "i-wf")}
        item_id_by_parse = {row[0]: row[1] for row, _ in _read_table(directory, "parse", "parse-id", "i-id")}
        pending_item_ids = set(items)
        for parse_id, mrs, location in _select_results(directory, options.losses):
            if (item_id := item_id_by_parse.get(parse_id, "")) not in items:
                raise DataError(f"the result of parse {parse_id} belongs to no item", location)
            if item_id not in pending_item_ids:
                options.losses[_ALTERNATIVE_RESULTS] += 1
                continue
            pending_item_ids.remove(item_id)
            text, well_formedness = items[item_id]
            if well_formedness != "1" and not options.keep_all:
                options.losses["items not marked as well-formed"] += 1
                continue
            with attach_location(location, graph_id := f"{profile_name}-{item_id}"):
                graph = _convert_item(graph_id, text, mrs, options)
            if graph:
                graph.source = profile_name
                fields = {
                    "i-wf": well_formedness != "1" and well_formedness,
                    "i-input": text != graph.input and text,
                }
                if options.keep_all and (extra := {name: value for name, value in fields.items() if value}):
                    graph.extra = {EXTRA_KEY: extra}
                yield graph, location
        options.losses["items without a result"] += len(pending_item_ids)


def _select_results(directory: Path, dropped_counts: DroppedCounts) -> Iterator[tuple[str, str, Location]]:
    """Yield the id and one MRS of each parse: the annotator's choice if there is one, or else the first."""
    preferences = _read_preferences(directory)
    columns = ("parse-id", "mrs", "result-id") if preferences else ("parse-id", "mrs")
    for parse_id, group in groupby(_read_table(directory, "result", *columns), key=lambda entry: entry[0][0]):
        results = list(group)
        preferred_results = (entry for entry in results if entry[0][2:] == [preferences.get(parse_id)])
        row, location = next(preferred_results, results[0])
        dropped_counts[_ALTERNATIVE_RESULTS] += len(results) - 1
        yield parse_id, row[1], location


def _read_preferences(directory: Path) -> dict[str, str]:
    """Map each treebanked parse to the first result that its latest annotation prefers."""
    if not any((directory / name).is_file() for name in ("preference", "preference.gz")):
        return {}
    rows = [row for row, _ in _read_table(directory, "preference", "parse-id", "t-version", "result-id")]
    rows.sort(key=lambda row: int(row[1]) if row[1].isdecimal() else 0, reverse=True)
    return {parse_id: result_id for parse_id, _, result_id in reversed(rows)}


def _read_table(directory: Path, table: str, *columns: str) -> Iterator[tuple[list[str], Location]]:
    """Yield the values of `columns` and the location of each row of `table`."""
    location = Location(str(directory / tsdb.SCHEMA_FILENAME))
    try:
        field_names = [field.name for field in tsdb.read_schema(directory).get(table, ())]
        if missing_columns := [column for column in columns if column not in field_names]:
            raise DataError(f"the table {table} has no column {missing_columns[0]}", location)
        path = tsdb.get_path(directory, table)
        with open_text(path) as stream:
            for line_number, line in enumerate(stream, 1):
                location = Location(str(path), line_number)
                if line.isspace():
                    continue
                if len(row := tsdb.split(line)) != len(field_names):
                    raise DataError(f"expected {len(field_names)} fields but found {len(row)}", location)
                yield [str(row[field_names.index(column)] or "") for column in columns], location
    except (tsdb.TSDBError, UnicodeDecodeError) as error:
        raise DataError(str(error), location) from error


def _convert_item(graph_id: str, text: str, mrs: str, options: ReadOptions) -> Graph | None:
    """Return the item's graph, or count the item in `options.losses` and return None."""
    if not (text_and_offsets := erg.remove_markup_with_offsets(text)) and not options.keep_all:
        options.losses["items with markup other than links, emphasis, headings and lists"] += 1
        return None
    try:
        with warnings.catch_warnings(action="ignore", category=PyDelphinWarning):
            structure = eds.from_mrs(simplemrs.decode(mrs), predicate_modifiers=True)
    except PyDelphinException, LookupError, ValueError, StopIteration:
        # Released treebanks contain a few malformed analyses, so this error is not fatal.
        logger.warning("item %s is skipped: its MRS is malformed", graph_id)
        options.losses["items whose MRS is malformed"] += 1
        return None
    if text_and_offsets:
        for eds_node in structure.nodes:
            eds_node.predicate = erg.remove_markup(eds_node.predicate)
            eds_node.carg = eds_node.carg and erg.remove_markup(eds_node.carg)
    graph = convert_to_graph(structure, graph_id, options.losses)
    graph.input, offsets = text_and_offsets or (text, list(range(len(text) + 1)))
    for node in graph.nodes:
        spans = [
            Anchor(offsets[anchor.start], offsets[anchor.end])
            for anchor in node.anchors
            if anchor.start < anchor.end <= len(text)
        ]
        anchors = [span for span in spans if graph.input[span.start : span.end].strip()]
        if not anchors and not options.keep_all:
            options.losses["items with an unusable anchor"] += 1
            return None
        options.losses["anchors that are blank or outside the sentence"] += len(node.anchors) - len(anchors)
        node.anchors = anchors
    return graph
