"""The native text serialization of EDS."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from delphin.codecs import eds as codec
from delphin.eds import EDS, EDSSyntaxError, from_mrs
lazy from delphin.mrs import MRS

from mrp_frameworks.eds.conversion import convert_to_eds, convert_to_graph
from mrp_suite.errors import DataError, Location, UsageError
from mrp_suite.formats.base import (
    DroppedCounts,
    Format,
    ReadOptions,
    attach_location,
    has_auto_id,
    mark_auto_id,
)
from mrp_suite.formats.lines import read_lines_with_locations, replace_line_breaks, skip_unreadable
from mrp_suite.graph import Graph
from mrp_suite.utils.files import PathLike, get_display_name

_ID_LINE_PATTERN = re.compile(r"#([^{]*)")
_NODE_LINE_PATTERN = re.compile(
    r"""(?P<name>[\s|]*[^\s:{#]+:)(?P<label>(?:(?!\]\s+\S+:).)+?)(?P<anchor><[-\d:#@ ]+>)?"""
    r"""(?:\("(?P<carg>(?:[^"\\]|\\.)*)"\))?(?P<rest>(?:\{[^{}]*\})?\[(?P<roles>[^\[\]]*)\])\s*"""
)
_RESERVED_CHARACTER_PATTERN = re.compile(r"[\s:,<(\[\]{}]")
_PLACEHOLDER_PREFIX = "\ufdd0"  # a Unicode noncharacter


class _ExtensibleEds(EDS):  # type: ignore[misc]
    """An `EDS` that accepts new attributes, which its base class prevents with `__slots__`."""


class EdsFormat(Format):
    """`#ID`, then `{top:`, one node per line, and `}`. The sentence is not stored."""

    suffixes = (".eds",)
    signature_pattern = r"(?:#\S+\s+)?\{(?:[a-z]|_)\d+:"
    unsupported_fields = ("input", "language", "source", "provenance", "targets")

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield a graph for each structure; a line may contain several."""
        position = 0
        for record_id, lines, location in _read_records(path):
            structures = []
            with skip_unreadable(options):
                structures = _parse_record(lines, location, options.losses)
            position += not structures  # a skipped record must not shift the generated ids
            for structure in structures:
                position += 1
                explicit_id, record_id = structure.identifier or record_id, None
                graph_id = explicit_id or str(position)
                with skip_unreadable(options):
                    with attach_location(location, graph_id):
                        graph = convert_to_graph(structure, graph_id, options.losses)
                    if not explicit_id:
                        mark_auto_id(graph)
                    yield graph, location

    def write(self, graphs: Iterable[Graph], stream: TextIO, dropped_counts: DroppedCounts) -> None:
        """Write each graph as an indented structure."""
        for graph in graphs:
            structure = convert_to_eds(graph, dropped_counts)
            for node in structure.nodes:
                node.predicate = replace_line_breaks(node.predicate, dropped_counts)
                if node.carg:
                    node.carg = re.sub(r'["\\]', r"\\\g<0>", replace_line_breaks(node.carg, dropped_counts))
                node.properties = {
                    _sanitize_symbol(name, dropped_counts): _sanitize_symbol(value, dropped_counts)
                    for name, value in node.properties.items()
                }
                node.edges = {
                    _sanitize_symbol(role, dropped_counts): target for role, target in node.edges.items()
                }
            if not has_auto_id(graph):
                structure.identifier = replace_line_breaks(graph.id, dropped_counts)
            stream.write(codec.encode(structure, indent=True) + "\n\n")

    def convert_to_object(self, graph: Graph) -> tuple[Any, dict[str, int]]:
        """Implement `ObjectConverter` for `delphin.eds.EDS`."""
        structure = convert_to_eds(graph, DroppedCounts())
        node_ids = {eds_node.id: node.id for eds_node, node in zip(structure.nodes, graph.nodes, strict=True)}
        return _ExtensibleEds(
            structure.top, structure.nodes, surface=graph.input, identifier=graph.id
        ), node_ids

    def convert_from_object(self, native_object: Any) -> tuple[Graph, list[str]]:
        """Implement `ObjectConverter` for `delphin.eds.EDS` and `delphin.mrs.MRS`."""
        if not isinstance(native_object, EDS | MRS):
            raise UsageError(f"expected a PyDelphin EDS or MRS, got {type(native_object).__name__}")
        structure = from_mrs(native_object) if isinstance(native_object, MRS) else native_object
        graph = convert_to_graph(structure, str(structure.identifier or 1), DroppedCounts())
        graph.input = structure.surface
        if not structure.identifier:
            mark_auto_id(graph)
        return graph, [node.id for node in structure.nodes]


def _sanitize_symbol(text: str, dropped_counts: DroppedCounts) -> str:
    symbol, replacement_count = _RESERVED_CHARACTER_PATTERN.subn("_", text)
    dropped_counts["characters that a role or property cannot have"] += replacement_count
    return symbol or "_"


def _read_records(path: PathLike) -> Iterator[tuple[str | None, list[str], Location]]:
    """Yield the id of each record, its lines, and the location of its first line."""
    record_id, lines = None, list[str]()
    start_location = location = Location(get_display_name(path))
    for location, line in read_lines_with_locations(path):
        if match := _ID_LINE_PATTERN.fullmatch(line.strip()):
            if lines or record_id:
                raise DataError("the graph before this id is incomplete", location)
            record_id = match[1].strip()
        elif lines or line.strip():
            start_location = start_location if lines else location
            lines.append(line.rstrip())
            if lines[-1].endswith("}"):
                yield record_id, lines, start_location
                record_id, lines = None, []
    if lines or record_id:
        raise DataError("the file ends before the graph's closing '}'", location)


def _parse_record(lines: list[str], location: Location, dropped_counts: DroppedCounts) -> list[EDS]:
    # The labels of unknown words contain brackets, colons and capitals, which PyDelphin rejects or
    # lowercases. Placeholders therefore replace labels and constants while it parses.
    original_texts: dict[str, str] = {}

    def add_placeholder(text: str) -> str:
        original_texts[placeholder := f"{_PLACEHOLDER_PREFIX}{len(original_texts)}"] = text
        return placeholder

    def insert_placeholders(line: str) -> str:
        if not (match := _NODE_LINE_PATTERN.fullmatch(line)):
            return line
        roles = [role for argument in match["roles"].split(",") for role in argument.upper().split()[:1]]
        dropped_counts["edges with a missing or duplicate role"] += len(roles) - len(set(roles))
        carg = "" if match["carg"] is None else f'("{add_placeholder(match["carg"])}")'
        return f"{match['name']}{add_placeholder(match['label'])}{match['anchor'] or ''}{carg}{match['rest']}"

    try:
        structures: list[EDS] = codec.loads("\n".join(map(insert_placeholders, lines)))
    except EDSSyntaxError as error:
        line_number = (location.line or 1) + (error.lineno or 1) - 1
        raise DataError(f"malformed EDS ({error.message})", location._replace(line=line_number)) from error
    except IndexError:  # PyDelphin's lookahead passes the end of a graph without nodes
        structures = []
    if not structures:
        raise DataError("malformed EDS (the graph is incomplete)", location)
    for node in (node for structure in structures for node in structure.nodes):
        node.predicate = original_texts.get(node.predicate, node.predicate)
        node.carg = node.carg and re.sub(r'\\(["\\])', r"\1", original_texts.get(node.carg, node.carg))
    return structures
