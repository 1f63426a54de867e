"""PENMAN's `::key value` fields: the sentence, its tokens, and the fields stored in `Graph.extra`."""

import re
from collections.abc import Mapping, Sequence

import msgspec

from mrp_suite.errors import DataError
from mrp_suite.formats.anchoring import anchor_tokens, find_word_spans
from mrp_suite.formats.base import AUTO_ID_KEY
from mrp_suite.graph import Anchor, Graph
from mrp_suite.graph.model import FAILURE_KEY
from mrp_suite.graph.repair import REPAIRED_KEY
from mrp_suite.utils.languages import get_mrp_language_code

AMR = "amr"
#: The key in a graph's `extra` for the fields that MRP does not define. A repeated field is a list.
EXTRA_KEY = "penman"
#: The key in an aligned graph's `extra` for its text, to whose variables and branches alignments refer.
SOURCE_KEY = "penman_source"
#: The fields that refer to the variables or branches of the graph's text.
ALIGNMENT_KEYS = frozenset({"alignments", "node", "edge", "root", "short"})
_HEADER_KEYS = frozenset(
    {
        "id",
        "snt",
        "language",
        "framework",
        "flavor",
        "source",
        "provenance",
        "targets",
        REPAIRED_KEY,
        FAILURE_KEY,
    }
)
_RESERVED_KEYS = _HEADER_KEYS | ALIGNMENT_KEYS | {EXTRA_KEY, SOURCE_KEY, AUTO_ID_KEY}
_TOKEN_KEY = re.compile(r"tok(?:ens|-[a-z]{2,3})?")
_TAG_KEYS = frozenset({"lemmas", "pos_tags", "ner_tags", "ner_iob"})
_LANGUAGE_KEY = re.compile(r"(snt|tok)-([a-z]{2,3})")

type Fields = Sequence[tuple[str, str]]


def group_fields(fields: Fields) -> dict[str, str | list[str]]:
    """Return the value of `extra[EXTRA_KEY]`: all fields except those that the graph's header stores."""
    last_values = dict(fields)
    if len(last_values) == len(fields):  # the usual case: no key is repeated
        return {key: value for key, value in fields if key not in _HEADER_KEYS}
    groups: dict[str, list[str]] = {key: [] for key in last_values}
    for key, value in fields:
        if key not in _HEADER_KEYS or value != last_values[key]:
            groups[key].append(value)
    return {key: group[0] if len(group) == 1 else group for key, group in groups.items() if group}


def list_fields(graph: Graph) -> list[tuple[str, str]]:
    """Return the fields in `graph.extra`, as the inverse of `group_fields`.

    Raises:
        DataError: `graph.extra[EXTRA_KEY]` is not a dictionary.
    """
    stored_fields = (graph.extra or {}).get(EXTRA_KEY) or {}
    if not isinstance(stored_fields, dict):
        raise DataError(f"graph {graph.id}: the field {EXTRA_KEY} must be an object, got {stored_fields!r}")
    return [
        (key, str(value))
        for key, values in stored_fields.items()
        for value in (values if isinstance(values, list) else [values])
        if value is not None
    ]


def is_scalar_field(key: str, value: object) -> bool:
    """Return whether an item of `Graph.extra`, such as `"genre": "chat"`, can be a metadata field."""
    if key in _RESERVED_KEYS or _TOKEN_KEY.fullmatch(key) or not re.fullmatch(r"[\w-]+", key):
        return False
    return isinstance(value, int | float) or (isinstance(value, str) and "::" not in value)


def remove_token_fields(graph: Graph) -> None:
    """Remove the tokens, tags and alignments of the graph's sentence from `graph.extra`."""
    extra = {key: value for key, value in (graph.extra or {}).items() if key not in (EXTRA_KEY, SOURCE_KEY)}
    fields = [
        (key, value)
        for key, value in list_fields(graph)
        if key not in ALIGNMENT_KEYS | _TAG_KEYS and not _TOKEN_KEY.fullmatch(key)
    ]
    if remaining_fields := group_fields(fields):
        extra[EXTRA_KEY] = remaining_fields
    graph.extra = extra or None


def find_sentence(metadata: Mapping[str, str], default_language: str | None) -> tuple[str | None, str | None]:
    """Return the sentence and the language of a graph; each is None if `metadata` does not have it.

    Args:
        metadata: The fields of the graph.
        default_language: Selects among several `::snt-xx` or `::tok-xx` fields if there is no `::language`.

    >>> find_sentence({"tok-en": "Goats sing .", "tok-pt": "Cabras cantam ."}, "por")
    ('Cabras cantam .', 'por')
    """
    language = metadata.get("language")
    for key in ("snt", "tok"):
        if key in metadata:
            return metadata[key], language
    if "tokens" in metadata:
        return " ".join(_split_tokens(metadata["tokens"])), language
    if code := _select_language_suffix(metadata, language or default_language):
        return metadata.get(f"snt-{code}", metadata.get(f"tok-{code}")), language or get_mrp_language_code(
            code
        )
    return None, language


def has_token_field(metadata: Mapping[str, str]) -> bool:
    """Return whether a field lists the tokens of the sentence."""
    return any(map(_TOKEN_KEY.fullmatch, metadata))


def locate_tokens(metadata: Mapping[str, str], text: str, language: str | None) -> list[Anchor]:
    """Return the span in `text` of each token to which alignments refer.

    Raises:
        DataError: The tokens do not match `text`, or `language` selects none of several `::tok-xx` fields.
    """
    if "tok" in metadata:
        return anchor_tokens(metadata["tok"].split(), text)
    if "tokens" in metadata:
        return anchor_tokens(_split_tokens(metadata["tokens"]), text)
    if keys := [key for key in metadata if _TOKEN_KEY.fullmatch(key)]:
        if not (code := _select_language_suffix(dict.fromkeys(keys, ""), language)):
            raise DataError(
                f"the alignments may refer to ::{' or ::'.join(keys)}; select one with --language"
            )
        return anchor_tokens(metadata[f"tok-{code}"].split(), text)
    return anchor_tokens(metadata["snt"].split(), text) if "snt" in metadata else find_word_spans(text)


def _select_language_suffix(metadata: Mapping[str, str], language: str | None) -> str | None:
    """Return the suffix of the fields such as `tok-pt` that are in `language`, or else the only suffix."""
    codes = {match[2] for key in metadata if (match := _LANGUAGE_KEY.fullmatch(key))}
    if len(codes) > 1 and language:
        codes = {code for code in codes if get_mrp_language_code(code) == get_mrp_language_code(language)}
    return codes.pop() if len(codes) == 1 else None


def _split_tokens(value: str) -> list[str]:
    """Return the tokens of `::tokens`, which amrlib writes as a JSON array."""
    try:
        return msgspec.json.decode(value, type=list[str])
    except msgspec.DecodeError:
        return value.split()
