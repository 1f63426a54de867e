"""The types of constant that a sentence states, and their notations."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from mrp_suite.utils.mentions import MINUTES_PER_DAY, Mention, MentionFinder
from mrp_suite.utils.numerals import format_number

MONTH_PATTERN = r"0?[1-9]|1[0-2]"
DAY_PATTERN = r"0?[1-9]|[12]\d|3[01]"
_NUMBER_PATTERN = re.compile(r"-?(?:\d{1,60}(?:\.\d{1,60})?|\.\d{1,60}|\d{1,60}/[1-9]\d{0,60})", re.ASCII)
_CLOCK_PATTERN = re.compile(r"([01]?\d|2[0-4]):([0-5]\d)(?::\d\d)?")


def parse_number(text: str) -> Fraction | None:
    """Return the value of a constant such as `-2.5` or `3/4`, or None for any other text."""
    return Fraction(text) if _NUMBER_PATTERN.fullmatch(text) else None


@dataclass(frozen=True)
class ValueType:
    """A type of constant. The base class is a number in plain digits."""

    #: Whether a constant that is not in this notation is an error, rather than a constant of another type.
    is_required: bool = False
    #: Whether a range or a score (`10-20`) is one constant, unless each of its numbers has a constant.
    joins_pairs: bool = False
    #: Whether a parser may anchor the constant far from its expression, such as on the verb.
    is_remote: ClassVar[bool] = False

    def find_mentions(self, finder: MentionFinder) -> Iterator[Mention[str]]:
        """Yield the expressions of this type in a sentence, with their values in this notation."""
        for start, end, values, is_ambiguous in finder.find_numbers():
            if self.is_required and finder.text[start:end].lower() == "second":
                continue  # a unit, not an amount
            yield Mention(start, end, tuple(map(format_number, values)), is_ambiguous)

    def is_valid(self, constant: str) -> bool:
        """Return whether `constant` is in this notation."""
        return parse_number(constant) is not None

    def select_value(self, constant: str, values: tuple[str, ...]) -> str:
        """Return `constant` if it equals one of a mention's `values`, otherwise the most likely value."""
        number = parse_number(constant)
        is_equal = constant in values or (number is not None and number in map(parse_number, values))
        return constant if is_equal else values[0]


@dataclass(frozen=True, kw_only=True)
class DateField(ValueType):
    """A year, a month, a day or a weekday."""

    find_values: Callable[[MentionFinder], Iterator[Mention[int]]]
    format_value: Callable[[int], str] = str
    #: Matches the valid constants.
    pattern: str
    is_remote: ClassVar[bool] = True

    def find_mentions(self, finder: MentionFinder) -> Iterator[Mention[str]]:
        """Yield the results of `find_values`, formatted by `format_value`."""
        for start, end, values, is_ambiguous in self.find_values(finder):
            yield Mention(start, end, tuple(map(self.format_value, values)), is_ambiguous)

    def is_valid(self, constant: str) -> bool:
        """Return whether `constant` matches `pattern`."""
        return bool(re.fullmatch(self.pattern, constant))

    def select_value(self, constant: str, values: tuple[str, ...]) -> str:
        """Return `constant` if it is in `values`, otherwise the most likely value."""
        return constant if constant in values else values[0]


@dataclass(frozen=True)
class ClockTime(ValueType):
    """A time on the 24-hour clock."""

    #: The minimum number of digits of the hour.
    hour_width: int = 1
    is_remote: ClassVar[bool] = True

    def find_mentions(self, finder: MentionFinder) -> Iterator[Mention[str]]:
        """Yield the clock times, formatted as hours and minutes."""
        for start, end, times, is_ambiguous in finder.find_clock_times():
            values = tuple(f"{time // 60:0{self.hour_width}}:{time % 60:02}" for time in times)
            yield Mention(start, end, values, is_ambiguous)

    def is_valid(self, constant: str) -> bool:
        """Return whether `constant` is a clock time."""
        return _parse_minutes(constant) is not None

    def select_value(self, constant: str, values: tuple[str, ...]) -> str:
        """Return `constant` if it equals one of `values`, else the value with its hour, else the first."""
        if (predicted := _parse_minutes(constant)) is None:
            return values[0]
        times = {value: _parse_minutes(value) or 0 for value in values}
        if predicted in times.values():
            return constant
        return next((value for value in values if times[value] // 60 == predicted // 60), values[0])


def _parse_minutes(constant: str) -> int | None:
    match = _CLOCK_PATTERN.fullmatch(constant)
    return (60 * int(match[1]) + int(match[2])) % MINUTES_PER_DAY if match else None


def infer_role(text: str, role_types: Mapping[str, ValueType]) -> tuple[str, str] | None:
    """Return the first of `role_types` whose type parses all of `text` unambiguously, and that value."""
    finder = MentionFinder(text)
    for role, value_type in role_types.items():
        for start, end, values, is_ambiguous in value_type.find_mentions(finder):
            if (start, end) == (0, len(text)) and not is_ambiguous:
                return role, values[0]
    return None
