"""Batched beam search, shared by all transition-based parsers."""

from collections.abc import Callable, Sequence
from math import isfinite
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mrp_suite.errors import ModelError
from mrp_suite.transitions.system import State, TransitionSystem, is_forced

#: For each state, its top actions as (action, log probability).
type ScoredActions = list[list[tuple[int, float]]]
#: Scores a batch of states. Called as `policy(sentence_indices, states, legal_bitmasks, top_k)`.
type Policy[S: State] = Callable[[list[int], list[S], list[int], int], ScoredActions]


#: The actions that a policy scored, as a linked list of (action, log probability, earlier actions).
type _History = tuple[int, float, _History] | None


class _Hypothesis[S: State](NamedTuple):
    score: float
    state: S
    history: _History
    legal: int


class SearchResult[S: State](NamedTuple):
    """A final state, and (action, log probability) for each of its actions that was not forced, in order."""

    state: S
    decisions: list[tuple[int, float]]


def search[S: State](
    system: TransitionSystem[S], starts: Sequence[S], policy: Policy[S], beam: int = 1
) -> list[S]:
    """Return the final states of `search_with_decisions`."""
    return [hypothesis.state for hypothesis in _find_best_hypotheses(system, starts, policy, beam)]


def search_with_decisions[S: State](
    system: TransitionSystem[S], starts: Sequence[S], policy: Policy[S], beam: int = 1
) -> list[SearchResult[S]]:
    """Run beam search on a batch of sentences, calling `policy` once per step for all unfinished ones.

    Args:
        system: The transition system.
        starts: The initial state of each sentence; modified in place.
        policy: Scores the states that have more than one legal action.
        beam: The beam size; 1 is greedy search.

    Returns:
        The highest-scoring result of each sentence.
    """
    results = []
    for _, state, history, _ in _find_best_hypotheses(system, starts, policy, beam):
        decisions = []
        while history:
            action, log_prob, history = history
            decisions.append((action, log_prob))
        results.append(SearchResult(state, decisions[::-1]))
    return results


def _find_best_hypotheses[S: State](
    system: TransitionSystem[S], starts: Sequence[S], policy: Policy[S], beam: int
) -> list[_Hypothesis[S]]:
    best_finished: list[_Hypothesis[S] | None] = [None] * len(starts)

    def advance_beam(
        sentence_index: int, scored_states: list[tuple[float, S, _History]]
    ) -> list[_Hypothesis[S]]:
        """Apply forced actions, and return the unfinished hypotheses that can still score highest."""
        active = []
        for score, state, history in scored_states:  # in descending order of score
            if (best := best_finished[sentence_index]) is not None and best.score >= score:
                break
            while not state.finished and is_forced(legal := system.legal(state)):
                system.apply(state, legal.bit_length() - 1)
            if state.finished:
                best_finished[sentence_index] = _Hypothesis(score, state, history, 0)
            else:
                active.append(_Hypothesis(score, state, history, legal))
        return active

    beams = {index: advance_beam(index, [(0.0, state, None)]) for index, state in enumerate(starts)}
    while beams := {index: active for index, active in beams.items() if active}:
        sentence_indices = [index for index, active in beams.items() for _ in active]
        states = [hypothesis.state for active in beams.values() for hypothesis in active]
        legal_bitmasks = [hypothesis.legal for active in beams.values() for hypothesis in active]
        scored_actions = iter(policy(sentence_indices, states, legal_bitmasks, beam))
        for index, active in beams.items():
            candidates = [
                (hypothesis.score + log_prob, hypothesis.state, (action, log_prob, hypothesis.history))
                for hypothesis in active
                for action, log_prob in next(scored_actions)
            ]
            candidates = sorted(candidates, key=itemgetter(0), reverse=True)[:beam]
            beams[index] = advance_beam(index, _apply_candidates(system, candidates))
    return [hypothesis for hypothesis in best_finished if hypothesis is not None]


def _apply_candidates[S: State](
    system: TransitionSystem[S], candidates: list[tuple[float, S, tuple[int, float, _History]]]
) -> list[tuple[float, S, _History]]:
    successors: list[tuple[float, S, _History]] = []
    for index, (score, state, history) in enumerate(candidates):
        # The last successor of a state modifies it in place, so greedy search never copies.
        if any(later_state is state for _, later_state, _ in candidates[index + 1 :]):
            state = state.copy()
        system.apply(state, history[0])
        successors.append((score, state, history))
    return successors


def pack_actions(legal: int, actions: range) -> bytes:
    """Serialize the bitmask `legal`, whose bits all lie within `actions`, at one bit per action."""
    return (legal >> actions.start).to_bytes((len(actions) + 7) // 8, "little")


def unpack_actions(packed: bytes, actions: range, device: torch.device) -> Tensor:
    """Convert concatenated results of `pack_actions` to a boolean mask, (state_count, len(actions))."""
    rows = np.frombuffer(packed, np.uint8).reshape(-1, (len(actions) + 7) // 8)
    return torch.from_numpy(np.unpackbits(rows, 1, len(actions), "little").view(bool)).to(device)


def select_top_actions(log_probs: Tensor, actions: range, top_k: int) -> ScoredActions:
    """Select the highest-scoring legal actions of each state.

    Args:
        log_probs: (state_count, len(actions)), with -inf for illegal actions.
        actions: The action of each column.
        top_k: The maximum number of actions per state.

    Raises:
        ModelError: If a state has no finite score.
    """
    scores, indices = log_probs.topk(min(top_k, len(actions)))
    scored_actions = [
        [(actions[index], score) for index, score in zip(row, row_scores, strict=True) if isfinite(score)]
        for row, row_scores in zip(indices.tolist(), scores.tolist(), strict=True)
    ]
    if not all(scored_actions):
        raise ModelError("non-finite action scores: the model's weights are corrupt or training diverged")
    return scored_actions
