"""Sanitizing and measuring the text of a drawing."""

import re

from rich.cells import cell_len

#: The font is monospaced, so that text can be measured without the font itself.
FONT_FAMILY = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
#: In pixels.
FONT_SIZE, CHARACTER_WIDTH, LINE_HEIGHT = 12, 7.3, 14

_UNPRINTABLE_PATTERN = re.compile("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\ufffe\uffff]")


def sanitize_text(text: str) -> str:
    """Collapse whitespace, and replace the characters that XML forbids with U+FFFD.

    >>> sanitize_text("a\\n b\\0")
    'a b\ufffd'
    """
    return _UNPRINTABLE_PATTERN.sub("\ufffd", " ".join(text.split()))


def abbreviate_text(text: str, max_length: int) -> str:
    """Replace the middle of `text` with an ellipsis if it is longer than `max_length`.

    >>> abbreviate_text("semantic graph", 10)
    'sema…raph'
    """
    if len(text) <= max_length:
        return text
    end_length = max_length // 2 - 1
    return f"{text[:end_length]}…{text[-end_length:]}"


def measure_text_width(text: str) -> float:
    """Return the width of one line in pixels. East Asian wide characters count twice."""
    return cell_len(text) * CHARACTER_WIDTH
