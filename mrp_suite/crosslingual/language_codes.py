"""Matching a language to the language codes of a translation model."""

import re
from collections.abc import Iterable

from langcodes import Language
from langcodes.data_dicts import MACROLANGUAGES

from mrp_suite.errors import UsageError

_MODEL_CODE = re.compile(r"(?P<language>[a-z]{2,3})(_(?P<script>[A-Z][a-z]{3})|_[A-Z]{2})?")
# CLDR's distance between Bokmål and Norwegian is below this; that between Cantonese and Chinese is above.
_MAX_DISTANCE = 5


def find_language_code(language: str, codes: Iterable[str], model_name: str) -> str:
    """Choose the model's code for `language`.

    The preference is for the same ISO 639 code, then an equivalent one, then the closest member of a
    macrolanguage. Among scripts it is for the one that `language` names or is usually written in.

    >>> codes = ["</s>", "ary_Arab", "arb_Arab", "de_DE", "fr"]
    >>> [find_language_code(language, codes, "model") for language in ("ara", "ary", "deu", "fra")]
    ['arb_Arab', 'ary_Arab', 'de_DE', 'fr']

    Raises:
        UsageError: No code matches `language`.
    """
    try:
        requested = Language.get(language, normalize=False)
    except ValueError as error:
        raise UsageError(f"{language!r} is not a language code such as 'eng' or 'deu'") from error
    script = _normalize_language(language).maximize().script
    candidates = [
        (rank, match["script"] not in (None, script), index, code)
        for index, code in enumerate(codes)
        if (match := _MODEL_CODE.fullmatch(code))
        and (rank := _rank_match(requested.language or "und", match["language"])) is not None
    ]
    if not candidates:
        raise UsageError(f"{model_name} does not support the language {language}")
    return min(candidates)[-1]


def _rank_match(requested: str, candidate: str) -> tuple[int, int] | None:
    """Return a sort key that is lowest for the best match, or None if the languages differ."""
    if _get_alpha3(requested) == _get_alpha3(candidate):
        return 0, 0
    first, second = _normalize_language(requested), _normalize_language(candidate)
    distance = first.distance(second)
    if first.language == second.language:
        return 1, distance
    if _get_macrolanguage(second) == first.language:
        return 2, distance
    if _get_macrolanguage(first) == second.language and distance <= _MAX_DISTANCE:
        return 3, distance
    return None


def _get_alpha3(code: str) -> str:
    try:
        return Language.get(code, normalize=False).to_alpha3()
    except LookupError:
        return code


def _normalize_language(code: str) -> Language:
    return Language.get(code).prefer_macrolanguage()


def _get_macrolanguage(language: Language) -> str | None:
    return MACROLANGUAGES.get(language.language or "und")
