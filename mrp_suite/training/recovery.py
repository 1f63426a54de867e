"""The stored state of a run to recover, and the check that its data is unchanged."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from mrp_suite.config.schema import Config, list_corpora
from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.errors import ModelError
from mrp_suite.storage import archive
from mrp_suite.storage.run_directory import CHECKPOINT_FILE
from mrp_suite.text.tokenizer_spec import TokenizerSpec
from mrp_suite.training.checkpoint import ENCODING_VERSION, TrainerState, read_trainer_state

logger = logging.getLogger(__name__)


class StoredRun(NamedTuple):
    """The state that a recovered run reuses, besides the checkpoint's tensors."""

    state: TrainerState
    checkpoint_mtime: float
    vocabularies: dict[str, Any]
    tokenizers: dict[str, TokenizerSpec]

    def check_data(self, config: Config, data_digest: str) -> None:
        """Check that the data of `config`, whose digest is `data_digest`, is the checkpoint's.

        The digest covers encoded examples, so that of an older `encoding_version` can differ for the same
        files. In that case their modification times are compared with the checkpoint's.

        Raises:
            ModelError: The data has changed.
        """
        if data_digest == self.state.data_digest:
            return
        if self.state.encoding_version == ENCODING_VERSION or any(
            path.stat().st_mtime > self.checkpoint_mtime for path in _iter_data_paths(config)
        ):
            raise ModelError(
                "the training or dev data has changed since the checkpoint; restart with --force"
            )
        logger.warning(
            "The checkpoint is from a version that encoded some of these graphs differently. "
            "Training continues with its vocabularies, so the result differs from an uninterrupted run's."
        )


def read_stored_run(directory: Path) -> StoredRun | None:
    """Read the run in `directory`, or return None if it has no checkpoint.

    Raises:
        ModelError: One of the run's files is corrupt or too new.
    """
    checkpoint_path = directory / CHECKPOINT_FILE
    if not checkpoint_path.exists():
        return None
    state, vocabularies, tokenizers = read_trainer_state(checkpoint_path), {}, {}
    try:
        if (directory / archive.DESCRIPTION_FILE).is_file():
            description = archive.read_description(directory)
            tokenizers = description.get_tokenizers()
            if (vocabulary_path := directory / archive.VOCABULARY_FILE).is_file():
                vocabularies = description.migrate_vocabularies(
                    msgspec.json.decode(vocabulary_path.read_bytes())
                )
    except (ValueError, LookupError, TypeError) as error:
        files = f"{archive.DESCRIPTION_FILE} or {archive.VOCABULARY_FILE}"
        raise ModelError(f"{files} in {directory} is damaged: {error}") from error
    return StoredRun(state, checkpoint_path.stat().st_mtime, vocabularies, tokenizers)


def _iter_data_paths(config: Config) -> Iterator[Path]:
    references = config.dataset_reader.companion_paths
    references += [config.model.glossary] if isinstance(config.model.glossary, str) else []
    for paths in (config.train_data_path, config.validation_data_path):
        references += [corpus.path for task in config.model.tasks for corpus in list_corpora(paths, task)]
    for path in map(resolve_data_path, references):
        yield path
        yield from path.rglob("*")
