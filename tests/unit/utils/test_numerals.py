"""The numeral parser, and the mentions of dates and times."""

from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_suite.utils.mentions import MentionFinder
from mrp_suite.utils.numerals import find_numerals, format_number

UNITS = [
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
SCALES = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}


def spell_english(number, hyphen, conjunction):
    if number < 20:
        return UNITS[number]
    if number < 100:
        return TENS[number // 10 - 2] + (hyphen + UNITS[number % 10] if number % 10 else "")
    scale = next(scale for scale in SCALES if number >= scale)
    coefficient, remainder = divmod(number, scale)
    text = f"{spell_english(coefficient, hyphen, conjunction)} {SCALES[scale]}"
    separator = conjunction if remainder < 100 else " "
    return text + (separator + spell_english(remainder, hyphen, conjunction) if remainder else "")


def spell_chinese(number):
    if number < 10:
        return "零一二三四五六七八九"[number]
    scales = {10**8: "亿", 10**4: "万", 1000: "千", 100: "百", 10: "十"}
    scale = next(scale for scale in scales if number >= scale)
    coefficient, remainder = divmod(number, scale)
    remainder_text = "零" * (remainder < scale // 10) + spell_chinese(remainder) if remainder else ""
    return spell_chinese(coefficient) + scales[scale] + remainder_text


@st.composite
def generate_numeral(draw):
    """Draw an expression and its value."""
    number, sign = draw(st.integers(0, 10**15 - 1)), draw(st.sampled_from((1, -1)))
    if draw(st.booleans()):
        hyphen, conjunction = draw(st.sampled_from(("-", " ", " - "))), draw(st.sampled_from((" ", " and ")))
        return "minus " * (sign < 0) + spell_english(number, hyphen, conjunction), sign * number
    text = draw(st.sampled_from(("{}", "{:,}"))).format(number) + draw(st.sampled_from(("", ".5", ".025")))
    scale = draw(st.sampled_from((1, *SCALES)))
    value = sign * scale * Fraction(text.replace(",", ""))
    return f"{'-' * (sign < 0)}{text} {SCALES.get(scale, '')}".strip(), value


@given(st.lists(generate_numeral(), max_size=4), st.sampled_from((" cows and ", " over ", "; ")))
def test_each_expression_is_parsed_with_its_value_and_span(numerals, separator):
    text = separator.join(expression for expression, _ in numerals)
    assert [
        (text[numeral.start : numeral.end], numeral.value) for numeral in find_numerals(text, "eng")
    ] == numerals


@given(st.integers(0, 10**12 - 1))
def test_chinese_cardinal_is_parsed(number):
    assert [numeral.value for numeral in find_numerals(f"有{spell_chinese(number)}个", "zho")] == [number]


FRAGMENTS = [*"0123456789-.,/:$ ½十万点零", *UNITS[:3], "hundred", "half", "and", "a", "third", "point", "to"]


@given(
    st.text()
    | st.lists(st.sampled_from(FRAGMENTS)).flatmap(
        lambda parts: st.sampled_from(["".join(parts), " ".join(parts)])
    ),
    st.sampled_from(("eng", "deu", None)),
)
def test_any_text_gives_disjoint_spans(text, language):
    finder = MentionFinder(text, language)
    assert all(0 <= numeral.start < numeral.end <= len(text) for numeral in finder.numerals)
    assert all(first.end <= second.start for first, second in pairwise(finder.numerals))
    assert all(0 <= time < 24 * 60 for mention in finder.find_clock_times() for time in mention.values)
    assert all(1 <= day <= 31 for mention in finder.find_days() for day in mention.values)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("eng", "two hundred and three hundred", "200 300"),
        ("eng", "two five-dollar bills", "2 5"),
        ("eng", "2 million 3 years ago", "2000000 3"),
        ("eng", "one million, six hundred thousand", "1600000"),
        ("eng", "10-20, 3-1, COVID-19, five minus three", "10 20 3 1 19 5 3"),
        ("eng", "(-12), −0.5, -$4, -.5", "-12 -0.5 -4 -0.5"),
        ("eng", "$2.5 billion, £3m, 5m", "2500000000 3000000 5"),
        ("eng", "twenty-second, 3rd, a thirty-second pause", "22 3 30 2"),
        ("eng", "3 1/2, two and a half, two thirds, 1¾, half a million", "3.5 2.5 2/3 1.75 500000"),
        ("eng", "a third child, a third of them", "3 1/3"),
        ("eng", "one-point-five, two dozen, nineteen hundred", "1.5 24 1900"),
        ("eng", "12 000, 1,2,3, 1.2.3", "12000 1 2 3 1 2 3"),
        ("eng", "in 1990 millions, on May 3 thousands", "1990 1000000 3 1000"),
        ("eng", "1e-5, 2.5E3, 4EBP1", "0.00001 2500 4 1"),
        ("eng", "an elf, often, " + "9" * 5000, ""),
        ("deu", "zweihundertdreiundvierzig, einundzwanzigsten, dritte, ein Haus", "243 21 3"),
        ("deu", "2,5 Millionen, 12.000, eine Billion, achten Sie", "2500000 12000 1000000000000 8"),
        ("zho", "一九八七年, 3万5千, 一万五, 十二, 负三点五", "1987 35000 15000 12 -3.5"),
    ],
    ids=lambda value: value[:30],
)
def test_numeral_values_are_parsed(language, text, expected):
    assert " ".join(format_number(numeral.value) for numeral in find_numerals(text, language)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("7:45", ["7:45", "19:45"]),
        ("2.30 p.m.", ["14:30"]),
        ("12am", ["0:00"]),
        ("09:05", ["9:05"]),
        ("half past six", ["18:30", "6:30"]),
        ("a quarter to nine", ["8:45", "20:45"]),
        ("eleven fifteen", ["11:15", "23:15"]),
        ("midnight", ["0:00"]),
        ("halb drei", ["14:30", "2:30"]),
        ("三点二十", ["15:20", "3:20"]),
    ],
)
def test_clock_time_is_parsed(text, expected):
    [mention] = MentionFinder(text).find_clock_times()
    assert [f"{time // 60}:{time % 60:02}" for time in mention.values] == expected
