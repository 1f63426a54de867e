"""The columns of a CoNLL-U line: the standard ten, or those that CoNLL-U Plus declares."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mrp_suite.errors import DataError, Location

STANDARD_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")

_DECLARATION_PATTERN = re.compile(r"#\s*global\.columns\s*=(.*)")
_ID_PATTERN = re.compile(r"[0-9]{1,9}(?:[-.][0-9]{1,9})?")


class Row(NamedTuple):
    """The values of one line: the standard columns (`_` if undeclared), then the custom columns."""

    id: str
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    head: str
    deprel: str
    deps: str
    misc: str
    custom: tuple[str, ...] = ()


def parse_declaration(line: str, location: Location) -> tuple[str, ...] | None:
    """Return the column names of a `# global.columns` comment, or None for any other line."""
    if not (match := _DECLARATION_PATTERN.fullmatch(line)):
        return None
    columns = tuple(match[1].split())
    if not {"ID", "FORM"} <= set(columns) or len(set(columns)) < len(columns):
        reason = f"global.columns must include ID and FORM and have no duplicates, got {match[1].strip()!r}"
        raise DataError(reason, location)
    return columns


def format_declaration(columns: Sequence[str]) -> str:
    """Return the `# global.columns` comment for `columns`."""
    return f"# global.columns = {' '.join(columns)}"


def get_custom_columns(columns: Sequence[str]) -> list[str]:
    """Return the names in `columns` that CoNLL-U does not define, such as `PARSEME:MWE`."""
    return [name for name in columns if name not in STANDARD_COLUMNS]


def parse_row(line: str, columns: tuple[str, ...], location: Location) -> Row:
    """Parse a line whose values are in the order of `columns`.

    Raises:
        DataError: The column count or the ID is invalid, or FORM is empty.
    """
    values = line.rstrip().split("\t")
    if len(values) != len(columns):
        reason = f"expected {len(columns)} tab-separated CoNLL-U columns, got {len(values)}"
        raise DataError(reason, location)
    custom: tuple[str, ...] = ()
    if columns != STANDARD_COLUMNS:
        values_by_name = dict(zip(columns, values, strict=True))
        values = [values_by_name.get(name, "_") for name in STANDARD_COLUMNS]
        custom = tuple(values_by_name[name] for name in get_custom_columns(columns))
    row = Row._make([*values, custom])
    if not _ID_PATTERN.fullmatch(row.id):
        raise DataError(f"ID must be like 3, 3-4 or 3.1, got {row.id!r}", location)
    if not row.form:
        raise DataError("the FORM column is empty", location)
    return row
