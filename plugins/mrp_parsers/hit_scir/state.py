"""The parser state of both transition systems: a stack, a deque, a buffer and the action history."""

import copy
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from mrp_parsers.common.labels import ClassifierType

#: The id of the padding item, which fills the feature slots beyond the end of a stack.
NULL_ITEM = 0
# Item kinds. A CLOSED_NODE is an EDS node whose span has ended.
PADDING, TOKEN, NODE, CLOSED_NODE = range(4)


class Item(Struct, frozen=True, gc=False, cache_hash=True):
    """The features of a token or a node. It is immutable, so that states can share it.

    Tokens, edge labels, node labels and properties are stored as their index plus one; 0 means none.
    """

    first_token: int = 0
    last_token: int = 0
    head_token: int = 0
    #: The head token of the other endpoint of its last edge.
    neighbor_token: int = 0

    kind: int = PADDING
    label: int = 0
    last_property: int = 0
    last_outgoing_label: int = 0
    last_incoming_label: int = 0
    child_count: int = 0
    parent_count: int = 0
    remote_edge_count: int = 0
    token_count: int = 0

    # Bitmasks of edge label ids.
    outgoing_labels: int = 0
    incoming_labels: int = 0


class Stack:
    """A stack of item ids or action ids, with the top last.

    `cell_ids` caches the stack-LSTM cell of each entry, from the bottom up to the last encoded entry. This
    class only truncates it, so a state needs no network, and the network encodes only what has changed.
    """

    __slots__ = ("cell_ids", "entries")

    def __init__(self, entries: list[int], cell_ids: list[int]) -> None:
        self.entries, self.cell_ids = entries, cell_ids

    def __len__(self) -> int:
        return len(self.entries)

    def copy(self) -> Stack:
        """Return an independent stack."""
        return Stack(self.entries[:], self.cell_ids[:])

    def peek(self, count: int) -> list[int]:
        """Return `count` entries from the top down, padded with `NULL_ITEM`."""
        return (self.entries[: -count - 1 : -1] + [NULL_ITEM] * count)[:count]

    def push(self, entry: int) -> None:
        """Put `entry` on top."""
        self.entries.append(entry)

    def pop(self, depth: int = 1) -> int:
        """Remove and return the entry at `depth`, where 1 is the top."""
        del self.cell_ids[len(self.entries) - depth :]
        return self.entries.pop(-depth)

    def invalidate_entry(self, entry: int) -> None:
        """Drop the cached cells that depend on `entry`."""
        if entry in self.entries:
            del self.cell_ids[self.entries.index(entry) :]


class HitScirState:
    """The state of one sentence.

    The buffer is the tokens from index `buffer_start` on. Items in the deque will return to the stack.
    """

    def __init__(self, token_count: int) -> None:
        self.token_count = token_count
        self.buffer_start = 0
        self.items = [Item()]
        self.stack, self.deque, self.history = Stack([], []), Stack([], []), Stack([], [])
        #: For each (source, target) pair, the bitmask of the labels of its edges.
        self.edge_labels: dict[tuple[int, int], int] = {}
        self.classifier_type = ClassifierType.TRANSITION
        self.finished = False

    def copy(self) -> Self:
        """Return an independent state that shares the immutable items."""
        clone = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, list | dict | Stack):
                setattr(clone, name, value.copy())
        return clone

    def add_item(self, item: Item) -> int:
        """Append `item` and return its id."""
        self.items.append(item)
        return len(self.items) - 1

    def update_item(self, item_id: int, **fields: int) -> None:
        """Replace `fields` of an item, and invalidate the cells that depend on it."""
        self.items[item_id] = replace(self.items[item_id], **fields)
        self.stack.invalidate_entry(item_id)
        self.deque.invalidate_entry(item_id)

    def add_edge(self, source: int, target: int, label_id: int) -> None:
        """Add an edge between two items and update their features."""
        parent, child = self.items[source], self.items[target]
        self.edge_labels[source, target] = self.edge_labels.get((source, target), 0) | 1 << label_id
        self.update_item(
            source,
            neighbor_token=child.head_token,
            last_outgoing_label=label_id + 1,
            child_count=parent.child_count + 1,
            outgoing_labels=parent.outgoing_labels | 1 << label_id,
        )
        self.update_item(
            target,
            neighbor_token=parent.head_token,
            last_incoming_label=label_id + 1,
            parent_count=child.parent_count + 1,
            incoming_labels=child.incoming_labels | 1 << label_id,
        )
