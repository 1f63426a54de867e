"""The format plugin for PENMAN, the native notation of AMR."""

from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from mrp_frameworks.amr.penman.blocks import split_blocks
from mrp_frameworks.amr.penman.metadata import EXTRA_KEY, SOURCE_KEY, is_scalar_field
from mrp_suite.errors import DataError, Location
from mrp_suite.formats.base import DroppedCounts, Format, ReadOptions, attach_location, mark_auto_id
from mrp_suite.graph import Graph
from mrp_suite.graph.model import FAILURE_KEY
from mrp_suite.graph.repair import REPAIRED_KEY
from mrp_suite.utils.files import PathLike, get_display_name, open_text

# Lazy: format detection imports this module for input of any format.
lazy from mrp_frameworks.amr.penman.objects import convert_from_penman, convert_to_penman
lazy from mrp_frameworks.amr.penman.reader import build_graph
lazy from mrp_frameworks.amr.penman.syntax import parse_block
lazy from mrp_frameworks.amr.penman.writer import format_graph


class PenmanFormat(Format):
    """PENMAN notation, with `# ::id` and `# ::snt` comments."""

    suffixes = (".amr", ".penman")
    extra_keys = (EXTRA_KEY, SOURCE_KEY, REPAIRED_KEY, FAILURE_KEY)
    signature_pattern = r"# ?::\w|\(\s*[^\s()/]+\s*/\s*[^\s()]+\s*(?::\S|\)?\s*$)"

    def stores_graph_field(self, key: str, value: object) -> bool:
        """Return whether the item of `Graph.extra` is written as a `# ::key value` comment."""
        return is_scalar_field(key, value)

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield each graph with its location. A graph without `::id` gets its position, from 1, as id."""
        file_name, position = get_display_name(path), 0
        with open_text(path) as stream:
            for block in split_blocks(stream):
                try:
                    entries = parse_block(block, file_name)
                except DataError as error:
                    position += 1
                    graph_id = dict(block.fields).get("id")
                    message = f"graph {graph_id}: {error.cause}" if graph_id else error.cause
                    options.reject_graph(DataError(message, error.location))
                    continue
                for entry in entries:
                    position += 1
                    graph_id = entry.metadata.get("id")
                    try:
                        with attach_location(entry.location, graph_id or str(position)):
                            graph = build_graph(entry, graph_id or str(position), options)
                    except DataError as error:
                        options.reject_graph(error)
                        continue
                    if not graph_id:
                        mark_auto_id(graph)
                    yield graph, entry.location

    def write(self, graphs: Iterable[Graph], stream: TextIO, dropped_counts: DroppedCounts) -> None:
        """Write each graph with its metadata, followed by a blank line."""
        for graph in graphs:
            stream.write(format_graph(graph, dropped_counts) + "\n\n")

    def convert_to_object(self, graph: Graph) -> tuple[Any, dict[str, int]]:
        """Implement `ObjectConverter` for `penman.Graph`."""
        return convert_to_penman(graph)

    def convert_from_object(self, native_object: Any) -> tuple[Graph, list[str]]:
        """Implement `ObjectConverter` for `penman.Graph` and `penman.Tree`."""
        return convert_from_penman(native_object)
