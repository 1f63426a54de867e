"""Open files as the input and output of format plugins, which read from paths and write text."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any, TextIO, cast

from mrp_suite.errors import DataError, Location, UsageError

#: A text or binary file object.
type Stream = IO[Any] | io.IOBase

_GZIP_MAGIC = b"\x1f\x8b"
_CHUNK_SIZE = 1 << 20


def get_stream_name(stream: Stream) -> str:
    """Return the path from which `stream` was opened, or a placeholder such as `<stream>`."""
    name = getattr(stream, "name", None)
    return str(name) if name and isinstance(name, str | PurePath) else "<stream>"


@contextmanager
def spool_to_file(stream: Stream) -> Iterator[Path]:
    """Copy the rest of `stream` to a temporary file with the same suffix, and yield its path.

    Raises:
        UsageError: `stream` is not a file that is open for reading.
        DataError: `stream` cannot be decoded.
    """
    _check_stream(stream, "read")
    name = get_stream_name(stream)
    with tempfile.TemporaryDirectory(prefix="mrp-input-") as directory:
        path = Path(directory, "input" + PurePath(name.removesuffix(".gz")).suffix)
        try:
            first_chunk = stream.read(_CHUNK_SIZE)
            if isinstance(first_chunk, str):
                file = path.open("w", encoding="utf-8", newline="")
            else:
                # The name of a stream ends in `.gz` both before and after `gzip.open` decompresses it.
                path = Path(f"{path}.gz") if first_chunk.startswith(_GZIP_MAGIC) else path
                file = cast(Any, path.open("wb"))
            with file:
                file.write(first_chunk)
                shutil.copyfileobj(stream, file)
        except UnicodeError as error:
            raise DataError(f"not valid Unicode text ({error})", Location(name)) from error
        yield path


@contextmanager
def wrap_for_text(stream: Stream) -> Iterator[TextIO]:
    """Yield `stream` if it accepts text, and otherwise a UTF-8 writer on it. `stream` stays open.

    Raises:
        UsageError: `stream` is not a file that is open for writing.
        DataError: The encoding of `stream` cannot represent the text.
    """
    _check_stream(stream, "write")
    wrapper = None
    try:
        stream.write("")
    except TypeError:
        wrapper = io.TextIOWrapper(cast(Any, stream), encoding="utf-8", newline="\n")
    try:
        yield wrapper or cast(TextIO, stream)
    except UnicodeEncodeError as error:
        raise DataError(f"cannot encode the output ({error})", Location(get_stream_name(stream))) from error
    finally:
        if wrapper:
            wrapper.detach()


def _check_stream(stream: Stream, method_name: str) -> None:
    if not hasattr(stream, method_name):
        raise UsageError(f"expected a path or an open file, got {stream!r:.60}")
    supports_method = getattr(stream, "readable" if method_name == "read" else "writable", lambda: True)
    if getattr(stream, "closed", False) or not supports_method():
        raise UsageError(f"cannot {method_name} {get_stream_name(stream)}: it is closed or has another mode")
