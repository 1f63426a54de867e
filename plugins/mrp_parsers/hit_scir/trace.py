"""Recording states as rows of integers that refer to item versions and to stack-LSTM cells.

All versions of a stack form a tree, in which a cell is one entry on top of its parent cell.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import astuple

from mrp_parsers.hit_scir.state import HitScirState, Item, Stack
from mrp_parsers.hit_scir.system import ITEM_SLOT_COUNT, STATE_FEATURE_COUNT, HitScirSystem

#: An item's label bitmasks are truncated to this many edge labels, so that each fits in an int32.
LABEL_BIT_COUNT = 31
_LABEL_BITMASK = (1 << LABEL_BIT_COUNT) - 1

#: An item row is the sentence index followed by the fields of `Item`.
ITEM_ROW_SIZE = 1 + len(Item.__struct_fields__)
#: A cell row is (parent cell, input row, depth).
CELL_ROW_SIZE = 3
# A state row is the item slots, these four columns, and the state features.
STACK_COLUMN, DEQUE_COLUMN, HISTORY_COLUMN, BUFFER_COLUMN = range(ITEM_SLOT_COUNT, ITEM_SLOT_COUNT + 4)
STATE_ROW_SIZE = ITEM_SLOT_COUNT + 4 + STATE_FEATURE_COUNT


def drain_rows(values: array[int], row_size: int) -> np.ndarray:
    """Return `values` as (row_count, row_size), and clear the array."""
    rows = np.array(values, np.int32).reshape(-1, row_size)
    del values[:]
    return rows


class CellTree:
    """Assigns cell ids. Cell 0 is the empty stack, and a stack that recurs reuses its cells."""

    def __init__(self) -> None:
        self._cell_ids: dict[tuple[int, int], int] = {}
        #: The flattened rows of the cells that have not been drained yet.
        self.new_cells = array("i")

    def add_stack(self, stack: Stack, get_input_row: Callable[[int], int]) -> int:
        """Complete `stack.cell_ids`, and return the id of the top cell.

        Args:
            stack: The stack to record.
            get_input_row: Maps a stack entry to its row in the LSTM's input table.
        """
        cell_ids = stack.cell_ids
        parent_id = cell_ids[-1] if cell_ids else 0
        for entry in stack.entries[len(cell_ids) :]:
            key = (parent_id, get_input_row(entry))
            if (cell_id := self._cell_ids.get(key)) is None:
                cell_id = self._cell_ids[key] = len(self._cell_ids) + 1
                self.new_cells.extend((*key, len(cell_ids)))
            cell_ids.append(parent_id := cell_id)
        return parent_id


class TraceDelta(NamedTuple):
    """The item versions and cells that were added to a trace, in order of creation."""

    items: np.ndarray  # (item_count, ITEM_ROW_SIZE)
    stack: np.ndarray  # (cell_count, CELL_ROW_SIZE), like the next two
    deque: np.ndarray
    history: np.ndarray


class Trace:
    """Deduplicates the item versions and cells of a series of states."""

    def __init__(self, system: HitScirSystem[Any]) -> None:
        self.system = system
        self._item_rows_by_sentence: defaultdict[int, dict[Item, int]] = defaultdict(dict)
        self._item_count = 0
        self._new_items = array("i")
        self._stack, self._deque, self._history = CellTree(), CellTree(), CellTree()

    def record_state(self, state: HitScirState, sentence_index: int = 0) -> tuple[int, ...]:
        """Add the new items and cells of `state`, and return its row of `STATE_ROW_SIZE` integers."""
        items, item_rows = state.items, self._item_rows_by_sentence[sentence_index]

        def get_item_row(item_id: int) -> int:
            if (row := item_rows.get(item := items[item_id])) is None:
                row = item_rows[item] = self._item_count
                self._item_count += 1
                bitmasks = item.outgoing_labels & _LABEL_BITMASK, item.incoming_labels & _LABEL_BITMASK
                self._new_items.extend((sentence_index, *astuple(item)[:-2], *bitmasks))
            return row

        item_ids, state_features = self.system.extract_features(state)
        return (
            *map(get_item_row, item_ids),
            self._stack.add_stack(state.stack, get_item_row),
            self._deque.add_stack(state.deque, get_item_row),
            self._history.add_stack(state.history, int),
            state.buffer_start,
            *state_features,
        )

    def drain_delta(self) -> TraceDelta:
        """Return the items and cells that were added since the last call."""
        trees = (self._stack, self._deque, self._history)
        cells = (drain_rows(tree.new_cells, CELL_ROW_SIZE) for tree in trees)
        return TraceDelta(drain_rows(self._new_items, ITEM_ROW_SIZE), *cells)
