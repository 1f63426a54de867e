"""Attribution of the probabilities of actions to the nodes, properties and edges that they build."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from math import exp

from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.confidence import set_confidence, set_property_confidence
from mrp_suite.transitions.system import State, TransitionSystem, is_forced

#: `("node", key)`, `("property", key, name)` or `("edge", key)`, where the system chooses each `key`.
type ElementKey = tuple[Hashable, ...]


class Probabilities:
    """The product of the probabilities of each element's actions, which is 1 if all were forced."""

    def __init__(self) -> None:
        self._log_probs: dict[ElementKey, float] = {}

    def add_decision(self, keys: Iterable[ElementKey], log_prob: float) -> None:
        """Attribute one action to the elements `keys`."""
        for key in keys:
            self._log_probs[key] = self._log_probs.get(key, 0.0) + log_prob

    def get_probability(self, *key: Hashable) -> float:
        """Return the probability of the element with the `ElementKey` `key`."""
        return exp(self._log_probs.get(key, 0.0))

    def annotate_node(self, node: Node, key: Hashable) -> None:
        """Set the confidence of `node` and its properties."""
        set_confidence(node, self.get_probability("node", key))
        for name in node.properties:
            set_property_confidence(node, name, self.get_probability("property", key, name))

    def annotate_edge(self, edge: Edge, key: Hashable) -> None:
        """Set the confidence of `edge`."""
        set_confidence(edge, self.get_probability("edge", key))


class AttributingSystem[S: State](TransitionSystem[S]):
    """A transition system that knows which elements of the graph each action decides."""

    @abstractmethod
    def get_element_keys(self, state: S, action: int) -> list[ElementKey] | None:
        """Return the elements that `action` decides in `state`, or None for those of the next action."""

    @abstractmethod
    def graph(self, state: S, tokens: Sequence[Token], probabilities: Probabilities | None = None) -> Graph:
        """Return the encoded graph that `state` has built, with its confidence if `probabilities` is set."""

    def compute_probabilities(
        self, tokens: Sequence[Token], decisions: Iterable[tuple[int, float]]
    ) -> Probabilities:
        """Replay the `decisions` of a `SearchResult`, and attribute each to its elements."""
        state, probabilities, pending_log_prob = self.start(tokens), Probabilities(), 0.0
        decisions = iter(decisions)
        while not state.finished:
            legal = self.legal(state)
            action, log_prob = (legal.bit_length() - 1, 0.0) if is_forced(legal) else next(decisions)
            pending_log_prob += log_prob
            if (keys := self.get_element_keys(state, action)) is not None:
                probabilities.add_decision(keys, pending_log_prob)
                pending_log_prob = 0.0
            self.apply(state, action)
        return probabilities
