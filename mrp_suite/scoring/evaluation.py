"""The evaluation pipeline: pair two streams of graphs, normalize and score each pair, and aggregate."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Any

from mrp_suite import registry
from mrp_suite.errors import DataError, UsageError, format_suggestion
from mrp_suite.formats.base import DroppedCounts
from mrp_suite.graph import Graph
from mrp_suite.scoring.flavors import get_flavor, get_framework, has_anchors
from mrp_suite.scoring.keys import GraphKey
from mrp_suite.scoring.metric import ALL, Metric, PairScore, sum_counts
from mrp_suite.scoring.options import AnalysisOptions, select_metric_options
from mrp_suite.scoring.pairing import GraphPair, PairingReport, pair_graphs
from mrp_suite.scoring.result import Result, ScoredItem
from mrp_suite.scoring.sentence_check import fill_missing_input
from mrp_suite.scoring.workers import score_pairs
lazy from mrp_suite.scoring.mtool import check_mtool_support, score_with_mtool

#: Multipliers of the default step budget for one pair.
EFFORT_LEVELS = {"quick": 0.005, "normal": 1.0, "thorough": 20.0}
SCORERS = ("builtin", "mtool")

_MAX_LOGGED_KEYS = 3

logger = logging.getLogger(__name__)


def evaluate(
    gold: Iterable[Graph],
    system: Iterable[Graph],
    metric: str = "mrp",
    *,
    pair_by: str | None = None,
    effort: str | float = "normal",
    errors: bool = False,
    breakdown: bool = False,
    analysis: bool | AnalysisOptions = False,
    scorer: str = "builtin",
    workers: int = 1,
    **metric_options: Any,
) -> Result:
    """Score system graphs against gold graphs. The result is deterministic.

    >>> from mrp_suite.graph import Node
    >>> evaluate([Graph("1", tops=[0], nodes=[Node(0, "owl")])], [Graph("1", nodes=[Node(5, "OWL")])])
    Result(f1=0.6667, pairs=1, proven=1)

    Args:
        gold: The gold graphs, each of which counts once.
        system: The system graphs.
        metric: The name of a metric plugin.
        pair_by: `id`, `order` or `text`. The default is by id, or in order if a side has no ids.
        effort: The search budget for each pair: a key of `EFFORT_LEVELS`, or a multiplier of the default.
        errors: Fill `Result.errors()`.
        breakdown: Add the metric's fine-grained parts to `Result.counts`.
        analysis: Fill `Result.analysis()` with the errors by kind. It changes no score.
        scorer: `builtin` or `mtool`.
        workers: The number of processes. With more than one, a script needs `if __name__ == "__main__"`.
        **metric_options: The options that the metric declares; `mrp evaluate --help` lists them as flags.

    Raises:
        DataError: The graphs cannot be paired, or the metric does not apply to them.
        UsageError: An argument is invalid, or the metric or the scorer does not support it.
    """
    for side, graphs in (("gold", gold), ("system", system)):
        if isinstance(graphs, str | PathLike | Graph):
            raise UsageError(
                f"expected graphs for {side}, such as read(path) or [graph], got a {type(graphs).__name__}"
            )
    if scorer not in SCORERS:
        raise UsageError(f"unknown scorer {scorer!r}; {format_suggestion(scorer, SCORERS)}")
    if workers < 1:
        raise UsageError(f"workers must be >= 1, got {workers}")
    plugin = _build_metric(metric, effort, errors, breakdown, analysis, metric_options)
    if scorer == "mtool":
        check_mtool_support(metric, plugin.options)
    report = PairingReport()
    dropped_counts: DroppedCounts = Counter()
    # The index, key and null flag of each pair; the graphs themselves are not retained.
    pair_metadata: list[tuple[int, GraphKey, bool]] = []

    def generate_pairs() -> Iterator[tuple[Graph, Graph]]:
        for pair in normalize_pairs(
            plugin, metric, pair_graphs(gold, system, report, pair_by), dropped_counts
        ):
            pair_metadata.append((pair.gold_index, pair.key, not pair.system.nodes))
            yield pair.gold, pair.system

    graph_pairs = plugin.inspect_pairs(generate_pairs())
    if scorer == "mtool":
        scores = list(score_with_mtool(metric, graph_pairs, workers, errors))
    else:
        scores = list(score_pairs(plugin, graph_pairs, workers))
    if analysis:
        scores = _revise_findings(plugin, scores)
    items = {}
    for (gold_index, key, is_null), score in zip(pair_metadata, scores, strict=True):
        if ALL not in score.counts:
            score.counts[ALL] = sum_counts([score.counts[part] for part in plugin.headline])
        items[gold_index] = ScoredItem(key, score, is_null)
    _log_pairing_warnings(report, [key for _, key, _ in pair_metadata if key.duplicate_index], pair_by)
    return Result(plugin, [items[index] for index in range(len(items))], report, +dropped_counts)


def normalize_pairs(
    metric: Metric, metric_name: str, pairs: Iterable[GraphPair], dropped_counts: DroppedCounts
) -> Iterator[GraphPair]:
    """Yield each pair with `metric.normalize_graph` applied to both graphs.

    Raises:
        DataError: The metric does not apply to the graphs.
    """
    gold_has_nodes = gold_has_anchors = False
    for gold_index, key, gold, system in pairs:
        # Some formats store no framework, so either side may be the one that names it.
        reference = gold if gold.framework or not system.framework else system
        _check_metric_applies(metric, metric_name, reference)
        if gold.framework != system.framework:
            _check_flavors(gold, system)
        gold_has_nodes = gold_has_nodes or bool(gold.nodes)
        gold_has_anchors = gold_has_anchors or (metric.needs_anchors and has_anchors(gold))
        framework = get_framework(reference.framework)
        if not metric.options.analysis:  # an analysis must not mistake the gold sentence for the parsed one
            gold, system = fill_missing_input(gold, system)
        gold, system = (metric.normalize_graph(graph, framework, dropped_counts) for graph in (gold, system))
        yield GraphPair(gold_index, key, gold, system)
    if metric.needs_anchors and gold_has_nodes and not gold_has_anchors:
        raise DataError(
            f"the metric {metric_name!r} does not apply: it identifies nodes by their anchors, "
            "and no gold graph has any"
        )


def _build_metric(
    name: str,
    effort: str | float,
    errors: bool,
    breakdown: bool,
    analysis: bool | AnalysisOptions,
    metric_options: dict[str, Any],
) -> Metric:
    metric_type: type[Metric] = registry.load("metric", name)
    if isinstance(analysis, AnalysisOptions):
        analysis, metric_options = True, vars(analysis) | metric_options
    if breakdown and not metric_type.has_breakdown:
        raise UsageError(f"metric {name!r} has no breakdown")
    options = metric_type.options_type(
        effort=_parse_effort(effort),
        errors=errors,
        breakdown=breakdown,
        analysis=analysis,
        **select_metric_options(name, metric_type.options_type, metric_options, analysis),
    )
    metric = metric_type(options)
    if analysis and not metric.error_kinds():
        raise UsageError(f"metric {name!r} has no error analysis")
    return metric


def _parse_effort(effort: str | float) -> float:
    try:
        multiplier = float(EFFORT_LEVELS.get(str(effort), effort))
    except ValueError:
        raise UsageError(
            f"unknown effort {effort!r}; {format_suggestion(str(effort), EFFORT_LEVELS)}"
        ) from None
    if not 0 < multiplier < math.inf:
        raise UsageError(f"effort must be a finite number > 0, got {effort}")
    return multiplier


def _check_metric_applies(metric: Metric, metric_name: str, graph: Graph) -> None:
    try:
        metric.check_graph(graph)
    except DataError as error:
        framework = graph.framework or "no framework"
        raise DataError(
            f"the metric {metric_name!r} does not apply to graph {graph.id} ({framework}): {error}"
        ) from error


def _check_flavors(gold: Graph, system: Graph) -> None:
    """Require equal flavors, since a graph that names no framework is paired with any."""
    gold_flavor, system_flavor = get_flavor(gold), get_flavor(system)
    if gold_flavor is not None and system_flavor is not None and gold_flavor != system_flavor:
        raise DataError(
            f"gold graph {gold.id} has flavor {gold_flavor} and system graph {system.id} has flavor "
            f"{system_flavor}, so they belong to different frameworks"
        )


def _revise_findings(metric: Metric, scores: list[PairScore]) -> list[PairScore]:
    replacements = metric.revise_findings({finding for score in scores for finding in score.findings})
    return [
        score._replace(findings=[replacements.get(finding, finding) for finding in score.findings])
        for score in scores
    ]


def _log_pairing_warnings(
    report: PairingReport, duplicate_gold_keys: list[GraphKey], pair_by: str | None
) -> None:
    identifier = "a sentence" if pair_by == "text" else "an id"
    keys_by_message = {
        "gold graph(s) have no system graph and count as unparsed": report.missing,
        "system graph(s) have no gold graph and do not count": report.extra,
        f"system graph(s) repeat {identifier} and do not count": report.repeated,
    }
    if pair_by in (None, "id"):
        keys_by_message["gold graph(s) repeat an id and are paired in order"] = duplicate_gold_keys
    for message, keys in keys_by_message.items():
        if keys:
            examples = ", ".join(map(str, keys[:_MAX_LOGGED_KEYS]))
            logger.warning(
                "%d %s: %s%s", len(keys), message, examples, ", ..." * (len(keys) > _MAX_LOGGED_KEYS)
            )
