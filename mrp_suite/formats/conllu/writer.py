"""Conversion of a companion graph to a CoNLL-U sentence."""

from itertools import groupby
from typing import Any

from mrp_suite.errors import DataError
from mrp_suite.formats.anchoring import anchor_tokens, find_token_spans
from mrp_suite.formats.base import DroppedCounts
from mrp_suite.formats.conllu.columns import STANDARD_COLUMNS, get_custom_columns
from mrp_suite.formats.conllu.reader import (
    METADATA_PATTERN,
    TAG_PROPERTIES,
    build_default_comments,
    get_conllu_extra,
    get_default_misc,
)
from mrp_suite.formats.lines import format_column, replace_line_breaks
from mrp_suite.graph import Flavor, Graph, Node
from mrp_suite.graph.anchors import get_covering_span


def format_sentence(graph: Graph, columns: tuple[str, ...], dropped_counts: DroppedCounts) -> list[str]:
    """Return the comment lines and word lines of `graph`, with values in the order of `columns`.

    Raises:
        DataError: The nodes of `graph` are not the words of its input.
    """
    comments = [replace_line_breaks(comment, dropped_counts) for comment in _build_comments(graph)]
    rows = _build_rows(graph, dropped_counts)
    return comments + [_format_row(row, columns, dropped_counts) for row in rows]


def _format_row(row: list[Any], columns: tuple[str, ...], dropped_counts: DroppedCounts) -> str:
    values = dict(zip((*STANDARD_COLUMNS, *get_custom_columns(columns)), row, strict=False))
    return "\t".join(format_column(values.get(name), dropped_counts) for name in columns)


def _build_comments(graph: Graph) -> list[str]:
    """Return the stored comments, updated to the current id, text and language; else the default comments."""
    if "comments" not in get_conllu_extra(graph):
        return build_default_comments(graph)
    metadata = {"sent_id": graph.id, "text": graph.input, "language": graph.language}
    comments = []
    for comment in get_conllu_extra(graph)["comments"]:
        match = METADATA_PATTERN.fullmatch(comment)
        is_stale = match and (metadata[match[1]] or match[2]).strip() != match[2].strip()
        comments.append(f"# {match[1]} = {metadata[match[1]]}" if match and is_stale else comment)
    return comments


def _check_nodes_are_words(graph: Graph, text: str) -> None:
    if graph.flavor in (Flavor.BILEXICAL, None) and all(node.anchors for node in graph.nodes):
        words = (node for node in graph.nodes if not (node.label or "").isspace())
        spans = sorted({get_covering_span(node.anchors) for node in words})
        if graph.input is None or find_token_spans(text, spans) == spans:
            return
    reason = "CoNLL-U requires one node per word; `mrp companion` creates such graphs from any text"
    raise DataError(f"graph {graph.id}: {reason}")


def _build_rows(graph: Graph, dropped_counts: DroppedCounts) -> list[list[Any]]:
    """Return the words, multiword tokens and empty nodes, each as the standard and then the custom values."""
    text = graph.input or ""
    _check_nodes_are_words(graph, text)
    nodes = sorted(graph.nodes, key=lambda node: get_covering_span(node.anchors))
    word_ids = {node.id: word_id for word_id, node in enumerate(nodes, 1)}
    dependencies: dict[int, tuple[Any, Any]] = dict.fromkeys(graph.tops, (0, "root"))
    for edge in graph.edges:
        dropped_counts.update(
            {"heads after a word's first": edge.target in dependencies, "attributes": len(edge.attributes)}
        )
        dependencies.setdefault(edge.target, (word_ids[edge.source], edge.label))
    rows = [list(row) for row in get_conllu_extra(graph).get("rows", [])]
    stored_ranges = [[int(word_id) for word_id in row[0].split("-")] for row in rows if "-" in row[0]]
    for span, group in groupby(nodes, key=lambda node: get_covering_span(node.anchors)):
        words = list(group)
        first_id, last_id = word_ids[words[0].id], word_ids[words[-1].id]
        has_range_row = any(start <= first_id <= end for start, end in stored_ranges)
        surface_form = text[span.start : span.end]
        token_misc = None if has_range_row else get_default_misc(span, text)
        if len(words) > 1 and not has_range_row:
            rows.append([f"{first_id}-{last_id}", surface_form, *[None] * 7, token_misc])
        for node in words:
            form = _select_form(node, surface_form, len(words) > 1 or has_range_row, dropped_counts)
            dependency = dependencies.get(node.id, (None, None))
            misc = token_misc if len(words) == 1 else None
            rows.append(_build_word_row(node, word_ids[node.id], form, dependency, misc))
    return sorted(rows, key=_get_row_sort_key)


def _select_form(node: Node, surface_form: str, is_multiword: bool, dropped_counts: DroppedCounts) -> str:
    """Return the node's label, or `surface_form` if a reader could not anchor the label in the text."""
    if node.label and surface_form and not is_multiword:
        try:
            anchor_tokens([node.label], surface_form)
        except DataError:
            dropped_counts["labels that are not the word's form"] += 1
            return surface_form
    return node.label or surface_form


def _build_word_row(
    node: Node, word_id: int, form: str, dependency: tuple[Any, Any], misc: str | None
) -> list[Any]:
    extra = get_conllu_extra(node)
    head, deprel = dependency
    properties = zip(node.properties, node.values, strict=True)
    features = (f"{name}={value}" for name, value in properties if name not in TAG_PROPERTIES)
    return [
        str(word_id),
        form,
        *map(node.get, TAG_PROPERTIES),
        extra.get("feats") or "|".join(features),
        head,
        extra.get("deprel", deprel),
        extra.get("deps"),
        extra.get("misc", misc),
        *extra.get("custom", ()),
    ]


def _get_row_sort_key(row: list[Any]) -> tuple[int, int]:
    """Sort the range `3-4` before word 3, and the empty node `3.1` after it."""
    if "-" in row[0]:
        return int(row[0].partition("-")[0]), -1
    word_id, _, empty_node_id = row[0].partition(".")
    return int(word_id), int(empty_node_id or 0)
