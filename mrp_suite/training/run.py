"""The entry point of training: builds the model and its data from a config, and runs the trainer."""

import logging
import time
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from msgspec.structs import replace

from mrp_suite.config.schema import Config, ModelConfig
from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.neural.model import Model, build_vocabulary
from mrp_suite.runtime.devices import choose_device, translate_oom_error
from mrp_suite.runtime.distributed import SINGLE_PROCESS, DistributedContext
from mrp_suite.scoring import evaluate
from mrp_suite.storage.archive import load_model
from mrp_suite.storage.run_directory import CHECKPOINT_FILE, check_run_directory, initialize_run_directory
from mrp_suite.text.companion import Companion
from mrp_suite.text.glossary import Glossary, normalize_glossary, read_glossary
from mrp_suite.text.token_splitter import SplitWeights, TokenSplitter, train_token_splitter
from mrp_suite.training import transfer
from mrp_suite.training.corpora import TaskCorpora, read_task_corpora
from mrp_suite.training.optimizer import Optimizer
from mrp_suite.training.recovery import StoredRun, read_stored_run
from mrp_suite.training.task_data import TaskData, precompute_vectors, prepare_task_data
from mrp_suite.training.tensorboard import check_tensorboard_installed
from mrp_suite.training.trainer import Trainer
from mrp_suite.utils.hashing import compute_digest
from mrp_suite.utils.locking import lock_directory

logger = logging.getLogger(__name__)


@translate_oom_error(
    "smaller batches do not help, so choose a smaller encoder or parser, or drop the longest sentences"
)
def train(
    config: Config,
    output_directory: Path,
    *,
    recover: bool = False,
    force: bool = False,
    dry_run: bool = False,
    distributed: DistributedContext = SINGLE_PROCESS,
) -> dict[str, Any]:
    """Train a model.

    Args:
        config: The resolved config.
        output_directory: Receives the model, its checkpoint and its metrics.
        recover: If true, resume from the checkpoint in `output_directory`.
        force: If true, replace an existing run in `output_directory`.
        dry_run: If true, check the config and the data, and write nothing.
        distributed: The context of data-parallel training; every rank must call this function.

    Returns:
        The contents of `metrics.json` on the main process, and an empty dictionary on the others.
        A dry run returns the parameter count and the counts of graphs.

    Raises:
        UsageError: The config is invalid, or `output_directory` cannot be used.
        DataError: The training or dev data is malformed.
        ModelError: The encoder or checkpoint cannot be loaded, or training diverges or runs out of memory.
    """
    with ExitStack() as stack:
        if not dry_run:
            distributed.broadcast_result(lambda: stack.enter_context(lock_directory(output_directory)))
        distributed.broadcast_result(lambda: check_run_directory(output_directory, config, recover, force))
        return _run_training(config, output_directory, recover, force, dry_run, distributed)


def _run_training(
    config: Config,
    directory: Path,
    recover: bool,
    force: bool,
    dry_run: bool,
    distributed: DistributedContext,
) -> dict[str, Any]:
    start_time = time.monotonic()
    device = choose_device(config.trainer.device)
    if config.trainer.tensorboard:
        check_tensorboard_installed()
    torch.manual_seed(config.random_seed)
    stored_run = distributed.broadcast_result(lambda: read_stored_run(directory) if recover else None)
    with _suppress_duplicate_logs(distributed):
        model, task_data, data_digest = build_model_and_data(config, stored_run)
    _check_validation_metrics(config, task_data)
    distributed.check_ranks_equal(
        lambda: compute_digest([config, data_digest, model.vocabularies]), "config and data"
    )
    distributed.broadcast_parameters(model.to(device))
    # Before the directory is modified, so that invalid optimizer settings cannot destroy an earlier run.
    optimizer = Optimizer(model, config.trainer)
    if dry_run:
        return {
            "parameters": sum(parameter.numel() for parameter in model.parameters()),
            "training_graphs": {name: len(data.prepared_examples) for name, data in task_data.items()},
            "graphs_left_out": {name: data.skipped_ids for name, data in task_data.items()},
        }
    encoding_start_time = time.monotonic()
    precompute_vectors(model.eval(), task_data, calibrate=not config.initialize_from, distributed=distributed)
    encoding_seconds = time.monotonic() - encoding_start_time
    if distributed.is_main_process:
        initialize_run_directory(directory, config, force)
        if recover and not (directory / CHECKPOINT_FILE).exists():
            logger.info(f"{directory} has no checkpoint, so training starts from the beginning.")
    trainer = Trainer(config, model, optimizer, task_data, data_digest, directory, start_time, distributed)
    trainer.state.encoding_seconds += encoding_seconds
    return trainer.run()


def _check_validation_metrics(config: Config, task_data: Mapping[str, TaskData]) -> None:
    """Fail before the first epoch if a task's metric is unknown or does not apply to its graphs."""
    for name, data in task_data.items():
        if (metric := config.trainer.get_validation_metric(name)) != "mrp":
            sample = [graph for graph in data.dev.graphs if graph.nodes][:1]
            evaluate(sample, sample, metric)


@contextmanager
def _suppress_duplicate_logs(distributed: DistributedContext) -> Iterator[None]:
    """Disable warnings and lower levels on all ranks but 0."""
    previous_level = logging.root.manager.disable
    logging.disable(previous_level if distributed.is_main_process else logging.WARNING)
    try:
        yield
    finally:
        logging.disable(previous_level)


def build_model_and_data(
    config: Config, stored_run: StoredRun | None = None
) -> tuple[Model, dict[str, TaskData], str]:
    """Read the data of `config`, and build the initial model for it.

    Args:
        config: The resolved config.
        stored_run: The run to recover, which supplies the tokenizers and the vocabularies.

    Returns:
        The model, the data of each task, and a digest of that data.
    """
    tokenizers = stored_run.tokenizers if stored_run else None
    companion_paths = config.dataset_reader.companion_paths
    companion = Companion.load(*map(resolve_data_path, companion_paths)) if companion_paths else None
    source_model = load_model(config.initialize_from) if config.initialize_from else None
    glossary = _load_glossary(config.model, source_model)
    corpora = read_task_corpora(config, companion, glossary, tokenizers)
    tasks = {name: task.config for name, task in corpora.items()}
    examples = {
        name: [example for corpus in task.training for example in corpus.examples]
        for name, task in corpora.items()
    }
    split_weights = _build_split_weights(config.model, corpora, source_model)
    dev = {name: task.dev.with_split_tokens(TokenSplitter(split_weights)) for name, task in corpora.items()}
    data_digest = compute_digest([examples, dev])
    vocabularies = {name: build_vocabulary(task, examples[name]) for name, task in tasks.items()}
    if source_model is not None:
        vocabularies = {
            name: transfer.extend_vocabulary(source_model, name, tasks[name], vocabulary)
            for name, vocabulary in vocabularies.items()
        }
    is_vocabulary_stale = False
    if stored_run:
        stored_run.check_data(config, data_digest)
        stored_vocabularies = vocabularies | stored_run.vocabularies
        if is_vocabulary_stale := compute_digest(stored_vocabularies) != compute_digest(vocabularies):
            # The checkpoint's weights have a row for each of their entries.
            vocabularies = stored_vocabularies
    model = Model(
        replace(config.model, tasks=tasks, glossary=glossary or None, token_cuts=split_weights or False),
        vocabularies,
        source_model.encoder_directory if source_model and config.model.encoder.get("bundled") else None,
        tokenizers,
    )
    if source_model is not None:
        transfer.copy_weights(source_model, model)
        if config.model.encoder.get("bundled"):
            # An extracted archive, from which the encoder reads, is deleted with the model that owns it.
            weakref.finalize(model, id, source_model)
    task_data = {
        name: prepare_task_data(task, corpora[name].training, dev[name], is_vocabulary_stale)
        for name, task in model.tasks.items()
    }
    return model, task_data, data_digest


def _load_glossary(model_config: ModelConfig, source_model: Model | None) -> Glossary:
    glossary = model_config.glossary or (source_model.glossary if source_model else {})
    if isinstance(glossary, str):
        return read_glossary(resolve_data_path(glossary))
    return normalize_glossary(glossary)


def _build_split_weights(
    model_config: ModelConfig, corpora: Mapping[str, TaskCorpora], source_model: Model | None
) -> SplitWeights:
    """Return the token splitter's weights: the source model's, overridden by configured or trained ones."""
    if model_config.token_cuts is True:
        weights = train_token_splitter(
            pair
            for task in corpora.values()
            for corpus in task.training
            for pair in zip(*corpus.source, strict=True)
        )
    else:
        weights = model_config.token_cuts or {}
    return (source_model.token_splitter.weights if source_model else {}) | weights
