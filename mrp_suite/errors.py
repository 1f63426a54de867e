"""The exceptions that user input can cause, all under one base class."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple


class Location(NamedTuple):
    """A position in a file. `line` and `column` start at 1."""

    file: str
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part is not None)


class MrpError(Exception):
    """Base class of the errors that the command line reports without a traceback."""


class DataError(MrpError):
    """An input is malformed, or is inconsistent with the other inputs.

    Attributes:
        cause: The message, without the location.
        location: The position of the error, if it is known.
    """

    def __init__(self, cause: str, location: Location | None = None) -> None:
        super().__init__(f"{location}: {cause}" if location else cause)
        self.cause = cause
        self.location = location


class UsageError(MrpError):
    """An argument or option is invalid, regardless of the data."""


class ConfigError(UsageError):
    """A config cannot be read, or has an invalid setting."""


class PluginError(MrpError):
    """A plugin cannot be registered or imported."""


class ModelError(MrpError):
    """A trained model, a checkpoint or an encoder cannot be used."""


def format_suggestion(name: str, valid_names: Iterable[str]) -> str:
    """Format the hint for an unknown `name`: the closest of `valid_names`, or all if none is close.

    >>> format_suggestion("ucc", ["amr", "ucca"])
    "did you mean 'ucca'?"
    """
    choices = sorted(valid_names)
    if matches := get_close_matches(name, choices, n=1):
        return f"did you mean {matches[0]!r}?"
    return f"choose from: {', '.join(choices)}" if choices else "there are none"
