"""A graph as a set of normalized tuples, the representation that metrics compare."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from mrp_suite.graph import Anchor, Edge, Graph

TUPLE_KINDS = ("tops", "labels", "properties", "anchors", "edges", "attributes")

#: Two indices into `Graph.nodes`, which are equal unless the tuple describes an edge, and the content:
#: one of `TUPLE_KINDS`, followed by the label, name, value or character mask.
type ScoringTuple = tuple[int, int, tuple[Any, ...]]

_WHITESPACE = " \t\n\f"
_WHITESPACE_PATTERN = re.compile(f"[{_WHITESPACE}]")
_TRIMMED_CHARACTERS = ".?!;,:“\"”‘'’()[]{}" + _WHITESPACE
_DEFAULT_FALSE_ATTRIBUTES = frozenset({"remote", "member", "effective"})
_TOP_CONTENT = ("tops",)


class NormalizedEdge(NamedTuple):
    """An edge in its normal direction, between indices into `Graph.nodes`."""

    source: int
    target: int
    label: str | None
    attributes: tuple[tuple[str, str], ...]

    @property
    def is_remote(self) -> bool:
        """Whether the edge has the attribute `remote`."""
        return any(name == "remote" for name, _ in self.attributes)


def extract_tuples(
    graph: Graph, edges: Sequence[NormalizedEdge] | None = None, *, with_anchors: bool = True
) -> dict[ScoringTuple, None]:
    """Extract the tuples of the MRP metric.

    >>> from mrp_suite.graph import Node
    >>> list(extract_tuples(Graph("1", tops=[7], nodes=[Node(7, "Owl", ["quant"], [4])])))
    [(0, 0, ('tops',)), (0, 0, ('labels', 'owl')), (0, 0, ('properties', 'quant', '4'))]

    Args:
        graph: Supplies the nodes and tops.
        edges: The edges to use; by default `normalize_edges(graph)`.
        with_anchors: Include the tuples of the kind `anchors`.

    Returns:
        The tuples as the keys of a dict, so that their order is deterministic.
    """
    tuples: dict[ScoringTuple, None] = {}
    for index, node in enumerate(graph.nodes):
        if node.id in graph.tops:
            tuples[index, index, _TOP_CONTENT] = None
        if node.label is not None:
            tuples[index, index, ("labels", _normalize_value(node.label))] = None
        if node.properties:
            for name, value in zip(node.properties, node.values, strict=True):
                tuples[index, index, ("properties", name.lower(), _normalize_value(str(value)))] = None
        if with_anchors and node.anchors and (spans := merge_anchor_spans(node.anchors, graph.input)):
            tuples[index, index, ("anchors", build_character_mask(spans, graph.input))] = None
    for source, target, label, attributes in normalize_edges(graph) if edges is None else edges:
        tuples[source, target, ("edges", label)] = None
        for attribute in attributes:
            tuples[source, target, ("attributes", label, *attribute)] = None
    return tuples


@lru_cache(maxsize=1 << 16)
def _normalize_value(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def normalize_edges(graph: Graph) -> list[NormalizedEdge]:
    """Return the edges in their normal direction, in lower case and without default attributes."""
    id_to_index = {node.id: index for index, node in enumerate(graph.nodes)}
    edges = []
    for edge in graph.edges:
        label, is_reversed = _normalize_edge_label(edge.label, edge.normal)
        source, target = (edge.target, edge.source) if is_reversed else (edge.source, edge.target)
        attributes = _normalize_attributes(edge) if edge.attributes else ()
        # The generated constructor of a named tuple is a Python function, and takes twice as long.
        edges.append(
            tuple.__new__(NormalizedEdge, (id_to_index[source], id_to_index[target], label, attributes))
        )
    return edges


@lru_cache(maxsize=4096)
def _normalize_edge_label(label: str | None, normal: str | None) -> tuple[str | None, bool]:
    """Return an edge's normal label, and whether the edge must be reversed for it."""
    is_reversed = bool(normal)
    label = (normal or label or "").lower()
    # Removing every `-of` makes `consist-of-of` agree with `consist-of`.
    while label.endswith("-of") and (label.endswith("-of-of") or not label.startswith("prep-")):
        label, is_reversed = label.removesuffix("-of"), not is_reversed
    if label == "mod":
        return "domain", not is_reversed
    return label or None, is_reversed


def _normalize_attributes(edge: Edge) -> tuple[tuple[str, str], ...]:
    pairs = (
        (name.lower(), str(value).lower()) for name, value in zip(edge.attributes, edge.values, strict=True)
    )
    return tuple(
        (name, value) for name, value in pairs if value != "false" or name not in _DEFAULT_FALSE_ATTRIBUTES
    )


def merge_anchor_spans(anchors: Sequence[Anchor], text: str | None) -> list[tuple[int, int]]:
    """Merge `anchors` into contiguous spans, and trim the punctuation and whitespace of `text` at their ends.

    >>> merge_anchor_spans([Anchor(0, 2), Anchor(3, 4)], "a, b")
    [(0, 1), (3, 4)]
    >>> merge_anchor_spans([Anchor(0, 2), Anchor(2, 4)], "a, b")
    [(0, 4)]
    """
    if len(anchors) == 1 and text:  # fast path: most nodes have one anchor that needs no trimming
        start, end = anchors[0].start, anchors[0].end
        if (
            start < end <= len(text)
            and text[start] not in _TRIMMED_CHARACTERS
            and text[end - 1] not in _TRIMMED_CHARACTERS
        ):
            return [(start, end)]
    spans: list[tuple[int, int]] = []
    for anchor in sorted(anchors) if len(anchors) > 1 else anchors:
        start, end = anchor.start, anchor.end
        if start == end:
            continue
        # As in mtool, a span that ends in whitespace extends across further whitespace.
        if spans and (
            start <= spans[-1][1] or (text and not text[spans[-1][1] - 1 : start].strip(_WHITESPACE))
        ):
            start, previous_end = spans.pop()
            end = max(end, previous_end)
        spans.append((start, end))
    if text:
        for index, (start, end) in enumerate(spans):
            left_trimmed = text[start:end].lstrip(_TRIMMED_CHARACTERS)
            start = end - len(left_trimmed)
            spans[index] = start, start + len(left_trimmed.rstrip(_TRIMMED_CHARACTERS))
    return spans


def build_character_mask(spans: Sequence[tuple[int, int]], text: str | None) -> int:
    """Return the bitmask of the offsets in `spans` at which `text` has no whitespace."""
    mask = 0
    for start, end in spans:
        mask |= (1 << end) - (1 << start)
    return mask & _build_non_whitespace_mask(text) if text else mask


def build_node_character_masks(graph: Graph) -> list[int]:
    """Return the character mask of each node's anchors."""
    return [
        build_character_mask(merge_anchor_spans(node.anchors, graph.input), graph.input)
        if node.anchors
        else 0
        for node in graph.nodes
    ]


@lru_cache(maxsize=64)
def _build_non_whitespace_mask(text: str) -> int:
    return ~sum(1 << match.start() for match in _WHITESPACE_PATTERN.finditer(text))


def list_mask_offsets(mask: int) -> list[int]:
    """Return the indices of the set bits of `mask`.

    >>> list_mask_offsets(0b1101)
    [0, 2, 3]
    """
    return [offset for offset in range(mask.bit_length()) if mask >> offset & 1]


def describe_tuple(scoring_tuple: ScoringTuple, graph: Graph) -> Any:
    """Return a tuple in the form of mtool's error files, with the node ids of `graph`."""
    source, target, (kind, *values) = scoring_tuple
    node_id = graph.nodes[source].id
    if kind == "tops":
        return node_id
    if kind == "anchors":
        return [node_id, list_mask_offsets(*values)]
    return (
        [node_id, graph.nodes[target].id, *values] if kind in ("edges", "attributes") else [node_id, *values]
    )
