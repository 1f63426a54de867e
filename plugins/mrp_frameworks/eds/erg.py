"""Normalization of English Resource Grammar (ERG) analyses: properties, unknown words and text markup."""

import re
from collections.abc import Mapping
from itertools import accumulate

# Wikipedia markup for links, italics, bold, titles, headings (which end in their level) and list items.
_MARKUP_PATTERN = re.compile(r"⌊[>/∗δ=#•]|(?:[>/∗δ#•]|(?:¦\d+)?=)⌋")
_UNKNOWN_PREDICATE_PATTERN = re.compile(r"_(.+)/([a-z$]+)_u_unknown", re.IGNORECASE)
# The ERG's part of speech, by the first letter of a Penn Treebank tag.
_ERG_POS = {"j": "a", "r": "a", "v": "v"}
_SUFFIX_RULES = {
    "nns": [("ies", "y"), ("(?<=ss|sh|ch)es|(?<=[xz])es|(?<!s)s", "")],
    "vbg": [("ing", "")],
    "vbd": [("ied", "y"), ("ed", "")],
}
_SUFFIX_RULES |= {"nnps": _SUFFIX_RULES["nns"], "vbz": _SUFFIX_RULES["nns"], "vbn": _SUFFIX_RULES["vbd"]}
# The linguistically marked (non-default) values of each property, which the shared task's graphs keep.
_MARKED_VALUES = {
    "PERS": ("1", "2"),
    "NUM": ("sg", "pl"),
    "SF": ("comm", "ques"),
    "TENSE": ("pres", "past", "fut"),
    "PERF": ("+",),
    "PROG": ("+",),
    "MOOD": ("subjunctive",),
    "PT": (),
    "IND": (),
    "GEND": (),
}


def is_unmarked_value(name: str, value: str) -> bool:
    """Return whether `name` is an ERG property whose `value` never occurs in the shared task's graphs."""
    return name in _MARKED_VALUES and value not in _MARKED_VALUES[name]


def select_marked_properties(properties: Mapping[str, str]) -> dict[str, str]:
    """Return the `properties` that have a non-default value.

    >>> select_marked_properties({"SF": "prop", "TENSE": "past", "PROG": "+", "PERF": "-"})
    {'TENSE': 'past', 'PROG': '+'}
    """
    is_tensed = properties.get("TENSE") in _MARKED_VALUES["TENSE"]
    is_applicable = {
        "PERS": properties.get("PT") in ("std", "refl"),
        "NUM": properties.get("IND") != "-",
        "PERF": is_tensed,
        "PROG": is_tensed,
    }
    return {
        name: properties[name]
        for name, values in _MARKED_VALUES.items()
        if properties.get(name) in values and is_applicable.get(name, True)
    }


def normalize_predicate(predicate: str) -> str:
    """Rewrite the predicate of an unknown word as `_lemma_pos_unknown`; return any other unchanged.

    >>> normalize_predicate("_ontologies/NNS_u_unknown")
    '_ontology_n_unknown'
    """
    if not (match := _UNKNOWN_PREDICATE_PATTERN.fullmatch(predicate)):
        return predicate
    word, tag = remove_markup(match[1]), match[2].lower()
    for suffix, replacement in _SUFFIX_RULES.get(tag, ()):
        word, replacement_count = re.subn(f"(?<=..)(?:{suffix})$", replacement, word)
        if replacement_count:
            break
    return f"_{word}_{_ERG_POS.get(tag[0], 'n')}_unknown"


def remove_markup(text: str) -> str:
    """Remove the Wikipedia markup for links, emphasis, headings and lists."""
    return _MARKUP_PATTERN.sub("", text)


def remove_markup_with_offsets(text: str) -> tuple[str, list[int]] | None:
    """Apply `remove_markup`, and map the character offsets.

    Returns:
        The plain text, and its offset for each offset in `text`. None if `text` has other markup.
    """
    is_kept = [True] * len(text)
    for match in _MARKUP_PATTERN.finditer(text):
        is_kept[match.start() : match.end()] = [False] * len(match[0])
    plain_text = remove_markup(text)
    if "⌊" in plain_text or "⌋" in plain_text:
        return None
    return plain_text, [0, *accumulate(map(int, is_kept))]
