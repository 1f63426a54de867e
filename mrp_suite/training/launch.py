"""One whole training or oracle run, from the name of a config to its output."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from mrp_suite import formats
from mrp_suite.config.loading import load_config, override_language, resolve_config
from mrp_suite.formats.conversion import log_dropped_counts
from mrp_suite.formats.path_checks import check_data_paths, check_not_overwriting
from mrp_suite.graph import Graph
from mrp_suite.graph.model import get_failure_reason
from mrp_suite.inference.outputs import OutputSummary, check_output_replacement
from mrp_suite.runtime.distributed import init_distributed
from mrp_suite.text.companion import Companion
from mrp_suite.training.continuation import read_training_config
lazy from mrp_suite.training.oracle import reconstruct_file
lazy from mrp_suite.training.run import train
lazy from mrp_suite.training.seeds import train_seeds


def launch_training(
    config_name: str,
    output_directory: Path,
    *,
    overrides: Sequence[str] = (),
    train_paths: Sequence[str] = (),
    dev_paths: Sequence[str] = (),
    companion_paths: Sequence[str] = (),
    language: str | None = None,
    skip_invalid: bool = False,
    seeds: Sequence[int] = (),
    **options: bool,
) -> dict[str, Any] | None:
    """Load a config, join the process group if `torchrun` started this process, and train.

    Args:
        config_name: A config file, a built-in name, or a saved model to continue from.
        output_directory: The run directory.
        overrides: JSON objects that override the config; the following arguments override them in turn.
        train_paths: If not empty, replaces `train_data_path`.
        dev_paths: If not empty, replaces `validation_data_path`.
        companion_paths: If not empty, replaces `dataset_reader.companion`.
        language: If set, replaces the language of the tasks.
        skip_invalid: If true, log and skip malformed graphs.
        seeds: If not empty, train once with each; see `train_seeds`.
        **options: `recover`, `force` and `dry_run`; see `train`.

    Returns:
        The metrics without the per-epoch history on rank 0, and None on other ranks.
    """
    paths_by_key = {
        "train_data_path": train_paths,
        "validation_data_path": dev_paths,
        "dataset_reader.companion": companion_paths,
    }
    path_overrides = {
        key: paths[0] if len(paths) == 1 else list(paths) for key, paths in paths_by_key.items() if paths
    }
    reader_overrides = {"dataset_reader.skip_invalid": True} if skip_invalid else {}
    config = override_language(
        resolve_config(read_training_config(config_name), *overrides, path_overrides, reader_overrides),
        language,
    )
    with init_distributed(config.trainer.device) as distributed:
        if seeds:
            metrics = train_seeds(config, output_directory, seeds, distributed=distributed, **options)
        else:
            metrics = train(config, output_directory, distributed=distributed, **options)
    if not distributed.is_main_process:
        return None
    return {key: value for key, value in metrics.items() if key != "history"}


def launch_oracle(
    config_name: str,
    input_path: str,
    output_path: str,
    *,
    language: str | None = None,
    companion_paths: Sequence[str] = (),
    input_format: str | None = None,
    output_format: str | None = None,
) -> None:
    """Write the graphs that the oracle of a config's parser reconstructs from gold graphs.

    Args:
        config_name: A config file or a built-in name.
        input_path: The gold graphs.
        output_path: A file, a directory or `-`.
        language: If set, replaces the language of the tasks.
        companion_paths: Files of tokens, lemmas and tags.
        input_format: Detected by default.
        output_format: Inferred from `output_path` by default.

    Raises:
        DataError: If a sentence exceeds the length limit. Its graph is empty, and the output is complete;
            but if all sentences exceed it, an existing output is kept.
    """
    check_not_overwriting(output_path, config_name)
    check_data_paths(output_path, input_path, *companion_paths)
    config = load_config(config_name, {"dataset_reader.format": input_format} if input_format else {})
    companion = Companion.load(*companion_paths) if companion_paths else None
    summary = OutputSummary()

    def count_graphs(graphs: Iterable[Graph]) -> Iterator[Graph]:
        for graph in graphs:
            summary.graph_count += 1
            summary.failure_count += get_failure_reason(graph) is not None
            yield graph
        check_output_replacement(summary, output_path)

    graphs = reconstruct_file(input_path, override_language(config, language), companion)
    log_dropped_counts(formats.write(count_graphs(graphs), output_path, output_format))
    summary.raise_for_failures()
