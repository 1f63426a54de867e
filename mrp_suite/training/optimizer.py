"""AdamW with parameter groups, a learning rate schedule, gradient clipping and an EMA of the weights."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any, NamedTuple

import torch
from torch import Tensor

from mrp_suite.config.schema import GroupConfig, OptimizerConfig, SchedulerConfig, TrainerConfig
from mrp_suite.errors import ConfigError
from mrp_suite.neural.model import Model

logger = logging.getLogger(__name__)

_EMA_KEY = "average"


def compute_lr_multiplier(schedule: SchedulerConfig, progress: float) -> float:
    """Return the fraction of the peak learning rate at `progress`, which runs from 0 to 1 over training."""
    if progress < schedule.cut_frac:
        fraction = progress / schedule.cut_frac
    elif schedule.type == "inverse_sqrt":
        fraction = (schedule.cut_frac / progress) ** 0.5
    else:
        fraction = 1.0 if schedule.type == "constant" else (1 - progress) / (1 - schedule.cut_frac)
    return (1 + fraction * (schedule.ratio - 1)) / schedule.ratio


class _NameGroup(NamedTuple):
    patterns: Sequence[str]
    config: GroupConfig
    names: list[str]


def _group_parameter_names(names: Iterable[str], settings: OptimizerConfig) -> list[_NameGroup]:
    """Partition `names`, bottom up: the rest of the encoder, the config's groups, and all others."""
    remaining = dict.fromkeys(names)

    def pop_group(patterns: Sequence[str], group_config: GroupConfig) -> _NameGroup:
        try:
            matches = [name for name in remaining if any(re.search(pattern, name) for pattern in patterns)]
        except re.error as error:
            raise ConfigError(f"trainer.optimizer.parameter_groups: {error.pattern!r}: {error}") from error
        for name in matches:
            del remaining[name]
        return _NameGroup(patterns, group_config, matches)

    configured_groups = [pop_group(patterns, config) for patterns, config in settings.parameter_groups]
    return [pop_group([r"^encoder\."], GroupConfig()), *configured_groups, pop_group([""], GroupConfig())]


def build_parameter_groups(model: Model, settings: OptimizerConfig) -> list[dict[str, Any]]:
    """Build the parameter groups of `torch.optim`, each with its `depth` below the top group.

    A configured group that spans the encoder and the heads is split into two with the same `depth`, because
    their default learning rates differ.

    Raises:
        ConfigError: A pattern is not a valid regular expression.
    """
    parameters = dict(model.named_parameters())
    name_groups = _group_parameter_names(parameters, settings)
    for group in name_groups[1:-1]:
        if not group.names:
            logger.warning(f"No trainable parameter matches the group {list(group.patterns)}.")
    name_groups = [group for group in name_groups if group.names]
    return [
        {
            "params": [parameters[name] for name in names],
            "lr": config.lr or (settings.encoder_lr if is_encoder else settings.lr),
            "weight_decay": settings.weight_decay if config.weight_decay is None else config.weight_decay,
            "depth": len(name_groups) - index - 1,
        }
        for index, (_, config, group_names) in enumerate(name_groups)
        for is_encoder, names in groupby(group_names, lambda name: name.startswith("encoder."))
    ]


class Optimizer:
    """Updates the parameters of `model` as `settings` specify."""

    def __init__(self, model: Model, settings: TrainerConfig) -> None:
        self.settings = settings
        groups = build_parameter_groups(model, settings.optimizer)
        schedule = settings.learning_rate_scheduler
        decay = schedule.decay_factor if schedule.discriminative_fine_tuning else 1.0
        self.peak_lrs = [group["lr"] * decay ** group["depth"] for group in groups]
        self.parameters: list[Tensor] = [parameter for group in groups for parameter in group["params"]]
        self.adamw = torch.optim.AdamW(groups, betas=settings.optimizer.betas, fused=True)
        #: Empty if `settings.moving_average` is 0.
        self.ema_parameters = [
            parameter.detach().clone() for parameter in self.parameters if settings.moving_average
        ]
        self._parameter_names = [name for name, _ in model.named_parameters()]

    def begin_epoch(self, epoch: int) -> None:
        """With gradual unfreezing, freeze all but the top `epoch` groups."""
        is_gradual = self.settings.learning_rate_scheduler.gradual_unfreezing
        for group in self.adamw.param_groups:
            for parameter in group["params"]:
                parameter.requires_grad_(not is_gradual or group["depth"] < epoch)

    @torch.no_grad()
    def step(self, step_index: int, progress: float) -> None:
        """Clip, apply and clear the gradients, and update the EMA.

        Args:
            step_index: The number of earlier steps.
            progress: The completed fraction of training, which determines the learning rate.
        """
        multiplier = compute_lr_multiplier(self.settings.learning_rate_scheduler, progress)
        for group, peak_lr in zip(self.adamw.param_groups, self.peak_lrs, strict=True):
            group["lr"] = peak_lr * multiplier
        torch.nn.utils.clip_grad_norm_(self.parameters, self.settings.grad_norm, foreach=True)
        self.adamw.step()
        self.adamw.zero_grad()
        # The decay warms up, so that the random initialization leaves the EMA quickly.
        decay = min(self.settings.moving_average, (1 + step_index) / (10 + step_index))
        if self.ema_parameters:
            torch._foreach_lerp_(self.ema_parameters, self.parameters, 1 - decay)

    @contextmanager
    def use_ema_weights(self) -> Iterator[None]:
        """Give the model the EMA weights, if there are any, inside the context."""
        self._swap_ema_weights()
        try:
            yield
        finally:
            self._swap_ema_weights()

    @torch.no_grad()
    def _swap_ema_weights(self) -> None:
        # In place, because cuDNN needs an LSTM's weights in one contiguous buffer.
        for ema_parameter, parameter in zip(self.ema_parameters, self.parameters, strict=False):
            value = parameter.clone()
            parameter.copy_(ema_parameter)
            ema_parameter.copy_(value)

    def get_state_tensors(self) -> dict[str, Tensor]:
        """Return the EMA and AdamW's state, keyed `INDEX.NAME`, where `INDEX` indexes `parameters`."""
        tensors = {f"{index}.{_EMA_KEY}": tensor for index, tensor in enumerate(self.ema_parameters)}
        for index, state in self.adamw.state_dict()["state"].items():
            tensors.update({f"{index}.{name}": tensor for name, tensor in state.items()})
        return tensors

    def load_state_tensors(self, tensors: Mapping[str, Tensor], stored_names: Mapping[str, str]) -> None:
        """Restore the result of `get_state_tensors`.

        Args:
            tensors: The saved state.
            stored_names: For each parameter name, the name that it had when `tensors` was saved. Names decide
                the groups, and so the indices.
        """
        names = self._parameter_names
        name_to_index = {stored_names[name]: index for index, name in enumerate(self._sort_by_group(names))}
        stored_order = self._sort_by_group(stored_names[name] for name in names)
        state: dict[int, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            stored_index, state_name = key.split(".")
            index = name_to_index[stored_order[int(stored_index)]]
            if state_name == _EMA_KEY:
                self.ema_parameters[index].copy_(tensor)
            else:
                state.setdefault(index, {})[state_name] = tensor
        self.adamw.load_state_dict({"state": state, "param_groups": self.adamw.state_dict()["param_groups"]})

    def _sort_by_group(self, names: Iterable[str]) -> list[str]:
        return [
            name for group in _group_parameter_names(names, self.settings.optimizer) for name in group.names
        ]
