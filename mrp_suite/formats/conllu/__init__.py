"""CoNLL-U as companion graphs: one node per word, with its lemma, tags and features."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from mrp_suite.errors import DataError, Location
from mrp_suite.formats.base import DroppedCounts, Format, ReadOptions
from mrp_suite.formats.conllu.columns import STANDARD_COLUMNS, format_declaration, parse_declaration
from mrp_suite.formats.conllu.reader import EXTRA_KEY, METADATA_PATTERN, get_conllu_extra, parse_sentence
from mrp_suite.formats.conllu.writer import format_sentence
from mrp_suite.formats.lines import has_only_comments, read_blocks, replace_line_breaks, skip_unreadable
from mrp_suite.graph import Graph
from mrp_suite.utils.files import PathLike


class ConlluFormat(Format):
    """The ten columns of Universal Dependencies, or the columns that a CoNLL-U Plus file declares."""

    suffixes = (".conllu", ".conll", ".conllup", ".cupt")
    signature_pattern = (
        r"#\s*(?:sent_id|text|global\.columns)\s*="
        r"|\d+(?:-\d+)?\t(?:[^\t]*\t){3}(?![+-]\t[+-]\t)(?:[^\t]*\t){5}"  # excludes SDP's two flag columns
    )
    extra_keys = (EXTRA_KEY,)
    unsupported_fields = ("source", "provenance", "targets")

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield a companion graph for each sentence."""
        columns: tuple[str, ...] = STANDARD_COLUMNS
        for position, lines in enumerate(read_blocks(path, "#"), 1):
            block = []
            for location, line in lines:
                if declared_columns := parse_declaration(line, location):
                    columns = declared_columns
                else:
                    block.append((location, line))
            if not has_only_comments(block, "#"):
                with skip_unreadable(options):
                    yield parse_sentence(block, position, columns, options), block[0][0]
            elif any(METADATA_PATTERN.fullmatch(line) for _, line in block):
                raise DataError("the file ends with a sentence that has no words", block[0][0])

    def write(self, graphs: Iterable[Graph], stream: TextIO, dropped_counts: DroppedCounts) -> None:
        """Write each graph as a sentence, and declare the columns whenever they change."""
        declared_columns: tuple[str, ...] = STANDARD_COLUMNS
        for graph in graphs:
            if not graph.nodes and not (graph.input or "").strip():
                dropped_counts["sentences without words"] += 1
                continue
            columns = tuple(get_conllu_extra(graph).get("columns", STANDARD_COLUMNS))
            lines = format_sentence(graph, columns, dropped_counts)
            if columns != declared_columns:
                lines.insert(0, replace_line_breaks(format_declaration(columns), dropped_counts))
                declared_columns = columns
            stream.write("\n".join(lines) + "\n\n")
