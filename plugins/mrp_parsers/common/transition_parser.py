"""The base class and the loss of transition-based parsers."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from torch import Tensor
from torch.nn import functional

from mrp_parsers.common.attribution import AttributingSystem
from mrp_suite.graph import Graph, Token
from mrp_suite.neural.decoder import Policy, search, search_with_decisions
from mrp_suite.neural.parser import Example, Parser
from mrp_suite.transitions.replay import replay_oracle


class TransitionParser[P](Parser[P]):
    """A parser that builds graphs with the actions of a transition system."""

    system: AttributingSystem[Any]

    def reconstruct_graph(self, example: Example) -> Graph:
        """Return the encoded graph that the oracle's actions build."""
        state = self.system.start(example.tokens)
        for _ in replay_oracle(self.system, state, *example):
            pass
        return self.system.graph(state, example.tokens)

    @abstractmethod
    def build_policy(self, vectors: Tensor, sentences: Sequence[Sequence[Token]]) -> Policy[Any]:
        """Encode a batch, and return the function that scores its states."""

    def decode(self, vectors: Tensor, sentences: Sequence[Sequence[Token]], beam: int) -> list[Graph]:
        """Predict an encoded graph for each sentence by beam search."""
        starts = list(map(self.system.start, sentences))
        states = search(self.system, starts, self.build_policy(vectors, sentences), beam)
        return [self.system.graph(state, tokens) for state, tokens in zip(states, sentences, strict=True)]

    def decode_with_confidence(
        self, vectors: Tensor, sentences: Sequence[Sequence[Token]], beam: int
    ) -> list[Graph]:
        """Return the graphs of `decode`, with the probability of the actions that built each element."""
        starts = list(map(self.system.start, sentences))
        results = search_with_decisions(self.system, starts, self.build_policy(vectors, sentences), beam)
        return [
            self.system.graph(state, tokens, self.system.compute_probabilities(tokens, decisions))
            for (state, decisions), tokens in zip(results, sentences, strict=True)
        ]


def compute_action_loss(
    log_probs: Tensor, legal_mask: Tensor, targets: Tensor, label_smoothing: float
) -> Tensor:
    """Compute the summed cross-entropy, with label smoothing over the legal actions only.

    Args:
        log_probs: (state_count, action_count).
        legal_mask: (state_count, action_count).
        targets: The gold actions, (state_count,).
        label_smoothing: The weight of the uniform distribution.
    """
    nll_loss = functional.nll_loss(log_probs, targets, reduction="sum")
    if not label_smoothing:
        return nll_loss
    uniform_loss = -(log_probs.where(legal_mask, 0).sum(-1) / legal_mask.sum(-1)).sum()
    return nll_loss.lerp(uniform_loss, label_smoothing)
