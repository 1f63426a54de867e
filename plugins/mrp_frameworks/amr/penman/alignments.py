"""Alignments in PENMAN metadata: `::alignments`, and the `::node` lines of JAMR and IBM's parser."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mrp_frameworks.amr.penman.metadata import Fields
from mrp_suite.errors import DataError
from mrp_suite.graph import Anchor

_SPAN_ITEM = re.compile(r"\*?(\d+)-(\d+)\|(\S+)")
_ISI_ITEM = re.compile(r"(\d+)-(1(?:\.\d+)*(?:\.r)?)")
_VARIABLE_ITEM = re.compile(r"([^~]+)~(?:e\.)?(\d+(?:,\d+)*)")
_SPAN = re.compile(r"(\d+)-(\d+)")
# Longer than any sentence; without a limit, the indices of a span could exhaust memory.
_MAX_SPAN_LENGTH = 100_000

#: The anchor list of a node, edge or constant, which the caller fills, and the indices of its tokens.
type Alignment = tuple[list[Anchor], list[int]]


class AlignmentTarget(NamedTuple):
    """A node or a constant to which tokens can be aligned."""

    label: str | None
    anchors: list[Anchor]
    variable: str | None
    #: The path from the root in JAMR's notation, such as `0.1.0`.
    address: str
    #: The role of the branch from its parent; None for the root.
    role: str | None


def resolve_alignments(
    fields: Fields, anchors_by_address: Mapping[str, list[Anchor]], targets: Sequence[AlignmentTarget]
) -> Iterator[Alignment]:
    """Yield the alignments of the `::alignments` lines or, if they list none, of the `::node` lines.

    Args:
        fields: The metadata of the graph.
        anchors_by_address: The anchor list of each node, edge and constant, by JAMR or ISI address.
        targets: All nodes and constants of the graph.

    Raises:
        DataError: An alignment is malformed, or does not identify exactly one element of the graph.
    """
    items = [item for key, value in fields if key == "alignments" for item in value.split()]
    if not items:
        yield from _resolve_node_lines(fields, targets)
    anchors_by_name = {target.variable: target.anchors for target in targets} | dict(anchors_by_address)
    for item in items:
        names, token_indices = _parse_item(item)
        for name in names:
            if name not in anchors_by_name:
                raise DataError(
                    f"::alignments names {name}, which is not an address or variable of the graph"
                )
            yield anchors_by_name[name], token_indices


def _parse_item(item: str) -> tuple[list[str], list[int]]:
    """Return the addresses or variables, and the token indices, of one item of `::alignments`."""
    if match := _SPAN_ITEM.fullmatch(item):
        return match[3].split("+"), _expand_span(match)
    if match := _ISI_ITEM.fullmatch(item):
        return [match[2]], [int(match[1])]
    if match := _VARIABLE_ITEM.fullmatch(item):
        return [match[1]], [int(index) for index in match[2].split(",")]
    raise DataError(f"the alignment {item} is not JAMR's (0-1|0.0), ISI's (0-1.1) or IBM's (0-1|a, a~0)")


def _expand_span(span: re.Match[str]) -> list[int]:
    start, end = int(span[1]), int(span[2])
    if not 0 <= end - start <= _MAX_SPAN_LENGTH:
        raise DataError(f"the alignment {span[0]} is not a span of tokens")
    return list(range(start, end))


def _resolve_node_lines(fields: Fields, targets: Sequence[AlignmentTarget]) -> Iterator[Alignment]:
    """Resolve the rows `::node ID LABEL START-END` and `::edge LABEL ROLE LABEL SOURCE_ID TARGET_ID`."""
    node_rows, edge_rows = (
        [_split_columns(value) for key, value in fields if key == row_key] for row_key in ("node", "edge")
    )
    candidates = {row[0]: _find_candidates(row[0], row[1], targets) for row in node_rows if len(row) > 1}
    for root_id in (value.split()[0] for key, value in fields if key == "root" and value):
        if roots := [target for target in candidates.get(root_id, ()) if target.role is None]:
            candidates[root_id] = roots
    # An id that is neither a variable nor an address is identified by the edge from its parent.
    edges = [(row[3], row[1].lstrip(":"), row[4]) for row in edge_rows if len(row) > 4]
    has_changed = True
    while has_changed:
        has_changed = False
        for source_id, role, target_id in edges:
            parent_addresses = {parent.address for parent in candidates.get(source_id, ())}
            children = candidates.get(target_id, [])
            matching_children = [
                child
                for child in children
                if child.role == role and child.address.rpartition(".")[0] in parent_addresses
            ]
            if 0 < len(matching_children) < len(children):
                candidates[target_id], has_changed = matching_children, True
    for row in node_rows:
        if len(row) > 2 and (span := _SPAN.fullmatch(row[-1])):
            if len(matches := candidates[row[0]]) != 1:
                raise DataError(f"::node {row[0]} ({row[1]}) matches {len(matches)} nodes, expected 1")
            yield matches[0].anchors, _expand_span(span)


def _split_columns(value: str) -> list[str]:
    return value.split("\t") if "\t" in value else value.split()


def _find_candidates(node_id: str, label: str, targets: Sequence[AlignmentTarget]) -> list[AlignmentTarget]:
    label_matches = [target for target in targets if target.label in (label, label.strip('"'))]
    # An integer without dots may be an arbitrary id rather than the address of the root.
    id_matches = [
        target
        for target in label_matches
        if node_id == target.variable or ("." in node_id and node_id == target.address)
    ]
    return id_matches or label_matches
