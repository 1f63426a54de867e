"""The cue words of each language, in text files in the format that `CueLexicon` describes."""

from functools import cache
from importlib.resources import files

from mrp_suite.text.cue_lexicon import CueLexicon
from mrp_suite.utils.languages import get_language_subtag
from mrp_suite.utils.mentions import MONTH_NAMES

# Graphs without a language are assumed to be English, and Mandarin has a separate subtag.
_SUBTAG_ALIASES = {"xx": "en", "cmn": "zh"}


@cache
def load_cue_lexicon(language: str | None) -> CueLexicon:
    """Load the cue file and the month names of `language`, where they exist."""
    subtag = get_language_subtag(language)
    subtag = _SUBTAG_ALIASES.get(subtag, subtag)
    file = files(__name__) / f"{subtag}.txt"
    month_lines = [
        f"month={month} : {names} {names.replace(' ', '. ')}."
        for month, names in enumerate(MONTH_NAMES.get(subtag, ()), 1)
    ]
    return CueLexicon("\n".join([file.read_text(encoding="utf-8") if file.is_file() else "", *month_lines]))
