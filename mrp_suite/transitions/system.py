"""The transition-system contract, and action bitmasks."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, Self

from mrp_suite.graph import Graph, Token


class State(Protocol):
    """The parser configuration for one sentence."""

    finished: bool

    def copy(self) -> Self:
        """Return an independent state. Beam search copies often, so this must be fast."""


class TransitionSystem[S: State](ABC):
    """States and the actions between them.

    Every unfinished state must have a legal action, and every sequence of legal actions must terminate.
    An action is an integer index. A set of actions is a bitmask in which bit `a` is set for action `a`.
    """

    @abstractmethod
    def start(self, tokens: Sequence[Token]) -> S:
        """Return the initial state for a sentence."""

    @abstractmethod
    def legal(self, state: S) -> int:
        """Return the bitmask of the actions that a parser may take in `state`."""

    def get_oracle_actions(self, state: S) -> int:
        """Return the bitmask of the actions that the oracle may take in `state`.

        This is `legal` without the heuristic constraints, which gold graphs may violate.
        """
        return self.legal(state)

    @abstractmethod
    def apply(self, state: S, action: int) -> None:
        """Apply `action` to `state` in place."""

    @abstractmethod
    def oracle(self, state: S, graph: Graph, tokens: Sequence[Token]) -> Iterator[int]:
        """Yield the actions that build the encoded `graph` from the initial `state`.

        The caller applies each action to `state` before it requests the next.
        """

    @abstractmethod
    def graph(self, state: S, tokens: Sequence[Token]) -> Graph:
        """Return the encoded graph that `state` has built."""

    @abstractmethod
    def describe(self, action: int) -> str:
        """Return the human-readable name of `action`."""


def build_bitmask(indices: Iterable[int]) -> int:
    """Return the bitmask in which the bits at `indices` are set. The indices must be distinct."""
    return sum(1 << index for index in indices)


def iter_set_bits(bitmask: int) -> Iterator[int]:
    """Iterate over the indices of the set bits in ascending order.

    >>> list(iter_set_bits(build_bitmask([3, 0])))
    [0, 3]
    """
    return (index for index in range(bitmask.bit_length()) if bitmask >> index & 1)


def is_forced(action_mask: int) -> bool:
    """Return whether `action_mask` has at most one action, so that no classifier is needed."""
    return action_mask & (action_mask - 1) == 0
