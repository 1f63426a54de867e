"""Downloading a recipe's source files from their upstream hosts or from a mirror."""

import hashlib
import logging
import shutil
from collections.abc import Mapping
from pathlib import Path, PurePath

import pooch
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TransferSpeedColumn

from mrp_suite.corpora.retry import DownloadError, call_with_retries
from mrp_suite.corpora.sources import Source
from mrp_suite.errors import DataError, Location
from mrp_suite.utils.files import attach_path_to_errors, extract_tar

_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 2**16
_CHECKSUM_MISMATCH = "the file does not have the expected checksum"

# At the INFO level, pooch logs three lines per file.
pooch.get_logger().setLevel(logging.WARNING)


def is_url(url_or_path: str) -> bool:
    """Return whether `url_or_path` is an HTTP or HTTPS URL."""
    return url_or_path.lower().startswith(("http://", "https://"))


def download_sources(
    sources: Mapping[str, Source],
    mirror: str | None,
    output_directory: Path,
    cache_directory: Path,
    check: bool,
) -> None:
    """Download each source to its relative path in `output_directory`.

    Args:
        sources: The files to download, by relative path.
        mirror: A base URL or a directory that replaces the upstream hosts.
        output_directory: Receives the files, and a directory of members for each archive.
        cache_directory: Stores each complete download. A cached file is not requested again.
        check: Whether to verify the checksums of the sources.

    Raises:
        DownloadError: A file is unavailable or has the wrong checksum.
        DataError: An archive is malformed.
    """
    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), DownloadColumn(), TransferSpeedColumn())
    progress = Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    )
    with progress:
        for position, (relative_path, source) in enumerate(sources.items(), 1):
            url = source.get_url(mirror)
            if is_url(url):
                progress_bar = _ProgressBar(progress, f"{position}/{len(sources)} {relative_path}")
                local_path = _download_file(source, url, cache_directory, check, progress_bar)
                progress.remove_task(progress_bar.task_id)
            elif not (local_path := Path(url)).is_file():
                raise DownloadError("the file is missing from the mirror", Location(url))
            elif check and not source.matches_checksums(local_path):
                raise DownloadError(_CHECKSUM_MISMATCH, Location(url))
            output_path = output_directory / relative_path
            output_path.parent.mkdir(parents=True, exist_ok=True)
            if source.members:
                _extract_members(local_path, source.members, output_path, Location(url))
            else:
                shutil.copyfile(local_path, output_path)


class _ProgressBar:
    """A rich progress task with the tqdm interface that pooch calls."""

    def __init__(self, progress: Progress, label: str) -> None:
        self.total = 0
        self.task_id = progress.add_task(label, total=None)
        self._progress = progress

    def update(self, byte_count: int) -> None:
        self._progress.update(self.task_id, total=self.total or None, advance=byte_count)

    def reset(self) -> None:
        self._progress.reset(self.task_id)

    def close(self) -> None:
        """Do nothing: retries reuse the task, so its creator removes it."""


def _download_file(
    source: Source, url: str, cache_directory: Path, check: bool, progress_bar: _ProgressBar
) -> Path:
    # The cache key is the upstream URL, so that a fetch can resume from another mirror.
    path = cache_directory / hashlib.sha256(source.url.encode()).hexdigest()
    if check and path.exists() and not source.matches_checksums(path):
        path.unlink()
    downloader = pooch.HTTPDownloader(
        progressbar=progress_bar, chunk_size=_CHUNK_BYTES, timeout=_TIMEOUT_SECONDS
    )

    def retrieve_file() -> None:
        progress_bar.reset()
        pooch.retrieve(url, None, path.name, cache_directory, downloader=downloader)

    with attach_path_to_errors(cache_directory):
        call_with_retries(retrieve_file, url)
    if check and not source.matches_checksums(path):
        path.unlink()
        raise DownloadError(_CHECKSUM_MISMATCH, Location(url))
    return path


def _extract_members(
    archive_path: Path, patterns: tuple[str, ...], output_directory: Path, location: Location
) -> None:
    """Extract the members that match `patterns` under their base names; each pattern must match one."""
    unmatched_patterns = set(patterns)

    def get_output_name(member_path: PurePath) -> str | None:
        matched_patterns = {pattern for pattern in patterns if _matches_pattern(member_path, pattern)}
        unmatched_patterns.difference_update(matched_patterns)
        return member_path.name if matched_patterns else None

    try:
        extract_tar(archive_path, output_directory, get_output_name=get_output_name)
    except DataError as error:
        raise DataError(error.cause, location) from error
    if unmatched_patterns:
        raise DataError(f"the archive has no file {min(unmatched_patterns)}", location)


def _matches_pattern(member_path: PurePath, pattern: str) -> bool:
    """Match `pattern` relative to the archive's top-level directory."""
    return len(member_path.parts) == len(PurePath(pattern).parts) + 1 and member_path.match(pattern)
