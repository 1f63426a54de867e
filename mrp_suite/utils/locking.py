"""Exclusive use of an output directory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from filelock import FileLock, Timeout

from mrp_suite.errors import UsageError

LOCK_FILE = ".mrp-lock"


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Create `directory` and hold its lock. On exit, remove the created directories that are empty.

    The operating system releases the lock of a killed process, so a lock is never stale.

    Raises:
        UsageError: `directory` is a file, or another run holds its lock.
    """
    if directory.exists() and not directory.is_dir():
        raise UsageError(f"{directory} is a file; expected a directory")
    created_directories = list(takewhile(lambda path: not path.exists(), [directory, *directory.parents]))
    directory.mkdir(parents=True, exist_ok=True)
    lock = FileLock(directory / LOCK_FILE)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise UsageError(
            f"{directory} is in use by another run; wait until that ends, or use another directory"
        ) from None
    try:
        yield
    finally:
        # Unlinked while locked, so that no other process can acquire it. This fails on Windows.
        with suppress(OSError):
            (directory / LOCK_FILE).unlink()
        lock.release()
        with suppress(OSError):
            for path in created_directories:
                path.rmdir()


def is_empty_directory(directory: Path) -> bool:
    """Return whether `directory` is missing or contains only its lock file."""
    return not directory.exists() or all(path.name == LOCK_FILE for path in directory.iterdir())
