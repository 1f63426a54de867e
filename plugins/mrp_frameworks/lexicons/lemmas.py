"""Candidate lemmas for an English word that a lexicon lacks."""

import re
from collections.abc import Iterator, Sequence

from mrp_suite.graph import Token
from mrp_suite.graph.lexicon import Lexicon

# Inflections, then the stems that a wrong edit of the form leaves, such as `cancell` and `invit`.
_SUFFIX_RULES = [
    (re.compile(f"(?<=..){suffix}$"), replacement)
    for suffix, replacement in (
        ("(?:ies|ied|ier|iest|i)", "y"),
        ("(?<!s)s", ""),
        ("(?:es|ed|ing|er|est)", "e"),
        ("(?:es|ed|ing|er|est)", ""),
        (r"([^aeiou])\1(?:ed|ing|er|est)?", r"\1"),
        ("(?<!e)", "e"),
        ("is(e|ation)", r"iz\1"),
    )
]


def iter_candidate_lemmas(word: str, tokens: Sequence[Token], lexicon: Lexicon) -> Iterator[str]:
    """Yield `word` and then its other possible lemmas, most plausible first; some may repeat.

    Args:
        word: The lemma in a predicted label.
        tokens: The tokens of the label's node. Those that begin like `word` supply further candidates.
        lexicon: Supplies the irregular forms.
    """
    words = [word, word.lower()]
    for token in tokens:
        if token.form[:2].lower() == word[:2].lower():
            words += [token.lemma.lower(), token.form.lower()]
    words = list(dict.fromkeys(words))
    for candidate in words:
        yield candidate
        yield from lexicon.lemmas.get(candidate, "").split()
    for candidate in words:
        for pattern, replacement in _SUFFIX_RULES:
            if match := pattern.search(candidate):
                yield candidate[: match.start()] + match.expand(replacement)
