"""One table of the scores of several systems, as text, Markdown or LaTeX."""

from collections.abc import Sequence

from mrp_suite.scoring.metric import ALL
from mrp_suite.scoring.result import Result
from mrp_suite.scoring.significance import Interval
from mrp_suite.scoring.tables import align_columns, format_group_name
lazy from mrp_suite.utils.tables import format_text_table

TABLE_FORMATS = ("text", "markdown", "latex")

_LATEX_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        # After `\\`, a bracket or a star would be read as its argument.
        **{character: f"{{{character}}}" for character in "[*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def format_system_table(
    names: Sequence[str], results: Sequence[Result], intervals: Sequence[Interval], table_format: str
) -> str:
    """Format a row for each system: F1 by part or by framework and language, and the overall scores.

    Args:
        names: The systems' names.
        results: Their results on the same gold graphs.
        intervals: The 95% interval of each system's F1; empty for no such column.
        table_format: One of `TABLE_FORMATS`.
    """
    if len(results[0].groups) > 1:
        columns = {format_group_name(key): [r.groups[key].f1 for r in results] for key in results[0].groups}
    else:
        columns = {
            part: [result.counts[part].f1 for result in results]
            for part in results[0].counts
            if part != ALL and any(any(result.counts[part]) for result in results)
        }
    columns["precision"] = [result.precision for result in results]
    columns["recall"] = [result.recall for result in results]
    columns["F1"] = [result.f1 for result in results]
    cells = {header: [f"{score:.4f}" for score in scores] for header, scores in columns.items()}
    if intervals:
        cells["95% interval"] = [f"{low:.4f} to {high:.4f}" for _, low, high in intervals]
    rows = [["system", *cells], *map(list, zip(names, *cells.values(), strict=True))]
    if table_format == "latex":
        return _format_latex_table(rows)
    return format_text_table(*rows) if table_format == "markdown" else align_columns(rows)


def _format_latex_table(rows: Sequence[Sequence[str]]) -> str:
    header, *body = (" & ".join(cell.translate(_LATEX_ESCAPES) for cell in row) + r" \\" for row in rows)
    column_types = "l" + "r" * (len(rows[0]) - 1)
    lines = [rf"\begin{{tabular}}{{{column_types}}}", r"\hline", header, r"\hline", *body, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}"])
