"""The transition system for EDS, after Buys and Blunsom (2017)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import json

from mrp_parsers.common.attribution import ElementKey, Probabilities
from mrp_parsers.common.labels import ClassifierType, LabelVocabulary
from mrp_parsers.hit_scir.eds.oracle import iter_oracle_actions
from mrp_parsers.hit_scir.eds.state import (
    DROP,
    EDGE_TYPE_NAMES,
    FINISH,
    LEFT_EDGE,
    NODE_END,
    NODE_START,
    PASS,
    PROPERTY,
    REDUCE,
    RIGHT_EDGE,
    SHIFT,
    TOP,
    UNLABELED_NAMES,
    EdsState,
)
from mrp_parsers.hit_scir.state import CLOSED_NODE, NODE, NULL_ITEM, Item
from mrp_parsers.hit_scir.system import HitScirSystem
from mrp_suite.errors import ConfigError
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.anchors import get_token_anchors
from mrp_suite.graph.constraints import Constraints, Presence
from mrp_suite.transitions.system import build_bitmask, iter_set_bits


class EdsSystem(HitScirSystem[EdsState]):
    """NODE-START and PROPERTY take two steps: the transition, and then an action for the value.

    Raises:
        ConfigError: If `constraints` do not require a label and anchors on every node.
    """

    unlabeled_names, edge_type_names = UNLABELED_NAMES, EDGE_TYPE_NAMES

    def __init__(self, vocabulary: LabelVocabulary, constraints: Constraints) -> None:
        if (constraints.node_labels, constraints.anchors) != (Presence.REQUIRED, Presence.REQUIRED):
            raise ConfigError(
                "transitions: 'eds' requires a framework whose nodes all have labels and anchors"
            )
        super().__init__(vocabulary, constraints)
        _, label_actions, property_actions = self.actions.ranges
        self._label_actions = build_bitmask(label_actions)
        self._property_actions = build_bitmask(property_actions)
        actions_by_name: dict[str, int] = defaultdict(int)
        for (name, _), action in self.actions.property_to_action.items():
            actions_by_name[name] |= 1 << action
        #: For each property, the bitmask of the property actions with the same name.
        self._same_name_actions = [actions_by_name[name] for name, _ in vocabulary.properties]

    def start(self, tokens: Sequence[Token]) -> EdsState:
        """Return the initial state, with all tokens in the buffer."""
        return EdsState(len(tokens))

    def oracle(self, state: EdsState, graph: Graph, tokens: Sequence[Token]) -> Iterator[int]:
        """Yield the actions that build `graph` from the initial `state`."""
        return iter_oracle_actions(self.actions, state, graph, tokens)

    def get_applicable_actions(self, state: EdsState, use_heuristics: bool) -> int:
        """Return the bitmask of the actions that meet their preconditions and, optionally, the heuristics."""
        if state.classifier_type:
            if state.classifier_type == ClassifierType.LABEL:
                return self._label_actions
            return self._get_property_actions(state, use_heuristics)
        current = state.current_node
        if not current:
            if state.buffer_start == state.token_count:
                return 0
            max_nodes = self.actions.vocabulary.max_nodes_per_token
            is_at_node_limit = use_heuristics and state.token_node_count >= max_nodes
            legal = (
                bool(self._label_actions and self.can_add_item(state) and not is_at_node_limit) << NODE_START
            )
            if not state.open_nodes:
                return legal | 1 << DROP
            return legal | 1 << NODE_END | (state.buffer_start + 1 < state.token_count) << DROP
        legal = 1 << SHIFT
        if not state.is_attaching:
            legal |= bool(self._get_property_actions(state, use_heuristics)) << PROPERTY
            legal |= (state.open_nodes[-1:] == [current]) << NODE_END
            is_at_top_limit = state.tops and use_heuristics and self.constraints.single_top
            legal |= (not is_at_top_limit and current not in state.tops) << TOP
        if state.stack.entries:
            top, offsets = state.stack.entries[-1], self.actions.edge_offsets
            legal |= 1 << REDUCE | (len(state.stack.entries) > 1) << PASS
            for source, target, edge_type in ((current, top, LEFT_EDGE), (top, current, RIGHT_EDGE)):
                if (target, source) not in state.edge_labels:
                    labels = self.get_available_labels(state, source, target, use_heuristics)
                    legal |= labels << offsets[edge_type]
        return legal

    def _get_property_actions(self, state: EdsState, use_heuristics: bool) -> int:
        legal, offset = self._property_actions, self.actions.ranges[ClassifierType.PROPERTY].start
        for index in state.properties[state.current_node]:
            legal &= ~(self._same_name_actions[index] if use_heuristics else 1 << offset + index)
        return legal

    def get_fallback_action(self, state: EdsState) -> int:
        """Return the action that terminates soonest."""
        if state.current_node:
            return SHIFT
        return NODE_END if state.open_nodes else DROP if state.buffer_start < state.token_count else FINISH

    def apply(self, state: EdsState, action: int) -> None:
        """Apply `action` to `state` in place."""
        state.history.push(action)
        position = state.buffer_start + 1
        if state.classifier_type:
            self._assign_value(state, action - self.actions.ranges[state.classifier_type].start)
        elif action == NODE_START:
            state.current_node = state.add_item(Item(position, position, position, kind=NODE))
            state.open_nodes.append(state.current_node)
            state.properties[state.current_node] = ()
            state.token_node_count += 1
            state.classifier_type = ClassifierType.LABEL
        elif action == NODE_END:
            node = state.open_nodes.pop()
            token_count = position - state.items[node].first_token + 1
            state.update_item(node, last_token=position, kind=CLOSED_NODE, token_count=token_count)
        elif action == SHIFT:
            while state.deque.entries:
                state.stack.push(state.deque.pop())
            state.stack.push(state.current_node)
            state.current_node, state.is_attaching = NULL_ITEM, False
        elif action == DROP:
            state.buffer_start, state.token_node_count = position, 0
        elif action == PROPERTY:
            state.classifier_type = ClassifierType.PROPERTY
        elif action == TOP:
            state.tops += (state.current_node,)
        elif action == FINISH:
            state.finished = True
        else:
            self._apply_attachment_action(state, action)

    def _assign_value(self, state: EdsState, index: int) -> None:
        if state.classifier_type == ClassifierType.LABEL:
            state.update_item(state.current_node, label=index + 1)
        else:
            state.properties[state.current_node] += (index,)
            state.update_item(state.current_node, last_property=index + 1)
        state.classifier_type = ClassifierType.TRANSITION

    def _apply_attachment_action(self, state: EdsState, action: int) -> None:
        state.is_attaching = True
        if action == REDUCE:
            state.stack.pop()
        elif action == PASS:
            state.deque.push(state.stack.pop())
        else:
            state.add_edge(*self._resolve_edge(state, action))

    def _resolve_edge(self, state: EdsState, action: int) -> tuple[int, int, int]:
        """Return the source, target and label id of the edge that `action` adds."""
        edge_type, label_id = self.actions.split_edge_action(action)
        endpoints = (state.current_node, state.stack.entries[-1])
        source, target = endpoints if edge_type == LEFT_EDGE else endpoints[::-1]
        return source, target, label_id

    def extract_features(self, state: EdsState) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return the ids of the current, top three and innermost open node, and the counts and distances."""
        top, second, third = state.stack.peek(3)
        current, innermost = state.current_node, state.open_nodes[-1] if state.open_nodes else NULL_ITEM
        position = state.buffer_start + 1
        return (current, top, second, third, innermost), (
            len(state.stack.entries),
            len(state.open_nodes),
            state.token_count - state.buffer_start,
            state.token_node_count,
            position - state.items[top].first_token + 1 if top else 0,
            position - state.items[innermost].first_token + 1 if innermost else 0,
            (current in state.tops) + 2 * bool(state.tops) + 4 * (top in state.tops),
            ((current, top) in state.edge_labels) + 2 * ((top, current) in state.edge_labels),
        )

    def get_element_keys(self, state: EdsState, action: int) -> list[ElementKey] | None:
        """Return the keys of the nodes, properties and edges that `action` decides in `state`."""
        if state.classifier_type == ClassifierType.LABEL:
            return [("node", state.current_node)]
        if state.classifier_type == ClassifierType.PROPERTY:
            index = action - self.actions.ranges[ClassifierType.PROPERTY].start
            return [("property", state.current_node, self.actions.vocabulary.properties[index][0])]
        if action in (NODE_START, PROPERTY):
            return None
        if action == NODE_END:
            return [("node", state.open_nodes[-1])]
        if action < len(UNLABELED_NAMES):
            return []
        return [("edge", self._resolve_edge(state, action))]

    def graph(
        self, state: EdsState, tokens: Sequence[Token], probabilities: Probabilities | None = None
    ) -> Graph:
        """Return the encoded graph of `state`. Each node is anchored to the ends of its span."""
        vocabulary = self.actions.vocabulary
        graph = Graph("", tops=list(state.tops))
        for item_id, item in enumerate(state.items[1:], 1):
            pairs = [vocabulary.properties[index] for index in state.properties[item_id]]
            names, values = [name for name, _ in pairs], [json.decode(value) for _, value in pairs]
            anchors = get_token_anchors(sorted({item.first_token - 1, item.last_token - 1}), tokens)
            label = vocabulary.node_labels[item.label - 1]
            graph.nodes.append(Node(item_id, label, names, values, anchors=anchors))
        for (source, target), label_ids in state.edge_labels.items():
            graph.edges += [
                Edge(source, target, vocabulary.edge_labels[label_id])
                for label_id in iter_set_bits(label_ids)
            ]
        if probabilities:
            self.annotate_graph(graph, probabilities)
        return graph
