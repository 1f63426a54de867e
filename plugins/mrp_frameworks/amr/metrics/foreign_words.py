"""Detection of words that a parser copied from its input sentence and that the gold graph does not have."""

import unicodedata
from collections.abc import Iterator
from itertools import groupby

from mrp_frameworks.amr.metrics.masking import get_name_parts
from mrp_frameworks.amr.metrics.triples import strip_sense
from mrp_suite.graph import Graph
from mrp_suite.scoring.analysis import Finding
lazy from mrp_suite.text.tokenizer import lemmatize

FOREIGN_CONCEPTS, FOREIGN_NAMES, NO_INPUT_SENTENCE = "foreign_concepts", "foreign_names", "no_input_sentence"

# The prefixes of the Unicode character names of the scripts that do not separate words by spaces.
_UNSPACED_SCRIPTS = (
    "CJK",
    "IDEOGRAPHIC",
    "HIRAGANA",
    "KATAKANA",
    "THAI",
    "LAO",
    "KHMER",
    "MYANMAR",
    "TIBETAN",
)


def find_foreign_words(gold: Graph, system: Graph) -> Iterator[Finding]:
    """Yield the concepts and name parts of `system` that are forms or lemmas of its input, and not in `gold`.

    If `system` has nodes but no input, the only finding is of the kind `NO_INPUT_SENTENCE`.
    """
    if not system.input:
        if system.nodes:
            yield Finding(NO_INPUT_SENTENCE)
        return
    lemmas = " ".join(lemmatize(word, system.language) for word in _segment_text(system.input))
    sentence = _normalize_phrase(system.input) + _normalize_phrase(lemmas)
    gold_concepts = {_normalize_phrase(strip_sense(node.label or "")) for node in gold.nodes}
    gold_constants = "".join(
        _normalize_phrase(str(value))
        for node in gold.nodes
        for role, value in zip(node.properties, node.values, strict=True)
        if role != "wiki"
    ).replace("  ", " ")

    def is_foreign(text: str) -> bool:
        phrase = _normalize_phrase(text)
        is_in_gold = phrase in gold_concepts or phrase in gold_constants
        return any(map(str.isalpha, text)) and phrase in sentence and not is_in_gold

    for node in system.nodes:
        if node.label and is_foreign(strip_sense(node.label)):
            yield Finding(FOREIGN_CONCEPTS, system=node.label.lower())
        for part in filter(is_foreign, get_name_parts(node)):
            yield Finding(FOREIGN_NAMES, system=part.lower())


def _normalize_phrase(text: str) -> str:
    """Casefold `text` and surround each segment with spaces, so that substrings match only whole segments."""
    return f" {' '.join(_segment_text(text)).casefold()} "


def _segment_text(text: str) -> list[str]:
    """Split `text` into words or, in unspaced scripts, into characters, so that no word segmenter is needed.

    >>> _segment_text("播放Taylor-Swift的歌!")
    ['播', '放', 'Taylor', 'Swift', '的', '歌']
    """
    segments: list[str] = []
    for is_spaced, characters in groupby(unicodedata.normalize("NFKC", text), _is_in_spaced_script):
        if is_spaced is not None:
            run = "".join(characters)
            segments += [run] if is_spaced else list(run)
    return segments


def _is_in_spaced_script(character: str) -> bool | None:
    """Return whether the script of `character` uses spaces; None if it is not a letter, mark or number."""
    if unicodedata.category(character)[0] not in "LMN":
        return None
    return not unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS)
