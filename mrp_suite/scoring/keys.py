"""The keys that identify graphs, and the pairing of keys that are not equal."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from mrp_suite.errors import DataError
from mrp_suite.scoring.sentence_check import PAIRING_HINT

logger = logging.getLogger(__name__)


class GraphKey(NamedTuple):
    """The unique key of a graph within its file."""

    framework: str | None
    language: str | None
    id: str
    #: The number of earlier graphs in the file with the same other three fields.
    duplicate_index: int = 0

    def __str__(self) -> str:
        group = ", ".join(filter(None, self[:2]))
        return f"{self.id} ({group})" if group else self.id

    def is_compatible(self, other: GraphKey) -> bool:
        """Return whether the keys differ only in fields that are None in one of them."""
        return all(
            left == right or left is None or right is None for left, right in zip(self, other, strict=True)
        )


def match_partial_keys(
    gold_keys: Iterable[GraphKey], system_keys: Iterable[GraphKey], id_name: str = "id"
) -> dict[GraphKey, GraphKey]:
    """Map each gold key to the compatible system key, if there is one.

    Args:
        gold_keys: The gold keys that have no equal system key.
        system_keys: The remaining system keys.
        id_name: The name of `GraphKey.id` in error messages.

    Raises:
        DataError: A key is compatible with several keys.
    """
    system_keys_by_id: dict[str, list[GraphKey]] = defaultdict(list)
    for system_key in system_keys:
        system_keys_by_id[system_key.id].append(system_key)
    matches: dict[GraphKey, GraphKey] = {}
    matched_system_keys: set[GraphKey] = set()
    for gold_key in gold_keys:
        for system_key in filter(gold_key.is_compatible, system_keys_by_id.get(gold_key.id, ())):
            if gold_key in matches or system_key in matched_system_keys:
                raise DataError(
                    f"several graphs have the {id_name} {gold_key.id}; "
                    "set the framework and language of each in both files"
                )
            matches[gold_key] = system_key
            matched_system_keys.add(system_key)
    return matches


def match_translation_keys(
    gold_keys: Collection[GraphKey], system_keys: Collection[GraphKey], is_unanchored: bool
) -> dict[GraphKey, GraphKey]:
    """Map gold keys to system keys in another language, for two files without any compatible keys.

    Raises:
        DataError: The system graphs cannot be parses of translations: no ids match, a file has several
            languages, or `is_unanchored` is false.
    """
    first_gold, first_system = next(iter(gold_keys)), next(iter(system_keys))
    if not {key.id for key in gold_keys} & {key.id for key in system_keys}:
        raise DataError(
            f"the files have no id in common: gold has {first_gold}, and the system has {first_system}; "
            f"{PAIRING_HINT}"
        )
    matches = {}
    if all(len({key.language for key in keys}) == 1 for keys in (gold_keys, system_keys)):
        matches = match_partial_keys(gold_keys, [key._replace(language=None) for key in system_keys])
    if not matches or not is_unanchored:
        raise DataError(
            f"the files share ids, but not their frameworks and languages: gold has {first_gold}, and the "
            f"system has {first_system}; only unanchored graphs pair across languages, one language per file"
        )
    logger.warning(
        "the gold graphs are in %s and the system's in %s; they are paired by id, as translations",
        first_gold.language,
        first_system.language,
    )
    return {
        gold_key: system_key._replace(language=first_system.language)
        for gold_key, system_key in matches.items()
    }
