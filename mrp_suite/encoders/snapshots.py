"""Loading a downloaded BERT-like encoder without Transformers, whose import takes longer than PyTorch's.

Transformers derives a config and a tokenizer from a repository's files by rules that vary with its version.
The first load therefore goes through Transformers and caches both; the weights stay in the hub's cache.
"""

from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import msgspec
from huggingface_hub import constants
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from mrp_suite.encoders.bert import BertConfig
from mrp_suite.encoders.subwords import SerializedTokenizer
from mrp_suite.utils.directories import get_cache_directory
from mrp_suite.utils.files import write_atomically
from mrp_suite.utils.hashing import compute_digest

_WEIGHTS_FILE = "model.safetensors"
# The checkpoints of models with a task head prefix the encoder's weights with one of these.
_WEIGHT_PREFIXES = ("bert.", "roberta.")
_LEGACY_SUFFIXES = {"LayerNorm.gamma": "LayerNorm.weight", "LayerNorm.beta": "LayerNorm.bias"}


class EncoderDescription(msgspec.Struct, frozen=True):
    """The config and the tokenizer as Transformers resolved them."""

    config: BertConfig
    tokenizer: SerializedTokenizer


class Snapshot:
    """The files of one commit of a repository, in the hub's cache."""

    def __init__(self, weights_path: Path) -> None:
        self.weights_path = weights_path
        directory = weights_path.parent
        file_names = sorted(file.name for file in directory.iterdir())
        digest = compute_digest([str(directory), file_names, version("transformers"), version("tokenizers")])
        self._description_path = get_cache_directory() / "encoders" / f"{digest}.msgpack"

    @classmethod
    def find(cls, repository: str, commit: str) -> Snapshot | None:
        """Return the snapshot if its safetensors weights are downloaded. This makes no request."""
        # The cache's documented layout; `try_to_load_from_cache` would import the HTTP client.
        directory_name = constants.REPO_ID_SEPARATOR.join(["models", *repository.split("/")])
        path = Path(constants.HF_HUB_CACHE, directory_name, "snapshots", commit, _WEIGHTS_FILE)
        return cls(path) if path.is_file() else None

    def read_description(self) -> EncoderDescription | None:
        """Return the cached description, or None if it is absent or corrupt."""
        try:
            return msgspec.msgpack.decode(self._description_path.read_bytes(), type=EncoderDescription)
        except OSError, ValueError:
            return None

    def write_description(self, description: EncoderDescription) -> None:
        """Cache `description`. A read-only cache only makes later loads slower, so it is no error."""
        with suppress(OSError):
            self._description_path.parent.mkdir(parents=True, exist_ok=True)
            with write_atomically(self._description_path) as temporary_path:
                temporary_path.write_bytes(msgspec.msgpack.encode(description))

    def read_weights(self) -> dict[str, Tensor]:
        """Map the weights into memory under the names of `BertModel`; empty if the file is unreadable."""
        try:
            return {_normalize_name(name): tensor for name, tensor in load_file(self.weights_path).items()}
        except OSError, SafetensorError:
            return {}


def _normalize_name(name: str) -> str:
    for prefix in _WEIGHT_PREFIXES:
        name = name.removeprefix(prefix)
    for legacy_suffix, suffix in _LEGACY_SUFFIXES.items():
        name = name.replace(legacy_suffix, suffix)
    return name
