"""Uploading a saved model and its card to the Hugging Face hub."""

import json
import re
import shutil
import tempfile
from pathlib import Path, PureWindowsPath
from typing import Any

import yaml
from huggingface_hub import CommitOperationAdd, HfApi

from mrp_suite.config.schema import ModelConfig
from mrp_suite.errors import ModelError, UsageError
from mrp_suite.storage import archive
from mrp_suite.storage.bundled import read_bundled_card
from mrp_suite.storage.cards import render_model_card
from mrp_suite.storage.hub import parse_hub_name, translate_hub_errors
from mrp_suite.utils.files import PathLike
from mrp_suite.utils.languages import get_language_subtag

_CARD_FILE = "README.md"
_RELATIVE_LINK_PATTERN = re.compile(r"\[([^\]]*)\]\((?!https?:)[^)]*\)")
# An absolute path, or a relative one that starts with `.` or `~`, or has a directory and a suffix.
_PATH_PATTERN = re.compile(r"(?:[A-Za-z]:|~\w*|\.{0,2})[/\\].*\w.*|.*\w[/\\].*\w\.[A-Za-z]\w*")
# The keys under which Transformers records where it loaded an encoder or a tokenizer from.
_ENCODER_PATH_KEY_PATTERN = re.compile(r"_?name_or_path|\w+_(?:file|path|dir)")


def upload_model(model_path: PathLike, repository: str, *, public: bool = False) -> str:
    """Commit a model's archive and a generated card to a repository, which is created if it is missing.

    Args:
        model_path: As for `load_model`.
        repository: `OWNER/NAME`, with or without `hf://`.
        public: The visibility of a new repository. An existing one must already have it.

    Returns:
        The name that loads this version: `hf://OWNER/NAME@COMMIT`.

    Raises:
        UsageError: `repository` is malformed, or exists with the other visibility.
        ModelError: The model cannot be loaded, or the hub rejects a request.
    """
    repository, revision = parse_hub_name(repository)
    if revision:
        raise UsageError(f"an upload commits to the main branch; remove @{revision}")
    source_path = archive.resolve_model_path(model_path)
    with tempfile.TemporaryDirectory(prefix="mrp-upload-") as temporary_directory:
        directory = Path(temporary_directory)
        settings = _stage_model(source_path, directory)
        card = _render_card(repository, settings, read_bundled_card(source_path))
        with translate_hub_errors(f"cannot upload to hf://{repository}"):
            client = HfApi()
            client.create_repo(repository, private=not public, exist_ok=True)
            # `create_repo` ignores `private` for an existing repository.
            if bool(client.model_info(repository).private) == public:
                state, action = ("private", "omit") if public else ("public", "pass")
                raise UsageError(
                    f"hf://{repository} exists and is {state}, so nothing was uploaded; "
                    f"{action} --public, or change its visibility on the hub"
                )
            operations = [
                CommitOperationAdd(archive.ARCHIVE_FILE, directory / archive.ARCHIVE_FILE),
                CommitOperationAdd(_CARD_FILE, card.encode()),
            ]
            commit = client.create_commit(repository, operations, commit_message="Upload the model")
    return f"hf://{repository}@{commit.oid}"


def _stage_model(source_path: Path, directory: Path) -> ModelConfig:
    """Pack a copy of the model without local paths in `directory`, and return its settings."""
    if source_path.is_dir():
        for name in archive.MODEL_FILES:
            if (source_path / name).is_dir():
                shutil.copytree(
                    source_path / name, directory / name, ignore=shutil.ignore_patterns(".*", "*~")
                )
            elif (source_path / name).is_file():
                shutil.copyfile(source_path / name, directory / name)
    else:
        archive.unpack_archive(source_path, directory)
    try:
        if (directory / archive.DESCRIPTION_FILE).is_file():
            _remove_local_paths(directory)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError(f"the model {source_path} is damaged: {error!r}") from error
    # Loading the copy proves that it is complete, and needs none of the removed paths.
    settings = archive.load_directory(directory, source_path).settings
    archive.pack_archive(directory)
    return settings


def _remove_local_paths(directory: Path) -> None:
    description = json.loads((directory / archive.DESCRIPTION_FILE).read_bytes())
    model = description["model"]
    # The glossary and the token splitter contain words, which are not paths.
    model["tasks"] = _shorten_paths(model["tasks"])
    model["encoder"] = {
        key: value if key in ("model_name", "revision") else _shorten_paths(value)
        for key, value in model["encoder"].items()
    }
    archive.write_json(directory / archive.DESCRIPTION_FILE, description)
    for path in (directory / archive.ENCODER_DIRECTORY).glob("*config.json"):
        # The standard library, unlike msgspec, preserves the `Infinity` that Transformers may write.
        config = json.loads(path.read_bytes(), object_hook=_remove_path_keys)
        path.write_text(json.dumps(config, indent=2))


def _shorten_paths(value: Any) -> Any:
    """Replace each path in a JSON value with its last component.

    >>> _shorten_paths({"lexicon": "/home/ada/words.json", "labels": ["/", "and/or"]})
    {'lexicon': 'words.json', 'labels': ['/', 'and/or']}
    """
    if isinstance(value, dict):
        return {key: _shorten_paths(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_shorten_paths, value))
    return PureWindowsPath(value).name if isinstance(value, str) and _PATH_PATTERN.fullmatch(value) else value


def _remove_path_keys(config: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in config.items()
        if not (isinstance(value, str) and _ENCODER_PATH_KEY_PATTERN.fullmatch(key))
    }


def _render_card(repository: str, settings: ModelConfig, starter_card: str | None) -> str:
    """Return the card with the hub's YAML header. A starter model's own card adds its credit and terms."""
    languages = sorted(
        {get_language_subtag(code) for task in settings.tasks.values() for code in task.languages}
    )
    metadata = {"library_name": "mrp-suite", "language": languages, "tags": ["semantic-parsing"]}
    sections = {}
    if starter_card:
        # Its title is replaced, and its relative links would be broken on the hub.
        sections["Origin"] = _RELATIVE_LINK_PATTERN.sub(r"\1", starter_card.partition("\n")[2].strip())
    header = f"---\n{yaml.safe_dump(metadata)}---\n\n"
    return header + render_model_card(f"hf://{repository}", settings, sections)
