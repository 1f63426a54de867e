"""The fine-grained scores of Damonte, Cohen and Satta (2017), counted as in `mdtux89/amr-evaluation`.

The conventions of those scripts differ from those of Smatch 1.0.4: `:mod` is not the inverse of `:domain`,
every role that ends in `-of` is an inverse, and the top triple includes the concept.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from mrp_frameworks.amr.metrics.triples import Triples
from mrp_frameworks.amr.roles import BREAKDOWN_CONVENTION, normalize_role
from mrp_suite.graph import Graph
from mrp_suite.scoring.mapped import score_mapped
from mrp_suite.scoring.metric import Counts, PairScore
from mrp_suite.scoring.options import ScoreOptions
from mrp_suite.scoring.tuples import ScoringTuple

_CONCEPT_WITH_SENSE = re.compile(r"^([a-zA-Z0-9-]+)-[0-9]+")
_TRIPLE_KIND = "triples"


class _Relation(NamedTuple):
    #: An index in `Graph.nodes`.
    source: int
    #: In lowercase.
    role: str
    #: An index in `Graph.nodes`, or a constant.
    target: int | str


class _GraphView(NamedTuple):
    """The part of a graph that one category scores. Nodes are indices in `Graph.nodes`."""

    concepts: dict[int, str]
    tops: Sequence[int]
    relations: Sequence[_Relation]


def score_breakdown(graphs: tuple[Graph, Graph], options: ScoreOptions) -> PairScore:
    """Return the counts of each category for a gold and a system graph, and whether all are optimal."""
    gold, system = map(_build_full_view, graphs)
    search_options = replace(options, errors=False)
    counts, is_proven = {}, True
    system_views = _build_category_views(system)
    for category, gold_view in _build_category_views(gold).items():
        gold_counts, system_counts = _count_triples(gold_view), _count_triples(system_views[category])
        triples = _replicate_triples(gold_counts, system_counts)
        score = score_mapped(graphs, triples, [_TRIPLE_KIND], search_options)
        totals = gold_counts.total(), system_counts.total()
        # Unlike in the scripts, repeated triples cannot raise precision or recall above 1.
        counts[category] = Counts(*totals, min(*totals, score.counts[_TRIPLE_KIND].matched))
        is_proven = is_proven and score.proven
    system_multisets = _build_multisets(system)
    for category, gold_items in _build_multisets(gold).items():
        system_items = system_multisets[category]
        counts[category] = Counts(
            gold_items.total(), system_items.total(), (gold_items & system_items).total()
        )
    return PairScore(counts, is_proven)


def _build_full_view(graph: Graph) -> _GraphView:
    """Return all of `graph`, with relations in their written direction and constants before edges."""
    indices = {node.id: index for index, node in enumerate(graph.nodes)}
    relations = [
        _Relation(index, name.lower(), str(value))
        for index, node in enumerate(graph.nodes)
        for name, value in zip(node.properties, node.values, strict=True)
    ]
    relations += (
        _Relation(indices[edge.source], (edge.label or "").lower(), indices[edge.target])
        for edge in graph.edges
    )
    concepts = {index: node.label for index, node in enumerate(graph.nodes) if node.label is not None}
    return _GraphView(concepts, [indices[top] for top in graph.tops], relations)


def _normalize_direction(relation: _Relation) -> _Relation:
    source, role, target = relation
    if not isinstance(target, int):
        return relation
    role, is_reversed = normalize_role(role, BREAKDOWN_CONVENTION)
    return _Relation(target, role, source) if is_reversed else _Relation(source, role, target)


def _build_category_views(view: _GraphView) -> dict[str, _GraphView]:
    """Return the view of each category that is scored by its own search for a node mapping."""
    # The scripts list constants before edges, and each of the two by source node.
    relations = sorted(
        map(_normalize_direction, view.relations),
        key=lambda relation: (isinstance(relation.target, int), relation.source),
    )
    edges = [relation for relation in relations if isinstance(relation.target, int)]
    parent_counts = Counter(edge.target for edge in edges)
    reentrant_edges = [edge for edge in edges if parent_counts[edge.target] > 1]
    reentrant_edges.sort(key=lambda edge: edge.target)
    core_relations = [relation for relation in relations if relation.role.startswith("arg")]
    first_senses = {node: _CONCEPT_WITH_SENSE.sub(r"\1-01", label) for node, label in view.concepts.items()}
    return {
        "labeled": view._replace(relations=relations),
        # Removing a role also removes its `-of`, so the direction is the written one.
        "unlabeled": view._replace(relations=[relation._replace(role="") for relation in view.relations]),
        "no_senses": _GraphView(first_senses, view.tops, relations),
        "reentrancies": _extract_subgraph(view, reentrant_edges),
        "semantic_roles": _extract_subgraph(view, core_relations),
    }


def _extract_subgraph(view: _GraphView, relations: Sequence[_Relation]) -> _GraphView:
    """Return `relations` with the concepts of their endpoints. The top is the source of the first one."""
    endpoints = {node for relation in relations for node in (relation.source, relation.target)}
    concepts = {node: label for node, label in view.concepts.items() if node in endpoints}
    return _GraphView(concepts, [relation.source for relation in relations[:1]], relations)


def _count_triples(view: _GraphView) -> Counter[ScoringTuple]:
    triples: list[ScoringTuple] = [
        (top, top, ("top", view.concepts.get(top, "").lower())) for top in view.tops
    ]
    triples += ((node, node, ("concept", label.lower())) for node, label in view.concepts.items())
    triples += (
        (source, target, ("edge", role))
        if isinstance(target, int)
        else (source, source, ("constant", role, target.lower()))
        for source, role, target in view.relations
    )
    return Counter(triples)


def _replicate_triples(gold: Counter[ScoringTuple], system: Counter[ScoringTuple]) -> tuple[Triples, Triples]:
    """Return sets in which a triple with m gold and n system copies has m * n matches, as in the scripts."""

    def replicate_side(
        counts: Counter[ScoringTuple], other_counts: Counter[ScoringTuple], step: int
    ) -> Triples:
        # In ascending order, so that the highest count of each content is the one retained.
        max_counts = {content: count for (_, _, content), count in reversed(other_counts.most_common())}
        return dict.fromkeys(
            (source, target, (_TRIPLE_KIND, *content, *occurrences[::step]))
            for (source, target, content), count in counts.items()
            for occurrences in product(range(count), range(max_counts.get(content, 0)))
        )

    return replicate_side(gold, system, 1), replicate_side(system, gold, -1)


def _build_multisets(view: _GraphView) -> dict[str, Counter[str | None]]:
    """Return the case-sensitive multiset of each category that is scored without a node mapping."""
    relations = list(map(_normalize_direction, view.relations))

    def find_source_concepts(role: str) -> Iterable[str | None]:
        return (view.concepts.get(relation.source) for relation in relations if relation.role == role)

    return {
        "concepts": Counter(view.concepts.values()),
        "named_entities": Counter(find_source_concepts("name")),
        "negations": Counter(find_source_concepts("polarity")),
        "wiki": Counter(str(relation.target) for relation in relations if relation.role == "wiki"),
    }
