"""The correctness of each predicted node and edge, and the calibration of their confidence against it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import minimize
lazy from scipy.special import expit

from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.confidence import PlattScaling, compute_logit, get_confidence
from mrp_suite.graph.framework import find_framework
from mrp_suite.scoring.metric import sum_counts
from mrp_suite.scoring.mrp_metric import MrpMetric
from mrp_suite.scoring.options import ScoreOptions
from mrp_suite.scoring.tuples import extract_tuples, normalize_edges

_BIN_COUNT = 10
# The weight of a Gaussian prior at the identity, which keeps the fit finite if every element is correct.
_PRIOR_WEIGHT = 1.0


class Outcome(NamedTuple):
    """A confidence and its target: 0 or 1 for a node or an edge, and MRP F1 for a graph."""

    confidence: float
    accuracy: float


class Outcomes(NamedTuple):
    """The outcomes of a corpus."""

    nodes: list[Outcome]
    edges: list[Outcome]
    graphs: list[Outcome]


def collect_outcomes(pairs: Iterable[tuple[Graph, Graph]]) -> Outcomes:
    """Judge the system graph of each (gold, system) pair under the MRP metric's node mapping.

    A node is correct if its label, anchors and properties all match; one with none of these, if an edge does.
    """
    outcomes, metric = Outcomes([], [], []), MrpMetric(ScoreOptions(errors=True))
    for gold, system in pairs:
        gold = metric.normalize_graph(gold, find_framework(system.framework), Counter())
        score = metric.score(gold, system)
        assert score.errors
        node_matches, edge_matches = _match_elements(gold, system, score.errors["correspondences"])
        f1 = sum_counts(score.counts[kind] for kind in metric.headline).f1
        outcomes.nodes.extend(map(_build_outcome, system.nodes, node_matches, strict=True))
        outcomes.edges.extend(map(_build_outcome, system.edges, edge_matches, strict=True))
        outcomes.graphs.append(_build_outcome(system, f1))
    return outcomes


def _build_outcome(element: Graph | Node | Edge, accuracy: float) -> Outcome:
    return Outcome(get_confidence(element) or 0.0, accuracy)


def _match_elements(
    gold: Graph, system: Graph, correspondences: Iterable[Sequence[int]]
) -> tuple[list[bool], list[bool]]:
    gold_indices = {node.id: index for index, node in enumerate(gold.nodes)}
    indices_by_system_id = {system_id: gold_indices[gold_id] for gold_id, system_id in correspondences}
    mapping = [indices_by_system_id.get(node.id, -1) for node in system.nodes]
    gold_tuples, edges = extract_tuples(gold), normalize_edges(system)
    edge_matches = [
        (mapping[edge.source], mapping[edge.target], ("edges", edge.label)) in gold_tuples for edge in edges
    ]
    endpoints = {
        index for edge, match in zip(edges, edge_matches, strict=True) if match for index in edge[:2]
    }
    tuple_matches = defaultdict(list)
    for index, _, content in extract_tuples(system, edges=()):
        if content[0] != "tops":
            tuple_matches[index].append((mapping[index], mapping[index], content) in gold_tuples)
    return [all(tuple_matches[index] or [index in endpoints]) for index in range(len(mapping))], edge_matches


def compute_calibration_error(outcomes: Sequence[Outcome]) -> float:
    """Return the expected calibration error over ten bins of equal width.

    >>> compute_calibration_error([Outcome(0.75, 1), Outcome(0.75, 0), Outcome(1, 1), Outcome(1, 1)])
    0.125
    """
    differences: dict[int, float] = defaultdict(float)
    for confidence, accuracy in outcomes:
        differences[min(int(confidence * _BIN_COUNT), _BIN_COUNT - 1)] += confidence - accuracy
    return sum(map(abs, differences.values())) / max(len(outcomes), 1)


def fit_platt_scaling(outcomes: Sequence[Outcome]) -> PlattScaling:
    """Fit a logistic regression of correctness on the logit of the confidence, with a nonnegative slope."""
    features = np.array([(compute_logit(confidence), 1.0) for confidence, _ in outcomes]).reshape(-1, 2)
    targets, identity = np.array([outcome.accuracy for outcome in outcomes], float), np.array([1.0, 0.0])

    def compute_loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        logits, offsets = features @ parameters, parameters - identity
        loss = (np.logaddexp(0, logits) - targets * logits).sum() + _PRIOR_WEIGHT * offsets @ offsets / 2
        return loss, features.T @ (expit(logits) - targets) + _PRIOR_WEIGHT * offsets

    result = minimize(compute_loss_and_gradient, identity, jac=True, bounds=[(0, None), (None, None)])
    return PlattScaling(*result.x.round(4).tolist())
