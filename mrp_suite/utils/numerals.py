"""The numeral parser: the contiguous numeral expressions of a text, with their values."""

import math
import re
import unicodedata
from collections.abc import Iterator
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from mrp_suite.utils.number_words import LexemeCategory, is_german, split_number_word

# Bounds the cost of integer conversion; a longer run of digits is not a numeral.
_MAX_DIGIT_COUNT = 40
_DECIMAL_CONTEXT = Context(prec=8 * _MAX_DIGIT_COUNT)
_DECIMAL_COMMA_LANGUAGES = frozenset(
    ["ces", "cs", "fra", "fr", "ita", "it", "nld", "nl", "por", "pt", "spa", "es"]
)
_LEXEME = re.compile(
    r"(?P<digits>(?:(?<![\w.])\.)?\d+(?:[.,]\d+| 0\d\d(?!\d))*(?:[eE][-+]?\d\d?\b)?)" r"|[a-zA-ZÀ-ɏ]+|@-@|\S"
)
_GROUPED_DIGITS = re.compile(r"(?:[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}| \d{3})+|\d*)(?:\.\d+)?(?:e[-+]?\d+)?")
_SWAP_SEPARATORS = str.maketrans(".,", ",.")
_ORDINAL_SUFFIXES = ("st", "nd", "rd", "th")
_CURRENCY_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
_HYPHENS = ("-", "‐", "‑", "@-@")
_MINUS_SIGNS = ("-", "−", "–")
_MINUS_WORDS = ("minus", "negative", "负", "負")
_ARTICLES = ("a", "an", "ein", "eine", "einer", "einen")
_CONJUNCTIONS = ("and", "und")
_DECIMAL_WORDS = ("point", "komma", "点", "點")
_DENOMINATORS = {
    "half": 2, "halves": 2, "halb": 2, "halbe": 2, "halben": 2, "halbes": 2,
    "drittel": 3,
    "quarter": 4, "quarters": 4, "viertel": 4,
}  # fmt: skip
_FIRST_IDEOGRAPH = "\u2e80"


class Numeral(NamedTuple):
    """One numeral expression, at the character offsets `start` to `end`."""

    start: int
    end: int
    value: Fraction
    is_ordinal: bool = False


class _Lexeme(NamedTuple):
    text: str
    start: int
    end: int
    category: LexemeCategory = LexemeCategory.OTHER
    value: Fraction = Fraction(0)
    is_ordinal: bool = False

    @property
    def is_chinese(self) -> bool:
        return self.text >= _FIRST_IDEOGRAPH and self.category is not LexemeCategory.DIGITS


class _ParseResult(NamedTuple):
    value: Fraction
    #: The index of the first lexeme after the expression.
    end: int


_BOUNDARY = _Lexeme("", -1, -1)


def find_numerals(text: str, language: str | None = None) -> list[Numeral]:
    """Return the maximal numeral expressions of `text`, in order and without overlap.

    `language` selects the decimal separator, and whether German words are recognized.

    >>> [format_number(numeral.value) for numeral in find_numerals("-12, two five-dollar bills, $2.5bn")]
    ['-12', '2', '5', '2500000000']
    """
    return list(_Parser(list(_scan_lexemes(text, language))).parse_all())


def format_number(value: Fraction) -> str:
    """Format `value` in decimal digits, or as `numerator/denominator` if its expansion does not terminate.

    >>> format_number(Fraction(5, 2)), format_number(Fraction(-2, 3))
    ('2.5', '-2/3')
    """
    quotient = _DECIMAL_CONTEXT.divide(Decimal(value.numerator), Decimal(value.denominator))
    return f"{quotient:f}" if quotient == value else str(value)


def _scan_lexemes(text: str, language: str | None) -> Iterator[_Lexeme]:
    for match in _LEXEME.finditer(text):
        word, (start, end) = match[0].casefold(), match.span()
        if match["digits"]:
            yield from _scan_digits(word, start, is_german(language) or language in _DECIMAL_COMMA_LANGUAGES)
        elif morphemes := split_number_word(word, language):
            for category, value, is_ordinal in morphemes:
                yield _Lexeme(word, start, end, category, Fraction(value), is_ordinal)
        else:
            yield _Lexeme(word, start, end)


def _scan_digits(digits: str, start: int, has_decimal_comma: bool) -> Iterator[_Lexeme]:
    if len(digits) > _MAX_DIGIT_COUNT:
        yield _Lexeme(digits, start, start + len(digits))
        return
    for candidate in (digits.translate(_SWAP_SEPARATORS), digits) if has_decimal_comma else (digits,):
        if _GROUPED_DIGITS.fullmatch(candidate):
            value = Fraction(re.sub("[, ]", "", candidate))
            yield _Lexeme(digits, start, start + len(digits), LexemeCategory.DIGITS, value)
            return
    # A list, a date or a version number.
    for part in re.finditer(r"\d+", digits):
        yield _Lexeme(
            part[0], start + part.start(), start + part.end(), LexemeCategory.DIGITS, Fraction(part[0])
        )


class _Parser:
    """A recursive-descent parser. Each `parse_` method takes the index of its first lexeme."""

    def __init__(self, lexemes: list[_Lexeme]) -> None:
        self.lexemes = lexemes

    def __getitem__(self, index: int) -> _Lexeme:
        return self.lexemes[index] if 0 <= index < len(self.lexemes) else _BOUNDARY

    def is_attached(self, index: int) -> bool:
        """Return whether no space precedes the lexeme."""
        return self[index - 1].end == self[index].start

    def is_currency(self, index: int) -> bool:
        return len(text := self[index].text) == 1 and unicodedata.category(text) == "Sc"

    def skip_hyphen(self, index: int) -> int:
        return index + (self[index].text in _HYPHENS)

    def parse_all(self) -> Iterator[Numeral]:
        index, previous_end = 0, -1
        while index < len(self.lexemes):
            if not (parse := self.parse_unsigned(index)):
                index += 1
                continue
            value, end = parse
            is_ordinal = self[end - 1].is_ordinal
            if self[end].text in _ORDINAL_SUFFIXES and self.is_attached(end):
                end, is_ordinal = end + 1, True
            sign_index = index - 1 - self.is_currency(index - 1)
            if not is_ordinal and self.is_sign(sign_index, follows_numeral=sign_index == previous_end):
                value, index = -value, sign_index
            yield Numeral(self[index].start, self[end - 1].end, value, is_ordinal)
            index = previous_end = end

    def is_sign(self, index: int, follows_numeral: bool) -> bool:
        """Return whether the lexeme is a minus sign, rather than a hyphen, a dash or a subtraction."""
        if self[index].text in _MINUS_WORDS:
            return not follows_numeral and self[index - 1].text != "or"
        if self[index].text not in _MINUS_SIGNS or not self.is_attached(index + 1):
            return False
        if self[index + 1].category is not LexemeCategory.DIGITS and not self.is_currency(index + 1):
            return False
        previous = self[index - 1]
        is_delimiter = previous.text in tuple('([=:,;~<>≈"“') or self.is_currency(index - 1)
        return not self.is_attached(index) or is_delimiter or (previous.is_chinese and not follows_numeral)

    def parse_unsigned(self, index: int) -> _ParseResult | None:
        if fraction := self.parse_fraction(index):
            next_index = self.skip_hyphen(fraction.end)
            next_index += self[next_index].text == "of"
            next_index += self[next_index].text in _ARTICLES
            if self[next_index].category is LexemeCategory.SCALE:
                return _ParseResult(fraction.value * self[next_index].value, next_index + 1)
            return fraction
        if self[index].category is LexemeCategory.OTHER or not (parse := self.parse_cardinal(index)):
            return None
        scale = _CURRENCY_SCALES.get(self[parse.end].text)
        if scale and self.is_currency(index - 1) and self.is_attached(parse.end):
            return _ParseResult(parse.value * scale, parse.end + 1)
        return parse

    def parse_fraction(self, index: int) -> _ParseResult | None:
        """Parse a proper fraction: `3/4`, `¾`, `half`, `two thirds`."""
        first = self[index]
        if len(first.text) == 1 and unicodedata.decomposition(first.text).startswith("<fraction>"):
            return _ParseResult(Fraction(unicodedata.numeric(first.text)).limit_denominator(10), index + 1)
        if _DENOMINATORS.get(first.text) == 2:
            return _ParseResult(Fraction(1, 2), index + 1)
        if first.category is LexemeCategory.DIGITS:
            denominator = self[index + 2]
            is_date = "/" in (self[index - 1].text, self[index + 3].text)
            is_proper = denominator.category is LexemeCategory.DIGITS and 0 < first.value < denominator.value
            if self[index + 1].text == "/" and is_proper and not is_date:
                return _ParseResult(first.value / denominator.value, index + 3)
            return None
        is_article = first.text in _ARTICLES
        if not is_article and (
            first.category is not LexemeCategory.SMALL or first.is_ordinal or first.value > 9
        ):
            return None
        numerator, next_index = Fraction(1) if is_article else first.value, self.skip_hyphen(index + 1)
        word = self[next_index].text
        denominator_value = _DENOMINATORS.get(word, 0)
        # `a third` and `two third-graders` are ordinals; `a third of` and `two thirds` are fractions.
        is_fraction = self[next_index + 1].text == "of" or not is_article
        if is_fraction and (numerator == 1 or word.endswith("s") or self[next_index + 1].text == "of"):
            morphemes = split_number_word(word.removesuffix("s"), "eng")
            denominator_value = next(
                (morpheme.value for morpheme in morphemes if morpheme.is_ordinal and morpheme.value > 2),
                denominator_value,
            )
        return (
            _ParseResult(numerator / denominator_value, next_index + 1)
            if 0 < numerator < denominator_value
            else None
        )

    def parse_cardinal(self, index: int, limit: float = math.inf) -> _ParseResult | None:
        """Parse a number with scale words below `limit`, such as `two hundred and five thousand`."""
        if self[index].category is LexemeCategory.SCALE:
            if limit < math.inf and self[index].value != 10:
                return None
            value, end = Fraction(1), index
        elif coefficient := self.parse_coefficient(index):
            value, end = coefficient
        else:
            return None
        previous_scale = Fraction(0)
        while end == index or not self[end - 1].is_ordinal:
            scale = self[next_index := self.skip_hyphen(end)]
            if scale.category is not LexemeCategory.SCALE or not previous_scale < scale.value < limit:
                break
            is_plural = scale.text.endswith("s") and self[index].category is LexemeCategory.DIGITS
            if is_plural and (scale.value <= 1000 or value >= 1000):
                break  # in 1990 millions died
            value, end, previous_scale = value * scale.value, next_index + 1, scale.value
            if not scale.is_ordinal and (remainder := self.parse_remainder(end, scale, self[index])):
                value, end = value + remainder.value, remainder.end
        return _ParseResult(value, end) if value < limit and end > index else None

    def parse_remainder(self, index: int, scale: _Lexeme, first: _Lexeme) -> _ParseResult | None:
        """Parse the addend after `scale`, unless it starts a numeral (`two hundred and three hundred`)."""
        if scale.is_chinese:
            start = index + (self[index].text == "零")
            if not self[start].is_chinese and self[start].category is not LexemeCategory.DIGITS:
                return None
        else:
            start = self.skip_hyphen(index)
            if self[start].text in _CONJUNCTIONS:
                start = self.skip_hyphen(start + 1)
            elif (
                self[start].text == "," and self[self.skip_hyphen(start + 2)].category is LexemeCategory.SCALE
            ):
                start += 1  # one million, six hundred
            if self[index].text in _CONJUNCTIONS and (fraction := self.parse_fraction(start)):
                return _ParseResult(fraction.value * scale.value, fraction.end)
            is_plural = scale.text.endswith("s") and self[start].start != scale.start
            if (
                first.category is LexemeCategory.DIGITS
                or self[start].category is LexemeCategory.DIGITS
                or scale.value < 100
                or is_plural
            ):
                return None
        if not (remainder := self.parse_cardinal(start, float(scale.value))):
            return None
        next_lexeme = self[remainder.end]
        if next_lexeme.category is LexemeCategory.SCALE:
            can_multiply = scale.is_chinese or scale.value == 100
            if not can_multiply or next_lexeme.value <= scale.value:
                return None
        elif scale.is_chinese and remainder.end == index + 1 and remainder.value < 10:
            return _ParseResult(remainder.value * scale.value / 10, remainder.end)  # 一万五 is 15000
        return remainder

    def parse_coefficient(self, index: int) -> _ParseResult | None:
        """Parse digits or words for 0 to 99, with their decimal or fractional part."""
        first = self[index]
        if first.category not in (LexemeCategory.DIGITS, LexemeCategory.SMALL):
            return None
        value, end = first.value, index + 1
        if first.is_ordinal:
            return _ParseResult(value, end)
        if first.is_chinese and len(digits := self.read_digit_words(index)) > 2:  # 一九八七
            return _ParseResult(Fraction(digits), index + len(digits))
        unit = self[next_index := self.skip_hyphen(end)]
        if (
            first.category is unit.category is LexemeCategory.SMALL
            and value >= 20
            and not value % 10
            and 0 < unit.value < 10
        ):
            is_duration = unit.text == "second" and self[index - 1].text in _ARTICLES
            if not is_duration and unit.text not in ("once", "twice", "thrice"):
                value, end = value + unit.value, next_index + 1
        next_index = self.skip_hyphen(end)
        if first.category is LexemeCategory.SMALL and self[next_index].text in _DECIMAL_WORDS:
            digits = self.read_digit_words(start := self.skip_hyphen(next_index + 1))
            if digits and self[start + len(digits)].text not in ("十", "分"):  # 三点二十 is a clock time
                return _ParseResult(value + Fraction(f"0.{digits}"), start + len(digits))
        has_conjunction = self[next_index].text in _CONJUNCTIONS
        start = self.skip_hyphen(next_index + 1) if has_conjunction else end
        is_mixed = has_conjunction or (
            first.category is LexemeCategory.DIGITS and not self[start].text.isalpha()
        )
        if is_mixed and value.denominator == 1 and value < 1000 and (fraction := self.parse_fraction(start)):
            return _ParseResult(value + fraction.value, fraction.end)
        return _ParseResult(value, end)

    def read_digit_words(self, index: int) -> str:
        """Return the digits of a run of words for 0 to 9."""
        digits = ""
        for lexeme in self.lexemes[index : index + _MAX_DIGIT_COUNT]:
            if lexeme.category is not LexemeCategory.SMALL or lexeme.value > 9 or lexeme.is_ordinal:
                break
            digits += str(lexeme.value)
        return digits
