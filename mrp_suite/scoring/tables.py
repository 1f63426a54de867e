"""Formatting results as plain-text tables."""

from collections.abc import Sequence

from mrp_suite.scoring.metric import ALL, Counts
from mrp_suite.scoring.result import GroupKey, Result, get_upper_bound
from mrp_suite.scoring.significance import Comparison, Interval

MACRO_AVERAGE_LABEL = "macro average"

_COUNT_HEADERS = ["gold", "system", "matched", "precision", "recall", "F1"]
_MAX_EXAMPLES = 3


def format_group_name(group: GroupKey) -> str:
    """Format a framework and a language, as in `amr (eng)`."""
    framework, language = group
    return (framework or "no framework") + (f" ({language})" if language else "")


def format_parts_table(result: Result) -> str:
    """Format the total counts of each part."""
    rows = [[part, *_format_counts(counts)] for part, counts in result.counts.items()]
    return align_columns([["", *_COUNT_HEADERS], *rows])


def format_groups_table(result: Result) -> str:
    """Format a row for each framework and language, and their macro average."""
    rows = [["", "pairs", "proven", *_COUNT_HEADERS]]
    for key, group in result.groups.items():
        rows.append(
            [
                format_group_name(key),
                str(len(group.items)),
                str(group.proven),
                *_format_counts(group.counts[ALL]),
            ]
        )
    return align_columns([*rows, [MACRO_AVERAGE_LABEL, *[""] * 5, *map(_format_score, result.macro)]])


def format_items_table(result: Result) -> str:
    """Format a row for each gold graph."""
    rows = [["id", "framework", *_COUNT_HEADERS, "bound", "search"]]
    for key, score, _ in result.items:
        bound, status = get_upper_bound(score), "proven" if score.proven else "not proven"
        cells = [*_format_counts(score.counts[ALL]), "-" if bound is None else str(bound), status]
        rows.append([key.id, format_group_name(key[:2]), *cells])
    return align_columns(rows, left_aligned_count=2)


def format_intervals_table(intervals: Sequence[tuple[str, Interval]]) -> str:
    """Format a row with F1 and its 95% interval for each named interval."""
    rows = [
        [name, _format_score(value), f"{low:.4f} to {high:.4f}"] for name, (value, low, high) in intervals
    ]
    return align_columns([["", "F1", "95% interval"], *rows])


def format_comparisons_table(comparisons: Sequence[tuple[str, Comparison]]) -> str:
    """Format a row with both F1 scores, their difference and its significance for each named comparison."""
    rows = [["", "A", "B", "B - A", "95% interval", "p"]]
    for name, (a, b, (difference, low, high), p_value) in comparisons:
        scores = _format_score(a.value), _format_score(b.value)
        rows.append(
            [name, *scores, f"{difference:+.4f}", f"{low:+.4f} to {high:+.4f}", _format_score(p_value)]
        )
    return align_columns(rows)


def format_analysis_table(result: Result) -> str:
    """Format a row for each error kind, with the first graphs that have it and its most frequent findings."""
    summaries = result.analysis()
    count_rows = [[kind, str(summary.errors), str(summary.sentences)] for kind, summary in summaries.items()]
    header, *lines = align_columns([["", "errors", "sentences"], *count_rows]).splitlines()
    rows = [[header, "first in", "most frequent (gold -> system)"]]
    for line, summary in zip(lines, summaries.values(), strict=True):
        graph_ids = [graph_id for graph_id, _ in summary.graphs[:_MAX_EXAMPLES]]
        frequent_findings = summary.findings.most_common(_MAX_EXAMPLES)
        examples = [f"{finding} ({count})" for finding, count in frequent_findings if str(finding)]
        rows.append([line, ", ".join(graph_ids), ", ".join(examples)])
    return "\n".join(map(str.rstrip, align_columns(rows, left_aligned_count=3).splitlines()))


def format_optimality_summary(result: Result) -> str:
    """Format the number of pairs that are proven optimal and, if some are not, the upper bound on F1."""
    pair_count, proven_count, bound = len(result.items), result.proven, result.bound
    prefix = f"{pair_count} pair(s), {sum(item.null for item in result.items)} without a system graph; "
    if bound is None:
        return f"{prefix}the scorer gives no bounds, and finished its search on {proven_count}"
    if proven_count == pair_count:
        return f"{prefix}all proven optimal"
    unproven_count = pair_count - proven_count
    return f"{prefix}{unproven_count} not proven optimal, so F1 is at most {bound.f1:.4f} (see --effort)"


def _format_score(value: float) -> str:
    return f"{value:.4f}"


def _format_counts(counts: Counts) -> list[str]:
    return [*map(str, counts), *map(_format_score, (counts.precision, counts.recall, counts.f1))]


def align_columns(rows: Sequence[Sequence[str]], left_aligned_count: int = 1) -> str:
    """Align the first `left_aligned_count` columns to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    row_format = "  ".join(
        f"{{:{'<' if index < left_aligned_count else '>'}{width}}}" for index, width in enumerate(widths)
    )
    return "\n".join(row_format.format(*row) for row in rows)
