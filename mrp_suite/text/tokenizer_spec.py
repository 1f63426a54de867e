"""The choice of word splitter and lemma dictionary for a language, which a saved model records."""

from collections.abc import Mapping
from functools import cache

import msgspec
lazy import langcodes
lazy from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from mrp_suite.text.word_splitters import find_spacy_splitter

# Languages that are written without spaces between words.
_SEGMENTERS = {
    **dict.fromkeys(("zh", "cmn", "yue", "wuu", "gan", "hsn", "cjy", "lzh"), "jieba"),
    **{code: f"icu:{code}" for code in ("km", "lo", "my", "bo", "dz")},
    "ja": "sudachi",
    "th": "pythainlp",
}
# The code under which spaCy or simplemma has a language, where it differs from the language's subtag.
_LIBRARY_CODES = {"fil": "tl", "no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}


class TokenizerSpec(msgspec.Struct, frozen=True):
    """The tokenizer of one language."""

    #: A name that `word_splitters.load_word_splitter` accepts.
    splitter: str
    #: The code of a simplemma dictionary. With None, a token's lemma is its form.
    lemma_dictionary: str | None = None


#: By language code.
type TokenizerSpecs = Mapping[str, TokenizerSpec]


def list_library_codes(subtag: str) -> list[str]:
    """Return the codes under which a library may list a language subtag, the most specific first.

    >>> list_library_codes("arb"), list_library_codes("no")
    (['arb', 'ar'], ['no', 'nb'])
    """
    macrolanguage = langcodes.Language.get(subtag).prefer_macrolanguage().language
    return list(dict.fromkeys(filter(None, (subtag, _LIBRARY_CODES.get(subtag), macrolanguage))))


def needs_segmentation(subtag: str) -> bool:
    """Return whether the language of `subtag` is written without spaces between words."""
    return subtag in _SEGMENTERS


@cache
def choose_default_spec(subtag: str) -> TokenizerSpec:
    """Return the tokenizer for a language subtag, regardless of which optional packages are installed."""
    codes = list_library_codes(subtag)
    dictionary = next((candidate for candidate in codes if candidate in SUPPORTED_LANGUAGES), None)
    return TokenizerSpec(_SEGMENTERS.get(subtag) or find_spacy_splitter(codes), dictionary)


def choose_unrecorded_spec(subtag: str) -> TokenizerSpec:
    """Return the training tokenizer of a model that records none. This mapping must never change."""
    # spaCy resolved `rom` (Romany) as an alias of Romanian.
    spacy_code = "ro" if subtag == "rom" else subtag
    splitter = "jieba" if subtag in ("zh", "cmn") else find_spacy_splitter([spacy_code])
    return TokenizerSpec(splitter, subtag if subtag in SUPPORTED_LANGUAGES else None)
