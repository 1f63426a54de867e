"""Plotting a training run's loss and validation F1 by epoch."""

import math
import warnings
from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

lazy import matplotlib
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from matplotlib.lines import Line2D
lazy from matplotlib.ticker import MaxNLocator

from mrp_suite.utils.files import write_text
from mrp_suite.visualization.figure import TEXT_COLOR
from mrp_suite.visualization.text import measure_text_width, sanitize_text

# Okabe and Ito's palette, which color-blind readers can distinguish.
_TASK_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_TASK_STYLES = [(color, line_style) for line_style in ("-", "--", ":") for color in _TASK_COLORS]
# In inches; the width is that of both axes with their margins.
_AXES_WIDTH, _MIN_HEIGHT = 9.0, 3.6
_POINTS_PER_INCH = 72
# Text stays selectable, and equal histories give equal files.
_SVG_SETTINGS: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "learning-curves"}


def plot_learning_curves(history: Sequence[Mapping[str, Any]]) -> Figure:
    """Plot the training loss, and the validation F1 of each task and their mean.

    Args:
        history: The `history` of a run's `metrics.json`. Values that are None or not finite are skipped.

    Returns:
        A matplotlib figure with two axes. It is not registered with pyplot.
    """
    figure = Figure()
    loss_axes, f1_axes = figure.subplots(1, 2)
    _plot_curve(loss_axes, _select_finite({record["epoch"]: record["training_loss"] for record in history}))
    loss_axes.set_title("training loss")

    task_names = list(dict.fromkeys(name for record in history for name in record["validation_f1_by_task"]))
    lines, labels = [], list(map(sanitize_text, task_names))
    if len(task_names) > 1:
        for name, (color, line_style) in zip(task_names, cycle(_TASK_STYLES)):
            task_f1 = {record["epoch"]: record["validation_f1_by_task"].get(name) for record in history}
            lines.append(_plot_curve(f1_axes, _select_finite(task_f1), color, line_style))
        labels.append("mean")
    mean_f1 = _select_finite({record["epoch"]: record["validation_f1"] for record in history})
    lines.append(_plot_curve(f1_axes, mean_f1))
    title = "dev F1"
    if mean_f1:
        best_epoch = max(mean_f1, key=mean_f1.__getitem__)
        title += f": best {mean_f1[best_epoch]:.4f}, after epoch {best_epoch}"
    f1_axes.set_title(title)
    if labels:
        legend = f1_axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)  # a task name may contain `$`

    for axes in (loss_axes, f1_axes):
        axes.set_xlabel("epoch")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        axes.grid(axis="y", alpha=0.3)
    _set_figure_size(figure, labels)
    return figure


def write_learning_curves(history: Sequence[Mapping[str, Any]], path: Path) -> None:
    """Write `plot_learning_curves(history)` to `path` as SVG, atomically."""
    with matplotlib.rc_context(_SVG_SETTINGS), warnings.catch_warnings(), write_text(path) as stream:
        # The viewer's fonts render the text, so it does not matter that matplotlib's lack a script.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        plot_learning_curves(history).savefig(stream, format="svg", metadata={"Date": None, "Creator": None})


def _set_figure_size(figure: Figure, legend_labels: Sequence[str]) -> None:
    """Reserve space for the legend. A layout engine would double the time that each epoch spends here."""
    legend_width = 0.8 + max(map(measure_text_width, legend_labels), default=0) / _POINTS_PER_INCH
    width, height = _AXES_WIDTH + legend_width, max(_MIN_HEIGHT, 0.8 + 0.22 * len(legend_labels))
    figure.set_size_inches(width, height)
    figure.subplots_adjust(
        left=0.7 / width, right=_AXES_WIDTH / width, bottom=0.55 / height, top=1 - 0.4 / height
    )


def _select_finite(values: Mapping[int, float | None]) -> dict[int, float]:
    # JSON has no NaN, so a file stores it as null.
    return {epoch: value for epoch, value in values.items() if value is not None and math.isfinite(value)}


def _plot_curve(
    axes: Axes, values: Mapping[int, float], color: str = TEXT_COLOR, line_style: str = "-"
) -> Line2D:
    [line] = axes.plot(list(values), list(values.values()), color=color, linestyle=line_style, marker=".")
    return line
