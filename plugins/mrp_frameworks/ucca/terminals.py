"""The terminals of a UCCA graph, and the types of its terminals and units."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from mrp_frameworks.ucca.metadata import PassageMetadata, TerminalMetadata, UnitMetadata, load_metadata
from mrp_suite.errors import DataError
from mrp_suite.formats.anchoring import anchor_tokens, find_overlapping_spans, find_token_spans
from mrp_suite.graph import Anchor, Graph

WORD, PUNCTUATION = "Word", "Punctuation"
FOUNDATIONAL_UNIT, PUNCTUATION_UNIT, LINKAGE_UNIT = "FN", "PNCT", "LKG"
#: The category of the edge from a unit to a terminal.
TERMINAL_CATEGORY = "Terminal"


class TerminalLayer(NamedTuple):
    """The terminals of a graph, and their relation to its nodes."""

    #: The span and the metadata of each terminal, in text order. Every `type` is set.
    spans: list[Anchor]
    terminals: list[TerminalMetadata]
    #: By node id: the indices of the terminals that are children of the node, and its unit type.
    terminal_indices: dict[int, list[int]]
    unit_types: dict[int, str]
    #: Whether the terminals come from `Graph.extra`, rather than from the text and the anchors.
    is_stored: bool


def infer_terminal_type(form: str) -> str:
    """Return the type that the UCCA corpora assign to a token: punctuation has no letter and no digit.

    >>> [infer_terminal_type(form) for form in ("'s", "'", "$", "3")]
    ['Word', 'Punctuation', 'Punctuation', 'Word']
    """
    return WORD if any(map(str.isalnum, form)) else PUNCTUATION


def infer_unit_types(graph: Graph, punctuation_node_ids: Collection[int]) -> dict[int, str]:
    """Return the unit types by node id: PNCT for a leaf in `punctuation_node_ids` under a U edge, else FN."""
    unit_types = dict.fromkeys((node.id for node in graph.nodes), FOUNDATIONAL_UNIT)
    parent_ids = {edge.source for edge in graph.edges}
    for edge in graph.edges:
        if edge.label == "U" and edge.target in punctuation_node_ids and edge.target not in parent_ids:
            unit_types[edge.target] = PUNCTUATION_UNIT
    return unit_types


def build_terminal_layer(graph: Graph, text: str, reference: TerminalLayer | None = None) -> TerminalLayer:
    """Return the terminals stored in `graph.extra` if they match `text` and the anchors; else split `text`.

    Args:
        graph: A UCCA graph.
        text: The text to which the anchors of `graph` refer.
        reference: Another layer over `text`. A terminal that is split from `text` takes the type of the
            terminal with the same span in `reference`, if there is one.

    Raises:
        DataError: The metadata in `graph` is invalid.
    """
    anchors = [anchor for node in graph.nodes for anchor in node.anchors]
    terminals = load_metadata(graph, PassageMetadata).terminals
    spans = _locate_terminals(terminals, text, anchors)
    if not (is_stored := bool(spans)):
        spans = find_token_spans(text, anchors)
        terminals = [TerminalMetadata(text=text[span.start : span.end]) for span in spans]
        if reference:
            reference_terminals = dict(zip(reference.spans, reference.terminals, strict=True))
            for span, terminal in zip(spans, terminals, strict=True):
                terminal.type = reference_terminals.get(span, terminal).type
    for terminal in terminals:
        terminal.type = terminal.type or infer_terminal_type(terminal.text)
    terminal_indices = {
        node.id: find_overlapping_spans(spans, node.anchors) if node.anchors else [] for node in graph.nodes
    }
    punctuation_node_ids = {
        node_id
        for node_id, indices in terminal_indices.items()
        if indices and all(terminals[index].type == PUNCTUATION for index in indices)
    }
    unit_types = infer_unit_types(graph, punctuation_node_ids)
    for node in graph.nodes:
        if node.extra:
            unit_types[node.id] = load_metadata(node, UnitMetadata).type or unit_types[node.id]
    return TerminalLayer(spans, terminals, terminal_indices, unit_types, is_stored)


def _locate_terminals(
    terminals: Sequence[TerminalMetadata], text: str, anchors: Sequence[Anchor]
) -> list[Anchor]:
    """Return the span of each terminal, or an empty list if `text` or `anchors` have another tokenization."""
    if not terminals:
        return []
    try:
        spans = anchor_tokens([terminal.text for terminal in terminals], text)
    except DataError:
        return []
    starts, ends = {span.start for span in spans}, {span.end for span in spans}
    return spans if all(anchor.start in starts and anchor.end in ends for anchor in anchors) else []
