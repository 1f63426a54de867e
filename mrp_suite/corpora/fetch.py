"""Downloading, building and verifying a corpus, and storing it atomically."""

import hashlib
import logging
import lzma
import os
import shutil
from collections import Counter
from pathlib import Path

from filelock import FileLock
from rich.console import Console

from mrp_suite import registry
from mrp_suite.corpora.download import download_sources, is_url
from mrp_suite.corpora.recipe import Recipe
from mrp_suite.corpora.retry import DownloadError
from mrp_suite.errors import DataError
from mrp_suite.formats import DroppedCounts
from mrp_suite.utils.directories import get_data_directory
from mrp_suite.utils.hashing import compute_file_digest

logger = logging.getLogger(__name__)


def load_recipe(name: str) -> Recipe:
    """Instantiate the recipe that is registered as `name`."""
    recipe: Recipe = registry.load("recipe", name)()
    return recipe


def is_corpus_stored(name: str) -> bool:
    """Return whether the directory of the corpus `name` exists and is not empty."""
    directory = get_data_directory() / name
    return directory.is_dir() and any(directory.iterdir())


def fetch_corpus(name: str, mirror: str | None = None, check: bool = True) -> Path:
    """Download and build a corpus unless it is stored. A stored corpus is never modified.

    Args:
        name: The name of a registered recipe.
        mirror: A base URL or a directory that replaces all upstream hosts. Defaults to `$MRP_SUITE_MIRROR`.
        check: Whether to verify the checksums of the downloads and the digests of the built files.

    Returns:
        The directory of the corpus.

    Raises:
        DataError: The download, the conversion or the verification failed.
    """
    recipe, directory = load_recipe(name), get_data_directory() / name
    if is_corpus_stored(name):
        return directory
    try:
        mirror = _resolve_mirror(mirror or os.environ.get("MRP_SUITE_MIRROR"))
        directory.parent.mkdir(parents=True, exist_ok=True)
        # Concurrent processes wait for one download.
        with FileLock(directory.with_name(f".{name}.lock")):
            if not is_corpus_stored(name):
                logger.info("Fetching %s from %s", name, mirror or "its upstream hosts")
                logger.info("Credit: %s\nTerms: %s", recipe.credit, recipe.terms)
                _build_with_download_cache(recipe, directory, mirror, check)
    except (DataError, OSError) as error:
        raise DataError(f"cannot fetch {name} into {directory.parent}: {error}") from error
    return directory


def find_mismatched_files(recipe: Recipe, directory: Path) -> list[str]:
    """Return the names in `recipe.digests` that are missing from `directory` or have another digest."""
    return [
        name
        for name, digest in recipe.digests.items()
        if not (directory / name).is_file() or (digest and digest != _compute_digest(directory / name))
    ]


def _compute_digest(path: Path) -> str | None:
    """Like `compute_file_digest`, but also decompress xz. Return None if the xz data is corrupt."""
    if path.suffix != ".xz":
        return compute_file_digest(path)
    try:
        return hashlib.sha256(lzma.decompress(path.read_bytes())).hexdigest()
    except lzma.LZMAError:
        return None


def _resolve_mirror(mirror: str | None) -> str | None:
    if not mirror or is_url(mirror):
        return mirror
    if not (directory := Path(mirror).expanduser()).is_dir():
        raise DataError(f"the mirror {mirror} is neither an http(s) URL nor a directory")
    return str(directory.resolve())


def _build_with_download_cache(recipe: Recipe, directory: Path, mirror: str | None, check: bool) -> None:
    """Keep the complete downloads after a failure or an interrupt, unless their content may be its cause."""
    cache_directory = directory.with_name(f".{directory.name}.downloads")
    try:
        _build_corpus(recipe, directory, cache_directory, mirror, check)
    except DownloadError as error:
        if file_count := len(list(cache_directory.glob("*"))):
            raise DataError(f"{error}; run the command again to resume after {file_count} file(s)") from error
        shutil.rmtree(cache_directory, ignore_errors=True)
        raise
    except OSError:
        raise  # a local failure, such as a full disk
    except Exception:
        shutil.rmtree(cache_directory, ignore_errors=True)
        raise
    shutil.rmtree(cache_directory, ignore_errors=True)


def _build_corpus(
    recipe: Recipe, directory: Path, cache_directory: Path, mirror: str | None, check: bool
) -> None:
    # A sibling of `directory`, so that the final rename is atomic.
    temporary_directory = directory.with_name(f".{directory.name}.partial")
    source_directory, build_directory = temporary_directory / "upstream", temporary_directory / "built"
    shutil.rmtree(temporary_directory, ignore_errors=True)  # a killed process may have left it
    try:
        build_directory.mkdir(parents=True)
        download_sources(recipe.sources, mirror, source_directory, cache_directory, check)
        dropped_counts: DroppedCounts = Counter()
        with Console(stderr=True).status("Converting"):
            recipe.build(source_directory, build_directory, dropped_counts)
        for description, count in (+dropped_counts).items():
            logger.info("Left out: %d %s", count, description)
        if check and (mismatched_files := find_mismatched_files(recipe, build_directory)):
            raise DataError(
                f"digest mismatch for {', '.join(mismatched_files)}, so nothing was stored; "
                f"`mrp data fetch {directory.name} --no-check` skips this check"
            )
        if directory.is_dir():
            directory.rmdir()  # it is empty, and Windows cannot rename onto an existing directory
        build_directory.rename(directory)
    finally:
        shutil.rmtree(temporary_directory, ignore_errors=True)
