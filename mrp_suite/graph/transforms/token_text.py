"""The text of a token sequence, as input to the numeral parser."""

import unicodedata
from collections.abc import Sequence

from mrp_suite.graph.model import Token
from mrp_suite.utils.number_words import split_number_word
from mrp_suite.utils.numerals import find_numerals, format_number

# A longer gap between two tokens contains a token that is not in the sequence.
_MAX_SPACE_LENGTH = 2


class TokenText:
    """Tokens joined with their original spacing, and the offsets of each token in the result."""

    def __init__(self, tokens: Sequence[Token], language: str | None = None) -> None:
        self.text = ""
        self.spans: list[tuple[int, int]] = []
        for index, token in enumerate(tokens):
            if index and (gap := token.start - tokens[index - 1].end):
                self.text += " " if gap <= _MAX_SPACE_LENGTH else " | "
            start = len(self.text)
            self.text += _select_spelling(token, language)
            self.spans.append((start, len(self.text)))

    def get_token_indices(self, start: int, end: int) -> list[int]:
        """Return the indices of the tokens that overlap the offsets `start` to `end` of `text`."""
        return [index for index, span in enumerate(self.spans) if span[0] < end and start < span[1]]


def read_number(node_tokens: Sequence[Token]) -> str | None:
    """Return the value of the numeral at `node_tokens[0]`, else of the first numeral, else None.

    A numeral that is only part of a token (`1990s`, `7:45`) is ignored.
    """
    sorted_tokens = sorted(node_tokens, key=lambda token: token.start)
    token_text, head_index = TokenText(sorted_tokens), sorted_tokens.index(node_tokens[0])
    text, spans = token_text.text, token_text.spans
    candidates = []
    for start, end, value, _ in find_numerals(text):
        indices = token_text.get_token_indices(start, end)
        remainder = text[spans[indices[0]][0] : start] + text[end : spans[indices[-1]][1]]
        if not any(map(str.isalnum, remainder)):
            candidates.append((head_index not in indices, start, value))
    if candidates:
        return format_number(min(candidates)[-1])
    morphemes = split_number_word(node_tokens[0].lemma.casefold(), "eng")  # `thirds`
    return str(morphemes[0].value) if morphemes else None


def _select_spelling(token: Token, language: str | None) -> str:
    """Return the form, or the lemma if that is the English gloss of a number word in another language."""
    form, lemma = unicodedata.normalize("NFC", token.form), token.lemma.casefold()
    is_gloss = lemma.isascii() and not form.casefold().startswith(lemma) and split_number_word(lemma, "eng")
    return lemma if is_gloss and not find_numerals(form, language) else form
