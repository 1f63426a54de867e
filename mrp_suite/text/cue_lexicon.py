"""Cue words: closed-class words that signal a concept but do not resemble its label."""

from mrp_suite.graph import Token
from mrp_suite.graph.anchors import is_punctuation

STRONG_CUE_SCORE, WEAK_CUE_SCORE = 0.85, 0.45
_FUNCTION_WORD_CLASSES = ("article", "auxiliary", "possessive", "preposition", "pronoun")


def normalize_word(word: str) -> str:
    """Fold case and replace typographic apostrophes."""
    return word.casefold().replace("’", "'")


class CueLexicon:
    """The cue words of one language.

    Args:
        text: Lines of the form `SYMBOL ... : WORD ... | WORD ...`, with the weak cues after the bar.
            A symbol is a `Concept.symbol` or a word class. An underscore joins the words of a phrase.
            The symbol `lemma=WORD` lists irregular forms, and `#` starts a comment line.
    """

    def __init__(self, text: str) -> None:
        #: The score of each phrase, by symbol.
        self.phrase_scores: dict[str, dict[tuple[str, ...], float]] = {}
        self._irregular_lemmas: dict[str, str] = {}
        for line in text.splitlines():
            if not line or line.startswith("#"):
                continue
            symbols, _, cues = line.partition(" : ")
            strong_cues, _, weak_cues = cues.partition("|")
            for symbol in symbols.split():
                if symbol.startswith("lemma="):
                    self._irregular_lemmas |= dict.fromkeys(
                        strong_cues.split(), symbol.removeprefix("lemma=")
                    )
                for phrases, score in ((strong_cues, STRONG_CUE_SCORE), (weak_cues, WEAK_CUE_SCORE)):
                    for phrase in phrases.split():
                        self.phrase_scores.setdefault(symbol, {})[tuple(phrase.split("_"))] = score

    def get_score(self, symbol: str, token: Token) -> float:
        """Return the score of `token` as a cue for `symbol`, or 0 if it is not one."""
        return self.phrase_scores.get(symbol, {}).get((normalize_word(token.form),), 0.0)

    def is_content_word(self, token: Token) -> bool:
        """Return whether `token` is neither punctuation nor a listed function word."""
        is_function_word = any(self.get_score(word_class, token) for word_class in _FUNCTION_WORD_CLASSES)
        return not is_function_word and not is_punctuation(token)

    def get_lemma(self, token: Token) -> str:
        """Return the normalized lemma of `token`, corrected for irregular forms such as `broke`."""
        return self._irregular_lemmas.get(normalize_word(token.form)) or normalize_word(token.lemma)
