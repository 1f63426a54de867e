"""Adding a lexicon to a trained model."""

import json
import shutil
import tempfile
from pathlib import Path

from mrp_suite.corpora.lexicons import load_lexicon
from mrp_suite.errors import ModelError, UsageError
from mrp_suite.graph.lexicon import Lexicon
from mrp_suite.storage import archive
from mrp_suite.storage.lexicons import read_lexicons, write_lexicons
from mrp_suite.storage.run_directory import CONFIG_FILE
from mrp_suite.utils.files import PathLike, write_atomically
from mrp_suite.utils.locking import lock_directory


def add_lexicon(model_path: PathLike, name_or_path: str) -> None:
    """Give a lexicon to each task of its framework, in place, as if the model's config had named it.

    Args:
        model_path: A model archive, or a run directory, whose config and archive are updated too.
        name_or_path: The lexicon; see `load_lexicon`. It replaces any that those tasks have.

    Raises:
        ModelError: The model is missing or corrupt.
        UsageError: The model has no task of the lexicon's framework, or is being trained.
        DataError: The lexicon cannot be loaded.
    """
    path = Path(model_path).expanduser()
    if not path.is_file() and not (path / archive.DESCRIPTION_FILE).is_file():
        raise ModelError(f"{path} is neither a model archive nor a run directory")
    lexicon = load_lexicon(name_or_path)
    if path.is_file():
        _update_archive(path, lexicon, name_or_path)
        return
    with lock_directory(path):
        _update_directory(path, lexicon, name_or_path, path)
        if (path / archive.ARCHIVE_FILE).is_file():
            _update_archive(path / archive.ARCHIVE_FILE, lexicon, name_or_path)


def _update_archive(path: Path, lexicon: Lexicon, name_or_path: str) -> None:
    with tempfile.TemporaryDirectory(prefix="mrp-model-") as directory_name:
        directory = Path(directory_name)
        archive.unpack_archive(path, directory)
        _update_directory(directory, lexicon, name_or_path, path)
        archive.pack_archive(directory, compression_level=9)
        with write_atomically(path) as temporary_path:
            shutil.copyfile(directory / archive.ARCHIVE_FILE, temporary_path)


def _update_directory(directory: Path, lexicon: Lexicon, name_or_path: str, source_path: Path) -> None:
    try:
        tasks = archive.read_description(directory, source_path).model.tasks
        lexicons = read_lexicons(directory / archive.LEXICONS_FILE)
        # Edited as plain JSON, so that the files keep their format version and gain no defaults.
        documents = {
            path: json.loads(path.read_bytes())
            for path in (directory / archive.DESCRIPTION_FILE, directory / CONFIG_FILE)
            if path.is_file()
        }
    except (ValueError, FileNotFoundError) as error:
        raise ModelError(f"the model {source_path} is damaged: {error}") from error
    sections = {
        name: {"type": task.framework} if isinstance(task.framework, str) else task.framework
        for name, task in tasks.items()
    }
    task_names = [name for name, section in sections.items() if section.get("type") == lexicon.framework]
    if not task_names:
        raise UsageError(
            f"{name_or_path} is a lexicon for {lexicon.framework}, but {source_path} has no such task"
        )
    # Before the description, so that the model loads at every moment.
    write_lexicons(lexicons | dict.fromkeys(task_names, lexicon), directory / archive.LEXICONS_FILE)
    for path, document in documents.items():
        for name in task_names:
            document["model"]["tasks"][name]["framework"] = sections[name] | {"lexicon": name_or_path}
        archive.write_json(path, document)
