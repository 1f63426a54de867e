"""MRP 1.0 and 1.1: one JSON object per line."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Any, ClassVar, TextIO

import msgspec

from mrp_suite.errors import DataError, Location
from mrp_suite.formats.base import DroppedCounts, Format, ReadOptions
from mrp_suite.formats.lines import BYTE_ORDER_MARK
from mrp_suite.graph.model import EXTRA_KEY, Edge, Graph, Node
from mrp_suite.utils.files import PathLike, get_display_name, open_text

_DECODER = msgspec.json.Decoder(Graph)
_ENCODER = msgspec.json.Encoder()


class MrpFormat(Format):
    """The JSON Lines format of the shared task."""

    suffixes: ClassVar[tuple[str, ...]] = (".mrp", ".jsonl", ".json")
    extra_keys = None
    # Indented JSON and arrays match too, so that they raise this reader's error and are not read as text.
    signature_pattern = r'(?:\[\s*)?\{\s*(?:"[^"]*"\s*:|$)|\[$'

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield a graph for each non-blank line."""
        with open_text(path) as stream:
            yield from parse_lines(stream, get_display_name(path), options)

    def write(self, graphs: Iterable[Graph], stream: TextIO, dropped_counts: DroppedCounts) -> None:
        """Write one line per graph. `time` defaults to today, because mtool drops a graph without it."""
        today = date.today().isoformat()
        for graph in graphs:
            stream.write(dumps(graph if graph.time else msgspec.structs.replace(graph, time=today)))
            stream.write("\n")


def parse_lines(
    lines: Iterable[str], file_name: str, options: ReadOptions
) -> Iterator[tuple[Graph, Location]]:
    """Yield the graph of each non-blank line, with its location in `file_name`."""
    for line_number, line in enumerate(lines, 1):
        line = line.removeprefix(BYTE_ORDER_MARK)
        if not line.strip():
            continue
        location = Location(file_name, line_number)
        try:
            graph = loads(line)
        except DataError as error:
            options.reject_graph(DataError(error.cause, location))
            continue
        yield graph, location


def is_valid_mtool_time(time: str | None) -> bool:
    """Return whether mtool can parse this value of `Graph.time`. It drops the graph otherwise.

    >>> is_valid_mtool_time("2020-06-01 (09:30)"), is_valid_mtool_time("2020-06-01T09:30")
    (True, False)
    """
    for time_format in ("%Y-%m-%d", "%Y-%m-%d (%H:%M)"):
        with suppress(ValueError):
            datetime.strptime(time or "", time_format)
            return True
    return False


def loads(line: str) -> Graph:
    """Deserialize one graph from a JSON string.

    >>> loads('{"id": 7, "input": "Hi", "tops": null, "genre": "chat"}')
    Graph(id='7', input='Hi', extra={'genre': 'chat'})

    Raises:
        DataError: `line` is not valid JSON, or does not match the MRP schema.
    """
    try:
        try:
            return _DECODER.decode(line)
        except msgspec.ValidationError:
            # Slow path for nulls, unknown fields and MRP 1.0 field names, which are rare.
            return msgspec.convert(_normalize_graph_record(msgspec.json.decode(line)), Graph)
    except msgspec.ValidationError as error:
        raise DataError(f"not an MRP graph: {error}") from error
    except msgspec.DecodeError as error:
        raise DataError(f"not one complete JSON object: {error}; MRP has one graph on each line") from error
    except RecursionError:
        raise DataError("not an MRP graph: the JSON is nested hundreds of levels deep") from None


def dumps(graph: Graph) -> str:
    """Serialize `graph` to one line of JSON, without a line terminator."""
    line = _ENCODER.encode(graph).decode()
    if EXTRA_KEY not in line:
        return line
    record = msgspec.to_builtins(graph)
    for element in (*record.get("nodes", ()), *record.get("edges", ()), record):
        element.update(element.pop(EXTRA_KEY, {}))
    return _ENCODER.encode(record).decode()


def _normalize_graph_record(record: Any) -> Any:
    if not isinstance(record, dict):
        return record
    graph = _normalize_record(record, Graph, "id")
    for key, struct_type in (("nodes", Node), ("edges", Edge)):
        if isinstance(graph.get(key), list):
            graph[key] = [
                _normalize_record(element, struct_type, "label") if isinstance(element, dict) else element
                for element in graph[key]
            ]
    return graph


def _normalize_record(
    record: dict[str, Any], struct_type: type[msgspec.Struct], string_key: str
) -> dict[str, Any]:
    """Drop null fields, convert a number under `string_key` to `str`, and move unknown fields to `extra`."""
    field_names = struct_type.__struct_encode_fields__
    record = {key: value for key, value in record.items() if value is not None or key not in field_names}
    if struct_type is Edge and record.get("properties") and "attributes" not in record:
        record["attributes"] = record.pop("properties")
    if type(record.get(string_key)) in (int, float):
        record[string_key] = str(record[string_key])
    extra = {key: record.pop(key) for key in list(record) if key not in field_names}
    # Alignment overlays use token indices: as a list in the label, or in anchors such as {"#": 3}.
    if struct_type is Node and _is_list_of(record.get("label"), int):
        extra["label"] = record.pop("label")
    if _is_list_of(anchors := record.get("anchors", ()), dict) and any(map(_has_nonstandard_keys, anchors)):
        extra["anchors"] = anchors
        spans = [anchor for anchor in anchors if "#" not in anchor]
        record["anchors"] = [{key: span[key] for key in ("from", "to") if key in span} for span in spans]
    if '"#"' in _ENCODER.encode(record.get("anchorings")).decode():
        extra["anchorings"] = record.pop("anchorings")
    return {**record, EXTRA_KEY: extra} if extra else record


def _is_list_of(value: Any, item_type: type) -> bool:
    return isinstance(value, list) and all(isinstance(item, item_type) for item in value)


def _has_nonstandard_keys(anchor: dict[str, Any]) -> bool:
    return not anchor.keys() <= {"from", "to"}
