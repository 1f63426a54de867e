"""File I/O: UTF-8 streams, gzip by suffix, `-` for standard streams, atomic writes and tar extraction."""

import errno
import gzip
import io
import math
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import BinaryIO, TextIO, cast
lazy import tarfile

from mrp_suite.errors import DataError, Location

type PathLike = str | os.PathLike[str]

STANDARD_STREAM = "-"
_GZIP_ERRORS = (EOFError, zlib.error, gzip.BadGzipFile)


def get_display_name(path: PathLike) -> str:
    """Return the name of an input path for use in messages."""
    return "<stdin>" if str(path) == STANDARD_STREAM else str(path)


@contextmanager
def open_bytes(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file or standard input for binary reading, decompressing it if `path` ends in `.gz`.

    Raises:
        DataError: The file cannot be read, or its gzip data is corrupt.
    """
    location = Location(get_display_name(path))
    try:
        if str(path) == STANDARD_STREAM:
            yield sys.stdin.buffer
        else:
            with gzip.open(path) if str(path).endswith(".gz") else Path(path).open("rb") as stream:
                yield cast(BinaryIO, stream)
    except _GZIP_ERRORS as error:
        raise DataError(f"not a complete gzip file ({error})", location) from error
    except OSError as error:
        raise DataError(error.strerror or str(error), location) from error


class _NulRejectingReader(io.RawIOBase):
    """Raises `DataError` at a NUL byte: UTF-16 without a byte-order mark can be valid UTF-8."""

    def __init__(self, stream: BinaryIO, location: Location) -> None:
        self._stream, self._location = cast(io.BufferedIOBase, stream), location

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        chunk = self._stream.read() if size < 0 else self._stream.read1(size)
        if b"\0" in chunk:
            raise DataError(
                "not UTF-8 text (it has NUL bytes, as UTF-16 does); save it as UTF-8", self._location
            )
        return chunk


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Open UTF-8 text for reading, with universal newlines and an optional byte-order mark.

    Raises:
        DataError: The file cannot be read, or is not UTF-8.
    """
    location = Location(get_display_name(path))
    with open_bytes(path) as binary_stream:
        checked_stream = cast(BinaryIO, _NulRejectingReader(binary_stream, location))
        text_stream = io.TextIOWrapper(checked_stream, encoding="utf-8-sig")
        try:
            yield text_stream
        except UnicodeDecodeError as error:
            message = f"not UTF-8 text (byte {error.object[error.start]:#04x}); save it as UTF-8"
            raise DataError(message, location) from error


@contextmanager
def attach_path_to_errors(path: PathLike) -> Iterator[None]:
    """Set `path` as the `filename` of out-of-space errors, which a failed `write` raises without one."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) and error.filename is None:
            error.filename = str(path)
        raise


def _create_temporary_path(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")


@contextmanager
def write_atomically(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` only if the `with` block succeeds."""
    target = Path(path)
    if target.exists() and not target.is_file():
        yield target  # a device or a pipe, such as /dev/null, must not be replaced
        return
    target = target.resolve()
    temporary_path = _create_temporary_path(target)
    try:
        temporary_path.touch()
        # Some writers, such as safetensors, make the file readable only by its owner.
        mode = (target if target.exists() else temporary_path).stat().st_mode
        with attach_path_to_errors(path):
            yield temporary_path
        if temporary_path.stat().st_mode != mode:
            temporary_path.chmod(mode)
        temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def write_directory_atomically(path: PathLike) -> Iterator[Path]:
    """Yield a temporary directory whose files are moved to `path` only if the `with` block succeeds.

    A missing or empty directory is replaced in one rename. If `path` has files, is a mount point or is the
    working directory, the files are moved one by one and overwrite those of the same name.
    """
    target = Path(path).resolve()
    temporary_directory = _create_temporary_path(target)
    try:
        temporary_directory.mkdir()
        with attach_path_to_errors(path):
            yield temporary_directory
        if target.exists() and (any(target.iterdir()) or target.is_mount() or target == Path.cwd()):
            for file in sorted(temporary_directory.rglob("*")):
                if file.is_file():
                    destination = target / file.relative_to(temporary_directory)
                    destination.parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(file, destination)
        elif any(temporary_directory.iterdir()):
            temporary_directory.replace(target)
    finally:
        shutil.rmtree(temporary_directory, ignore_errors=True)


def remove_temporary_files(directory: Path, pattern: str) -> None:
    """Delete the temporary paths that killed processes left for the targets matching the glob `pattern`."""
    for temporary_path in directory.glob(f".{pattern}.{'[0-9a-f]' * 8}.tmp"):
        if temporary_path.is_dir():
            shutil.rmtree(temporary_path)
        else:
            temporary_path.unlink()


@contextmanager
def write_bytes(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file or standard output for binary writing, compressing it if `path` ends in `.gz`.

    A file is written atomically.
    """
    if str(path) == STANDARD_STREAM:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as stream:
        if str(path).endswith(".gz"):
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as gzip_file:
                yield cast(BinaryIO, gzip_file)
        else:
            yield stream


@contextmanager
def write_text(path: PathLike) -> Iterator[TextIO]:
    """Open `path` as `write_bytes` does, for UTF-8 text."""
    with write_bytes(path) as binary_stream:
        text_stream = io.TextIOWrapper(binary_stream, encoding="utf-8", newline="\n")
        try:
            yield text_stream
        finally:
            text_stream.detach().flush()


def extract_tar(
    archive_path: Path,
    output_directory: Path,
    *,
    get_output_name: Callable[[PurePath], str | None] | None = None,
    max_bytes: float = math.inf,
    max_members: float = math.inf,
) -> None:
    """Extract regular files and directories from an untrusted tar archive.

    Args:
        archive_path: A tar file, optionally compressed.
        output_directory: Created if it is missing. Nothing is written outside it.
        get_output_name: Maps the path of a member to its file name in `output_directory`, or to None to
            skip it. By default, every member is extracted under its path in the archive.
        max_bytes: The limit on the total size of the members.
        max_members: The limit on the number of members.

    Raises:
        DataError: The archive is corrupt or exceeds a limit, a member's path is absolute or contains `..`,
            an extracted member is a link or a special file, or two members have the same output name.
    """
    location = Location(str(archive_path))
    output_directory.mkdir(parents=True, exist_ok=True)
    try:
        with tarfile.open(archive_path) as archive:
            byte_count = 0
            for member_count, member in enumerate(archive, 1):
                byte_count += member.size
                if byte_count > max_bytes or member_count > max_members:
                    raise DataError(
                        f"the archive unpacks to more than {max_bytes / 1e9:g} GB or {max_members} files; "
                        "if you trust it, extract it manually and pass the directory",
                        location,
                    )
                path = PurePath(member.name)
                if path.anchor or ".." in path.parts:
                    message = f"archive member {member.name!r} is outside the output directory"
                    raise DataError(message, location)
                output_name = get_output_name(path) if get_output_name else member.name
                if output_name is None:
                    continue
                if not member.isfile() and (get_output_name or not member.isdir()):
                    raise DataError(f"archive member {member.name!r} is not a regular file", location)
                if get_output_name and (output_directory / output_name).exists():
                    raise DataError(f"the archive has two files named {output_name}", location)
                archive.extract(member.replace(name=output_name), output_directory, filter="data")
            # The gzip checksum follows the last block, and is verified only by a read that reaches it.
            if archive.fileobj:
                archive.fileobj.read(2**20)
    except (tarfile.TarError, *_GZIP_ERRORS) as error:
        detail = str(error).splitlines()[0].rstrip(":")
        raise DataError(f"not a complete tar archive ({detail})", location) from error
