"""The output directory of an experiment, in which an artifact is rebuilt only if its inputs change."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from mrp_suite.config.schema import Config
from mrp_suite.errors import UsageError
from mrp_suite.storage.archive import ARCHIVE_FILE
from mrp_suite.storage.run_directory import CHECKPOINT_FILE, check_run_directory, initialize_run_directory
from mrp_suite.training.run import train
from mrp_suite.utils.files import write_text
from mrp_suite.utils.hashing import compute_canonical_digest
from mrp_suite.utils.locking import is_empty_directory, lock_directory

_MARKER_FILE = ".mrp-experiment"


class Artifact(NamedTuple):
    """A file or a run directory in a workspace."""

    path: Path
    #: The digest of its inputs. Only this field enters dependent digests, so a workspace can be moved.
    digest: str


class Workspace:
    """Builds artifacts under `directory`, and records the digest of each one's inputs.

    Raises:
        UsageError: `directory` is neither empty nor a workspace.
    """

    def __init__(self, directory: Path) -> None:
        marker_path = directory / _MARKER_FILE
        if not marker_path.exists() and (directory.is_file() or not is_empty_directory(directory)):
            raise UsageError(
                f"{directory} contains files that `mrp experiment` did not write; choose another directory"
            )
        directory.mkdir(parents=True, exist_ok=True)
        marker_path.touch()
        self.directory = directory

    def build_file(self, name: str, inputs: Any, write_file: Callable[[Path], object]) -> Artifact:
        """Return a file artifact, and write it first if it is missing or stale.

        Args:
            name: The path relative to `directory`.
            inputs: The JSON-serializable values and the artifacts that determine the content.
            write_file: Writes the content to the path that it receives.
        """
        artifact = self._create_artifact(name, inputs)
        if not artifact.path.exists() or _read_digest(artifact) != artifact.digest:
            _write_digest(artifact, "")  # stays invalid if `write_file` is interrupted
            write_file(artifact.path)
            _write_digest(artifact, artifact.digest)
        return artifact

    def build_model(self, name: str, inputs: Any, config: Config) -> Artifact:
        """Return a finished run directory. Train with `config`, or resume from a checkpoint, if necessary.

        `name` and `inputs` are as in `build_file`.
        """
        artifact = self._create_artifact(name, inputs)
        if _read_digest(artifact) != artifact.digest:
            if artifact.path.exists():
                with lock_directory(artifact.path):
                    check_run_directory(artifact.path, config, recover=False, force=True)
                    initialize_run_directory(artifact.path, config, force=True)
            _write_digest(artifact, artifact.digest)
        if not (artifact.path / ARCHIVE_FILE).exists():
            has_checkpoint = (artifact.path / CHECKPOINT_FILE).exists()
            train(config, artifact.path, recover=has_checkpoint, force=not has_checkpoint)
        return artifact

    def _create_artifact(self, name: str, inputs: Any) -> Artifact:
        return Artifact(self.directory / name, compute_canonical_digest([inputs]))


def _get_digest_path(artifact: Artifact) -> Path:
    return artifact.path.with_name(f".{artifact.path.name}.key")


def _read_digest(artifact: Artifact) -> str:
    path = _get_digest_path(artifact)
    return path.read_text() if path.exists() else ""


def _write_digest(artifact: Artifact, digest: str) -> None:
    with write_text(_get_digest_path(artifact)) as stream:
        stream.write(digest)
