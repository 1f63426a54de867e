"""Plain text: one sentence per line."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from mrp_suite.errors import Location
from mrp_suite.formats.base import DroppedCounts, Format, ReadOptions
from mrp_suite.formats.lines import read_lines_with_locations, replace_line_breaks
from mrp_suite.graph import Graph
from mrp_suite.utils.files import PathLike


class TextFormat(Format):
    """One sentence per line; the id of a sentence is its line number."""

    suffixes = (".txt", ".text")
    is_low_priority = True
    has_local_ids = True
    stores_graphs = False

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield a graph without nodes for each non-blank line."""
        for location, line in read_lines_with_locations(path):
            if line.strip():
                yield Graph(str(location.line), input=line), location

    def write(self, graphs: Iterable[Graph], stream: TextIO, dropped_counts: DroppedCounts) -> None:
        """Write the input sentence of each graph."""
        for line_number, graph in enumerate(graphs, 1):
            dropped_counts["nodes"] += len(graph.nodes)
            dropped_counts["ids (the format tsv keeps them)"] += graph.id != str(line_number)
            stream.write(replace_line_breaks(graph.input or "", dropped_counts) + "\n")
