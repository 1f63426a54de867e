import math

import pytest

from mrp_suite.visualization.learning_curves import plot_learning_curves, write_learning_curves
from support.visualization import find_svg_texts

pytestmark = pytest.mark.slow  # importing matplotlib


def build_epoch_record(epoch, loss, **f1_by_task):
    mean_f1 = sum(f1_by_task.values()) / len(f1_by_task)
    return {
        "epoch": epoch,
        "training_loss": loss,
        "validation_f1": mean_f1,
        "validation_f1_by_task": f1_by_task,
    }


def test_figure_has_a_curve_for_the_loss_each_task_and_their_mean():
    history = [
        build_epoch_record(1, 3, a=0.25, b=0.75),
        build_epoch_record(2, math.nan, a=0.5, b=1.0),
        build_epoch_record(3, 1, a=0.0, b=0.5),
    ]
    loss_axes, f1_axes = plot_learning_curves(history).axes
    assert [line.get_xydata().tolist() for line in loss_axes.lines] == [[[1, 3], [3, 1]]]
    labels = [text.get_text() for text in f1_axes.get_legend().get_texts()]
    assert {label: list(line.get_ydata()) for label, line in zip(labels, f1_axes.lines, strict=True)} == {
        "a": [0.25, 0.5, 0.0],
        "b": [0.75, 1.0, 0.5],
        "mean": [0.5, 0.75, 0.25],
    }
    assert f1_axes.get_title() == "dev F1: best 0.7500, after epoch 2"


@pytest.mark.parametrize(
    "history", [[], [build_epoch_record(1, 0.0, a=0.0)], [build_epoch_record(1, None, a=1.0)]]
)
def test_history_of_at_most_one_epoch_is_written(tmp_path, history):
    write_learning_curves(history, tmp_path / "curves.svg")
    assert "training loss" in find_svg_texts((tmp_path / "curves.svg").read_bytes())


@pytest.mark.filterwarnings("error")
def test_svg_is_reproducible_and_has_task_names_verbatim(tmp_path):
    f1_by_task = dict.fromkeys([r"$\x$", "_private", "<b>&", "中文"], 0.5)
    paths = tmp_path / "first.svg", tmp_path / "second.svg"
    for path in paths:
        write_learning_curves([build_epoch_record(1, 2.0, **f1_by_task)], path)
    assert f1_by_task.keys() <= set(find_svg_texts(paths[0].read_bytes()))
    assert paths[0].read_bytes() == paths[1].read_bytes()
