"""The stack-Transformer's parser state."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

#: The id or index of a missing action, item or token.
NONE = -1


class Item(NamedTuple):
    """The root of the subgraph that a PRED or ENTITY action created."""

    action: int
    #: Its token span, which is longer than one token after MERGE.
    first_token: int
    last_token: int
    #: The id of its connected component; maintained only while the item can receive edges.
    component_id: int
    #: The last actions that gave it a parent and a child.
    last_parent_action: int = NONE
    last_child_action: int = NONE
    parent_count: int = 0
    child_count: int = 0
    #: Bitmasks of the actions that may no longer give it a child, and a parent.
    blocked_child_actions: int = 0
    blocked_parent_actions: int = 0

    @property
    def token_bitmask(self) -> int:
        """The bitmask of its token indices."""
        return (2 << self.last_token) - (1 << self.first_token)


class Arc(NamedTuple):
    """An applied LA, RA or DEPENDENT action between item ids. The target of a DEPENDENT is `NONE`."""

    action: int
    source: int
    target: int


class StackTransformerState(Struct):
    """The buffer consists of the current item, the swapped items, and the tokens from `span_first` on."""

    token_count: int
    #: The inclusive token span at the front of the buffer, from which nodes are created.
    span_first: int = 0
    span_last: int = 0
    #: The number of items that were created since `span_last` changed.
    span_item_count: int = 0
    items: list[Item] = []
    arcs: list[Arc] = []
    stack: list[int] = []
    swapped_items: list[int] = []
    current_item: int = NONE
    #: The bitmask of the arc actions between the current item and the top of the stack.
    arc_actions: int = 0
    #: The bitmask of the DEPENDENT actions of the current item.
    dependent_actions: int = 0
    #: The last two actions, most recent first.
    history: tuple[int, int] = (NONE, NONE)
    step_count: int = 0
    finished: bool = False
    #: The row of the decoder's key-value cache that holds this state's earlier steps.
    cache_row: int = 0

    @property
    def is_buffer_empty(self) -> bool:
        """Whether all tokens are consumed, so that only the graph's top remains to be chosen."""
        return self.span_last == self.token_count

    def copy(self) -> StackTransformerState:
        """Return an independent state."""
        return replace(
            self,
            items=self.items[:],
            arcs=self.arcs[:],
            stack=self.stack[:],
            swapped_items=self.swapped_items[:],
        )
