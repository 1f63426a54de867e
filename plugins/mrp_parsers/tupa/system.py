"""TUPA's transition system."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import json
from msgspec.structs import replace

from mrp_parsers.common.attribution import AttributingSystem, ElementKey, Probabilities
from mrp_parsers.common.labels import ClassifierType, LabelVocabulary
from mrp_parsers.tupa.actions import (
    ANCHOR,
    ATTRIBUTE,
    CHILD,
    FINISH,
    LABEL,
    LEFT_EDGE,
    NODE,
    PROPERTY,
    REDUCE,
    SHIFT,
    SWAP,
    TOP,
    ActionSpace,
)
from mrp_parsers.tupa.legality import ActionMasker
from mrp_parsers.tupa.oracle import TupaOracle
from mrp_parsers.tupa.state import TupaState
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.constraints import Constraints

_VALUE_CLASSIFIERS = {
    LABEL: ClassifierType.LABEL,
    PROPERTY: ClassifierType.PROPERTY,
    ATTRIBUTE: ClassifierType.ATTRIBUTE,
}


class TupaSystem(AttributingSystem[TupaState]):
    """LABEL, PROPERTY and ATTRIBUTE take two steps: the transition, and then an action for the value."""

    def __init__(self, vocabulary: LabelVocabulary, constraints: Constraints) -> None:
        self.actions = ActionSpace(vocabulary)
        self.secondary_attribute = constraints.tree_except
        self._decoding_masker = ActionMasker(self.actions, constraints, use_heuristics=True)
        self._oracle_masker = ActionMasker(self.actions, constraints, use_heuristics=False)

    def start(self, tokens: Sequence[Token]) -> TupaState:
        """Return the initial state: the root on the stack and all terminals in the buffer."""
        return TupaState(tokens)

    def legal(self, state: TupaState) -> int:
        """Return the bitmask of the actions that satisfy all constraints and heuristics."""
        return self._decoding_masker.get_legal_actions(state)

    def get_oracle_actions(self, state: TupaState) -> int:
        """Return the bitmask of the actions that satisfy the hard constraints."""
        return self._oracle_masker.get_legal_actions(state)

    def oracle(self, state: TupaState, graph: Graph, tokens: Sequence[Token]) -> Iterator[int]:
        """Yield the actions that build `graph` from the initial `state`."""
        return TupaOracle(self.actions, self.secondary_attribute, graph, tokens).iter_actions(state)

    def describe(self, action: int) -> str:
        """Return the readable name of `action`."""
        return self.actions.get_name(action)

    def apply(self, state: TupaState, action: int) -> None:
        """Apply `action` to `state` in place."""
        state.step_count += 1
        if state.classifier_type:
            self._assign_value(state, action)
            return
        state.history = (action + 1, *state.history[:-1])
        if action != ATTRIBUTE:
            state.allows_attribute = state.requires_attribute = False
        if action == SHIFT:
            state.shift_item()
        elif action == REDUCE:
            state.stack.pop()
        elif action == SWAP:
            state.buffer.append(state.stack.pop(-2))
        elif action == FINISH:
            state.finished = True
        elif action in _VALUE_CLASSIFIERS:
            state.classifier_type = _VALUE_CLASSIFIERS[action]
        else:
            self._apply_edge_action(state, *self.actions.split_edge_action(action))

    def _apply_edge_action(self, state: TupaState, edge_type: int, label_id: int) -> None:
        top = state.stack[-1]
        creates_node = edge_type in (NODE, CHILD)
        other = state.add_node(top, is_anchored=label_id == ANCHOR) if creates_node else state.stack[-2]
        source, target = (top, other) if edge_type in (CHILD, LEFT_EDGE) else (other, top)
        state.allows_attribute = label_id not in (ANCHOR, TOP)
        if self.secondary_attribute and state.allows_attribute:
            parents = state.items[target].primary_parents
            state.requires_attribute = bool(parents) and source not in parents
        state.add_arc(source, target, label_id, is_primary=not state.requires_attribute)

    def _assign_value(self, state: TupaState, action: int) -> None:
        items, top = state.items, state.stack[-1]
        if state.classifier_type == ClassifierType.LABEL:
            items[top] = replace(items[top], label=action)
            state.last_label = action
        elif state.classifier_type == ClassifierType.PROPERTY:
            properties = (*items[top].properties, action)
            items[top] = replace(items[top], last_property=action, properties=properties)
        else:
            arc = state.arcs[-1]
            state.arcs[-1] = arc._replace(attributes=(*arc.attributes, action))
            items[arc.target] = replace(items[arc.target], last_attribute=action)
            state.requires_attribute = False
        state.classifier_type = ClassifierType.TRANSITION

    def get_element_keys(self, state: TupaState, action: int) -> list[ElementKey] | None:
        """Return the keys of the nodes, properties and edges that `action` decides in `state`."""
        first_node_id = state.token_count + 1
        if state.classifier_type == ClassifierType.ATTRIBUTE:
            return [("edge", len(state.arcs) - 1)]
        if state.classifier_type == ClassifierType.LABEL:
            return [("node", state.stack[-1] - first_node_id)]
        if state.classifier_type == ClassifierType.PROPERTY:
            return [("property", state.stack[-1] - first_node_id, self.actions.get_pair(action)[0])]
        if action in _VALUE_CLASSIFIERS:
            return None
        if action in (SHIFT, REDUCE, SWAP, FINISH):
            return []
        edge_type, label_id = self.actions.split_edge_action(action)
        keys: list[ElementKey] = [("edge", len(state.arcs))]
        if edge_type in (NODE, CHILD):
            keys.append(("node", len(state.items) - first_node_id))
        elif label_id == ANCHOR:
            keys.append(("node", state.stack[-1 if edge_type == LEFT_EDGE else -2] - first_node_id))
        return keys

    def graph(
        self, state: TupaState, tokens: Sequence[Token], probabilities: Probabilities | None = None
    ) -> Graph:
        """Convert the intermediate graph of `state` to an encoded graph."""
        first_node_id = state.token_count + 1
        graph = Graph("")
        for node_id, item in enumerate(state.items[first_node_id:]):
            label = self.actions.get_node_label(item.label) if item.label else None
            graph.nodes.append(Node(node_id, label, *self._decode_pairs(item.properties)))
        for arc_index, arc in enumerate(state.arcs):
            source, target = arc.source - first_node_id, arc.target - first_node_id
            if arc.label_id == ANCHOR:
                graph.nodes[source].anchors.append(tokens[arc.target - 1].anchor)
            elif arc.label_id == TOP:
                graph.tops.append(target)
            else:
                label = self.actions.edge_labels[arc.label_id]
                graph.edges.append(Edge(source, target, label, None, *self._decode_pairs(arc.attributes)))
                if probabilities:
                    probabilities.annotate_edge(graph.edges[-1], arc_index)
        for node in graph.nodes:
            node.anchors[1:] = sorted(node.anchors[1:])
            if probabilities:
                probabilities.annotate_node(node, node.id)
        return graph

    def _decode_pairs(self, actions: Sequence[int]) -> tuple[list[str], list[Any]]:
        pairs = [self.actions.get_pair(action) for action in actions]
        return [name for name, _ in pairs], [json.decode(value) for _, value in pairs]
