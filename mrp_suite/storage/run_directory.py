"""The output directory of a training run."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from shutil import rmtree
from typing import Any

import msgspec

from mrp_suite.config.loading import resolve_config
from mrp_suite.config.schema import Config
from mrp_suite.errors import UsageError
from mrp_suite.storage import archive
from mrp_suite.utils.files import remove_temporary_files
from mrp_suite.utils.locking import is_empty_directory

CONFIG_FILE = "config.json"
METRICS_FILE = "metrics.json"
CHECKPOINT_FILE = "checkpoint.safetensors"
CURVES_FILE = "curves.svg"
TENSORBOARD_DIRECTORY = "tensorboard"
_EPOCH_FILE_GLOB = "epoch-*.safetensors"
_MARKER_FILE = ".mrp-run"
# safetensors writes through its own temporary file, which remains if the process is killed.
_SAFETENSORS_TEMPORARY_GLOB = ".tmp??????"
# In deletion order: a checkpoint must never exist without the config that --recover compares with.
_RUN_FILES = (
    CHECKPOINT_FILE,
    CONFIG_FILE,
    METRICS_FILE,
    CURVES_FILE,
    archive.DESCRIPTION_FILE,
    archive.VOCABULARY_FILE,
    archive.LEXICONS_FILE,
    archive.WEIGHTS_FILE,
    archive.ARCHIVE_FILE,
)
# These affect only the duration, the device and the logs of a run.
_KEYS_CHANGEABLE_ON_RECOVERY = {
    "trainer.num_epochs",
    "trainer.max_steps",
    "trainer.patience",
    "trainer.device",
    "trainer.checkpoint_seconds",
    "trainer.tensorboard",
}


def check_run_directory(directory: Path, config: Config, recover: bool, force: bool) -> None:
    """Check, without modifying it, that a run with `config` may write to `directory`.

    Args:
        directory: The output directory, which need not exist.
        config: The new run's config.
        recover: Whether an existing run is to be resumed.
        force: Whether an existing run is to be replaced.

    Raises:
        UsageError: `directory` contains other files, or a run that these arguments cannot resume or replace.
    """
    if recover and force:
        raise UsageError("--recover and --force are mutually exclusive")
    if directory.exists() and not directory.is_dir():
        raise UsageError(f"{directory} is a file; expected a directory")
    if is_empty_directory(directory):
        return
    if not (directory / _MARKER_FILE).exists():
        raise UsageError(f"{directory} contains files that `mrp train` did not write; use another directory")
    if not recover and not force:
        raise UsageError(f"{directory} already contains a run; resume with --recover or restart with --force")
    if force:
        deleted_paths = [
            (directory / name).resolve() for name in ("", archive.ARCHIVE_FILE, archive.ENCODER_DIRECTORY)
        ]
        for source in (config.initialize_from, config.model.encoder.get("model_name")):
            if source and Path(source).expanduser().resolve() in deleted_paths:
                raise UsageError(
                    f"--force would delete {source}, which this run starts from; use another directory"
                )
    if recover and (directory / CONFIG_FILE).exists():
        # Resolved again, so that keys that were added since the run started have their defaults.
        stored_config = resolve_config(json.loads((directory / CONFIG_FILE).read_bytes()))
        stored, current = (json.loads(msgspec.json.encode(value)) for value in (stored_config, config))
        if changed_keys := sorted(set(_iter_changed_keys(stored, current)) - _KEYS_CHANGEABLE_ON_RECOVERY):
            raise UsageError(f"cannot recover {directory} with other settings: {', '.join(changed_keys)}")


def initialize_run_directory(directory: Path, config: Config, force: bool) -> None:
    """Mark `directory` as a run's and write `config`. If `force`, delete an earlier run's files."""
    directory.mkdir(parents=True, exist_ok=True)
    (directory / _MARKER_FILE).touch()
    for pattern in (*_RUN_FILES, _EPOCH_FILE_GLOB, archive.ENCODER_DIRECTORY):
        remove_temporary_files(directory, pattern)
    for temporary_path in directory.glob(_SAFETENSORS_TEMPORARY_GLOB):
        temporary_path.unlink()
    if force:
        for name in _RUN_FILES:
            (directory / name).unlink(missing_ok=True)
        remove_epoch_files(directory)
        for event_file in (directory / TENSORBOARD_DIRECTORY).glob("events.out.tfevents.*"):
            event_file.unlink()
        rmtree(directory / archive.ENCODER_DIRECTORY, ignore_errors=True)
    archive.write_json(directory / CONFIG_FILE, config)


def list_run_files(directory: Path) -> list[Path]:
    """Return the paths that a run writes in `directory`, except for the weights of single epochs."""
    return [*(directory / name for name in _RUN_FILES), *(directory / archive.ENCODER_DIRECTORY).glob("*")]


def get_epoch_path(directory: Path, epoch: int) -> Path:
    """Return the path of the weights of `epoch`, which are saved for checkpoint averaging."""
    return directory / _EPOCH_FILE_GLOB.replace("*", str(epoch))


def remove_epoch_files(directory: Path, kept_epochs: Collection[int] = ()) -> None:
    """Delete the saved weights of all epochs but `kept_epochs`."""
    kept_paths = {get_epoch_path(directory, epoch) for epoch in kept_epochs}
    for path in set(directory.glob(_EPOCH_FILE_GLOB)) - kept_paths:
        path.unlink()


def _iter_changed_keys(stored: Any, current: Any, config_path: str = "") -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(current, dict):
        for key in stored.keys() | current.keys():
            yield from _iter_changed_keys(
                stored.get(key), current.get(key), f"{config_path}.{key}".lstrip(".")
            )
    elif stored != current:
        yield config_path
