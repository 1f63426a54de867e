"""Markdown tables."""

import html
import re
import sys
from collections.abc import Iterable, Sequence
from io import StringIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Inline Markdown, the column separator, and the characters that turn a URL or email address into a link.
_MARKUP_PATTERN = re.compile(r"[\\`*\[\]|~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)


def format_markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Format a table with aligned columns and no final newline.

    >>> print(format_markdown_table(["Recipe", "F1"], [["a", "68.0"]]))
    | Recipe | F1   |
    |--------|------|
    | a      | 68.0 |

    Args:
        header: The column titles.
        rows: The cells, each one line of Markdown. Only `|` is escaped.
    """
    table = Table(box=box.MARKDOWN)
    for title in header:
        table.add_column(_build_cell(title))
    for row in rows:
        table.add_row(*map(_build_cell, row))
    stream = StringIO()
    # The width is unlimited, because a wrapped cell would start a new Markdown row.
    Console(
        file=stream, width=sys.maxsize, color_system=None, force_terminal=False, force_jupyter=False
    ).print(table)
    return stream.getvalue().strip()


def _build_cell(markdown: str) -> Text:
    # rich would interpret a plain string as its own markup.
    return Text(markdown.replace("|", r"\|"))


def escape_markdown(value: object) -> str:
    """Return one line of Markdown that renders as the literal text of `value`."""
    text = html.escape(" ".join(str(value).split()), quote=False)
    return _MARKUP_PATTERN.sub(lambda match: f"&#{ord(match[0])};", text)


def format_text_table(*rows: Sequence[object]) -> str:
    """Format a header row and further rows as a Markdown table whose cells are literal text."""
    header, *body = ([escape_markdown(value) for value in row] for row in rows)
    return format_markdown_table(header, body)
