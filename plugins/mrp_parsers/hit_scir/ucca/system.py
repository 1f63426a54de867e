"""The transition system for UCCA, after Hershcovich et al. (2017)."""

from collections.abc import Iterator, Sequence

from mrp_parsers.common.attribution import ElementKey, Probabilities
from mrp_parsers.common.labels import LabelVocabulary
from mrp_parsers.hit_scir.state import NODE, NULL_ITEM, Item
from mrp_parsers.hit_scir.system import HitScirSystem
from mrp_parsers.hit_scir.ucca.oracle import UccaOracle
from mrp_parsers.hit_scir.ucca.state import (
    EDGE_TYPE_NAMES,
    FINISH,
    JOIN,
    LEFT_EDGE,
    LEFT_REMOTE,
    NEW_NODE,
    REDUCE,
    RIGHT_EDGE,
    RIGHT_REMOTE,
    SHIFT,
    SWAP,
    UNLABELED_NAMES,
    UccaState,
)
from mrp_suite.errors import ConfigError
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.constraints import Constraints
from mrp_suite.transitions.system import iter_set_bits

# A unit's head token, which is only a feature, comes from the child whose category is first in this list.
_HEAD_CATEGORIES = ("C", "P", "S", "H", "A", "D", "T", "E", "Q", "G", "N", "R", "L", "F")
# Gold graphs have no longer unary chains, but greedy search can extend one indefinitely.
_MAX_UNARY_CHAIN_LENGTH = 3


class UccaSystem(HitScirSystem[UccaState]):
    """A unit is attached to its parent once it is complete, and can then be the target of remote edges.

    Raises:
        ConfigError: If `constraints` do not require a tree of primary edges.
    """

    unlabeled_names, edge_type_names = UNLABELED_NAMES, EDGE_TYPE_NAMES

    def __init__(self, vocabulary: LabelVocabulary, constraints: Constraints) -> None:
        if constraints.tree_except is None:
            raise ConfigError("transitions: 'ucca' requires a framework whose primary edges form a tree")
        super().__init__(vocabulary, constraints)
        self.remote_attribute = constraints.tree_except
        self._head_ranks = [(*_HEAD_CATEGORIES, label).index(label) for label in vocabulary.edge_labels]

    def start(self, tokens: Sequence[Token]) -> UccaState:
        """Return the initial state, with all tokens in the buffer."""
        return UccaState(len(tokens))

    def oracle(self, state: UccaState, graph: Graph, tokens: Sequence[Token]) -> Iterator[int]:
        """Yield the actions that build `graph`, without its implicit units, from the initial `state`."""
        return UccaOracle(self.actions, self.remote_attribute, graph, tokens).iter_actions(state)

    def get_applicable_actions(self, state: UccaState, use_heuristics: bool) -> int:
        """Return the bitmask of the actions that meet their preconditions and, optionally, the heuristics."""
        top, second = state.stack.peek(2)
        if top in state.joined_tokens:
            return 1 << REDUCE
        legal = 0
        if state.buffer_start < state.token_count or state.deque.entries:
            legal |= 1 << SHIFT
        if state.buffer_start == state.token_count and (state.root_count <= 1 or not use_heuristics):
            legal |= 1 << FINISH
        if top in state.parents or (top and not use_heuristics):
            legal |= 1 << REDUCE
        offsets = self.actions.edge_offsets
        is_at_chain_limit = (
            use_heuristics and state.unary_chain_lengths.get(top, 0) >= _MAX_UNARY_CHAIN_LENGTH
        )
        if top and top not in state.parents and self.can_add_item(state) and not is_at_chain_limit:
            legal |= self.get_available_labels(state, NULL_ITEM, top, use_heuristics) << offsets[NEW_NODE]
        if not second:
            return legal
        if not use_heuristics or (second, top) not in state.swapped_pairs:
            legal |= 1 << SWAP
        if self._can_join(state, second, top):
            legal |= 1 << JOIN
        for source, target, primary_type, remote_type in (
            (top, second, LEFT_EDGE, LEFT_REMOTE),
            (second, top, RIGHT_EDGE, RIGHT_REMOTE),
        ):
            if not state.has_path(target, source):
                edge_type = primary_type if state.parents.get(target, source) == source else remote_type
                if edge_type == remote_type or source not in state.parents:
                    labels = self.get_available_labels(state, source, target, use_heuristics)
                    legal |= labels << offsets[edge_type]
        return legal

    def _can_join(self, state: UccaState, unit: int, token: int) -> bool:
        is_single_token = state.items[token].token_count == 1 and not state.items[token].child_count
        are_roots = unit not in state.parents and token not in state.parents
        return is_single_token and are_roots and unit < token <= state.token_count

    def get_fallback_action(self, state: UccaState) -> int:
        """Return the action that terminates soonest."""
        return REDUCE if state.stack else SHIFT if state.buffer_start < state.token_count else FINISH

    def apply(self, state: UccaState, action: int) -> None:
        """Apply `action` to `state` in place."""
        state.history.push(action)
        if action == SHIFT:
            if not state.deque.entries:
                state.buffer_start += 1
            state.stack.push(state.deque.pop() if state.deque.entries else state.buffer_start)
        elif action == REDUCE:
            state.stack.pop()
        elif action == SWAP:
            top, second = state.stack.peek(2)
            state.swapped_pairs += ((second, top),)
            state.deque.push(state.stack.pop(2))
        elif action == FINISH:
            state.finished = True
        elif action == JOIN:
            token, unit = state.stack.peek(2)
            state.joined_tokens[token] = unit
            state.attach_child(unit, token, head_rank=0)
        else:
            self._apply_edge_action(state, *self.actions.split_edge_action(action))

    def _apply_edge_action(self, state: UccaState, edge_type: int, label_id: int) -> None:
        top, other = state.stack.peek(2)
        if edge_type == NEW_NODE:
            child = state.items[top]
            other = state.add_item(Item(child.first_token, child.last_token, child.head_token, kind=NODE))
            state.deque.push(other)
            state.root_count += 1
        source, target = (top, other) if edge_type in (LEFT_EDGE, LEFT_REMOTE) else (other, top)
        if edge_type in (LEFT_REMOTE, RIGHT_REMOTE):
            for endpoint in (source, target):
                state.update_item(endpoint, remote_edge_count=state.items[endpoint].remote_edge_count + 1)
        elif target not in state.parents:
            state.attach_child(source, target, self._head_ranks[label_id])
        state.swapped_pairs = ()
        state.update_descendants(source, target)
        state.add_edge(source, target, label_id)

    def extract_features(self, state: UccaState) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return the ids of five items near the top of the stack, and the state's counts and distances."""
        top, second, third = state.stack.peek(3)
        [deque_top] = state.deque.peek(1)
        top_item, second_item = state.items[top], state.items[second]
        buffer_size = state.token_count - state.buffer_start
        return (top, second, third, deque_top, state.find_nearest_root()), (
            len(state.stack.entries),
            len(state.deque.entries),
            buffer_size,
            state.root_count - buffer_size,
            state.buffer_start - top_item.last_token,
            max(top_item.first_token - second_item.last_token + 1, 0) if second else 0,
            top_item.last_token - top_item.first_token + 1 - top_item.token_count,  # tokens in gaps
            ((top, second) in state.edge_labels) + 2 * ((second, top) in state.edge_labels),
        )

    def get_element_keys(self, state: UccaState, action: int) -> list[ElementKey] | None:
        """Return the keys of the nodes, properties and edges that `action` decides in `state`."""
        top, second = state.stack.peek(2)
        if action < len(UNLABELED_NAMES):
            return [("node", second)] if action == JOIN else []
        edge_type, label_id = self.actions.split_edge_action(action)
        if edge_type == NEW_NODE:
            return [("node", len(state.items)), ("edge", (len(state.items), top, label_id))]
        source, target = (top, second) if edge_type in (LEFT_EDGE, LEFT_REMOTE) else (second, top)
        return [("edge", (source, target, label_id))]

    def graph(
        self, state: UccaState, tokens: Sequence[Token], probabilities: Probabilities | None = None
    ) -> Graph:
        """Return the encoded graph of `state`. Every unit without a parent is a top."""
        item_ids = range(1, len(state.items))
        units = {item_id: Node(item_id) for item_id in item_ids if item_id not in state.joined_tokens}
        for item_id, token in enumerate(tokens, 1):
            units[state.joined_tokens.get(item_id, item_id)].anchors.append(token.anchor)
        graph = Graph("", nodes=list(units.values()))
        for (source, target), label_ids in state.edge_labels.items():
            flags = [] if state.parents[target] == source else [self.remote_attribute]
            graph.edges += [
                Edge(source, target, self.actions.edge_labels[label_id], None, flags[:], [True] * len(flags))
                for label_id in iter_set_bits(label_ids)
            ]
        graph.tops = [item_id for item_id in units if item_id not in state.parents]
        if probabilities:
            self.annotate_graph(graph, probabilities)
        return graph
