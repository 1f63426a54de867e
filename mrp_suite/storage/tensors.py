"""Safetensors files that record their format version."""

from pathlib import Path
from typing import NamedTuple

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save, save_file
from torch import Tensor, nn

from mrp_suite.storage.migrations import FORMAT_VERSION, check_format_version, migrate_weight_key
from mrp_suite.utils.files import write_atomically

_VERSION_KEY = "format_version"


class TensorFileHeader(NamedTuple):
    """The format version of a safetensors file, and all its metadata."""

    format_version: int
    metadata: dict[str, str]


def read_header(path: Path) -> TensorFileHeader:
    """Read the header of a safetensors file. A file without a version has version 1.

    Raises:
        ModelError: The version is newer than `FORMAT_VERSION`.
    """
    with safe_open(path, "pt") as file:
        metadata = file.metadata() or {}
    version = int(metadata.get(_VERSION_KEY, 1))
    check_format_version(version, path)
    return TensorFileHeader(version, metadata)


def save_tensors(tensors: dict[str, Tensor], path: Path, metadata: dict[str, str] | None = None) -> None:
    """Write `tensors` and `metadata` atomically, with the current format version.

    Raises:
        OSError: The file cannot be written.
    """
    try:
        with write_atomically(path) as temporary_path:
            save_file(tensors, temporary_path, {_VERSION_KEY: str(FORMAT_VERSION), **(metadata or {})})
    except SafetensorError as error:  # raised for a full disk too
        raise OSError(f"cannot write {path}: {error}") from error


def copy_state_dict(model: nn.Module) -> dict[str, Tensor]:
    """Return contiguous CPU copies of the model's parameters and buffers."""
    # safetensors rejects tensors that share memory, as tied embeddings and cuDNN's LSTM weights do.
    return {name: tensor.to("cpu", copy=True).contiguous() for name, tensor in model.state_dict().items()}


def save_weights(model: nn.Module, path: Path) -> None:
    """Write the model's state dict."""
    save_tensors(copy_state_dict(model), path)


def read_weights(path: Path, model: nn.Module) -> dict[str, Tensor]:
    """Read a state dict of any format version, with the keys that `model` has now."""
    weights = load_file(path)
    if read_header(path).format_version == 1:
        return {migrate_weight_key(key, model): tensor for key, tensor in weights.items()}
    return weights


def convert_to_float16(path: Path) -> bytes:
    """Return the contents of a safetensors file in float16, except for the tensors that would overflow."""
    tensors = load_file(path)
    for name, tensor in tensors.items():
        if tensor.is_floating_point() and tensor.half().isfinite().all():
            tensors[name] = tensor.half()
    return save(tensors, read_header(path).metadata or None)
