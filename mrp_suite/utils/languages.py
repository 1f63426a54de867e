"""Language codes: MRP's ISO 639-3 codes, and the BCP 47 subtags that libraries use."""

from collections.abc import Mapping
from functools import cache

lazy import langcodes

from mrp_suite.errors import UsageError

# Distinct ISO 639-3 languages that `langcodes` normalizes to another one, such as Tagalog to Filipino.
_UNNORMALIZED_CODES = {"tl": "tgl", "sh": "hbs"} | {
    code: code for code in ("tgl", "hbs", "cnr", "prs", "swc", "xsj")
}


@cache
def get_mrp_language_code(code: str) -> str:
    """Return the ISO 639-3 code for a language tag, or `code` unchanged if it is unknown.

    >>> [get_mrp_language_code(code) for code in ("cs", "ger", "pt-BR", "tl", "tgl")]
    ['ces', 'deu', 'por', 'tgl', 'tgl']
    """
    try:
        subtag = langcodes.Language.get(code, normalize=False).language
        return _UNNORMALIZED_CODES.get(subtag or "") or langcodes.Language.get(code).to_alpha3()
    except LookupError, ValueError:
        return code


@cache
def get_language_subtag(language: str | None) -> str:
    """Return the BCP 47 language subtag, such as `de` for `deu`, or `xx` if `language` is None.

    Raises:
        UsageError: `language` is malformed.
    """
    try:
        return (language and langcodes.Language.get(language).language) or "xx"
    except ValueError as error:
        raise UsageError(f"{language!r} is not a language code such as 'eng' or 'deu'") from error


def normalize_language_code(code: str | None) -> str | None:
    """Validate a user's language code and return MRP's spelling, by which scorers pair graphs.

    >>> normalize_language_code("de")
    'deu'

    Raises:
        UsageError: `code` is malformed.
    """
    if not code:
        return None
    get_language_subtag(code)
    return get_mrp_language_code(code)


def is_same_language(first: str | None, second: str | None) -> bool:
    """Return whether two codes, such as `en` and `eng`, denote the same language."""
    return get_language_subtag(first) == get_language_subtag(second)


def get_for_language[T](table: Mapping[str, T], language: str | None) -> T | None:
    """Return the entry for `language` under any of its codes. The key for None is the empty string.

    >>> get_for_language({"fil": 1, "eng": 2}, "tgl")
    1
    """
    if (code := normalize_language_code(language) or "") in table:
        return table[code]
    return next((value for key, value in table.items() if is_same_language(key, language)), None)
