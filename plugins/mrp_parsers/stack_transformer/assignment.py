"""Assigning each node of an aligned graph to one token, or to a span of merged tokens."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mrp_parsers.stack_transformer.actions import Label
from mrp_suite.graph import Graph, Token
from mrp_suite.graph.algorithms import build_neighbor_map, find_reachable_nodes
from mrp_suite.graph.anchors import covered_tokens
from mrp_suite.graph.transforms.templates import ALL_TOKEN_SOURCES, escape_template, fill_template


class TokenAssignment(NamedTuple):
    """Where the oracle creates each node."""

    #: The label and properties of each node, by node id.
    concepts: dict[int, Label]
    #: The token at which each node is created, by node id.
    token_indices: dict[int, int]
    #: The indices of the tokens that are merged with the next token.
    merged_tokens: set[int]


def select_anchor_tokens(concept: Label, span: Sequence[Token]) -> Sequence[Token]:
    """Return the tokens of the merged `span` to which a node with `concept` is anchored."""
    copies_one_token = concept.copy_sources and concept.copy_sources.isdisjoint(ALL_TOKEN_SOURCES)
    return span[-1:] if copies_one_token else span


def assign_nodes_to_tokens(graph: Graph, tokens: Sequence[Token]) -> TokenAssignment:
    """Assign every node of an encoded graph to a token; an unaligned one to that of its nearest neighbor."""
    concepts = {node.id: Label.from_node(node) for node in graph.nodes}
    covered = {node.id: covered_tokens(node.anchors, tokens) for node in graph.nodes}
    aligned_tokens: dict[int, int] = {}
    merged_tokens: set[int] = set()
    for node_id, indices in covered.items():
        if indices:
            span_prefix = range(min(indices), max(indices))
            is_contiguous = len(span_prefix) + 1 == len(indices)
            needs_merge = is_contiguous and concepts[node_id].copy_sources.intersection(ALL_TOKEN_SOURCES)
            merged_tokens.update(span_prefix if needs_merge else ())
            aligned_tokens[node_id] = span_prefix.stop if needs_merge else indices[0]
    neighbors = build_neighbor_map(graph.edges)
    token_indices = {}
    for node_id, concept in concepts.items():
        candidates = [node_id] if node_id in aligned_tokens else find_reachable_nodes(node_id, neighbors)
        first = last = next((aligned_tokens[other] for other in candidates if other in aligned_tokens), 0)
        # A concept without placeholders is created after the whole span has been merged.
        while last in merged_tokens and not concept.copy_sources:
            last += 1
        while first - 1 in merged_tokens:
            first -= 1
        token_indices[node_id] = last
        # If the placeholders would copy the wrong tokens, as in `turn it off`, use the literal concept.
        literal = _fill_placeholders(concept, [tokens[index] for index in covered[node_id]])
        if literal != _fill_placeholders(concept, select_anchor_tokens(concept, tokens[first : last + 1])):
            concepts[node_id] = literal
    return TokenAssignment(concepts, token_indices, merged_tokens)


def _fill_placeholders(concept: Label, tokens: Sequence[Token]) -> Label:
    def fill_value(value: Any) -> Any:
        return escape_template(fill_template(value, tokens)) if isinstance(value, str) else value

    return Label.from_values(fill_value(concept.text), concept.names, list(map(fill_value, concept.values)))
