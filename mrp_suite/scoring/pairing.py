"""Pairing each gold graph with its system graph, in one pass over both streams and in bounded memory."""

import os
import tempfile
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import IO, NamedTuple

import msgspec

from mrp_suite.errors import DataError, UsageError, format_suggestion
from mrp_suite.formats.base import has_auto_id
from mrp_suite.graph import Graph
from mrp_suite.scoring.flavors import is_anchored
from mrp_suite.scoring.keys import GraphKey, match_partial_keys, match_translation_keys
from mrp_suite.scoring.sentence_check import PAIRING_HINT, SentenceChecker
from mrp_suite.scoring.text_alignment import normalize_sentence

PAIRING_MODES = ("id", "order", "text")

_MAX_BYTES_IN_MEMORY = 64 << 20
_GRAPH_DECODER = msgspec.msgpack.Decoder(Graph)


class GraphPair(NamedTuple):
    """A gold graph with its index in its file and its key, and the corresponding system graph."""

    gold_index: int
    key: GraphKey
    gold: Graph
    system: Graph


@dataclass
class PairingReport:
    """The graphs that pairing left unpaired."""

    #: Gold graphs without a system graph; each is scored against an empty graph.
    missing: list[GraphKey] = field(default_factory=list)
    #: System graphs without a gold graph; they do not count.
    extra: list[GraphKey] = field(default_factory=list)
    #: Further system graphs for an already paired gold graph; they do not count.
    repeated: list[GraphKey] = field(default_factory=list)
    #: The number of pairs of unanchored graphs whose sentences differ, as translations do.
    different_sentence_count: int = 0


class _Entry(NamedTuple):
    #: The key by which the graph is paired: `key`, or one with the normalized sentence as its id.
    match_key: GraphKey
    key: GraphKey
    graph: Graph


class _SpillBuffer:
    """Serialized graphs whose counterparts have not been read yet."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        #: By match key: the graph's key, and its offset and length in `file`.
        self.index: dict[GraphKey, tuple[GraphKey, int, int]] = {}

    def put(self, entry: _Entry) -> None:
        offset = self.file.seek(0, os.SEEK_END)
        self.index[entry.match_key] = entry.key, offset, self.file.write(msgspec.msgpack.encode(entry.graph))

    def pop(self, match_key: GraphKey) -> _Entry:
        key, offset, length = self.index.pop(match_key)
        self.file.seek(offset)
        return _Entry(match_key, key, _GRAPH_DECODER.decode(self.file.read(length)))


def pair_graphs(
    gold: Iterable[Graph], system: Iterable[Graph], report: PairingReport, pair_by: str | None = None
) -> Iterator[GraphPair]:
    """Yield one pair for each gold graph, with the system's anchors moved to the gold text.

    Args:
        gold: The gold graphs.
        system: The system graphs.
        report: Filled in place; complete once the iterator is exhausted.
        pair_by: One of `PAIRING_MODES`. None means by id, or in order if a file has no ids.

    Raises:
        DataError: The graphs cannot be paired, or their sentences show that the pairing is wrong.
            Some of these errors are raised only after the last pair.
        UsageError: `pair_by` is unknown.
    """
    if pair_by is not None and pair_by not in PAIRING_MODES:
        raise UsageError(f"unknown pair_by {pair_by!r}; {format_suggestion(pair_by, PAIRING_MODES)}")
    checker = SentenceChecker()
    gold = checker.record_gold(_require_graphs(gold, "gold"))
    system = checker.record_system(_require_graphs(system, "system"))
    pair_count = 0
    for gold_index, key, gold_graph, system_graph in _match_graphs(gold, system, report, pair_by):
        pair_count += 1
        yield GraphPair(gold_index, key, gold_graph, checker.align_pair(gold_graph, system_graph))
    report.different_sentence_count = checker.check_files()
    if pair_by is None and not checker.compared_count:
        _check_id_base(report, pair_count)


def _check_id_base(report: PairingReport, pair_count: int) -> None:
    """Reject 0-based against 1-based ids, for files without sentences that could confirm the pairing."""
    missing_ids, extra_ids = {key.id for key in report.missing}, {key.id for key in report.extra}
    if (missing_ids, extra_ids) in [({"0"}, {str(pair_count)}), ({str(pair_count)}, {"0"})]:
        raise DataError(
            f"only gold has the id {report.missing[0]} and only the system has {report.extra[0]}, so "
            f"one file seems to count from 0 and the other from 1; {PAIRING_HINT}"
        )


def _require_graphs(graphs: Iterable[Graph], side: str) -> Iterator[Graph]:
    """Reject a file that is empty or has only parser inputs. A parser's empty graph names its framework."""
    record_count, has_graph = 0, False
    for graph in graphs:
        record_count += 1
        has_graph = has_graph or bool(graph.nodes) or graph.input is None or graph.framework is not None
        yield graph
    if not record_count:
        raise DataError(f"there is no {side} graph to score")
    if not has_graph:
        raise DataError(
            f"there is no {side} graph to score: the file was read as {record_count} sentence(s) without "
            "graphs; if it contains graphs, specify their format with --from"
        )


def _match_graphs(
    gold: Iterator[Graph], system: Iterator[Graph], report: PairingReport, pair_by: str | None
) -> Iterator[GraphPair]:
    first_gold, first_system = next(gold), next(system)
    gold, system = chain([first_gold], gold), chain([first_system], system)
    if pair_by == "order" or (pair_by is None and (has_auto_id(first_gold) or has_auto_id(first_system))):
        yield from _match_in_order(gold, system, check_ids=pair_by is None)
        return
    by_text = pair_by == "text"
    gold_entries = _build_entries(gold, "gold", by_text)
    system_entries = _build_entries(system, "system", by_text)
    with tempfile.SpooledTemporaryFile(_MAX_BYTES_IN_MEMORY) as file:
        gold_buffer, system_buffer = _SpillBuffer(file), _SpillBuffer(file)
        gold_indices: dict[GraphKey, int] = {}
        exact_match_count = yield from _match_exact_keys(
            gold_entries, system_entries, gold_buffer, system_buffer, gold_indices
        )
        # Partial matches come after all exact ones, so that the order of the files cannot matter.
        matches = match_partial_keys(gold_indices, system_buffer.index, "sentence" if by_text else "id")
        if not matches and not exact_match_count:
            if by_text:
                raise DataError(
                    "the files have no sentence in common within a framework and language: gold starts with "
                    f"{first_gold.input!r}, and the system with {first_system.input!r}"
                )
            matches = match_translation_keys(gold_indices, system_buffer.index, not is_anchored(first_gold))
        for match_key, gold_index in gold_indices.items():
            _, key, graph = gold_buffer.pop(match_key)
            if match_key in matches:
                yield GraphPair(gold_index, key, graph, system_buffer.pop(matches[match_key]).graph)
            else:
                report.missing.append(key)
                yield GraphPair(gold_index, key, graph, Graph(key.id, framework=key.framework))
        for match_key, (key, _, _) in system_buffer.index.items():
            (report.repeated if match_key.duplicate_index else report.extra).append(key)


def _build_entries(graphs: Iterable[Graph], side: str, by_text: bool = False) -> Iterator[_Entry]:
    id_counts: dict[GraphKey, int] = {}
    sentence_counts: dict[GraphKey, int] = {}
    for graph in graphs:
        match_key = key = _build_key(graph, graph.id, id_counts)
        if by_text:
            if graph.input is None:
                raise DataError(
                    f"--pair-by text needs every graph's sentence, but {side} graph {key} has none"
                )
            match_key = _build_key(graph, normalize_sentence(graph.input), sentence_counts)
        yield _Entry(match_key, key, graph)


def _build_key(graph: Graph, identifier: str, key_counts: dict[GraphKey, int]) -> GraphKey:
    key = GraphKey(graph.framework, graph.language, identifier)
    duplicate_index = key_counts.get(key, 0)
    key_counts[key] = duplicate_index + 1
    return key._replace(duplicate_index=duplicate_index) if duplicate_index else key


def _match_in_order(gold: Iterator[Graph], system: Iterator[Graph], check_ids: bool) -> Iterator[GraphPair]:
    entries = _build_entries(gold, "gold")
    for index, (entry, system_graph) in enumerate(zip_longest(entries, system)):
        if entry is None or system_graph is None:
            gold_count = index + (entry is not None) + sum(1 for _ in entries)
            system_count = index + (system_graph is not None) + sum(1 for _ in system)
            raise DataError(
                f"graphs{' without ids' * check_ids} are paired in order, but gold has {gold_count} "
                f"and the system {system_count}; {PAIRING_HINT}"
            )
        _, key, graph = entry
        if (
            check_ids
            and graph.id != system_graph.id
            and not has_auto_id(graph)
            and not has_auto_id(system_graph)
        ):
            raise DataError(
                f"some graphs have no ids, so all are paired in order, but pair {index + 1} has the id "
                f"{graph.id} in gold and {system_graph.id} in the system file; {PAIRING_HINT}"
            )
        if graph.framework and system_graph.framework and graph.framework != system_graph.framework:
            raise DataError(
                f"graphs are paired in order, but pair {index + 1} has the framework "
                f"{graph.framework} in gold and {system_graph.framework} in the system file"
            )
        yield GraphPair(index, key, graph, system_graph)


def _match_exact_keys(
    gold: Iterator[_Entry],
    system: Iterator[_Entry],
    gold_buffer: _SpillBuffer,
    system_buffer: _SpillBuffer,
    gold_indices: dict[GraphKey, int],
) -> Generator[GraphPair, None, int]:
    """Yield the pairs with equal match keys, and return their count.

    The other graphs stay in the two buffers, and the indices of the gold ones in `gold_indices`.
    """
    gold_count = 0
    for index, entry in enumerate(gold):
        gold_count += 1
        if entry.match_key in system_buffer.index:
            yield GraphPair(index, entry.key, entry.graph, system_buffer.pop(entry.match_key).graph)
            continue
        for system_entry in system:
            if system_entry.match_key == entry.match_key:
                yield GraphPair(index, entry.key, entry.graph, system_entry.graph)
                break
            system_buffer.put(system_entry)
        else:
            gold_indices[entry.match_key] = index
            gold_buffer.put(entry)
    for system_entry in system:
        system_buffer.put(system_entry)
    return gold_count - len(gold_indices)
