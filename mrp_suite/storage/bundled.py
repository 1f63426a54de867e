"""The starter models that are bundled with the package."""

import tarfile
from importlib.resources import files
from pathlib import Path
from typing import IO, cast

import msgspec

from mrp_suite.config.schema import ModelConfig

_ARCHIVE_SUFFIX = ".tar.gz"


def list_bundled_models() -> dict[str, Path]:
    """Return the archive of each bundled model, by name."""
    archives = sorted(Path(str(files("mrp_models"))).glob(f"*{_ARCHIVE_SUFFIX}"))
    return {path.name.removesuffix(_ARCHIVE_SUFFIX): path for path in archives}


def read_bundled_card(archive_path: Path) -> str | None:
    """Return the Markdown card of the bundled model at `archive_path`; None for any other path."""
    card_path = archive_path.with_name(archive_path.name.removesuffix(_ARCHIVE_SUFFIX) + ".md")
    is_bundled = archive_path in list_bundled_models().values()
    return card_path.read_text("utf-8") if is_bundled and card_path.is_file() else None


def read_bundled_settings(archive_path: Path) -> ModelConfig:
    """Read the settings of a bundled model, without extracting its weights or importing torch."""
    with tarfile.open(archive_path) as archive:
        # Iterated, because a lookup by name would decompress the whole archive.
        member = next(member for member in archive if member.name == "model.json")
        description = msgspec.json.decode(cast(IO[bytes], archive.extractfile(member)).read())
    return msgspec.convert(description["model"], ModelConfig)
