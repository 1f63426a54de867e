"""The tabular format of SDP 2015, in which DM, PAS and PSD are distributed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from mrp_suite.errors import DataError, Location
from mrp_suite.formats.anchoring import anchor_or_join_tokens, find_overlapping_spans, find_token_spans
from mrp_suite.formats.base import DroppedCounts, Format, ReadOptions, attach_location, mark_auto_id
from mrp_suite.formats.lines import (
    Block,
    format_column,
    has_only_comments,
    read_blocks,
    replace_line_breaks,
    skip_unreadable,
)
from mrp_suite.graph import Anchor, Edge, Flavor, Graph, Node
from mrp_suite.graph.anchors import get_covering_span
from mrp_suite.utils.files import PathLike

#: The key in a graph's `extra` for singletons: tokens that are not tops and have no edge. As nodes, they
#: would lower the score against the shared task's graphs, which omit them.
EXTRA_KEY = "sdp"
_HEADER = "#SDP 2015"
# Column indices.
_ID, _FORM, _LEMMA, _POS, _TOP, _PREDICATE, _FRAME, _FIRST_ARGUMENT = range(8)
_PROPERTY_COLUMNS = {"pos": _POS, "frame": _FRAME}
_ANNOTATION_COLUMNS = {"lemma": _LEMMA, **_PROPERTY_COLUMNS}


class SdpFormat(Format):
    """One token per line, and one argument column per predicate. The framework is not stored."""

    suffixes = (".sdp",)
    extra_keys = (EXTRA_KEY,)
    unsupported_fields = ("framework", "language", "source", "provenance", "targets")
    signature_pattern = r"#SDP 20|\d+(?:\t[^\t]*){3}\t[+-]\t[+-](?:\t|$)"

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield a bi-lexical graph for each sentence."""
        for position, block in enumerate(read_blocks(path, "#"), 1):
            block = [(location, line) for location, line in block if line.strip() != _HEADER]
            if not has_only_comments(block, "#"):
                with skip_unreadable(options):
                    yield _parse_sentence(block, position, options), block[0][0]
            elif block:
                raise DataError("the file ends with a sentence that has no tokens", block[0][0])

    def write(self, graphs: Iterable[Graph], stream: TextIO, dropped_counts: DroppedCounts) -> None:
        """Write each graph as a table; raise `DataError` unless each node has a separate token."""
        stream.write(f"{_HEADER}\n")
        for graph in graphs:
            if not (rows := _build_rows(graph, dropped_counts)):
                dropped_counts["sentences without words"] += 1
                continue
            lines = ["\t".join(format_column(value, dropped_counts) for value in row) for row in rows]
            stream.write("\n".join([f"#{replace_line_breaks(graph.id, dropped_counts)}", *lines]) + "\n\n")


def _parse_sentence(block: Block, position: int, options: ReadOptions) -> Graph:
    ids = [line[1:].strip() for _, line in block if line.startswith("#")]
    if len(ids) > 1:
        raise DataError(f"expected one `#ID` line before the tokens, got {len(ids)}", block[1][0])
    graph = Graph(ids[0] if ids else str(position), Flavor.BILEXICAL, version=1.1)
    if not ids:
        mark_auto_id(graph)
    rows = _parse_rows([(location, line) for location, line in block if not line.startswith("#")])
    forms = [row[_FORM] for row in rows]
    with attach_location(block[0][0], graph.id):
        graph.input, anchors = anchor_or_join_tokens(forms, options.texts.get(graph.id))
    predicate_indices = [index for index, row in enumerate(rows) if row[_PREDICATE] == "+"]
    for target, row in enumerate(rows):
        arguments = zip(predicate_indices, row[_FIRST_ARGUMENT:], strict=True)
        graph.edges += [Edge(source, target, label) for source, label in arguments if label != "_"]
    graph.tops = [index for index, row in enumerate(rows) if row[_TOP] == "+"]
    node_ids = {*graph.tops, *(node_id for edge in graph.edges for node_id in (edge.source, edge.target))}
    singletons = []
    for index, (row, anchor) in enumerate(zip(rows, anchors, strict=True)):
        values = {name: row[column] for name, column in _ANNOTATION_COLUMNS.items() if row[column] != "_"}
        if index in node_ids:
            label = values.pop("lemma", row[_FORM])
            graph.nodes.append(Node(index, label, list(values), list(values.values()), anchors=[anchor]))
        elif options.keep_all:
            surface_form = graph.input[anchor.start : anchor.end]
            singletons.append({"from": anchor.start, "to": anchor.end, "form": surface_form, **values})
        else:
            options.losses["lemmas and tags of tokens outside the graph"] += bool(values)
    if singletons:
        graph.extra = {**(graph.extra or {}), EXTRA_KEY: singletons}
    return graph


def _parse_rows(block: Block) -> list[list[str]]:
    rows = [line.rstrip().split("\t") for _, line in block]
    for token_id, ((location, _), row) in enumerate(zip(block, rows, strict=True), 1):
        has_flags = len(row) >= _FIRST_ARGUMENT and {row[_TOP], row[_PREDICATE]} <= {"+", "-"}
        if not has_flags or not row[_FORM].strip():
            reason = "expected id, form, lemma, tag, top (+/-), predicate (+/-) and frame, separated by tabs"
            raise DataError(reason, location)
        if row[_ID] != str(token_id):
            raise DataError(f"expected token {token_id} but found {row[_ID]}", location)
    column_count = _FIRST_ARGUMENT + sum(row[_PREDICATE] == "+" for row in rows)
    for (location, _), row in zip(block, rows, strict=True):
        if len(row) != column_count:
            reason = f"expected {column_count} columns (7, and one per predicate) but found {len(row)}"
            raise DataError(reason, location)
    return rows


def _get_singletons(
    graph: Graph, node_spans: list[Anchor], dropped_counts: DroppedCounts
) -> dict[Anchor, dict[str, Any]]:
    """Return the stored singletons by span, except those that later edits of `graph` invalidated."""
    stored_tokens = (graph.extra or {}).get(EXTRA_KEY, [])
    singletons = {
        Anchor(token["from"], token["to"]): token
        for token in stored_tokens
        if (graph.input or "")[token["from"] : token["to"]] == token["form"]
        and all(span.end <= token["from"] or token["to"] <= span.start for span in node_spans)
    }
    dropped_counts["tokens outside the graph that do not fit the input"] += len(stored_tokens) - len(
        singletons
    )
    return singletons


def _build_rows(graph: Graph, dropped_counts: DroppedCounts) -> list[list[object]]:
    text = graph.input or ""
    node_spans = {node.id: get_covering_span(node.anchors) for node in graph.nodes if node.anchors}
    singletons = _get_singletons(graph, list(node_spans.values()), dropped_counts)
    token_spans = find_token_spans(text, [*node_spans.values(), *singletons])
    token_indices = {
        node_id: indices[0]
        for node_id, span in node_spans.items()
        if len(indices := find_overlapping_spans(token_spans, [span])) == 1
    }
    nodes_by_token = {token_indices[node.id]: node for node in graph.nodes if node.id in token_indices}
    if len(nodes_by_token) < len(graph.nodes):
        raise DataError(f"graph {graph.id}: SDP requires the input, and a separate token per node (flavor 0)")
    forms = [text[span.start : span.end] for span in token_spans]
    edge_labels = {
        (token_indices[edge.source], token_indices[edge.target]): edge.label
        for edge in graph.edges
        if edge.label
    }
    predicate_indices = sorted({source for source, _ in edge_labels})
    dropped_counts += Counter(
        {
            "original spacings of sentences": " ".join(forms) != text,
            "gaps between a node's anchors": sum(len(node.anchors[1:]) for node in graph.nodes),
            "parallel or unlabeled edges": len(graph.edges) - len(edge_labels),
            "edge attributes": sum(len(edge.attributes) for edge in graph.edges),
            "node properties": sum(
                name not in _PROPERTY_COLUMNS for node in graph.nodes for name in node.properties
            ),
        }
    )
    rows: list[list[object]] = []
    for index, form in enumerate(forms):
        if node := nodes_by_token.get(index):
            lemma, pos, frame = node.label, node.get("pos"), node.get("frame")
        else:
            lemma, pos, frame = map(singletons.get(token_spans[index], {}).get, _ANNOTATION_COLUMNS)
        flags = [
            "+" if flag else "-" for flag in (node and node.id in graph.tops, index in predicate_indices)
        ]
        arguments = [edge_labels.get((source, index)) for source in predicate_indices]
        rows.append([index + 1, form, lemma, pos, *flags, frame, *arguments])
    return rows
