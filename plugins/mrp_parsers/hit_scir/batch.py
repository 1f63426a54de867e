"""Training data: the oracle trace of each sentence, and the collation of traces into a batch."""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mrp_parsers.hit_scir.system import ITEM_SLOT_COUNT, HitScirSystem
from mrp_parsers.hit_scir.trace import (
    DEQUE_COLUMN,
    HISTORY_COLUMN,
    STACK_COLUMN,
    STATE_ROW_SIZE,
    Trace,
    TraceDelta,
    drain_rows,
)
from mrp_suite.neural.decoder import pack_actions
from mrp_suite.neural.parser import Example
from mrp_suite.transitions.replay import replay_oracle
from mrp_suite.transitions.system import is_forced

# Histories are padded to a multiple of this length, because a CPU compiles a kernel for every new shape.
HISTORY_LENGTH_MULTIPLE = 16


class PreparedExample(NamedTuple):
    """The inputs and targets of one training sentence. It contains only the unforced steps."""

    token_ids: np.ndarray  # (token_count, feature_count)
    trace: TraceDelta
    state_rows: np.ndarray  # (state_count, STATE_ROW_SIZE)
    targets: np.ndarray  # (state_count,)
    #: For each classifier, the packed legal actions of the states that it scores.
    packed_legal: list[bytes]


def prepare_example(system: HitScirSystem[Any], example: Example, token_ids: np.ndarray) -> PreparedExample:
    """Record the oracle's trace for `example`.

    Raises:
        OracleError: If the oracle cannot build the graph.
    """
    state, trace, action_ranges = system.start(example.tokens), Trace(system), system.actions.ranges
    state_rows, targets, packed_legal = array("i"), array("i"), [bytearray() for _ in action_ranges]
    for legal, action in replay_oracle(system, state, *example):
        if not is_forced(legal):
            state_rows.extend(trace.record_state(state))
            targets.append(action)
            packed_legal[state.classifier_type] += pack_actions(legal, action_ranges[state.classifier_type])
    return PreparedExample(
        token_ids,
        trace.drain_delta(),
        drain_rows(state_rows, STATE_ROW_SIZE),
        np.array(targets),
        list(map(bytes, packed_legal)),
    )


class TrainingBatch(NamedTuple):
    """The states of several sentences, sorted by classifier."""

    #: Its `history` is the padded action ids of each sentence, (batch_size, history_len).
    trace: TraceDelta
    sentence_indices: np.ndarray  # (state_count,)
    state_rows: np.ndarray  # (state_count, STATE_ROW_SIZE)
    targets: np.ndarray  # (state_count,)
    #: The number of states per classifier.
    state_counts: list[int]


def collate_examples(examples: Sequence[PreparedExample], action_ranges: Sequence[range]) -> TrainingBatch:
    """Concatenate the traces of `examples`, offsetting their references to items and cells."""
    traces = [example.trace for example in examples]
    items, item_sentences, item_offsets = _concatenate_tables([trace.items for trace in traces])
    items[:, 0] = item_sentences
    state_rows, sentence_indices, _ = _concatenate_tables([example.state_rows for example in examples])
    state_rows[:, :ITEM_SLOT_COUNT] += item_offsets[sentence_indices, None]

    def merge_trees(column: int, tables: list[np.ndarray]) -> np.ndarray:
        cells, cell_sentences, cell_offsets = _concatenate_tables(tables)
        # All sentences share cell 0, the empty stack.
        cells[:, 0] += cell_offsets[cell_sentences] * (cells[:, 0] > 0)
        cells[:, 1] += item_offsets[cell_sentences]
        state_rows[:, column] += cell_offsets[sentence_indices] * (state_rows[:, column] > 0)
        return cells

    stack_cells = merge_trees(STACK_COLUMN, [trace.stack for trace in traces])
    deque_cells = merge_trees(DEQUE_COLUMN, [trace.deque for trace in traces])
    history_cells, history_sentences, _ = _concatenate_tables([trace.history for trace in traces])
    max_length = max(len(trace.history) for trace in traces)
    history_len = (max_length // HISTORY_LENGTH_MULTIPLE + 1) * HISTORY_LENGTH_MULTIPLE
    history = np.zeros((len(examples), history_len), np.int64)
    history[history_sentences, history_cells[:, 2]] = history_cells[:, 1]
    state_rows[:, HISTORY_COLUMN] += sentence_indices * (history_len + 1)
    targets = np.concatenate([example.targets for example in examples])
    classifier_types = np.searchsorted([actions.stop for actions in action_ranges], targets, side="right")
    order = np.argsort(classifier_types, kind="stable")
    return TrainingBatch(
        TraceDelta(items, stack_cells, deque_cells, history),
        sentence_indices[order],
        state_rows[order],
        targets[order],
        np.bincount(classifier_types, minlength=len(action_ranges)).tolist(),
    )


def _concatenate_tables(tables: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the concatenated rows, the table index of each row, and the row offset of each table."""
    sizes = np.array([len(table) for table in tables])
    return (
        np.concatenate(tables, dtype=np.int64),
        np.repeat(np.arange(len(tables)), sizes),
        sizes.cumsum() - sizes,
    )
