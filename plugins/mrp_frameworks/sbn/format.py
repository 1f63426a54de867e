"""The format plugins for SBN files."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import ClassVar, TextIO

from mrp_frameworks.sbn.vocabulary import FRAMEWORK_NAME
from mrp_suite.errors import DataError, Location
from mrp_suite.formats.base import DroppedCounts, Format, ReadOptions, has_auto_id, mark_auto_id
from mrp_suite.formats.lines import read_lines_with_locations, replace_line_breaks
from mrp_suite.graph import Flavor, Graph
from mrp_suite.utils.files import PathLike

# Lazy: format detection imports this module for input of any format.
lazy from mrp_frameworks.sbn.layouts import (
    HEADER_PREFIX,
    MISSING_TEXT,
    Layout,
    detect_layout,
    read_documents,
)
lazy from mrp_frameworks.sbn.repair import repair_document
lazy from mrp_frameworks.sbn.serialization import build_clauses
lazy from mrp_frameworks.sbn.syntax import Clause, parse_clauses, split_clauses

#: The key in `Graph.extra` with the tokens of an ill-formed document, whose graph has no nodes.
ILL_FORMED_KEY = "ill_formed_sbn"

_DETECTION_LINE_COUNT = 400
# The PMB states only in a file's name that its documents are not fully corrected.
_PROVENANCE_BY_STEM = {quality: f"PMB {quality}" for quality in ("silver", "bronze", "copper")}


class SbnFormat(Format):
    """Reads every layout. Writes id, text and SBN, or SBN alone if the first graph has neither of those."""

    suffixes: ClassVar[tuple[str, ...]] = (".sbn",)
    signature_pattern: ClassVar[str | None] = (
        r"p\d\d/d\d{4}$|(?:[A-Z]+ [<-]\d+\s+)*[^\s(\"{]+\.[nvarx]\.\d\d"
        r"\s+(?:%|[A-Z][\w-]+ \S|\S+\.[nvarx]\.\d\d\b)"
    )
    sidecar_suffixes = (".raw",)
    unsupported_fields = ("language", "source", "provenance", "targets")
    extra_keys = (ILL_FORMED_KEY,)
    #: The layout of the files, or None to detect it.
    layout: ClassVar[Layout | None] = None

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield the graph of each document.

        Files are paired by position, so an ill-formed document is reported to `options.on_recovered` and
        yields a graph without nodes. It is skipped only if `options.on_unreadable` is set.
        """
        lines = read_lines_with_locations(path)
        first_lines = list(islice(lines, _DETECTION_LINE_COUNT))
        provenance = _PROVENANCE_BY_STEM.get(Path(path).name.partition(".")[0])
        layout = self.layout or detect_layout([line for _, line in first_lines])
        for position, document in enumerate(read_documents(chain(first_lines, lines), layout, options), 1):
            graph = Graph(document.id or str(position), Flavor.UNANCHORED, FRAMEWORK_NAME, 1.1)
            graph.input, graph.language = options.texts.get(graph.id, document.text), document.language
            graph.provenance = provenance
            try:
                parse_clauses(graph, document.clauses)
            except DataError as error:
                cause = f"document {graph.id} is ill-formed: {error.cause}"
                (options.on_unreadable or options.on_recovered)(DataError(cause, document.location))
                if options.on_unreadable:
                    continue
                graph.extra = {ILL_FORMED_KEY: _join_clauses(document.clauses)}
            if not document.id:
                mark_auto_id(graph)
            yield graph, document.location

    def write(self, graphs: Iterable[Graph], stream: TextIO, dropped_counts: DroppedCounts) -> None:
        """Write each graph as a well-formed document; one that was read as ill-formed is copied.

        Raises:
            DataError: A graph belongs to another framework.
        """
        layout = self.layout
        for position, graph in enumerate(graphs):
            layout = layout or ("lines" if has_auto_id(graph) and not graph.input else "records")
            clauses = _serialize_graph(graph, dropped_counts)
            graph_id = replace_line_breaks(graph.id, dropped_counts)
            text = replace_line_breaks(graph.input or "", dropped_counts)
            if layout == "multiline":
                header = {"id": "" if has_auto_id(graph) else graph_id, "text": text}
                stream.write("\n" * bool(position) + _format_multiline(header, clauses))
                continue
            dropped_counts["alignments"] += sum(bool(node.anchors) for node in graph.nodes)
            if layout == "records":
                lines = (
                    graph_id,
                    text if text.strip() else MISSING_TEXT,
                    _join_clauses(clauses) or MISSING_TEXT,
                )
                stream.write("\n".join(lines) + "\n\n")
            else:
                dropped_counts["ids"] += not has_auto_id(graph)
                dropped_counts["sentences"] += bool(text)
                stream.write(_join_clauses(clauses) + "\n")


class SbnLinesFormat(SbnFormat):
    """One SBN per line, without ids or texts: the official scorer's input."""

    suffixes, signature_pattern, layout = (), None, "lines"


class SbnMultilineFormat(SbnFormat):
    """One clause per line, with its words in a comment, as in the releases of the PMB."""

    suffixes, signature_pattern, layout = (), None, "multiline"


def _serialize_graph(graph: Graph, dropped_counts: DroppedCounts) -> list[Clause]:
    if graph.framework not in (None, FRAMEWORK_NAME):
        raise DataError(f"graph {graph.id} has the framework {graph.framework}, and SBN stores only sbn")
    if not graph.nodes and graph.extra and ILL_FORMED_KEY in graph.extra:
        return split_clauses(str(graph.extra[ILL_FORMED_KEY]))
    graph = graph.copy()
    dropped_counts.update(repair_document(graph))
    dropped_counts["edge attributes"] += sum(len(edge.attributes) for edge in graph.edges)
    return build_clauses(graph)


def _join_clauses(clauses: Iterable[Clause]) -> str:
    return " ".join(token for clause in clauses for token in clause.tokens)


def _format_multiline(header: dict[str, str], clauses: Sequence[Clause]) -> str:
    # With only three percent signs, content detection would select the format `pmb`.
    lines = [f"{HEADER_PREFIX}% {name} = {value}" for name, value in header.items() if value.strip()]
    clauses = clauses or [Clause([])]  # a lone `%` marks an empty document
    contents = [_join_clauses([clause]) for clause in clauses]
    width = max(map(len, contents))
    for content, clause in zip(contents, clauses, strict=True):
        spans = (
            f" {header['text'][span.start : span.end]} [{span.start}-{span.end}]" for span in clause.anchors
        )
        lines.append(f"{content:{width}} %{''.join(spans)}")
    return "\n".join(lines) + "\n"
