"""Tokenization and lemmatization of raw text, used when there is no companion data."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

lazy import simplemma

from mrp_suite.errors import UsageError
from mrp_suite.formats.anchoring import join_tokens
from mrp_suite.graph import Token
from mrp_suite.text.tokenizer_spec import TokenizerSpec, TokenizerSpecs, choose_default_spec
from mrp_suite.text.word_splitters import load_word_splitter
from mrp_suite.utils.languages import get_for_language, get_language_subtag


def tokenize(text: str, language: str | None, tokenizers: TokenizerSpecs | None = None) -> list[Token]:
    """Split a sentence into lemmatized tokens.

    >>> [(token.form, token.lemma) for token in tokenize("Cats can't fly.", "eng")][:1]
    [('Cats', 'cat')]

    Args:
        text: The sentence, to which the tokens' offsets refer.
        language: Selects the tokenizer. None selects language-neutral rules.
        tokenizers: A model's tokenizers, which override the defaults.

    Raises:
        UsageError: `language` is malformed, or its tokenizer requires a package that is not installed.
    """
    spec = _choose_spec(language, tokenizers)
    if not text.strip():
        return []
    # The splitters' rules assume NFC, so split the normalized text and map the offsets back.
    normalized, original_offsets = normalize_with_offsets(text)
    return [
        _build_token(normalized[start:end], original_offsets[start], original_offsets[end], spec)
        for start, end in load_word_splitter(spec.splitter)(normalized)
        if not normalized[start:end].isspace()
    ]


def build_tokens_from_words(
    words: Sequence[str], language: str | None, tokenizers: TokenizerSpecs | None = None
) -> tuple[str, list[Token]]:
    """Return the text and lemmatized tokens of a pretokenized sentence. A word may contain spaces."""
    spec = _choose_spec(language, tokenizers)
    text, anchors = join_tokens(words)
    return text, [
        _build_token(unicodedata.normalize("NFC", word), anchor.start, anchor.end, spec)
        for word, anchor in zip(words, anchors, strict=True)
    ]


def lemmatize(form: str, language: str | None) -> str:
    """Return the lemma of `form`, or `form` itself if `language` has no lemma dictionary."""
    return _look_up_lemma(form, _choose_spec(language, None).lemma_dictionary)


@lru_cache(maxsize=2**16)
def _look_up_lemma(form: str, dictionary: str | None) -> str:
    try:
        return simplemma.lemmatize(form, lang=dictionary) if form and dictionary else form
    except ValueError as error:  # a saved model names a dictionary that this version of simplemma lacks
        raise UsageError(f"simplemma cannot lemmatize with the dictionary {dictionary!r}: {error}") from error


def _choose_spec(language: str | None, tokenizers: TokenizerSpecs | None) -> TokenizerSpec:
    return get_for_language(tokenizers or {}, language) or choose_default_spec(get_language_subtag(language))


def _build_token(form: str, start: int, end: int, spec: TokenizerSpec) -> Token:
    return Token(form, start, end, _look_up_lemma(form, spec.lemma_dictionary))


def normalize_with_offsets(text: str) -> tuple[str, Sequence[int]]:
    """Return `text` in NFC, and the offset in `text` of each NFC offset, including the end."""
    if unicodedata.is_normalized("NFC", text):
        return text, range(len(text) + 1)
    clusters: list[tuple[int, str]] = []
    for offset, character in enumerate(text):
        composed = unicodedata.normalize("NFC", clusters[-1][1] + character) if clusters else ""
        if clusters and (unicodedata.combining(character) or len(composed) == len(clusters[-1][1])):
            clusters[-1] = (clusters[-1][0], composed)
        else:
            clusters.append((offset, unicodedata.normalize("NFC", character)))
    original_offsets = [offset for offset, cluster in clusters for _ in cluster]
    return "".join(cluster for _, cluster in clusters), [*original_offsets, len(text)]
