"""Scoring two sets of tuples under the best mapping of their nodes."""

from collections.abc import Collection, Sequence
from typing import Any

from mrp_suite.graph import Graph
from mrp_suite.scoring.metric import Counts, PairScore, build_error_entry
from mrp_suite.scoring.options import ScoreOptions
from mrp_suite.scoring.tuples import ScoringTuple, describe_tuple
lazy from mrp_suite.scoring.matcher import Restriction, find_best_mapping  # imports Numba


def score_mapped(
    graphs: tuple[Graph, Graph],
    tuples: tuple[Collection[ScoringTuple], Collection[ScoringTuple]],
    kinds: Sequence[str],
    options: ScoreOptions,
    restriction: Restriction | None = None,
) -> PairScore:
    """Find the best node mapping, and count the matching tuples of each kind.

    Args:
        graphs: The gold and the system graph.
        tuples: Their tuples, in collections with fast membership tests.
        kinds: The parts of the score. A tuple's kind is the first element of its content.
        options: Supplies `effort` and `errors`.
        restriction: Constraints on the mapping.

    Raises:
        DataError: The graphs are too large to match.
    """
    (gold, system), (gold_tuples, system_tuples) = graphs, tuples
    node_counts = len(gold.nodes), len(system.nodes)
    mapping, match_count, upper_bound, _ = find_best_mapping(
        gold_tuples, system_tuples, node_counts, restriction, options.effort
    )
    optimality_gap = upper_bound - match_count
    mapped_tuples = [(mapping[source], mapping[target], content) for source, target, content in gold_tuples]
    matched_tuples = [item for item in mapped_tuples if item in system_tuples]
    gold_kinds, system_kinds, matched_kinds = map(_list_kinds, (gold_tuples, system_tuples, matched_tuples))
    counts = {
        kind: Counts(gold_kinds.count(kind), system_kinds.count(kind), matched_kinds.count(kind))
        for kind in kinds
    }
    if not options.errors:
        return PairScore(counts, optimality_gap == 0, optimality_gap)

    matched_set = set(matched_tuples)
    missing = [
        item for item, mapped in zip(gold_tuples, mapped_tuples, strict=True) if mapped not in matched_set
    ]
    surplus = [item for item in system_tuples if item not in matched_set]
    errors: dict[str, Any] = {
        "correspondences": [[gold.nodes[i].id, system.nodes[j].id] for i, j in enumerate(mapping) if j >= 0]
    }
    for kind in kinds:
        if entry := build_error_entry(
            _describe_tuples(missing, kind, gold), _describe_tuples(surplus, kind, system)
        ):
            errors[kind] = entry
    return PairScore(counts, optimality_gap == 0, optimality_gap, errors)


def _list_kinds(tuples: Collection[ScoringTuple]) -> list[str]:
    return [content[0] for _, _, content in tuples]


def _describe_tuples(tuples: Sequence[ScoringTuple], kind: str, graph: Graph) -> list[Any]:
    return [describe_tuple(item, graph) for item in tuples if item[2][0] == kind]
