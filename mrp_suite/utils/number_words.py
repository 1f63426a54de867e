"""The number words of English, German and Chinese."""

import re
from enum import Enum, auto
from typing import NamedTuple


class LexemeCategory(Enum):
    """The lexical category of a part of a numeral."""

    DIGITS = auto()
    #: A word for 0 to 99.
    SMALL = auto()
    #: A multiplier such as `hundred`.
    SCALE = auto()
    OTHER = auto()


class NumberWord(NamedTuple):
    """A word, or a morpheme of a compound."""

    category: LexemeCategory
    value: int = 0
    is_ordinal: bool = False


def _index_words(words: str, start: int, step: int = 1, is_ordinal: bool = False) -> dict[str, NumberWord]:
    return {
        word: NumberWord(LexemeCategory.SMALL, start + step * index, is_ordinal)
        for index, variants in enumerate(words.split())
        for word in variants.split("/")
    }


def _index_scales(
    scales: dict[str, int], suffix: str = "", is_ordinal: bool = False
) -> dict[str, NumberWord]:
    return {
        word + suffix: NumberWord(LexemeCategory.SCALE, value, is_ordinal) for word, value in scales.items()
    }


_ENGLISH_SCALES = {
    "dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12,
}  # fmt: skip
_ENGLISH = {
    **_index_words("zero one/once two/twice three/thrice four five six seven eight nine ten eleven", 0),
    **_index_words("twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 12),
    **_index_words("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
    **_index_words("first second third fourth fifth sixth seventh eighth ninth tenth eleventh", 1, 1, True),
    **_index_words("twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth", 12, 1, True),
    **_index_words("nineteenth twentieth", 19, 1, True),
    **_index_words("thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth", 30, 10, True),
    **_index_scales(_ENGLISH_SCALES | {"mln": 10**6, "bn": 10**9, "bln": 10**9}),
    **_index_scales(_ENGLISH_SCALES, "s"),
    **_index_scales(_ENGLISH_SCALES, "th", is_ordinal=True),
}
_GERMAN = {
    **_index_words("null ein/eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn", 0),
    **_index_words("vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn", 14),
    **_index_words("zwanzig dreissig vierzig fünfzig sechzig siebzig achtzig neunzig", 20, 10),
    **_index_scales({"dutzend": 12, "hundert": 100, "tausend": 10**3, "mio": 10**6, "mrd": 10**9}),
    **_index_scales({"million": 10**6, "milliarde": 10**9, "billion": 10**12}),
    **_index_scales({"millionen": 10**6, "milliarden": 10**9, "billionen": 10**12}),
}
_GERMAN_MORPHEME = re.compile("|".join(sorted([*_GERMAN, "und"], key=len, reverse=True)))
_GERMAN_ORDINAL = re.compile(r"(.*?)(?:(erst|dritt|siebt|acht)|(?:(?<=ig)|(?<=ert)|(?<=end))st|t)e[mnrs]?")
_GERMAN_IRREGULAR_STEMS = {"erst": "eins", "dritt": "drei", "siebt": "sieben", "acht": "acht"}
_CHINESE = {
    **_index_words("零/〇 一 二/两/兩 三 四 五 六 七 八 九", 0),
    **_index_scales({"十": 10, "百": 100, "千": 10**3, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}),
}


def is_german(language: str | None) -> bool:
    """Return whether `language` is an ISO 639 code of German."""
    return language in ("de", "deu", "ger")


def split_number_word(word: str, language: str | None) -> list[NumberWord]:
    """Return the morphemes of a case-folded number word, largest first; an empty list for any other word.

    German words are recognized if `language` is German or None, the others in every language.
    """
    if is_german(language) and (morphemes := _split_german_word(word)):
        return morphemes
    if morpheme := _ENGLISH.get(word) or _CHINESE.get(word):
        return [morpheme]
    return _split_german_word(word) if language is None else []


def _split_german_word(word: str) -> list[NumberWord]:
    if word == "ein":  # in isolation, the indefinite article
        return []
    if morphemes := _split_german_cardinal(word.removesuffix("mal")):
        return morphemes
    if match := _GERMAN_ORDINAL.fullmatch(word):
        morphemes = _split_german_cardinal(match[1] + _GERMAN_IRREGULAR_STEMS.get(match[2], ""))
    return [*morphemes[:-1], *(last._replace(is_ordinal=True) for last in morphemes[-1:])]


def _split_german_cardinal(word: str) -> list[NumberWord]:
    parts = _GERMAN_MORPHEME.findall(word)
    if "".join(parts) != word or "und" in parts[:1] + parts[-1:]:
        return []
    morphemes: list[NumberWord] = []
    for morpheme in (_GERMAN[part] for part in parts if part != "und"):
        if (
            morphemes and morphemes[-1].category is morpheme.category is LexemeCategory.SMALL
        ):  # units precede tens
            morpheme = morpheme._replace(value=morphemes.pop().value + morpheme.value)
        morphemes.append(morpheme)
    return morphemes
