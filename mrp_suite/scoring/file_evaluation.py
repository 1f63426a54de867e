"""Evaluation and comparison of system files, reported as text tables or as JSON."""

import json
import logging
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from mrp_suite.errors import UsageError
from mrp_suite.formats import ReadOptions, read
from mrp_suite.formats.conversion import log_dropped_counts
from mrp_suite.formats.path_checks import check_data_paths, check_single_stdin
from mrp_suite.graph import Graph
from mrp_suite.scoring import tables
from mrp_suite.scoring.evaluation import evaluate
from mrp_suite.scoring.result import Result
from mrp_suite.scoring.significance import DEFAULT_SAMPLE_COUNT, Comparison, compare, confidence_interval
from mrp_suite.scoring.system_table import format_system_table
from mrp_suite.utils.files import write_text

logger = logging.getLogger(__name__)


class _Aggregate(NamedTuple):
    """A score that gets a confidence interval: that of one group, the micro average or the macro average."""

    name: str
    result: Result
    is_macro: bool = False


def evaluate_file(
    gold_path: str,
    system_path: str,
    *,
    as_json: bool = False,
    per_item: bool = False,
    errors_path: str | None = None,
    analysis: bool = False,
    bootstrap: bool = False,
    samples: int = DEFAULT_SAMPLE_COUNT,
    seed: int = 0,
    input_format: str | None = None,
    **options: Any,
) -> str:
    """Score a system file against a gold file, and return the report.

    Args:
        gold_path: A file, a directory or `-`.
        system_path: A file, a directory or `-`.
        as_json: If true, the report is JSON; else text tables.
        per_item: If true, include the score of each graph.
        errors_path: If set, write the node mappings and the missing and surplus tuples to this file.
        analysis: If true, include the metric's error analysis.
        bootstrap: If true, include 95% confidence intervals.
        samples: The number of bootstrap samples.
        seed: Their random seed.
        input_format: The format of both files; detected by default.
        **options: Passed to `evaluate`.
    """
    if errors_path:
        check_data_paths(errors_path, gold_path, system_path)
    [result] = _score_files(
        gold_path, [system_path], input_format, errors=bool(errors_path), analysis=analysis, **options
    )
    if errors_path:
        with write_text(errors_path) as stream:
            stream.write(json.dumps(result.errors(), ensure_ascii=False) + "\n")
    intervals = [
        (name, confidence_interval(aggregate_result, macro=is_macro, samples=samples, seed=seed))
        for name, aggregate_result, is_macro in (_list_aggregates(result) if bootstrap else [])
    ]
    if as_json:
        report = result.to_dict(per_item)
        if intervals:
            report["intervals"] = {name: interval._asdict() for name, interval in intervals}
        return json.dumps(report, indent=2, ensure_ascii=False)
    sections = [
        per_item and tables.format_items_table(result),
        tables.format_parts_table(result),
        result.metric.definition or None,
        len(result.groups) > 1 and tables.format_groups_table(result),
        analysis and tables.format_analysis_table(result),
        bootstrap and tables.format_intervals_table(intervals),
        tables.format_optimality_summary(result),
    ]
    return "\n\n".join(section for section in sections if isinstance(section, str))


def tabulate_files(
    gold_path: str,
    system_paths: Sequence[str],
    *,
    table_format: str | None = None,
    as_json: bool = False,
    bootstrap: bool = False,
    samples: int = DEFAULT_SAMPLE_COUNT,
    seed: int = 0,
    input_format: str | None = None,
    **options: Any,
) -> str:
    """Score several system files, and return one table in `table_format`, or a JSON list of reports.

    The other keyword arguments are those of `evaluate_file`, except for the ones that list single graphs.
    """
    for name, flag in (("per_item", "--per-item"), ("errors_path", "--errors"), ("analysis", "--analysis")):
        if options.pop(name, None):
            raise UsageError(f"{flag} needs a single system and no --table")
    if as_json and table_format:
        raise UsageError("--json and --table are mutually exclusive")
    results = _score_files(gold_path, system_paths, input_format, **options)
    intervals = [confidence_interval(result, samples=samples, seed=seed) for result in results if bootstrap]
    if as_json:
        reports = [
            {"system": path, **result.to_dict()} for path, result in zip(system_paths, results, strict=True)
        ]
        for report, interval in zip(reports, intervals, strict=False):
            report["intervals"] = {"all": interval._asdict()}
        return json.dumps(reports, indent=2, ensure_ascii=False)
    if definition := results[0].metric.definition:
        logger.info(definition)
    for path, result in zip(system_paths, results, strict=True):
        logger.info(f"{path}: {tables.format_optimality_summary(result)}")
    return format_system_table(system_paths, results, intervals, table_format or "text")


def compare_files(
    gold_path: str,
    system_a_path: str,
    system_b_path: str,
    *,
    as_json: bool = False,
    samples: int = DEFAULT_SAMPLE_COUNT,
    seed: int = 0,
    input_format: str | None = None,
    **options: Any,
) -> str:
    """Test whether two system files differ significantly in F1, and return the report.

    The keyword arguments are those of `evaluate_file`.
    """
    result_a, result_b = _score_files(gold_path, [system_a_path, system_b_path], input_format, **options)
    comparisons = [
        (a.name, compare(a.result, b.result, macro=a.is_macro, samples=samples, seed=seed))
        for a, b in zip(_list_aggregates(result_a), _list_aggregates(result_b), strict=True)
    ]
    if as_json:
        report = {
            "n": len(result_a.items),
            "exact": {"a": result_a.proven, "b": result_b.proven},
            "samples": samples,
            "seed": seed,
            **{name: _serialize_comparison(comparison) for name, comparison in comparisons},
        }
        return json.dumps(report, indent=2, ensure_ascii=False)
    sections = [
        tables.format_comparisons_table(comparisons),
        result_a.metric.definition,
        f"A is {system_a_path}: {tables.format_optimality_summary(result_a)}\n"
        f"B is {system_b_path}: {tables.format_optimality_summary(result_b)}",
    ]
    return "\n\n".join(filter(None, sections))


def _score_files(
    gold_path: str, system_paths: Sequence[str], input_format: str | None, **options: Any
) -> list[Result]:
    check_single_stdin(gold_path, *system_paths)
    read_options = ReadOptions()
    gold_graphs: Iterable[Graph] = read(gold_path, input_format, read_options)
    if len(system_paths) > 1:
        gold_graphs = list(gold_graphs)
    results = [
        evaluate(gold_graphs, read(path, input_format, read_options), **options) for path in system_paths
    ]
    log_dropped_counts(sum((result.losses for result in results), read_options.losses))
    return results


def _list_aggregates(result: Result) -> list[_Aggregate]:
    micro_average = _Aggregate("all", result)
    if len(result.groups) <= 1:
        return [micro_average]
    groups = [
        _Aggregate(tables.format_group_name(key), group_result) for key, group_result in result.groups.items()
    ]
    return [*groups, micro_average, _Aggregate(tables.MACRO_AVERAGE_LABEL, result, is_macro=True)]


def _serialize_comparison(comparison: Comparison) -> dict[str, Any]:
    a, b, difference, p_value = comparison
    return {"a": a._asdict(), "b": b._asdict(), "difference": difference._asdict(), "p_value": p_value}
