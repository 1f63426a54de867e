"""TUPA's parser state: a stack, a buffer and the intermediate graph.

Items have ids: 0 is the virtual root, 1 to n are the terminals, and nodes follow in order of creation.
Tops are edges from the root, and anchors are edges to terminals.
"""

import copy
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from mrp_parsers.common.labels import ClassifierType
from mrp_parsers.tupa.actions import ANCHOR
from mrp_suite.graph import Token

ROOT = 0
# Item kinds. PADDING fills the feature slots beyond the end of the stack or the buffer.
PADDING, VIRTUAL_ROOT, TERMINAL, PUNCTUATION, ANCHORED, UNANCHORED = range(6)
# Gap types (Maier and Lichte 2016): a gap in an item's yield is inherited from a child or arises in the item.
NO_GAP, PASS_GAP, SOURCE_GAP = range(3)


class Item(Struct, frozen=True, gc=False):
    """The root, a terminal or a node. It is immutable, so that states can share it.

    Terminals are stored as item ids, edge labels as their id plus one, and node labels, properties and
    attributes as action ids; 0 means none.
    """

    # The classifier's features, in the order of `features.ITEM_COLUMNS`.
    head_terminal: int = 0
    first_terminal: int = 0
    last_terminal: int = 0
    kind: int = PADDING
    gap_type: int = NO_GAP
    label: int = 0
    last_property: int = 0
    last_attribute: int = 0
    last_incoming_label: int = 0
    first_outgoing_label: int = 0
    last_outgoing_label: int = 0
    head_edge_label: int = 0
    height: int = 0
    parent_count: int = 0
    child_count: int = 0
    #: For a node, its anchors; for a terminal, the nodes that were created from it.
    anchor_count: int = 0
    #: The parent count of the item from which this one was created, at that time.
    creation_rank: int = 0

    #: The terminal from which this node was created.
    source_terminal: int = 0
    head_child: int = 0
    last_child: int = 0
    parents: tuple[int, ...] = ()
    #: In a tree, the parents whose yield contains this item; otherwise all parents.
    primary_parents: tuple[int, ...] = ()
    properties: tuple[int, ...] = ()
    # Bitmasks of item ids and of edge label ids.
    terminals: int = 0
    descendants: int = 0
    incoming_labels: int = 0
    outgoing_labels: int = 0


class Arc(NamedTuple):
    """An edge of the intermediate graph; `attributes` are action ids."""

    source: int
    target: int
    label_id: int
    attributes: tuple[int, ...] = ()


def _is_unicode_punctuation(form: str) -> bool:
    return all(unicodedata.category(character).startswith("P") for character in form)


def _has_gap(terminals: int) -> bool:
    # Adding the lowest set bit clears the first run of set bits; any remaining bit lies beyond a gap.
    return (terminals + (terminals & -terminals)) & terminals != 0


class TupaState:
    """The state of one sentence. The stack's top and the buffer's head are the last list elements."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.token_count = len(tokens)
        self.items = [Item(kind=VIRTUAL_ROOT)]
        for item_id, token in enumerate(tokens, 1):
            kind = PUNCTUATION if _is_unicode_punctuation(token.form) else TERMINAL
            self.items.append(Item(item_id, item_id, item_id, kind, terminals=1 << item_id))
        self.stack = [ROOT]
        self.buffer = list(range(len(tokens), 0, -1))
        self.arcs: list[Arc] = []
        #: For each (source, target) pair, the bitmask of the labels of its arcs.
        self.arc_labels: dict[tuple[int, int], int] = {}
        #: For each shifted item, the step count and the arc count at the time, which order SWAP.
        self.swap_indices: dict[int, tuple[int, int]] = {}
        self.classifier_type = ClassifierType.TRANSITION
        self.step_count = 0
        self.shifted_terminal_count = 0
        #: The last three transitions, each as its id plus one, most recent first.
        self.history = (0, 0, 0)
        self.last_label = 0
        #: Whether the last arc can still receive an attribute, and whether it must.
        self.allows_attribute = False
        self.requires_attribute = False
        self.finished = False

    def copy(self) -> Self:
        """Return an independent state that shares the immutable items."""
        clone = copy.copy(self)
        clone.items, clone.arcs = self.items[:], self.arcs[:]
        clone.stack, clone.buffer = self.stack[:], self.buffer[:]
        clone.arc_labels, clone.swap_indices = self.arc_labels.copy(), self.swap_indices.copy()
        return clone

    def shift_item(self) -> None:
        """Move the buffer's head to the stack."""
        item_id = self.buffer.pop()
        self.stack.append(item_id)
        if self.shifted_terminal_count < item_id <= self.token_count:
            self.shifted_terminal_count = item_id
        # If arcs were added since its last shift, the item may need new arcs, so it gets a new swap index.
        # Otherwise it keeps its index, which prevents infinite SWAP loops.
        if self.swap_indices.get(item_id, (0, -1))[1] != len(self.arcs):
            self.swap_indices[item_id] = (self.step_count, len(self.arcs))

    def add_node(self, creator_id: int, is_anchored: bool) -> int:
        """Push a new node onto the buffer and return its id. It starts with its creator's head terminal."""
        creator = self.items[creator_id]
        kind, terminal = (ANCHORED, creator_id) if is_anchored else (UNANCHORED, 0)
        self.items.append(
            Item(
                creator.head_terminal, kind=kind, source_terminal=terminal, creation_rank=creator.parent_count
            )
        )
        self.buffer.append(len(self.items) - 1)
        if is_anchored:
            self.items[creator_id] = replace(creator, anchor_count=creator.anchor_count + 1)
        return len(self.items) - 1

    def add_arc(self, source: int, target: int, label_id: int, is_primary: bool) -> None:
        """Add an arc, and update its endpoints and their ancestors."""
        items = self.items
        parent, child = items[source], items[target]
        self.arcs.append(Arc(source, target, label_id))
        self.arc_labels[source, target] = self.arc_labels.get((source, target), 0) | 1 << label_id
        items[target] = replace(
            child,
            last_incoming_label=label_id + 1,
            last_attribute=0,
            parent_count=child.parent_count + 1,
            parents=(*child.parents, source),
            primary_parents=(*child.primary_parents, source) if is_primary else child.primary_parents,
            incoming_labels=child.incoming_labels | 1 << label_id,
        )
        # Label ids are in alphabetical order, and the head child is the one with the first label.
        is_new_head = is_primary and (not parent.head_edge_label or label_id + 1 < parent.head_edge_label)
        items[source] = replace(
            parent,
            first_outgoing_label=parent.first_outgoing_label or label_id + 1,
            last_outgoing_label=label_id + 1,
            head_edge_label=label_id + 1 if is_new_head else parent.head_edge_label,
            head_child=target if is_new_head else parent.head_child,
            last_child=target,
            child_count=parent.child_count + (label_id != ANCHOR),
            anchor_count=parent.anchor_count + (label_id == ANCHOR),
            outgoing_labels=parent.outgoing_labels | 1 << label_id,
        )
        self._update_ancestors(source, target)

    def _update_ancestors(self, source: int, target: int) -> None:
        """Propagate the effect of a new arc upward until nothing changes."""
        items = self.items
        agenda = [(source, target)]
        while agenda:
            parent_id, child_id = agenda.pop()
            parent, child = items[parent_id], items[child_id]
            descendants = parent.descendants | child.descendants | 1 << child_id
            if parent_id in child.primary_parents and (terminals := parent.terminals | child.terminals):
                gap_type = NO_GAP
                if _has_gap(terminals):
                    gap_type = PASS_GAP if child.gap_type or parent.gap_type == PASS_GAP else SOURCE_GAP
                updated = replace(
                    parent,
                    head_terminal=(child if parent.head_child == child_id else parent).head_terminal,
                    first_terminal=(terminals & -terminals).bit_length() - 1,
                    last_terminal=terminals.bit_length() - 1,
                    gap_type=gap_type,
                    height=max(parent.height, child.height + 1),
                    terminals=terminals,
                    descendants=descendants,
                )
            else:
                updated = replace(parent, descendants=descendants)
            if updated != parent:
                items[parent_id] = updated
                agenda.extend((grandparent_id, parent_id) for grandparent_id in parent.parents)
