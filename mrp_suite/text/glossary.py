"""Glossaries, which map words of the input language to lemmas of the graphs' language.

With glosses as lemmas, a cross-lingual parser can copy concepts that are absent from its training data.
"""

import logging
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from mrp_suite.errors import DataError, Location, UsageError
from mrp_suite.formats.base import attach_location
from mrp_suite.graph import Token
from mrp_suite.text.sentences import Sentence
from mrp_suite.text.word_aligner import WordAligner
from mrp_suite.utils.files import PathLike, get_display_name, open_text
from mrp_suite.utils.languages import get_for_language, normalize_language_code

logger = logging.getLogger(__name__)

#: The gloss of each lowercase form or lemma, by language.
type Glossary = Mapping[str, Mapping[str, str]]


def read_glossary(path: PathLike) -> dict[str, dict[str, str]]:
    """Read and normalize a JSON file such as `{"deu": {"kartoffel": "potato"}}`.

    Raises:
        DataError: The file is empty or malformed.
    """
    with open_text(path) as stream:
        text = stream.read()
    with attach_location(Location(get_display_name(path))):
        if not text.strip():
            raise DataError("the glossary is empty")
        try:
            return normalize_glossary(msgspec.json.decode(text, type=dict[str, dict[str, Any]]))
        except msgspec.DecodeError as error:
            raise DataError(f'not a glossary such as {{"deu": {{"Hund": "dog"}}}}: {error}') from error


def normalize_glossary(raw_glossary: Mapping[str, Mapping[str, object]]) -> dict[str, dict[str, str]]:
    """Normalize language codes, case, whitespace and Unicode form, as `apply_glossary` requires.

    >>> normalize_glossary({"de": {"Hund ": " dog"}})
    {'deu': {'hund': 'dog'}}

    Raises:
        DataError: A language code is malformed, or a gloss is not a string.
    """
    glossary: dict[str, dict[str, str]] = {}
    conflicts = []
    for code, entries in raw_glossary.items():
        try:
            glosses = glossary.setdefault(normalize_language_code(code.strip()) or "", {})
        except UsageError as error:
            raise DataError(str(error)) from error
        for word, gloss in entries.items():
            if not isinstance(gloss, str):
                raise DataError(f"the gloss of {word!r} ({code}) must be a string, got {gloss!r}")
            key, gloss = _normalize_key(word), unicodedata.normalize("NFC", gloss.strip())
            if glosses.get(key, gloss) != gloss:
                conflicts.append(f"{word!r} ({code}) is {gloss!r}, not {glosses[key]!r}")
            glosses[key] = gloss
    if conflicts:
        logger.warning(
            f"Glossary keys are case-insensitive, so later entries override {len(conflicts)} gloss(es): "
            f"{conflicts[0]}"
        )
    return glossary


def _normalize_key(word: str) -> str:
    return unicodedata.normalize("NFC", word.strip().lower())


def apply_glossary(sentence: Sentence, glossary: Glossary) -> Sentence:
    """Return `sentence` with each lemma replaced by the gloss of the token's form or lemma, if any."""
    glosses = get_for_language(glossary, sentence.language)
    if not glosses:
        return sentence

    def get_gloss(token: Token) -> str:
        return (
            glosses.get(_normalize_key(token.form)) or glosses.get(_normalize_key(token.lemma)) or token.lemma
        )

    return sentence._replace(tokens=[replace(token, lemma=get_gloss(token)) for token in sentence.tokens])


def learn_glosses(
    pairs: Sequence[tuple[Sequence[Token], Sequence[Token]]], aligner: WordAligner
) -> dict[str, str]:
    """Map each target form and lemma to the source lemma with which it is most often aligned.

    Args:
        pairs: The source and target tokens of each sentence pair.
        aligner: Aligns the pairs.
    """
    forms = [([token.form for token in source], [token.form for token in target]) for source, target in pairs]
    lemma_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (source, target), (links, scores) in zip(pairs, aligner.align(forms), strict=True):
        # Only the highest-scoring link of each target word counts.
        target_to_source = {j: i for i, j in sorted(links, key=scores.__getitem__)}
        for target_index, source_index in target_to_source.items():
            token = target[target_index]
            for word in {_normalize_key(token.form), _normalize_key(token.lemma)}:
                lemma_counts[word][source[source_index].lemma.lower()] += 1
    return {word: counts.most_common(1)[0][0] for word, counts in sorted(lemma_counts.items())}
