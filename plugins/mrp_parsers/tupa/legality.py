"""The legal actions of a state, from TUPA's preconditions and a framework's constraints."""

from collections import defaultdict

from mrp_parsers.common.labels import ClassifierType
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
    RIGHT_EDGE,
    SHIFT,
    SWAP,
    TOP,
    ActionSpace,
)
from mrp_parsers.tupa.state import ANCHORED, ROOT, Item, TupaState
from mrp_suite.graph.constraints import Constraints, Presence
from mrp_suite.graph.transforms.placeholders import has_placeholder
from mrp_suite.transitions.system import build_bitmask

# These limits guarantee termination, and are far above what gold graphs need.
MAX_STEPS_PER_TOKEN, EXTRA_STEPS = 40, 150
MAX_NODES_PER_TOKEN, EXTRA_NODES = 4, 20


class ActionMasker:
    """Computes legal actions. All sets of actions and of edge labels are bitmasks.

    Args:
        actions: The action space.
        constraints: The framework's constraints on encoded graphs.
        use_heuristics: Whether to apply soft constraints and heuristics in addition to the hard constraints.
    """

    def __init__(self, actions: ActionSpace, constraints: Constraints, use_heuristics: bool) -> None:
        self.actions, self.use_heuristics = actions, use_heuristics
        self.constraints = constraints if use_heuristics else constraints.get_hard_constraints()
        self.is_tree = constraints.tree_except is not None
        label_ids, labels = actions.edge_label_to_id, actions.label_to_action
        properties, attributes = actions.property_to_action, actions.attribute_to_action
        self.edge_labels = build_bitmask(label_ids.values())
        self.unique_outgoing, self.unique_incoming = (
            build_bitmask(label_id for label, label_id in label_ids.items() if label in unique_labels)
            for unique_labels in (self.constraints.unique_outgoing, self.constraints.unique_incoming)
        )
        self.label_actions = build_bitmask(labels.values())
        self.property_actions = build_bitmask(properties.values())
        self.attribute_actions = build_bitmask(attributes.values())
        #: The attributes that mark an edge as secondary, that is, outside the tree.
        self.secondary_actions = build_bitmask(
            action for (name, _), action in attributes.items() if name == constraints.tree_except
        )
        #: The labels and properties that copy from a token, and therefore need an anchored node.
        self.copy_actions = build_bitmask(
            action for label, action in labels.items() if has_placeholder(label)
        ) | build_bitmask(action for (_, value), action in properties.items() if has_placeholder(value))
        self.actions_by_name: dict[str, int] = defaultdict(int)
        for (name, _), action in (*properties.items(), *attributes.items()):
            self.actions_by_name[name] |= 1 << action

    def get_legal_actions(self, state: TupaState) -> int:
        """Return the non-empty bitmask of the legal actions in `state`."""
        top = state.items[state.stack[-1]]
        if state.classifier_type == ClassifierType.LABEL:
            return self._get_label_actions(top)
        if state.classifier_type == ClassifierType.PROPERTY:
            return self._get_property_actions(top)
        if state.classifier_type == ClassifierType.ATTRIBUTE:
            return self._get_attribute_actions(state)
        if state.requires_attribute and self.secondary_actions:
            return 1 << ATTRIBUTE
        max_steps = MAX_STEPS_PER_TOKEN * state.token_count + EXTRA_STEPS
        if state.step_count < max_steps and (legal := self._get_transitions(state, top)):
            return legal
        # At the step limit or without a legal transition, terminate; the framework repairs the graph.
        return 1 << (REDUCE if len(state.stack) > 1 else SHIFT if state.buffer else FINISH)

    def _get_transitions(self, state: TupaState, top: Item) -> int:
        constraints, offsets, stack = self.constraints, self.actions.edge_offsets, state.stack
        can_add_node = len(state.items) <= (MAX_NODES_PER_TOKEN + 1) * state.token_count + EXTRA_NODES
        can_add_unanchored = can_add_node and constraints.anchors is not Presence.REQUIRED
        legal = 1 << SHIFT if state.buffer else 0
        if state.allows_attribute and self._get_attribute_actions(state):
            legal |= 1 << ATTRIBUTE
        if len(stack) == 1:
            if can_add_unanchored and not (constraints.single_top and top.child_count) and not self.is_tree:
                legal |= 1 << offsets[CHILD] + TOP
            return legal if state.buffer else legal | 1 << FINISH
        if top.kind < ANCHORED:
            needs_one_parent = constraints.partitions_tokens and self.use_heuristics
            if needs_one_parent and top.parent_count:
                return 1 << REDUCE
            # Without this limit, greedy search can prefer another node for the same token indefinitely.
            if self.use_heuristics:
                can_add_node &= top.anchor_count < self.actions.vocabulary.max_nodes_per_token
            legal |= (not needs_one_parent) << REDUCE | can_add_node << offsets[NODE] + ANCHOR
        else:
            if not top.label and self._get_label_actions(top):
                if constraints.node_labels is Presence.REQUIRED:
                    return 1 << LABEL
                legal |= 1 << LABEL
            legal |= bool(self._get_property_actions(top)) << PROPERTY
            legal |= bool(top.primary_parents or not self.is_tree) << REDUCE
            if can_add_unanchored:
                legal |= self._get_available_labels(top.outgoing_labels, 0) << offsets[CHILD]
                if not (self.is_tree and top.primary_parents):
                    legal |= self._get_available_labels(0, top.incoming_labels) << offsets[NODE]
        top_id, second_id = stack[-1], stack[-2]
        if second_id != ROOT:
            legal |= (state.swap_indices[second_id] < state.swap_indices[top_id]) << SWAP
            legal |= self._get_arc_labels(state, top_id, second_id) << offsets[LEFT_EDGE]
        return legal | self._get_arc_labels(state, second_id, top_id) << offsets[RIGHT_EDGE]

    def _get_arc_labels(self, state: TupaState, source: int, target: int) -> int:
        constraints, parent, child = self.constraints, state.items[source], state.items[target]
        existing = state.arc_labels.get((source, target), 0)
        if source == ROOT:
            has_top = existing or (constraints.single_top and parent.child_count)
            # The top of a tree is set last, so that a node always remains to attach the others to.
            is_premature = self.is_tree and (state.buffer or child.parent_count)
            return (child.kind >= ANCHORED and not has_top and not is_premature) << TOP
        if parent.kind < ANCHORED:
            return 0
        if child.kind < ANCHORED:
            is_assigned = constraints.partitions_tokens and self.use_heuristics and child.parent_count
            is_blocked = existing or is_assigned or constraints.single_anchor
            return bool(parent.source_terminal and not is_blocked) << ANCHOR
        if child.descendants >> source & 1 or (existing and not constraints.multigraph):
            return 0
        if self.is_tree and not self.secondary_actions and child.primary_parents and not existing:
            return 0
        return self._get_available_labels(parent.outgoing_labels, child.incoming_labels) & ~existing

    def _get_available_labels(self, outgoing: int, incoming: int) -> int:
        return self.edge_labels & ~(outgoing & self.unique_outgoing) & ~(incoming & self.unique_incoming)

    def _get_label_actions(self, node: Item) -> int:
        return self.label_actions if node.source_terminal else self.label_actions & ~self.copy_actions

    def _get_property_actions(self, node: Item) -> int:
        legal = self.property_actions if node.source_terminal else self.property_actions & ~self.copy_actions
        return self._exclude_assigned(legal, node.properties)

    def _get_attribute_actions(self, state: TupaState) -> int:
        if state.requires_attribute:
            return self.secondary_actions
        arc, legal = state.arcs[-1], self.attribute_actions
        if state.items[arc.target].parent_count == 1:  # a node's first parent is its primary parent
            legal &= ~self.secondary_actions
        return self._exclude_assigned(legal, arc.attributes)

    def _exclude_assigned(self, legal: int, assigned_actions: tuple[int, ...]) -> int:
        for action in assigned_actions:
            if self.use_heuristics:
                legal &= ~self.actions_by_name[self.actions.get_pair(action)[0]]
            else:
                legal &= ~(1 << action)
        return legal
