"""The main functions of the Python API. Only `load` and `train` import torch."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mrp_suite.errors import UsageError
from mrp_suite.utils.files import PathLike
from mrp_suite.utils.languages import normalize_language_code
lazy from mrp_suite.formats import read, write
lazy from mrp_suite.inference.predictor import Predictor
lazy from mrp_suite.scoring import evaluate
lazy from mrp_suite.training.launch import launch_training

__all__ = ["evaluate", "load", "read", "train", "write"]


def load(model: PathLike, device: str | None = None) -> Predictor:
    """Load a trained model for prediction.

    Args:
        model: The directory that `mrp train` wrote, its `model.tar.gz`, a starter model such as
            `ucca-eng`, or `hf://OWNER/NAME[@REVISION]`.
        device: `cpu`, `cuda`, `cuda:1`, ...; by default a GPU if one is available.

    Raises:
        ModelError: If the model is missing, damaged, or has a newer format version.
    """
    return Predictor.from_path(model, device)


def train(
    config: PathLike,
    output_directory: PathLike,
    *,
    train: PathLike | Sequence[PathLike] = (),
    dev: PathLike | Sequence[PathLike] = (),
    companion: PathLike | Sequence[PathLike] = (),
    overrides: Mapping[str, Any] | None = None,
    language: str | None = None,
    **options: Any,
) -> dict[str, Any] | None:
    """Train a model, as `mrp train` does.

    Args:
        config: A config file, a built-in name such as `tupa/ucca-eng`, or a model to continue from.
        output_directory: Receives the model, which `load` accepts.
        train: Files of training graphs, instead of the config's.
        dev: Files of dev graphs, instead of the config's.
        companion: Files of tokens, lemmas and tags.
        overrides: Values for nested or dotted keys of the config.
        language: The language of the graphs.
        **options: The command's other options, such as `recover`, `force`, `dry_run` and `skip_invalid`.

    Returns:
        The metrics that the command prints; None on the ranks other than 0 under `torchrun`.

    Raises:
        MrpError: The config, the data, the encoder or `output_directory` cannot be used.
    """
    return launch_training(
        os.fspath(config),
        Path(output_directory),
        overrides=[json.dumps(dict(overrides or {}), default=os.fspath)],
        train_paths=_list_paths(train),
        dev_paths=_list_paths(dev),
        companion_paths=_list_paths(companion),
        language=normalize_language_code(language),
        **options,
    )


def _list_paths(paths: PathLike | Sequence[PathLike]) -> list[str]:
    items: Sequence[Any] = paths if isinstance(paths, list | tuple) else [paths]
    if not all(isinstance(item, str | os.PathLike) for item in items):
        raise UsageError(
            f"expected a path or a list of paths, got {paths!r:.60}; `write` saves graphs to a file"
        )
    return list(map(os.fspath, items))
