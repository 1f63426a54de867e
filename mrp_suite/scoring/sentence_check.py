"""Checking that paired graphs describe the same sentence, and moving their anchors to one text."""

import logging
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from mrp_suite.errors import DataError
from mrp_suite.graph import Graph
from mrp_suite.scoring.flavors import has_anchors, is_anchored
from mrp_suite.scoring.text_alignment import is_same_sentence, move_anchors, normalize_sentence

PAIRING_HINT = "use --pair-by id, order or text (pair_by in Python) to choose how graphs are paired"

logger = logging.getLogger(__name__)


class _Mismatch(NamedTuple):
    gold_id: str
    gold_text: str
    system_id: str
    system_text: str
    #: Whether both graphs name a language, and not the same one.
    is_translation: bool = False

    def __str__(self) -> str:
        return (
            f"\n  gold graph {self.gold_id}: {self.gold_text!r}"
            f"\n  system graph {self.system_id}: {self.system_text!r}\n"
        )


class SentenceChecker:
    """Compares the sentences of each pair, and at the end those of the two files."""

    def __init__(self) -> None:
        self._gold_ids: dict[str, str] = {}
        self._system_ids: dict[str, str] = {}
        self._mismatches: list[_Mismatch] = []
        #: The number of pairs in which both graphs have a sentence.
        self.compared_count = 0

    def record_gold(self, graphs: Iterable[Graph]) -> Iterator[Graph]:
        """Yield the gold graphs unchanged, recording the id of each sentence."""
        return _record_sentences(graphs, self._gold_ids)

    def record_system(self, graphs: Iterable[Graph]) -> Iterator[Graph]:
        """Yield the system graphs unchanged, recording the id of each sentence."""
        return _record_sentences(graphs, self._system_ids)

    def align_pair(self, gold: Graph, system: Graph) -> Graph:
        """Return `system`, with its anchors moved to the gold text if the two texts are one sentence.

        Raises:
            DataError: The graphs are anchored and their sentences differ.
        """
        if not gold.input or not system.input:
            _check_anchor_range(system, "system", gold, "gold")
            _check_anchor_range(gold, "gold", system, "system")
            return system
        self.compared_count += 1
        if gold.input == system.input:
            return system
        if is_same_sentence(gold.input, system.input):
            return move_anchors(system, gold.input) if has_anchors(system) or has_anchors(gold) else system
        is_translation = bool(gold.language and system.language and gold.language != system.language)
        mismatch = _Mismatch(gold.id, gold.input, system.id, system.input, is_translation)
        if is_anchored(gold) or is_anchored(system):
            raise DataError(
                f"paired graphs have different sentences, so their anchors cannot be compared:"
                f"{mismatch}{PAIRING_HINT}"
            )
        self._mismatches.append(mismatch)
        return system

    def check_files(self) -> int:
        """Return the number of pairs whose sentences differ, once all pairs have been aligned.

        Raises:
            DataError: A sentence of such a pair belongs to another graph of the other file.
        """
        if not self._mismatches:
            return 0
        gold_ids, system_ids = (
            {normalize_sentence(text): graph_id for text, graph_id in text_to_id.items()}
            for text_to_id in (self._gold_ids, self._system_ids)
        )
        errors = []
        for mismatch in self._mismatches:
            if mismatch.is_translation:
                continue
            if (graph_id := gold_ids.get(normalize_sentence(mismatch.system_text))) is not None:
                errors.append(f"the system sentence is that of gold graph {graph_id}:{mismatch}")
            elif (graph_id := system_ids.get(normalize_sentence(mismatch.gold_text))) is not None:
                errors.append(f"the gold sentence is that of system graph {graph_id}:{mismatch}")
        # In a file of translations, a short one such as "Stop" can equal another gold sentence by chance.
        translation_count = len(self._mismatches) - len(errors)
        if errors and 2 * translation_count < self.compared_count:
            raise DataError(
                f"{len(errors)} graph(s) are paired incorrectly; in the first, {errors[0]}{PAIRING_HINT}"
            )
        logger.warning(
            "%d pair(s) of unanchored graphs have different sentences and are scored as translations; "
            "the first:%s",
            len(self._mismatches),
            str(self._mismatches[0]).rstrip(),
        )
        return len(self._mismatches)


def fill_missing_input(gold: Graph, system: Graph) -> tuple[Graph, Graph]:
    """Copy the other graph's input to a graph that has none, since trimming anchors needs the text."""
    if not system.input:
        return gold, replace(system, input=gold.input)
    if not gold.input:
        return replace(gold, input=system.input), system
    return gold, system


def _record_sentences(graphs: Iterable[Graph], text_to_id: dict[str, str]) -> Iterator[Graph]:
    for graph in graphs:
        if graph.input:
            text_to_id.setdefault(graph.input, graph.id)
        yield graph


def _check_anchor_range(graph: Graph, side: str, other: Graph, other_side: str) -> None:
    """Without an input, an anchor past the end of the other input is the only sign of a different text."""
    if graph.input or not other.input or not is_anchored(graph):
        return
    end = max(anchor.end for node in graph.nodes for anchor in node.anchors)
    if end > len(other.input):
        raise DataError(
            f"{side} graph {graph.id} has no input, and its anchors end at offset {end}, past the "
            f"{len(other.input)} characters of {other_side} graph {other.id}: {other.input!r}\n"
            f"give the {side} graphs the input that their anchors refer to, or {PAIRING_HINT}"
        )
