"""The value types of DRG constants that denote a number, a date or a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mrp_suite.graph.transforms.value_types import DAY_PATTERN, MONTH_PATTERN, ClockTime, DateField, ValueType
from mrp_suite.utils.mentions import Mention, MentionFinder

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


@dataclass(frozen=True, kw_only=True)
class _Year(DateField):
    """A year, or a decade: `the 1960s` is `196X`."""

    def find_mentions(self, finder: MentionFinder) -> Iterator[Mention[str]]:
        """Yield the mentions of years, with `X` as the last digit of a decade."""
        for start, end, values, is_ambiguous in super().find_mentions(finder):
            if re.match(r"0(?:['’]?s|ern?)\b", finder.text[end - 1 :]):
                values = tuple(f"{year[:-1]}X" for year in values if len(year) == 4) or values
            yield Mention(start, end, values, is_ambiguous)


TIME_ROLE_TYPES: dict[str, ValueType] = {
    "ClockTime": ClockTime(is_required=True, hour_width=2),
    "YearOfCentury": _Year(is_required=True, find_values=MentionFinder.find_years, pattern=r"-?[\dX]{1,4}"),
    "MonthOfYear": DateField(
        is_required=True,
        find_values=MentionFinder.find_months,
        format_value="{:02}".format,
        pattern=MONTH_PATTERN,
    ),
    "DayOfMonth": DateField(
        is_required=True,
        find_values=MentionFinder.find_days,
        format_value="{:02}".format,
        pattern=DAY_PATTERN,
    ),
    "DayOfWeek": DateField(
        find_values=MentionFinder.find_weekdays,
        format_value=lambda weekday: _WEEKDAYS[weekday - 1],
        pattern="|".join(_WEEKDAYS),
    ),
}
_NUMBER_TYPE = ValueType(joins_pairs=True)
_CONSTANT_TYPES: dict[str, ValueType | None] = {
    **TIME_ROLE_TYPES,
    **dict.fromkeys(("Quantity", "Value"), ValueType(is_required=True, joins_pairs=True)),
    **dict.fromkeys(("Name", "Unit")),
}


def get_constant_type(parent_label: str, role: str) -> ValueType | None:
    """Return the type of a constant under an encoded role such as `:Quantity@target`."""
    return _CONSTANT_TYPES.get(role.lstrip("^:").partition("@")[0], _NUMBER_TYPE)
