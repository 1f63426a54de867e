"""Transfer learning: initializing a model from a trained one, with merged vocabularies."""

import logging
from collections.abc import Mapping
from typing import Any

import torch
from torch import nn

from mrp_suite.config import resolve_plugin
from mrp_suite.config.schema import TaskConfig
from mrp_suite.errors import ConfigError
from mrp_suite.neural.model import Model
from mrp_suite.neural.multitask_encoder import MultitaskEncoder
from mrp_suite.neural.parser import RowKeys

logger = logging.getLogger(__name__)


def find_source_task(source: Model, task_name: str, task_config: TaskConfig) -> str | None:
    """Return the name of a task of `source` with the same framework and parser, preferably `task_name`."""
    plugin_types = _get_plugin_types(task_config)
    matches = [
        name for name, other in source.settings.tasks.items() if _get_plugin_types(other) == plugin_types
    ]
    return task_name if task_name in matches else next(iter(matches), None)


def _get_plugin_types(task_config: TaskConfig) -> tuple[Any, Any]:
    return resolve_plugin("framework", task_config.framework)[0], resolve_plugin(
        "parser", task_config.parser
    )[0]


def extend_vocabulary(source: Model, task_name: str, task_config: TaskConfig, vocabulary: Any) -> Any:
    """Merge a task's `vocabulary` with that of the corresponding task of `source`, if there is one."""
    if (source_name := find_source_task(source, task_name, task_config)) is None:
        return vocabulary
    return source.tasks[source_name].parser.merge_vocabularies(source.vocabularies[source_name], vocabulary)


def copy_weights(source: Model, target: Model) -> None:
    """Copy all compatible weights from `source` to `target`, and log those that stay randomly initialized.

    Raises:
        ConfigError: The encoders are incompatible, or no task of `target` corresponds to one of `source`.
    """
    if not target.encoder.can_start_from(source.encoder):
        raise ConfigError(
            "initialize_from: that model has another encoder; "
            "model.encoder must have the same name, layers, pooling and kind of fine-tuning"
        )
    source_names = {
        name: find_source_task(source, name, task) for name, task in target.settings.tasks.items()
    }
    if not any(source_names.values()):
        raise ConfigError("initialize_from: that model has no task with the same framework and parser")
    missing_keys = _copy_module(source.scalar_mix, target.scalar_mix, "scalar_mix")
    if source.encoder.trainable:
        missing_keys += _copy_module(source.encoder, target.encoder, "encoder")
    if target.shared is not None:
        missing_keys += _copy_multitask_encoder(source.shared, target.shared, source_names)
    for name, source_name in source_names.items():
        if source_name is None:
            missing_keys.append(f"the task {name}")
        else:
            source_parser, target_parser = source.tasks[source_name].parser, target.tasks[name].parser
            row_keys = source_parser.get_row_keys(), target_parser.get_row_keys()
            missing_keys += _copy_module(source_parser, target_parser, name, row_keys)
    if missing_keys:
        logger.warning(
            f"Randomly initialized, as initialize_from has no matching weights: {', '.join(missing_keys)}"
        )


def _copy_multitask_encoder(
    source: MultitaskEncoder | None, target: MultitaskEncoder, source_names: Mapping[str, str | None]
) -> list[str]:
    """Copy like `_copy_module`, but match task-specific weights by `source_names` instead of by index."""
    if source is None:
        return ["shared"]
    missing_keys = _copy_module(source.shared_encoder, target.shared_encoder, "shared.shared_encoder")
    if target.task_embedding is not None:
        row_keys = (
            {"weight": source.task_names},
            {"weight": [source_names[name] for name in target.task_names]},
        )
        missing_keys += _copy_module(
            source.task_embedding or nn.Module(), target.task_embedding, "shared.task_embedding", row_keys
        )
    source_encoders: dict[str | None, nn.Module] = dict(
        zip(source.task_names, source.task_encoders, strict=False)
    )
    for name, target_encoder in zip(target.task_names, target.task_encoders, strict=False):
        prefix = f"shared.task_encoders.{name}"
        if source_names[name] in source_encoders:
            missing_keys += _copy_module(source_encoders[source_names[name]], target_encoder, prefix)
        else:
            missing_keys.append(prefix)
    return missing_keys


@torch.no_grad()
def _copy_module(
    source: nn.Module, target: nn.Module, prefix: str, row_keys: tuple[RowKeys, RowKeys] = ({}, {})
) -> list[str]:
    """Copy the tensors with equal names and shapes, and the rows with equal keys.

    Args:
        source: The trained module.
        target: The module to initialize.
        prefix: Precedes the returned keys.
        row_keys: The row keys of `source` and of `target`.

    Returns:
        The state-dict keys of `target` that have no counterpart in `source`.
    """
    source_state: Mapping[str, torch.Tensor] = source.state_dict()
    source_rows, target_rows = row_keys
    missing_keys = []
    for name, tensor in target.state_dict().items():
        if name in source_state and name in target_rows and source_state[name].shape[1:] == tensor.shape[1:]:
            key_to_index = {key: index for index, key in enumerate(source_rows[name])}
            target_to_source = {
                index: key_to_index[key] for index, key in enumerate(target_rows[name]) if key in key_to_index
            }
            tensor[list(target_to_source)] = source_state[name][list(target_to_source.values())]
        elif name in source_state and source_state[name].shape == tensor.shape:
            tensor.copy_(source_state[name])
        else:
            missing_keys.append(f"{prefix}.{name}")
    return missing_keys
