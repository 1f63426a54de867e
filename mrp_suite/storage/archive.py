"""Saved models: a directory, or the same files as `model.tar.gz`. Nothing in them is pickled."""

import tarfile
import tempfile
import weakref
from io import BytesIO
from pathlib import Path
from shutil import rmtree
from typing import Any

import msgspec
from safetensors import SafetensorError

from mrp_suite.config.schema import ModelConfig
from mrp_suite.errors import ConfigError, DataError, ModelError
from mrp_suite.graph.confidence import Calibration
from mrp_suite.neural.model import Model, choose_tokenizers
from mrp_suite.storage.bundled import list_bundled_models
from mrp_suite.storage.hub import download_model_file, is_hub_name
from mrp_suite.storage.lexicons import read_lexicons, write_lexicons
from mrp_suite.storage.migrations import FORMAT_VERSION, check_format_version, migrate_vocabularies
from mrp_suite.storage.tensors import convert_to_float16, read_weights
from mrp_suite.text.tokenizer_spec import TokenizerSpec, choose_unrecorded_spec
from mrp_suite.utils.files import PathLike, extract_tar, write_atomically, write_directory_atomically

DESCRIPTION_FILE = "model.json"
VOCABULARY_FILE = "vocabulary.json"
LEXICONS_FILE = "lexicons.json.bz2"
WEIGHTS_FILE = "weights.safetensors"
ENCODER_DIRECTORY = "encoder"
ARCHIVE_FILE = "model.tar.gz"
#: The contents of an archive.
MODEL_FILES = (DESCRIPTION_FILE, VOCABULARY_FILE, LEXICONS_FILE, WEIGHTS_FILE, ENCODER_DIRECTORY)
# Limits on extraction, because an archive may be untrusted.
MAX_BYTES = 20 * 10**9
MAX_MEMBERS = 1000


class _Versioned(msgspec.Struct):
    format_version: int


class ModelDescription(_Versioned):
    """The contents of `model.json`."""

    model: ModelConfig
    #: By language. Optional in format 1.
    tokenizers: dict[str, TokenizerSpec] | None = None
    #: By framework; written by `mrp calibrate`.
    calibration: dict[str, Calibration] = {}

    def get_tokenizers(self) -> dict[str, TokenizerSpec]:
        """Return the tokenizers that the model was trained with, by language."""
        return self.tokenizers or choose_tokenizers(self.model, choose_unrecorded_spec)

    def migrate_vocabularies(self, vocabularies: dict[str, Any]) -> dict[str, Any]:
        """Convert the contents of the model's `vocabulary.json` to the current format."""
        return migrate_vocabularies(vocabularies, self.model) if self.format_version == 1 else vocabularies


def write_json(path: Path, value: Any, indent: int = 2) -> None:
    """Write `value` atomically as JSON; a negative `indent` omits all whitespace."""
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(msgspec.json.format(msgspec.json.encode(value), indent=indent) + b"\n")


def save_description(model: Model, directory: Path) -> None:
    """Write the files that training does not change: all but the weights."""
    with write_directory_atomically(directory / ENCODER_DIRECTORY) as temporary_directory:
        encoder_section = {**model.settings.encoder, **model.encoder.export(temporary_directory)}
    write_lexicons(model.lexicons, directory / LEXICONS_FILE)
    # Before the format version: vocabularies that are newer than it can be read, but older ones cannot.
    write_json(directory / VOCABULARY_FILE, model.vocabularies, indent=-1)
    model_config = msgspec.structs.replace(model.settings, encoder=encoder_section)
    write_json(directory / DESCRIPTION_FILE, ModelDescription(FORMAT_VERSION, model_config, model.tokenizers))


def read_description(directory: Path, source_path: Path | None = None) -> ModelDescription:
    """Read `model.json` in `directory`, which was extracted from `source_path` if that is given.

    Raises:
        ModelError: The format version is newer than `FORMAT_VERSION`.
        ValueError: The file is malformed.
    """
    content = (directory / DESCRIPTION_FILE).read_bytes()
    version = msgspec.json.decode(content, type=_Versioned).format_version
    check_format_version(version, source_path or directory)
    return msgspec.json.decode(content, type=ModelDescription)


def pack_archive(directory: Path, compact: bool = False, compression_level: int | None = None) -> None:
    """Pack the model in `directory` as its `model.tar.gz`; if `compact`, with float16 weights."""
    # Weights barely compress, so the fastest level is almost as small.
    compression_level = compression_level or (9 if compact else 1)
    with (
        write_atomically(directory / ARCHIVE_FILE) as temporary_path,
        tarfile.open(temporary_path, "w:gz", compresslevel=compression_level) as archive,
    ):
        for name in MODEL_FILES:
            if name == WEIGHTS_FILE and compact:
                member = _clear_owner(archive.gettarinfo(directory / name, name))
                member.size = len(content := convert_to_float16(directory / name))
                archive.addfile(member, BytesIO(content))
            elif (directory / name).exists():
                archive.add(directory / name, name, filter=_clear_owner)


def _clear_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def unpack_archive(path: Path, output_directory: Path) -> None:
    """Extract a model archive.

    Raises:
        ModelError: The archive is corrupt, exceeds the limits, or has a member that is not a regular file or
            directory inside `output_directory`.
    """
    try:
        extract_tar(path, output_directory, max_bytes=MAX_BYTES, max_members=MAX_MEMBERS)
    except DataError as error:
        raise ModelError(f"cannot extract the model {path}: {error.cause}") from error


def load_model(path: PathLike) -> Model:
    """Load a saved model of any format version, on the CPU.

    Args:
        path: A run directory, a model archive, the name of a starter model, or `hf://OWNER/NAME`.

    Raises:
        ModelError: The model is missing, corrupt, too new, or needs a plugin that is not installed.
    """
    path = resolve_model_path(path)
    if path.is_dir():
        return load_directory(path, path)
    directory = Path(tempfile.mkdtemp(prefix="mrp-model-"))
    try:
        unpack_archive(path, directory)
        model = load_directory(directory, path)
    except BaseException:
        rmtree(directory)
        raise
    # A bundled encoder reads its files on first use.
    weakref.finalize(model, rmtree, directory, ignore_errors=True)
    return model


def resolve_model_path(name: PathLike) -> Path:
    """Prefer a local model to a starter model of the same name, and that to any other directory."""
    if is_hub_name(name):
        return download_model_file(name, ARCHIVE_FILE)
    path = Path(name).expanduser()
    is_local_model = path.is_file() or any(
        (path / file).exists() for file in (DESCRIPTION_FILE, WEIGHTS_FILE, ARCHIVE_FILE)
    )
    if not is_local_model and isinstance(name, str) and name in list_bundled_models():
        return list_bundled_models()[name]
    if not path.exists():
        names = ", ".join(list_bundled_models())
        raise ModelError(f"there is no model at {path}; the starter models are {names}")
    return path


def load_directory(directory: Path, source_path: Path) -> Model:
    """Load the files in `directory`, which came from `source_path`; see `load_model`."""
    for file in (DESCRIPTION_FILE, VOCABULARY_FILE, WEIGHTS_FILE):
        if not (directory / file).is_file():
            raise ModelError(f"{source_path} is not a trained model: it has no {file}")
    try:
        description = read_description(directory, source_path)
        stored_vocabularies = msgspec.json.decode((directory / VOCABULARY_FILE).read_bytes())
        model = Model(
            description.model,
            description.migrate_vocabularies(stored_vocabularies),
            directory / ENCODER_DIRECTORY,
            description.get_tokenizers(),
            read_lexicons(directory / LEXICONS_FILE),
        )
        model.stored_vocabularies = stored_vocabularies
        model.calibration = description.calibration
        model.load_state_dict(read_weights(directory / WEIGHTS_FILE, model))
    except ConfigError as error:
        raise ModelError(
            f"{source_path} needs a plugin or a setting that is not installed (--include-package): {error}"
        ) from error
    except (SafetensorError, ValueError, LookupError, TypeError, RuntimeError) as error:
        raise ModelError(f"the model {source_path} is damaged: {str(error).splitlines()[0]}") from error
    return model
