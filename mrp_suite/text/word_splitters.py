"""Word splitters by name. A name selects one algorithm, regardless of which other packages are installed."""

import importlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from mrp_suite.errors import UsageError

#: Maps a text to the start and end offsets of its tokens.
type WordSplitter = Callable[[str], Iterable[tuple[int, int]]]

#: spaCy's language-neutral rules.
GENERIC_SPLITTER = "spacy:xx"
# spaCy's tokenizers for these languages wrap third-party packages instead of applying rules.
_SPACY_WRAPPERS = ("ja", "ko", "th", "vi", "zh")
# spaCy retains every word that it has seen, so a tokenizer is replaced when it has this many.
_SPACY_MAX_LEXEMES = 2**17
# Sudachi rejects input above 49,149 bytes, and a code point has at most four.
_SUDACHI_MAX_CHARACTERS = 12_000


def find_spacy_splitter(codes: Iterable[str]) -> str:
    """Return the splitter name for the first of `codes` that spaCy has rules for, else `GENERIC_SPLITTER`."""
    return next((f"spacy:{code}" for code in codes if code in _list_spacy_languages()), GENERIC_SPLITTER)


@cache
def _list_spacy_languages() -> frozenset[str]:
    """List the package directory, because importing spaCy is slow and its registry includes plugins."""
    package = find_spec("spacy")
    assert package and package.origin
    modules = Path(package.origin).parent.glob("lang/*/__init__.py")
    return frozenset(module.parent.name for module in modules).difference(_SPACY_WRAPPERS)


@cache
def load_word_splitter(name: str) -> WordSplitter:
    """Load `spacy:CODE`, `icu:CODE`, `jieba`, `sudachi` or `pythainlp`.

    Raises:
        UsageError: The name is unknown, or the splitter's package is not installed.
    """
    match name.split(":"):
        case ["spacy", code] if code in _list_spacy_languages():
            return _load_spacy(code)
        case ["jieba"]:
            jieba = importlib.import_module("rjieba")
            return lambda text: [(start, end) for _, start, end in jieba.tokenize(text)]
        case ["sudachi"]:
            return _load_sudachi()
        case ["pythainlp"]:
            thai = _import_optional_module("pythainlp.tokenize", "Thai", "pythainlp")
            return lambda text: _locate_words(thai.word_tokenize(text, engine="newmm"), text)
        case ["icu", code]:
            breakers = _import_optional_module("icu4py.breakers", f"the language {code!r}", "icu4py")
            return lambda text: _locate_words(breakers.WordBreaker(text, code), text)
    raise UsageError(f"the tokenizer {name!r} is unknown; upgrade MRP Suite and spaCy")


def _load_spacy(code: str) -> WordSplitter:
    module = importlib.import_module(f"spacy.lang.{code}")
    language_class = getattr(module, module.__all__[0])

    def build_tokenizer() -> Any:
        tokenizer = language_class.from_config().tokenizer
        tokenizer.vocab.lex_attr_getters = {}  # shapes and flags of new words, which do not affect splitting
        return tokenizer

    tokenizer = build_tokenizer()

    def split_text(text: str) -> Iterable[tuple[int, int]]:
        nonlocal tokenizer
        if len(tokenizer.vocab) > _SPACY_MAX_LEXEMES:
            tokenizer = build_tokenizer()
        return [(token.idx, token.idx + len(token)) for token in tokenizer(text)]

    return split_text


def _load_sudachi() -> WordSplitter:
    sudachi, _ = (
        _import_optional_module(module, "Japanese", "sudachipy sudachidict-core")
        for module in ("sudachipy", "sudachidict_core")
    )
    tokenizer = sudachi.Dictionary(dict="core").tokenizer(mode="A")

    def split_text(text: str) -> Iterable[tuple[int, int]]:
        starts = range(0, len(text), _SUDACHI_MAX_CHARACTERS)
        chunks = (text[start : start + _SUDACHI_MAX_CHARACTERS] for start in starts)
        return _locate_words(
            (word.raw_surface() for chunk in chunks for word in tokenizer.tokenize(chunk)), text
        )

    return split_text


def _import_optional_module(module: str, language: str, packages: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UsageError(
            f"tokenizing {language} requires a package that is not installed: pip install {packages}"
        ) from error


def _locate_words(words: Iterable[str], text: str) -> Iterator[tuple[int, int]]:
    """Yield the offsets of consecutive substrings of `text`, without surrounding whitespace."""
    end = 0
    for word in filter(None, map(str.strip, words)):
        start = text.index(word, end)
        end = start + len(word)
        yield start, end
