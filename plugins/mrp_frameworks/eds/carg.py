"""Value types of the constant arguments (CARG) that denote a number or a date."""

from collections.abc import Iterator

from mrp_suite.graph.transforms.value_types import DateField, ValueType
from mrp_suite.utils.mentions import Mention, MentionFinder

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


class _CardinalType(ValueType):
    """A number. Spelled-out fractions are excluded: in `one-third`, the numerator is a separate node."""

    def find_mentions(self, finder: MentionFinder) -> Iterator[Mention[str]]:
        for mention in super().find_mentions(finder):
            if mention.values[0].isdigit() or not finder.text[mention.start].isalpha():
                yield mention


_CARG_TYPES = {
    **dict.fromkeys(("card", "ord", "dofm", "yofc", "basic_numbered_hour"), _CardinalType()),
    "mofy": DateField(
        is_required=True,
        find_values=MentionFinder.find_months,
        format_value=lambda month: _MONTHS[month - 1],
        pattern="|".join(_MONTHS),
    ),
    "dofw": DateField(
        is_required=True,
        find_values=MentionFinder.find_weekdays,
        format_value=lambda weekday: _WEEKDAYS[weekday - 1],
        pattern="|".join(_WEEKDAYS),
    ),
}


def get_carg_type(predicate: str, role: str) -> ValueType | None:
    """Return the value type of the CARG of `predicate`, or None for a string. `role` is ignored."""
    return _CARG_TYPES.get(predicate)
