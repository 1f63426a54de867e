"""Reversible EDS transforms: spans to boundary tokens, and abstract quantifiers to properties."""

from collections.abc import Sequence
from dataclasses import replace

from mrp_suite.graph import Anchor, Edge, Graph, Token
from mrp_suite.graph.algorithms import build_neighbor_map, index_nodes_by_id
from mrp_suite.graph.anchors import covered_tokens, get_covering_span, get_token_anchors
from mrp_suite.graph.constraints import Constraints
from mrp_suite.graph.editing import add_node, add_property, pop_properties, remove_nodes
from mrp_suite.graph.framework import Transform
from mrp_suite.scoring.tuples import merge_anchor_spans

BOUND_VARIABLE = "BV"
_QUANTIFIER_PROPERTY = "<quantifier>"


class SpanEnds(Transform):
    """Represents each span by its first and last token.

    Punctuation at the boundaries, which the metrics ignore, is trimmed: many spans then have one token only.
    """

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Replace the anchors of each node with those of its one or two boundary tokens."""
        boundary_anchors: dict[Anchor, list[Anchor]] = {}
        for node in graph.nodes:
            if node.anchors:
                if (span := get_covering_span(node.anchors)) not in boundary_anchors:
                    offsets = merge_anchor_spans([span], graph.input)
                    trimmed_spans = [Anchor(start, end) for start, end in offsets if start < end]
                    indices = covered_tokens(trimmed_spans or [span], tokens)
                    boundary_anchors[span] = get_token_anchors(indices[:1] + indices[1:][-1:], tokens)
                node.anchors = list(boundary_anchors[span])

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Replace the anchors of each node with their covering span."""
        for node in graph.nodes:
            node.anchors = node.anchors and [get_covering_span(node.anchors)]

    def constrain(self, constraints: Constraints) -> Constraints:
        """Allow more than one anchor per node."""
        return replace(constraints, single_anchor=False)


class QuantifierProperties(Transform):
    """Represents an abstract quantifier such as `pronoun_q` as a property of a noun with the same span."""

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Replace each abstract quantifier that has only its `BV` edge with a property."""
        nodes, neighbors = index_nodes_by_id(graph), build_neighbor_map(graph.edges)
        binding_edges = [edge for edge in graph.edges if edge.label == BOUND_VARIABLE]
        bound_ids = [edge.target for edge in binding_edges]
        removed_ids = set()
        for edge in binding_edges:
            quantifier, noun = nodes[edge.source], nodes[edge.target]
            is_removable = (
                len(neighbors[edge.source]) == 1
                and not quantifier.properties
                and edge.source not in graph.tops
            )
            is_abstract = quantifier.label and not quantifier.label.startswith("_")
            has_same_span = quantifier.anchors == noun.anchors
            if is_removable and is_abstract and has_same_span and bound_ids.count(noun.id) == 1:
                add_property(noun, _QUANTIFIER_PROPERTY, quantifier.label)
                removed_ids.add(quantifier.id)
        remove_nodes(graph, removed_ids)

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Restore the quantifier of each noun that has the property and no incoming `BV` edge."""
        bound_ids = {edge.target for edge in graph.edges if edge.label == BOUND_VARIABLE}
        for noun in list(graph.nodes):
            if (properties := pop_properties(noun, _QUANTIFIER_PROPERTY)) and noun.id not in bound_ids:
                quantifier = add_node(graph, str(properties[0][1]), noun.anchors)
                graph.edges.append(Edge(quantifier.id, noun.id, BOUND_VARIABLE))
