"""Training one config with several random seeds."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from msgspec.structs import replace

from mrp_suite.config.schema import Config
from mrp_suite.errors import UsageError
from mrp_suite.runtime.distributed import DistributedContext
from mrp_suite.storage.archive import write_json
from mrp_suite.storage.run_directory import check_run_directory
from mrp_suite.training.run import train

SUMMARY_FILE = "seeds.json"


def train_seeds(
    config: Config,
    output_directory: Path,
    seeds: Sequence[int],
    *,
    distributed: DistributedContext,
    recover: bool = False,
    force: bool = False,
    dry_run: bool = False,
) -> dict[str, Any]:
    """Train into `output_directory/seed-N` for each seed, and summarize the best dev scores.

    The other arguments are those of `train`.

    Returns:
        The contents of `seeds.json` on the main process; for a dry run, the result of `train`.

    Raises:
        UsageError: `seeds` is invalid, or a seed's directory cannot be used. Nothing is trained then.
    """
    if len(set(seeds)) != len(seeds) or len(seeds) < 2 or not all(0 <= seed < 2**32 for seed in seeds):
        raise UsageError(f"seeds must be at least two distinct integers in [0, 2**32), got {list(seeds)}")
    runs = {seed: (replace(config, random_seed=seed), output_directory / f"seed-{seed}") for seed in seeds}

    def check_directories() -> None:
        for seed_config, directory in runs.values():
            check_run_directory(directory, seed_config, recover, force)

    distributed.broadcast_result(check_directories)
    metrics_by_seed = {}
    for seed, run in runs.items():
        metrics = train(*run, recover=recover, force=force, dry_run=dry_run, distributed=distributed)
        if dry_run:
            return metrics
        metrics_by_seed[seed] = metrics
    if not distributed.is_main_process:
        return {}
    summary = {
        "best_validation_f1": _summarize_scores(
            {seed: metrics["best_validation_f1"] for seed, metrics in metrics_by_seed.items()}
        ),
        "best_validation_f1_by_task": {
            task: _summarize_scores(
                {
                    seed: metrics["best_validation_f1_by_task"][task]
                    for seed, metrics in metrics_by_seed.items()
                }
            )
            for task in config.model.tasks
        },
    }
    write_json(output_directory / SUMMARY_FILE, summary)
    return summary


def _summarize_scores(scores: Mapping[int, float]) -> dict[str, Any]:
    return {
        "mean": fmean(scores.values()),
        "standard_deviation": stdev(scores.values()),
        "by_seed": {str(seed): score for seed, score in scores.items()},
    }
