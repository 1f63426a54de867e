"""The UCCA transitions and parser state: a forest of units with remote edges."""

from mrp_parsers.hit_scir.state import NULL_ITEM, TOKEN, HitScirState, Item

SHIFT, REDUCE, SWAP, FINISH, JOIN = range(5)
#: JOIN replaces the edge to a terminal, which only the second and later tokens of a unit need.
UNLABELED_NAMES = ("SHIFT", "REDUCE", "SWAP", "FINISH", "JOIN")
NEW_NODE, LEFT_EDGE, RIGHT_EDGE, LEFT_REMOTE, RIGHT_REMOTE = range(5)
EDGE_TYPE_NAMES = ("NODE", "LEFT-EDGE", "RIGHT-EDGE", "LEFT-REMOTE", "RIGHT-REMOTE")


class UccaState(HitScirState):
    """Items 1 to n are the tokens, each initially a unit. The deque precedes the buffer."""

    def __init__(self, token_count: int) -> None:
        super().__init__(token_count)
        self.items += [
            Item(position, position, position, kind=TOKEN, token_count=1)
            for position in range(1, token_count + 1)
        ]
        #: The primary parent of each item that has one.
        self.parents: dict[int, int] = {}
        #: For each token that JOIN has added to the unit of another token, that unit.
        self.joined_tokens: dict[int, int] = {}
        #: For each item, the bitmask of the items that it reaches by primary or remote edges.
        self.descendants: dict[int, int] = {}
        #: For each unit, the rank of the child that supplied its head token; lower ranks take priority.
        self.head_ranks: dict[int, int] = {}
        #: For each unit with a single child, the length of the chain of such units that starts at it.
        self.unary_chain_lengths: dict[int, int] = {}
        #: The pairs that have been swapped since the last edge.
        self.swapped_pairs: tuple[tuple[int, int], ...] = ()
        #: The number of units without a parent, including the tokens in the buffer.
        self.root_count = token_count

    def attach_child(self, source: int, target: int, head_rank: int) -> None:
        """Make `source` the primary parent of `target`, and update its span and head token."""
        parent, child = self.items[source], self.items[target]
        self.parents[target] = source
        self.root_count -= 1
        chain_length = 0 if parent.token_count else self.unary_chain_lengths.get(target, 0) + 1
        self.unary_chain_lengths[source] = chain_length
        head_token = parent.head_token
        if parent.kind != TOKEN and head_rank < self.head_ranks.get(source, head_rank + 1):
            head_token, self.head_ranks[source] = child.head_token, head_rank
        self.update_item(
            source,
            first_token=min(parent.first_token, child.first_token),
            last_token=max(parent.last_token, child.last_token),
            head_token=head_token,
            token_count=parent.token_count + child.token_count,
        )

    def update_descendants(self, source: int, target: int) -> None:
        """Record that `source` and its ancestors now reach `target` and its descendants."""
        new_descendants = self.descendants.get(target, 0) | 1 << target
        self.descendants[source] = self.descendants.get(source, 0) | new_descendants
        if source in self.parents:
            for ancestor, descendants in self.descendants.items():
                if descendants >> source & 1:
                    self.descendants[ancestor] = descendants | new_descendants

    def has_path(self, source: int, target: int) -> bool:
        """Return whether `target` is a descendant of `source`."""
        return bool(self.descendants.get(source, 0) >> target & 1)

    def find_nearest_root(self) -> int:
        """Return the highest item without a parent below the top of the stack, or `NULL_ITEM`."""
        candidates = self.stack.entries[-2::-1]
        return next((item_id for item_id in candidates if item_id not in self.parents), NULL_ITEM)
