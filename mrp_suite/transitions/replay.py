"""Replay of an oracle's actions in its transition system."""

from collections.abc import Iterator, Sequence

from mrp_suite.errors import MrpError
from mrp_suite.graph import Graph, Token
from mrp_suite.transitions.system import State, TransitionSystem


class OracleError(MrpError):
    """A parser cannot derive a gold graph, so the graph cannot be a training example."""


def replay_oracle[S: State](
    system: TransitionSystem[S], state: S, graph: Graph, tokens: Sequence[Token]
) -> Iterator[tuple[int, int]]:
    """Apply the oracle's actions to `state` in place, yielding each one before it is applied.

    Args:
        system: Supplies the oracle and the transitions.
        state: The initial state for `tokens`.
        graph: The encoded gold graph.
        tokens: The sentence.

    Yields:
        The bitmask of the legal actions, to which the gold action is added, and the gold action.

    Raises:
        OracleError: A gold action is in neither `system.legal` nor `system.get_oracle_actions`.
    """
    for action in system.oracle(state, graph, tokens):
        legal_mask = system.legal(state)
        if not legal_mask >> action & 1 and not system.get_oracle_actions(state) >> action & 1:
            raise OracleError(f"oracle action {system.describe(action)} is not allowed in the current state")
        yield legal_mask | 1 << action, action
        system.apply(state, action)
