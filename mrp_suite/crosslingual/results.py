"""The records of `results.json`, and their Markdown tables with means over seeds."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean, stdev

from msgspec import Struct

from mrp_suite.utils.tables import format_markdown_table


class ScoreRecord(Struct):
    """An F1 score with its tuple counts."""

    f1: float
    gold: int
    system: int
    matched: int
    #: True for a part of a breakdown. Its counts are printed, because they may be small.
    is_part: bool


class ResultRecord(Struct):
    """The scores of one parser on one split."""

    recipe: str
    language: str
    split: str
    seed: int
    scores: dict[str, ScoreRecord]
    #: The `Projection.coverage` of the training graphs.
    coverage: dict[str, float]
    #: The training time.
    seconds: float


def format_results(records: Sequence[ResultRecord]) -> str:
    """Return Markdown with a table for each score and split, for node coverage, and for training time."""
    tables = {
        f"{score_name}, {split}": _format_table(
            [record for record in records if record.split == split], partial(_format_score, score_name)
        )
        for split in dict.fromkeys(record.split for record in records)
        for score_name in records[0].scores
    }
    if records_with_coverage := [record for record in records if record.coverage]:
        tables["Percent of nodes aligned, by stage"] = _format_table(records_with_coverage, _format_coverage)
    tables["Minutes of training"] = _format_table(records, _format_minutes)
    return "\n".join(f"### {title}\n\n{table}\n" for title, table in tables.items())


def _format_table(records: Sequence[ResultRecord], format_cell: Callable[[list[ResultRecord]], str]) -> str:
    """Format a table with a row for each recipe and a column for each language."""
    groups: dict[str, dict[str, list[ResultRecord]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        groups[record.recipe][record.language].append(record)
    languages = list(dict.fromkeys(record.language for record in records))
    rows = [
        [recipe, *(format_cell(row[language]) if language in row else "" for language in languages)]
        for recipe, row in groups.items()
    ]
    return format_markdown_table(["Recipe", *languages], rows)


def _format_score(score_name: str, records: list[ResultRecord]) -> str:
    scores = [record.scores[score_name] for record in records]
    percentages = [100 * score.f1 for score in scores]
    text = f"{fmean(percentages):.1f}" + (f" ± {stdev(percentages):.1f}" if len(percentages) > 1 else "")
    if scores[0].is_part:
        matched, system = fmean(score.matched for score in scores), fmean(score.system for score in scores)
        text += f" ({matched:.4g} right of {system:.4g}; {scores[0].gold} in gold)"
    return text


def _format_coverage(records: list[ResultRecord]) -> str:
    return ", ".join(f"{stage} {100 * fraction:.0f}" for stage, fraction in records[0].coverage.items())


def _format_minutes(records: list[ResultRecord]) -> str:
    return f"{fmean(record.seconds for record in records) / 60:.1f}"
