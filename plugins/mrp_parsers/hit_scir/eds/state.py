"""The EDS transitions and parser state."""

from mrp_parsers.hit_scir.state import NULL_ITEM, HitScirState

SHIFT, REDUCE, PASS, DROP, NODE_START, NODE_END, PROPERTY, TOP, FINISH = range(9)
UNLABELED_NAMES = ("SHIFT", "REDUCE", "PASS", "DROP", "NODE-START", "NODE-END", "PROPERTY", "TOP", "FINISH")
LEFT_EDGE, RIGHT_EDGE = range(2)
EDGE_TYPE_NAMES = ("LEFT-EDGE", "RIGHT-EDGE")


class EdsState(HitScirState):
    """All items are nodes. The newest one, `current_node`, precedes the buffer until it is shifted."""

    def __init__(self, token_count: int) -> None:
        super().__init__(token_count)
        self.current_node = NULL_ITEM
        #: Whether an edge, REDUCE or PASS was applied for the current node, which ends its own actions.
        self.is_attaching = False
        #: The nodes whose spans have not ended, with the innermost last.
        self.open_nodes: list[int] = []
        #: The vocabulary indices of each node's properties.
        self.properties: dict[int, tuple[int, ...]] = {}
        self.tops: tuple[int, ...] = ()
        #: The number of nodes that start at the buffer's first token.
        self.token_node_count = 0
