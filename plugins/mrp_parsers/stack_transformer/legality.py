"""The legal actions of a state, from the transition system's preconditions and a framework's constraints."""

from collections import defaultdict
from collections.abc import Sequence

from mrp_parsers.stack_transformer.actions import CLOSE, MERGE, REDUCE, SHIFT, SWAP, Action, ActionType
from mrp_parsers.stack_transformer.state import NONE, StackTransformerState
from mrp_suite.graph.constraints import Constraints

# These limits guarantee early termination, and are well above what gold graphs need.
MAX_STEPS_PER_TOKEN, EXTRA_STEPS = 15, 100
MAX_ITEMS_PER_TOKEN, MAX_ARCS_PER_PAIR = 8, 2


class ActionMasker:
    """Computes legal actions. All sets of actions are bitmasks of indices into `actions`."""

    def __init__(self, actions: Sequence[Action], constraints: Constraints) -> None:
        self.constraints = constraints
        by_type: dict[ActionType, int] = defaultdict(int)
        by_role: dict[str | None, int] = defaultdict(int)
        by_property: dict[str, int] = defaultdict(int)
        for action_id, action in enumerate(actions):
            by_type[action.type] |= 1 << action_id
            if action.role:
                by_role[action.role.text] |= 1 << action_id
            if action.constant:
                by_property[action.constant[0]] |= 1 << action_id
        self.node_actions = by_type[ActionType.PRED] | by_type[ActionType.ENTITY]
        self.left_arcs, self.right_arcs = by_type[ActionType.LA], by_type[ActionType.RA]
        self.dependent_actions = by_type[ActionType.DEPENDENT]

        def get_role_conflicts(action: Action, unique_roles: frozenset[str]) -> int:
            return sum(by_role[role] for role in unique_roles.intersection(_get_roles(action)))

        #: For each action, the actions that it blocks at the source of its edges.
        self.source_conflicts = [
            get_role_conflicts(action, constraints.unique_outgoing)
            | sum(by_property[name] for name in set(_get_property_names(action)))
            for action in actions
        ]
        #: For each action, the actions that it blocks at the target of its edges.
        self.target_conflicts = [
            get_role_conflicts(action, constraints.unique_incoming) for action in actions
        ]

    def get_applicable_actions(self, state: StackTransformerState) -> int:
        """Return the actions whose preconditions hold in `state`."""
        if state.is_buffer_empty:
            return 1 << CLOSE | (len(state.stack) > 1) << REDUCE
        if state.current_item == NONE:
            return self.node_actions | 1 << REDUCE | (state.span_last + 1 < state.token_count) << MERGE
        legal = 1 << SHIFT | self.dependent_actions
        if state.stack:
            legal |= (self.left_arcs | self.right_arcs) & ~state.arc_actions
            legal |= 1 << REDUCE | (len(state.stack) > 1) << SWAP
        return legal

    def get_legal_actions(self, state: StackTransformerState) -> int:
        """Return the applicable actions that also satisfy the framework's constraints and the limits."""
        legal = self.get_applicable_actions(state)
        if state.is_buffer_empty:
            return legal
        is_at_step_limit = state.step_count >= MAX_STEPS_PER_TOKEN * state.span_last + EXTRA_STEPS
        if state.current_item == NONE:
            if is_at_step_limit or state.span_item_count >= MAX_ITEMS_PER_TOKEN:
                return 1 << REDUCE
            if state.span_first < state.span_last and not state.span_item_count:
                legal &= ~(1 << REDUCE)  # merged tokens must create a node
            return legal
        if is_at_step_limit:
            return 1 << SHIFT
        current = state.items[state.current_item]
        legal &= ~(state.dependent_actions | current.blocked_child_actions & self.dependent_actions)
        if state.stack:
            top = state.items[state.stack[-1]]
            legal &= ~(self.left_arcs & (current.blocked_child_actions | top.blocked_parent_actions))
            legal &= ~(self.right_arcs & (top.blocked_child_actions | current.blocked_parent_actions))
            if state.arc_actions.bit_count() >= (MAX_ARCS_PER_PAIR if self.constraints.multigraph else 1):
                legal &= ~(self.left_arcs | self.right_arcs)
            if self.constraints.connected and _would_reduce_disconnect(state):
                legal &= ~(1 << REDUCE)
        return legal


def _get_roles(action: Action) -> list[str | None]:
    """Return the roles of the edges that `action` creates; for an entity, those that leave its root."""
    if action.type is ActionType.ENTITY and action.subgraph:
        return [branch.role.text for branch in action.subgraph.branches if not branch.is_inverted]
    return [action.role.text] if action.role else []


def _get_property_names(action: Action) -> list[str]:
    """Return the names of the properties that `action` assigns to the current node."""
    if action.type is ActionType.ENTITY and action.subgraph:
        return action.subgraph.concept.names
    return [action.constant[0]] if action.constant else []


def _would_reduce_disconnect(state: StackTransformerState) -> bool:
    """Return whether the stack's top is the last item of its component that can receive edges."""
    *rest, top = state.stack
    component_id = state.items[top].component_id
    other_items = (state.current_item, *state.swapped_items, *rest)
    return all(state.items[item_id].component_id != component_id for item_id in other_items)
