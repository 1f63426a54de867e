"""The mentions of numbers, dates and clock times in a text."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from mrp_suite.utils.number_words import is_german
from mrp_suite.utils.numerals import Numeral, find_numerals

#: For each language, the names of each month from January, separated by spaces.
MONTH_NAMES = {
    "en": (
        "january jan", "february feb", "march mar", "april apr", "may", "june jun", "july jul", "august aug",
        "september sep sept", "october oct", "november nov", "december dec",
    ),
    "de": (
        "januar", "februar", "märz", "april", "mai", "juni", "juli", "august", "september", "oktober",
        "november", "dezember",
    ),
}  # fmt: skip
_WEEKDAY_NAMES = (
    "monday mon montag", "tuesday tue tues dienstag", "wednesday wed mittwoch",
    "thursday thu thur thurs donnerstag", "friday fri freitag", "saturday sat samstag", "sunday sun sonntag",
)  # fmt: skip
_AMBIGUOUS_NAMES = ("march", "mar", "may", "sat", "sun", "wed")
_AMBIGUOUS_NUMERAL = re.compile(r"(?<=[a-z])\d|second\b", re.I)
_RANGE_SEPARATOR = re.compile(r"\s*(?:[-–—~]|@-@|to|or|bis|oder)\s*[$€£]?\s*")
_PAIR_SEPARATOR = re.compile(r"\s*(?:[-–]|@-@)\s*")
_NUMERIC_DATE = re.compile(r"(?<![\d.])(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?!\d)")
_MERIDIEM = re.compile(r"\s*(?:o['’]clock\s*)?(?:([ap])\.?\s?m\b|in the (morning|afternoon|evening))", re.I)
_MINUTES_SEPARATOR = re.compile(r"\s*[:：点點]\s*|[ -]| (?:-|uhr|oh) ", re.I)
_MINUTES_OFFSET = re.compile(
    r"\s*(?:minutes?\s+|minuten\s+)?(?:(past|after|nach)|to|till|before|vor)\s+", re.I
)
# Around a bare hour, which is replaced by `#`.
_CLOCK_CONTEXT = re.compile(r"\b(?:at|until|till|um) #|# ?(?:o['’]clock|uhr|点)", re.I)
_NAMED_TIMES = {"noon": 720, "midday": 720, "mittag": 720, "midnight": 0, "mitternacht": 0}
_DAYTIME_HOURS = range(7, 19)
MINUTES_PER_DAY = 24 * 60


class Mention[T](NamedTuple):
    """The character offsets of an expression, and its possible values, the most likely first."""

    start: int
    end: int
    values: tuple[T, ...]
    #: Whether the expression often means something else, as `5` or `may` does when read as a month.
    is_ambiguous: bool = False


class MentionFinder:
    """Finds the mentions of each type in one text."""

    def __init__(self, text: str, language: str | None = None) -> None:
        self.text, self.language = text, language

    @cached_property
    def numerals(self) -> list[Numeral]:
        """The numeral expressions of the text, in order."""
        return find_numerals(self.text, self.language)

    def find_numbers(self) -> Iterator[Mention[Fraction]]:
        """Yield all numerals. The lower bound of `2 to 3 million` shares the scale of the upper bound."""
        for numeral, next_numeral in self._pair_numerals():
            value = numeral.value
            if next_numeral and self._is_range(numeral, next_numeral):
                words = self.text[next_numeral.start : next_numeral.end].split()
                scale = find_numerals(words[-1], self.language) if words[-1].isalpha() and words[1:] else []
                if scale and scale[0].value >= 100 and value < next_numeral.value / scale[0].value:
                    value *= scale[0].value
            # Digits in an identifier such as `p53`, and the unit `second`.
            is_ambiguous = bool(_AMBIGUOUS_NUMERAL.match(self.text, numeral.start))
            yield Mention(numeral.start, numeral.end, (value,), is_ambiguous)

    def find_number_pairs(self) -> Iterator[tuple[Mention[Fraction], Mention[Fraction]]]:
        """Yield ranges and scores in digits: `10-20`, `3-1`."""
        for first, second in pairwise(self.find_numbers()):
            are_digits = self.text[first.end - 1].isdigit() and self.text[second.start].isdigit()
            if are_digits and _PAIR_SEPARATOR.fullmatch(self.text, first.end, second.start):
                yield first, second

    def find_years(self) -> Iterator[Mention[int]]:
        """Yield years, including `nineteen eighty-four`. Two digits may also mean 19xx or 20xx."""
        yield from self._find_date_fields("year")
        consumed_end = 0
        for numeral, next_numeral in self._pair_numerals():
            if numeral.start < consumed_end or not self._is_standalone_integer(numeral, 0, 9999):
                continue
            year, end = int(numeral.value), numeral.end
            if next_numeral and 10 <= year <= 20 and next_numeral.value in range(1, 100):
                separators = (" oh ",) if next_numeral.value < 10 else (" ", "-")
                if self.text[end : next_numeral.start] in separators and self.text[end - 1].isalpha():
                    year, end = 100 * year + int(next_numeral.value), next_numeral.end
            consumed_end = end
            yield Mention(numeral.start, end, _expand_year(year), is_ambiguous=year < 1000)

    def find_months(self) -> Iterator[Mention[int]]:
        """Yield months from 1 to 12, by name or by number."""
        for names in MONTH_NAMES.values():
            yield from self._find_names(names)
        yield from self._find_date_fields("month")
        yield from (mention._replace(is_ambiguous=True) for mention in self._find_integers(1, 12))

    def find_days(self) -> Iterator[Mention[int]]:
        """Yield days of the month."""
        yield from self._find_date_fields("day")
        yield from self._find_integers(1, 31)

    def find_weekdays(self) -> Iterator[Mention[int]]:
        """Yield days of the week, from 1 for Monday."""
        return self._find_names(_WEEKDAY_NAMES)

    def find_clock_times(self) -> Iterator[Mention[int]]:
        """Yield times as minutes after midnight, with two values if a.m. or p.m. is not stated."""
        for match in re.finditer(rf"\b(?:{'|'.join(_NAMED_TIMES)})\b", self.text, re.I | re.A):
            yield Mention(*match.span(), (_NAMED_TIMES[match[0].lower()],))
        consumed_end = 0
        for numeral, next_numeral in self._pair_numerals():
            if numeral.start < consumed_end or not (time := self._parse_clock_time(numeral, next_numeral)):
                continue
            hour, minutes, consumed_end = time
            hours = [hour]
            if hour <= 12 and self.text[numeral.start] != "0":
                hours = sorted((hour, (hour + 12) % 24), key=lambda option: option not in _DAYTIME_HOURS)
            meridiem = _MERIDIEM.match(self.text, consumed_end)
            if hour <= 12 and meridiem:
                is_morning = (meridiem[1] or meridiem[2]).lower() in ("a", "morning")
                hours = [hour % 12 + (0 if is_morning else 12)]
            times = tuple((60 * option + minutes) % MINUTES_PER_DAY for option in hours)
            is_bare_hour = (
                consumed_end == numeral.end
                and not meridiem
                and self.text[numeral.start : numeral.end].isalnum()
            )
            has_clock_context = _CLOCK_CONTEXT.search(
                self.text[: numeral.start][-8:] + "#" + self.text[consumed_end:][:10]
            )
            yield Mention(numeral.start, consumed_end, times, is_bare_hour and not has_clock_context)

    def _parse_clock_time(self, first: Numeral, second: Numeral | None) -> tuple[int, int, int] | None:
        """Return the hour, the signed offset from it in minutes, and the end offset of the expression."""
        surface_form = self.text[first.start : first.end].casefold()
        if match := re.fullmatch(r"([01]?\d|2[0-3])\.([0-5]\d)|([01]\d|2[0-3])([0-5]\d)", surface_form):
            return int(match[1] or match[3]), int(match[2] or match[4]), first.end
        if second and second.value.denominator == 1 and not second.is_ordinal:
            separator, value = self.text[first.end : second.start], int(second.value)
            offset = first.value * 60 if 0 < first.value < 1 else first.value
            if surface_form == "halb" and separator == " " and 1 <= value <= 12:
                return value, -30, second.end
            if (match := _MINUTES_OFFSET.fullmatch(separator)) and 1 <= value <= 12 and 0 < offset <= 30:
                # `from 5 to 9` and `nine to five` are intervals.
                is_interval = self.text[: first.start].lower().endswith("from ") or offset % 5 != 0
                if match[1] or "minute" in separator.lower() or not is_interval:
                    return value, int(offset if match[1] else -offset), second.end
            is_interval = "-" in separator and surface_form.isdigit()
            has_minutes = _MINUTES_SEPARATOR.fullmatch(separator) and not is_interval and 0 <= value < 60
            if has_minutes and first.value in range(25) and (value >= 10 or separator.strip(" -")):
                return int(first.value), value, second.end
        if first.value not in range(25) or first.is_ordinal:
            return None
        return int(first.value), 30 * self.text.startswith(("点半", "點半"), first.end), first.end

    def _pair_numerals(self) -> Iterator[tuple[Numeral, Numeral | None]]:
        return zip(self.numerals, [*self.numerals[1:], None], strict=False)

    def _is_range(self, first: Numeral, second: Numeral) -> bool:
        separator = self.text[first.end : second.start]
        if self.text[: first.start].lower().rstrip(" $€£").endswith(("between", "zwischen")):
            separator = re.sub("and|und", "to", separator)
        return bool(_RANGE_SEPARATOR.fullmatch(separator))

    def _find_names(self, names: tuple[str, ...]) -> Iterator[Mention[int]]:
        ordinals = {name: ordinal for ordinal, variants in enumerate(names, 1) for name in variants.split()}
        for match in re.finditer(r"[^\W\d]+", self.text):
            word = match[0].lower()
            if ordinal := ordinals.get(word) or (word.endswith("days") and ordinals.get(word[:-1])):
                yield Mention(*match.span(), (ordinal,), is_ambiguous=match[0] in _AMBIGUOUS_NAMES)

    @cached_property
    def _numeric_dates(self) -> list[re.Match[str]]:
        return list(_NUMERIC_DATE.finditer(self.text))

    def _is_standalone_integer(self, numeral: Numeral, minimum: int, maximum: int) -> bool:
        """Return whether the numeral is an integer within the bounds, outside any numeric date or time."""
        in_date = any(date.start() <= numeral.start < date.end() for date in self._numeric_dates)
        in_time = re.search(r"\d:#|#:\d", f"{self.text[: numeral.start][-2:]}#{self.text[numeral.end :][:2]}")
        return (
            not (in_date or in_time)
            and numeral.value.denominator == 1
            and minimum <= numeral.value <= maximum
        )

    def _find_integers(self, minimum: int, maximum: int) -> Iterator[Mention[int]]:
        for numeral in self.numerals:
            if self._is_standalone_integer(numeral, minimum, maximum):
                yield Mention(numeral.start, numeral.end, (int(numeral.value),))

    def _find_date_fields(self, field: str) -> Iterator[Mention[int]]:
        """Yield one field of each date such as `1987-09-14` or `9/14/87`, for every valid field order."""
        for date in self._numeric_dates:
            first, second, third = int(date[1]), int(date[3]), int(date[4])
            orders = [(third, first, second), (third, second, first)]
            if len(date[1]) == 4:
                orders = [(first, second, third)]
            elif date[2] == "." or is_german(self.language):
                del orders[0]
            values = [
                value
                for year, month, day in orders
                if 1 <= month <= 12 and 1 <= day <= 31
                for value in {"year": _expand_year(year), "month": (month,), "day": (day,)}[field]
            ]
            if values:
                yield Mention(*date.span(), tuple(values))


def _expand_year(year: int) -> tuple[int, ...]:
    return (year, 1900 + year, 2000 + year) if year < 100 else (year,)
