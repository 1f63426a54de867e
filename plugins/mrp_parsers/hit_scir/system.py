"""The action space and the base class of the UCCA and EDS transition systems."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import ClassVar

from mrp_parsers.common.attribution import AttributingSystem, Probabilities
from mrp_parsers.common.labels import ClassifierType, LabelVocabulary
from mrp_parsers.hit_scir.state import HitScirState
from mrp_suite.graph import Graph
from mrp_suite.graph.constraints import Constraints
from mrp_suite.transitions.system import build_bitmask

#: There is no attribute classifier: remote edges have their own transitions.
CLASSIFIER_TYPES = (ClassifierType.TRANSITION, ClassifierType.LABEL, ClassifierType.PROPERTY)
#: The numbers of items and of integer features that describe a state, in addition to its stack LSTMs.
ITEM_SLOT_COUNT, STATE_FEATURE_COUNT = 5, 8
# These limits guarantee termination, and are far above what gold graphs need.
MAX_STEPS_PER_TOKEN, EXTRA_STEPS = 60, 300
MAX_ITEMS_PER_TOKEN, EXTRA_ITEMS = 6, 30


class ActionSpace:
    """Assigns ids to unlabeled transitions, edge transitions, node labels and properties, in that order."""

    def __init__(
        self, unlabeled_names: Sequence[str], edge_type_names: Sequence[str], vocabulary: LabelVocabulary
    ) -> None:
        self.vocabulary = vocabulary
        self.edge_labels = vocabulary.edge_labels
        edge_names = [f"{name}({label or ''})" for name in edge_type_names for label in self.edge_labels]
        property_names = list(map("=".join, vocabulary.properties))
        groups = [[*unlabeled_names, *edge_names], vocabulary.node_labels, property_names]
        self.names = [name for group in groups for name in group]
        #: One range per entry of `CLASSIFIER_TYPES`.
        self.ranges = [range(*bounds) for bounds in pairwise(accumulate(map(len, groups), initial=0))]
        #: The id of an edge transition is `edge_offsets[edge_type] + label_id`.
        self.edge_offsets = [
            len(unlabeled_names) + edge_type * len(self.edge_labels)
            for edge_type in range(len(edge_type_names))
        ]
        _, label_actions, property_actions = self.ranges
        self.edge_label_to_id = {label: index for index, label in enumerate(self.edge_labels)}
        self.label_to_action = dict(zip(vocabulary.node_labels, label_actions, strict=True))
        self.property_to_action = dict(zip(vocabulary.properties, property_actions, strict=True))

    def split_edge_action(self, action: int) -> tuple[int, int]:
        """Return the edge type and the label id of an edge transition."""
        return divmod(action - self.edge_offsets[0], len(self.edge_labels))

    def get_names(self, classifier_type: ClassifierType) -> list[str]:
        """Return the names of the actions that one classifier scores."""
        return [self.names[action] for action in self.ranges[classifier_type]]


class HitScirSystem[S: HitScirState](AttributingSystem[S]):
    """A transition system that supplies the features for HIT-SCIR's network."""

    unlabeled_names: ClassVar[tuple[str, ...]]
    edge_type_names: ClassVar[tuple[str, ...]]

    def __init__(self, vocabulary: LabelVocabulary, constraints: Constraints) -> None:
        self.actions = ActionSpace(self.unlabeled_names, self.edge_type_names, vocabulary)
        self.constraints = constraints
        label_ids = self.actions.edge_label_to_id
        self._edge_labels = build_bitmask(label_ids.values())
        self._unique_outgoing, self._unique_incoming = (
            build_bitmask(label_id for label, label_id in label_ids.items() if label in unique_labels)
            for unique_labels in (constraints.unique_outgoing, constraints.unique_incoming)
        )

    @abstractmethod
    def get_applicable_actions(self, state: S, use_heuristics: bool) -> int:
        """Return the bitmask of the actions that meet their preconditions and, optionally, the heuristics."""

    @abstractmethod
    def get_fallback_action(self, state: S) -> int:
        """Return the action that terminates soonest. The framework repairs the resulting graph."""

    @abstractmethod
    def extract_features(self, state: S) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Return `ITEM_SLOT_COUNT` item ids, and `STATE_FEATURE_COUNT` counts and distances."""

    def legal(self, state: S) -> int:
        """Return the bitmask of the actions that meet their preconditions and the heuristics."""
        return self._get_actions_or_fallback(state, use_heuristics=True)

    def get_oracle_actions(self, state: S) -> int:
        """Return the bitmask of the actions that meet their preconditions."""
        return self._get_actions_or_fallback(state, use_heuristics=False)

    def _get_actions_or_fallback(self, state: S, use_heuristics: bool) -> int:
        max_steps = MAX_STEPS_PER_TOKEN * state.token_count + EXTRA_STEPS
        can_continue = len(state.history.entries) < max_steps or state.classifier_type
        legal = self.get_applicable_actions(state, use_heuristics) if can_continue else 0
        return legal or 1 << self.get_fallback_action(state)

    def describe(self, action: int) -> str:
        """Return the readable name of `action`."""
        return self.actions.names[action]

    def annotate_graph(self, graph: Graph, probabilities: Probabilities) -> None:
        """Set the confidence of nodes by their id, and of edges by their endpoints and label id."""
        for node in graph.nodes:
            probabilities.annotate_node(node, node.id)
        for edge in graph.edges:
            probabilities.annotate_edge(
                edge, (edge.source, edge.target, self.actions.edge_label_to_id[edge.label])
            )

    def can_add_item(self, state: S) -> bool:
        """Return whether `state` is within the limit on the number of items."""
        return len(state.items) <= MAX_ITEMS_PER_TOKEN * state.token_count + EXTRA_ITEMS

    def get_available_labels(self, state: S, source: int, target: int, use_heuristics: bool) -> int:
        """Return the bitmask of the labels that another edge from `source` to `target` may have."""
        excluded = state.edge_labels.get((source, target), 0)
        if use_heuristics:
            if excluded and not self.constraints.multigraph:
                return 0
            excluded |= state.items[source].outgoing_labels & self._unique_outgoing
            excluded |= state.items[target].incoming_labels & self._unique_incoming
        return self._edge_labels & ~excluded
