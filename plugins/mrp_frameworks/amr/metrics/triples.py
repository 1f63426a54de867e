"""The triples that Smatch counts."""

import re
from collections.abc import Collection

from mrp_frameworks.amr.roles import SMATCH_CONVENTION, normalize_role
from mrp_suite.graph import Graph
from mrp_suite.scoring.tuples import NormalizedEdge, ScoringTuple, extract_tuples, normalize_edges

type Triples = Collection[ScoringTuple]

_SENSE_SUFFIX = re.compile(r"-\d\d+$")


def extract_triples(graph: Graph) -> dict[ScoringTuple, None]:
    """Return an ordered set of the triples of `graph`: its MRP tuples without anchors and edge attributes."""
    edges = [_convert_edge(edge) for edge in normalize_edges(graph)]
    return extract_tuples(graph, edges, with_anchors=False)


def get_concepts(triples: Triples) -> dict[int, str]:
    """Return the concepts in `triples`, by node index."""
    return {node: content[1] for node, _, content in triples if content[0] == "labels"}


def strip_sense(concept: str) -> str:
    """Remove the sense number from `concept`.

    >>> strip_sense("go-02")
    'go'
    """
    return _SENSE_SUFFIX.sub("", concept)


def _convert_edge(edge: NormalizedEdge) -> NormalizedEdge:
    """Remove the attributes, and reverse the edge if Smatch's normal direction differs from MRP's."""
    source, target, label, attributes = edge
    role, is_reversed = normalize_role(label or "", SMATCH_CONVENTION)
    if is_reversed:
        return NormalizedEdge(target, source, role, ())
    return NormalizedEdge(source, target, label, ()) if attributes else edge
