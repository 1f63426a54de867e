"""The stack-Transformer's transition system."""

from collections.abc import Iterator, Sequence

from msgspec import json

from mrp_parsers.common.attribution import AttributingSystem, ElementKey, Probabilities
from mrp_parsers.stack_transformer.actions import (
    CLOSE,
    MERGE,
    REDUCE,
    SHIFT,
    SWAP,
    Action,
    ActionType,
    Label,
    Subgraph,
)
from mrp_parsers.stack_transformer.assignment import select_anchor_tokens
from mrp_parsers.stack_transformer.legality import ActionMasker
from mrp_parsers.stack_transformer.oracle import iter_oracle_actions
from mrp_parsers.stack_transformer.state import NONE, Arc, Item, StackTransformerState
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.confidence import set_confidence
from mrp_suite.graph.constraints import Constraints
from mrp_suite.graph.editing import add_property
from mrp_suite.transitions.replay import OracleError


class StackTransformerSystem(AttributingSystem[StackTransformerState]):
    """Creates nodes from the tokens at the front of the buffer, and connects each to nodes on the stack."""

    def __init__(self, actions: Sequence[Action], constraints: Constraints) -> None:
        self.actions = actions
        self.action_to_id = {action: action_id for action_id, action in enumerate(actions)}
        self.masker = ActionMasker(actions, constraints)

    def start(self, tokens: Sequence[Token]) -> StackTransformerState:
        """Return the initial state, with all tokens in the buffer."""
        return StackTransformerState(len(tokens))

    def legal(self, state: StackTransformerState) -> int:
        """Return the bitmask of the actions that satisfy the preconditions, constraints and limits."""
        return self.masker.get_legal_actions(state)

    def get_oracle_actions(self, state: StackTransformerState) -> int:
        """Return the bitmask of the actions that satisfy the preconditions."""
        return self.masker.get_applicable_actions(state)

    def describe(self, action: int) -> str:
        """Return the readable name of `action`."""
        return str(self.actions[action])

    def oracle(self, state: StackTransformerState, graph: Graph, tokens: Sequence[Token]) -> Iterator[int]:
        """Yield the actions that build `graph` from the initial `state`.

        Raises:
            OracleError: If there is no such sequence, or one of its actions is not in the vocabulary.
        """
        for action in iter_oracle_actions(graph, tokens):
            if action not in self.action_to_id:
                raise OracleError(f"oracle action {action} is not in the model's vocabulary")
            yield self.action_to_id[action]

    def apply(self, state: StackTransformerState, action: int) -> None:
        """Apply `action` to `state` in place."""
        state.step_count += 1
        state.history = (action, state.history[0])
        if action == CLOSE:
            state.finished = True
        elif state.current_item != NONE:
            self._apply_attachment_action(state, action)
        elif state.is_buffer_empty:
            state.stack.pop()
        elif action in (REDUCE, MERGE):
            state.span_last += 1
            state.span_first = state.span_last if action == REDUCE else state.span_first
            state.span_item_count = 0
        else:
            item_id, blocked = len(state.items), self.masker.source_conflicts[action]
            state.current_item, state.dependent_actions = item_id, 0
            state.span_item_count += 1
            state.items.append(
                Item(action, state.span_first, state.span_last, item_id, blocked_child_actions=blocked)
            )

    def _apply_attachment_action(self, state: StackTransformerState, action: int) -> None:
        """Apply an action while there is a current item."""
        action_type = self.actions[action].type
        if action_type is ActionType.DEPENDENT:
            state.dependent_actions |= 1 << action
            self._add_arc(state, Arc(action, state.current_item, NONE))
        elif action_type in (ActionType.LA, ActionType.RA):
            state.arc_actions |= 1 << action
            endpoints = (state.current_item, state.stack[-1])
            source, target = endpoints if action_type is ActionType.LA else endpoints[::-1]
            self._add_arc(state, Arc(action, source, target))
        else:
            state.arc_actions = 0
            if action == SHIFT:
                # The swapped items return first, so that the stack stays in sentence order.
                state.stack += [*reversed(state.swapped_items), state.current_item]
                state.swapped_items, state.current_item = [], NONE
            elif action == SWAP:
                state.swapped_items.append(state.stack.pop())
            else:
                state.stack.pop()

    def _add_arc(self, state: StackTransformerState, arc: Arc) -> None:
        state.arcs.append(arc)
        items, source = state.items, state.items[arc.source]
        items[arc.source] = source._replace(
            last_child_action=arc.action,
            child_count=source.child_count + 1,
            blocked_child_actions=source.blocked_child_actions | self.masker.source_conflicts[arc.action],
        )
        if arc.target == NONE:
            return
        target = items[arc.target]
        items[arc.target] = target._replace(
            last_parent_action=arc.action,
            parent_count=target.parent_count + 1,
            blocked_parent_actions=target.blocked_parent_actions | self.masker.target_conflicts[arc.action],
        )
        for item_id in (state.current_item, *state.stack, *state.swapped_items):
            if items[item_id].component_id == target.component_id:
                items[item_id] = items[item_id]._replace(component_id=source.component_id)

    def get_element_keys(self, state: StackTransformerState, action: int) -> list[ElementKey] | None:
        """Return the keys of the nodes, properties and edges that `action` decides in `state`."""
        match self.actions[action]:
            case Action(type=ActionType.PRED | ActionType.ENTITY):
                return [("node", len(state.items))]
            case Action(constant=(name, _)):
                return [("property", state.current_item, name)]
            case Action(role=Label()):
                return [("edge", len(state.arcs))]
        return []

    def graph(
        self,
        state: StackTransformerState,
        tokens: Sequence[Token],
        probabilities: Probabilities | None = None,
    ) -> Graph:
        """Return the encoded graph of `state`, whose top is the stack's top. It may be disconnected."""
        graph = Graph("")
        node_items: list[Item] = []  # the item whose tokens anchor each node

        def add_edge(source: int, target: int, role: Label) -> None:
            graph.edges.append(Edge(source, target, role.text, None, role.names, role.values))

        def add_subgraph(subgraph: Subgraph, item: Item) -> int:
            concept, root_id = subgraph.concept, len(graph.nodes)
            graph.nodes.append(Node(root_id, concept.text, concept.names, concept.values))
            node_items.append(item)
            for branch in subgraph.branches:
                child_id = add_subgraph(branch.subgraph, item)
                add_edge(*((child_id, root_id) if branch.is_inverted else (root_id, child_id)), branch.role)
            return root_id

        root_ids = [
            add_subgraph(subgraph, item)
            for item in state.items
            if (subgraph := self.actions[item.action].subgraph)
        ]
        for action_id, source, target in state.arcs:
            action = self.actions[action_id]
            if action.constant:
                name, value = action.constant
                add_property(graph.nodes[root_ids[source]], name, json.decode(value))
            elif action.role:
                target_id = (
                    add_subgraph(action.subgraph, state.items[source])
                    if action.subgraph
                    else root_ids[target]
                )
                add_edge(root_ids[source], target_id, action.role)
        for node, item in zip(graph.nodes, node_items, strict=True):
            span = tokens[item.first_token : item.last_token + 1]
            node.anchors = [token.anchor for token in select_anchor_tokens(Label.from_node(node), span)]
        graph.tops = [root_ids[item_id] for item_id in state.stack[-1:]]
        if probabilities:
            self._annotate_graph(graph, state, probabilities)
        return graph

    def _annotate_graph(
        self, graph: Graph, state: StackTransformerState, probabilities: Probabilities
    ) -> None:
        """Give all nodes and edges of a subgraph the probability of its action, in the order of `graph`."""
        nodes, edges = iter(graph.nodes), iter(graph.edges)

        def annotate_subgraph(subgraph: Subgraph, probability: float) -> Node:
            set_confidence(root := next(nodes), probability)
            for branch in subgraph.branches:
                annotate_subgraph(branch.subgraph, probability)
                set_confidence(next(edges), probability)
            return root

        for item_id, item in enumerate(state.items):
            if subgraph := self.actions[item.action].subgraph:
                root = annotate_subgraph(subgraph, probabilities.get_probability("node", item_id))
                probabilities.annotate_node(root, item_id)
        for arc_index, arc in enumerate(state.arcs):
            action = self.actions[arc.action]
            if action.role:
                if action.subgraph:
                    annotate_subgraph(action.subgraph, probabilities.get_probability("edge", arc_index))
                probabilities.annotate_edge(next(edges), arc_index)
