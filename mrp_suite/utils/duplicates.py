"""Duplicate detection in a stream of any length."""

import os
import sqlite3

from mrp_suite.errors import MrpError


class DuplicateIndex:
    """Maps each key to the location of its first occurrence, in a temporary file to keep memory constant."""

    def __init__(self) -> None:
        self._connection = sqlite3.connect("")
        self._connection.execute("CREATE TABLE entries (key TEXT PRIMARY KEY, location BLOB) WITHOUT ROWID")

    def find_or_add(self, key: object, location: object) -> str | None:
        """Return the first location of `key`, or store `location` and return None if `key` is new.

        Keys are compared by their `repr`, and locations are stored as their `str`.

        Raises:
            MrpError: If the temporary file cannot be written.
        """
        row = repr(key), os.fsencode(str(location))  # a file name need not be valid Unicode
        try:
            if self._connection.execute("INSERT OR IGNORE INTO entries VALUES (?, ?)", row).rowcount:
                return None
            cursor = self._connection.execute("SELECT location FROM entries WHERE key = ?", row[:1])
            return os.fsdecode(cursor.fetchone()[0])
        except sqlite3.OperationalError as error:
            raise MrpError(f"cannot write to the directory for temporary files: {error}") from error

    def close(self) -> None:
        """Delete the temporary file."""
        self._connection.close()
