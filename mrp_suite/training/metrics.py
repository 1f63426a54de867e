"""A run's `metrics.json` and learning curves."""

from pathlib import Path
from typing import Any

import msgspec

from mrp_suite.storage.archive import write_json
from mrp_suite.storage.run_directory import CURVES_FILE, METRICS_FILE
from mrp_suite.training.checkpoint import TrainerState
from mrp_suite.visualization.learning_curves import write_learning_curves


def write_metrics(
    directory: Path, state: TrainerState, seconds: float, **extra_metrics: Any
) -> dict[str, Any]:
    """Write the metrics and the learning curves to `directory`, and return the metrics.

    Args:
        directory: The run directory.
        state: The state after at least one epoch.
        seconds: The duration of the run so far.
        extra_metrics: Further entries of `metrics.json`.
    """
    history = msgspec.to_builtins(state.history)
    metrics = {
        "best_epoch": state.best_record.epoch,
        "best_validation_f1": state.best_record.validation_f1,
        "best_validation_f1_by_task": state.best_record.validation_f1_by_task,
        **({"initial_validation_f1": state.initial_record.validation_f1} if state.initial_record else {}),
        "training_epochs": len(history),
        "training_seconds": seconds,
        "encoding_seconds": round(state.encoding_seconds, 1),
        **extra_metrics,
        "history": history,
    }
    write_json(directory / METRICS_FILE, metrics)
    write_learning_curves(history, directory / CURVES_FILE)
    return metrics
