"""Name localization: replacing the names in a graph by those of a localized translation.

Names are matched through slot annotations in MASSIVE's format: `the mayor of [place_name : new york]`.
"""

import logging
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mrp_suite.errors import DataError, Location
from mrp_suite.formats.io import read_texts
from mrp_suite.graph import Anchor, Graph, Node, Token
from mrp_suite.graph.algorithms import get_normalized_edges
from mrp_suite.graph.anchors import covered_tokens, get_token_anchors
from mrp_suite.utils.files import PathLike

logger = logging.getLogger(__name__)

# Chinese input methods produce the full-width colon.
_SLOT_START_PATTERN = re.compile(r"\[\s*(\w+)\s*[:：]")
_SLOT_PATTERN = re.compile(rf"{_SLOT_START_PATTERN.pattern}\s*([^\[\]]+?)\s*\]")
# Precompiled, because compiling a character class this large takes milliseconds.
_INSIDE_WORD_PATTERN = re.compile(r"(?<=[^\W\u2e80-\U0003ffff])[^\W\u2e80-\U0003ffff]")


class Slot(NamedTuple):
    """An annotated span, written `[type : text]`."""

    type: str
    text: str


type SlotsById = Mapping[str, list[Slot]]


def read_slots(path: PathLike) -> dict[str, list[Slot]]:
    """Read the slots of each sentence, in text order, from a file of `ID<tab>ANNOTATED TEXT` lines.

    Raises:
        DataError: A slot is empty or not closed, or the file has no slots.
    """
    slots = {}
    for id, text in read_texts(path).items():
        slots[id] = [Slot(*groups) for groups in _SLOT_PATTERN.findall(text)]
        # Slots are paired by position, so skipping a malformed one would mispair the later ones.
        if len(slots[id]) != len(_SLOT_START_PATTERN.findall(text)):
            raise DataError(f"sentence {id} has a slot that is empty or not closed", Location(str(path)))
    if not any(slots.values()):
        raise DataError("no sentence has a slot such as [place_name : paris]", Location(str(path)))
    return slots


def find_localized_name(name: str, source_slots: list[Slot], target_slots: list[Slot]) -> str | None:
    """Return the text of the target slot that corresponds to `name`, or None.

    `name` must make up at least half of the words of a source slot. The corresponding target slot has the
    same type, and the same index among the slots of that type.
    """
    name_words = name.casefold().split()
    for slot in sorted(source_slots, key=lambda slot: len(slot.text)):
        slot_words = slot.text.casefold().split()
        contains_name = f" {' '.join(name_words)} " in f" {' '.join(slot_words)} "
        if contains_name and 2 * len(name_words) >= len(slot_words):
            index = [other for other in source_slots if other.type == slot.type].index(slot)
            candidates = [other for other in target_slots if other.type == slot.type]
            return candidates[index].text if index < len(candidates) else None
    return None


def localize_names(
    graphs: Sequence[Graph],
    sentences: Sequence[Sequence[Token]],
    source_slots: SlotsById,
    target_slots: SlotsById,
) -> None:
    """Replace, in place, each name that is absent from its graph's `input` by the localized name.

    Args:
        graphs: AMR graphs whose `input` is the translation.
        sentences: The tokens of each translation.
        source_slots: The slots of the source sentences.
        target_slots: The slots of the translations.
    """
    absent_count = replaced_count = 0
    missing_ids = []
    for graph, tokens in zip(graphs, sentences, strict=True):
        text = graph.input or ""
        for node in graph.nodes:
            name = " ".join(map(str, node.values))
            if node.label == "name" and name and not _find_phrase(name, text):
                absent_count += 1
                if graph.id not in source_slots or graph.id not in target_slots:
                    missing_ids.append(graph.id)
                    continue
                localized_name = find_localized_name(name, source_slots[graph.id], target_slots[graph.id])
                if localized_name and (span := _find_phrase(localized_name, text)):
                    _replace_name(node, [tokens[index] for index in covered_tokens([span], tokens)], text)
                    _clear_wiki_links(graph, node)
                    replaced_count += 1
    logger.info(
        f"The translations lack {absent_count} of the graphs' names; slots replaced {replaced_count}."
    )
    if missing_ids:
        logger.warning(
            f"A slot file has no line for {len(set(missing_ids))} graph(s), such as {missing_ids[0]}."
        )


def _find_phrase(phrase: str, text: str) -> Anchor | None:
    """Return the first span of `phrase` that does not start or end inside a word of an alphabetic script."""
    pattern = r"\s*".join(map(re.escape, phrase.split()))
    for match in re.finditer(f"(?=({pattern}))", text, re.IGNORECASE):
        if not any(_INSIDE_WORD_PATTERN.match(text, offset) for offset in match.span(1)):
            return Anchor(*match.span(1))
    return None


def _replace_name(name_node: Node, tokens: Sequence[Token], text: str) -> None:
    parts = list(re.compile(r"\S+").finditer(text, tokens[0].start, tokens[-1].end))
    name_node.properties = [f"op{index}" for index in range(1, len(parts) + 1)]
    name_node.values = [part[0] for part in parts]
    name_node.anchorings = [
        get_token_anchors(covered_tokens([Anchor(*part.span())], tokens), tokens) for part in parts
    ]


def _clear_wiki_links(graph: Graph, name_node: Node) -> None:
    """Set `:wiki -` on the entities of a replaced name, whose links identify the source's entity."""
    entity_ids = {
        edge.source
        for edge in get_normalized_edges(graph)
        if (edge.target, edge.label) == (name_node.id, "name")
    }
    for node in graph.nodes:
        if node.id in entity_ids and "wiki" in node.properties:
            node.values[node.properties.index("wiki")] = "-"
