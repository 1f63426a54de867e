"""The template language: literal text around a placeholder that copies from a node's tokens.

A placeholder is `{SOURCE.CASE[START:-TRIM]/SEPARATOR}`, of which only the source is required. A literal
opening brace is doubled.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from mrp_suite.graph.model import Token
from mrp_suite.graph.transforms.token_text import read_number

#: The sources that read a node's head token.
HEAD_TOKEN_SOURCES = ("lemma", "form")
#: The sources that read all of a node's tokens, in text order.
ALL_TOKEN_SOURCES = ("lemmas", "forms", "tokens", "number")
#: The value of a placeholder on a node without tokens.
UNKNOWN_TEXT = "unknown"

_CASE_FUNCTIONS: dict[str, Callable[[str], str]] = {
    "": str,
    "lower": str.lower,
    "upper": str.upper,
    "title": lambda text: text[:1].upper() + text[1:],
}
# Matches an escaped brace or a placeholder.
_PLACEHOLDER_PATTERN = re.compile(
    r"\{\{|\{(?P<source>" + "|".join(HEAD_TOKEN_SOURCES + ALL_TOKEN_SOURCES) + r")"
    r"(?:\.(?P<case>lower|upper|title))?(?:\[(?P<start>\d*):(?:-(?P<trim>\d+))?\])?(?:/(?P<separator>[^{}]))?\}"
)


class CopyRule(NamedTuple):
    """A parsed placeholder, which derives text from a node's tokens. `str(rule)` is the placeholder."""

    source: str
    case: str = ""
    separator: str = ""
    #: The number of characters to remove from the start.
    start: int = 0
    #: The number of characters to remove from the end.
    trim_count: int = 0

    def __str__(self) -> str:
        case = self.case and f".{self.case}"
        slice_text = f"[{self.start or ''}:{-self.trim_count or ''}]" if self.start or self.trim_count else ""
        return f"{{{self.source}{case}{slice_text}{self.separator and f'/{self.separator}'}}}"

    def apply(self, node_tokens: Sequence[Token]) -> str:
        """Return the non-empty text derived from `node_tokens`, whose first item is the head."""
        if not node_tokens:
            return UNKNOWN_TEXT
        words = map(_CASE_FUNCTIONS[self.case], self._read_words(node_tokens))
        text = self.separator.join(words) or UNKNOWN_TEXT
        return text[self.start : max(len(text) - self.trim_count, 0)] or text

    def _read_words(self, node_tokens: Sequence[Token]) -> list[str]:
        if self.source in HEAD_TOKEN_SOURCES:
            return [getattr(node_tokens[0], self.source)]
        if self.source == "number":
            return [read_number(node_tokens) or node_tokens[0].form]
        # Tokens without whitespace between them form one word, so the result is independent of the tokenizer.
        text, previous_end = "", None
        for token in sorted(node_tokens, key=lambda token: token.start):
            space = "" if token.start == previous_end and self.source != "tokens" else " "
            text += space + (token.lemma if self.source == "lemmas" else token.form)
            previous_end = token.end
        return text.split()


def escape_template(text: str) -> str:
    """Return the template whose value is the literal `text`."""
    return text.replace("{", "{{")


def get_template_sources(template: str) -> list[str]:
    """Return the source of each placeholder in `template`."""
    return [part.source for part in _parse_template(template) if isinstance(part, CopyRule)]


def fill_template(template: str, node_tokens: Sequence[Token]) -> str:
    """Return the value of `template` on a node with `node_tokens`, whose first item is the head.

    >>> fill_template("_{form.lower[:-3]}e_v_1", [Token("Using", 0, 5, "using")])
    '_use_v_1'
    """
    if "{" not in template:
        return template
    return "".join(
        [part if isinstance(part, str) else part.apply(node_tokens) for part in _parse_template(template)]
    )


@lru_cache(maxsize=2**14)
def _parse_template(template: str) -> tuple[str | CopyRule, ...]:
    """Split `template` into literal text and placeholders."""
    parts: list[str | CopyRule] = []
    end = 0
    for match in _PLACEHOLDER_PATTERN.finditer(template):
        start, trim_count = int(match["start"] or 0), int(match["trim"] or 0)
        rule = CopyRule(match["source"], match["case"] or "", match["separator"] or "", start, trim_count)
        parts += template[end : match.start()], rule if rule.source else "{"
        end = match.end()
    return *parts, template[end:]
