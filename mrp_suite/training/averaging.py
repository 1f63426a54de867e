"""Checkpoint averaging: the mean of the weights of the best epochs."""

from collections.abc import Sequence
from pathlib import Path

from torch import Tensor, nn

from mrp_suite.storage.run_directory import get_epoch_path
from mrp_suite.storage.tensors import read_weights


def average_epoch_weights(model: nn.Module, directory: Path, epochs: Sequence[int]) -> dict[str, Tensor]:
    """Return the mean of the state dicts of `model` that were saved in `directory` after `epochs`.

    A tensor that is not floating-point takes its value from the last of `epochs`.
    """
    means: dict[str, Tensor] = {}
    for count, epoch in enumerate(epochs, 1):
        for name, tensor in read_weights(get_epoch_path(directory, epoch), model).items():
            is_averaged = name in means and tensor.is_floating_point()
            means[name] = means[name].lerp(tensor, 1 / count) if is_averaged else tensor.clone()
    return means
