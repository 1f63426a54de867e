"""An auxiliary scorer of undirected arcs between tokens, which runs before the first action.

The oracle supervises one pair of tokens per step. This scorer learns from all pairs at once, and tells the
decoder whether a node probably has more edges, deeper in the stack or later in the sentence.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from mrp_parsers.stack_transformer.features import BUFFER_FRONT_COLUMN, STACK_TOP_COLUMN, StateBatch
from mrp_suite.neural.layers import build_mlp

# Longer distances share the last bias.
_DISTANCE_COUNT = 16
_FEATURE_COUNT = 7
# The logit of padding, and the maximum over an empty set of tokens.
_MASKED_LOGIT = -20.0


class ArcScorer(nn.Module):
    """A bilinear scorer of token pairs. An arc to position 0, the null token, marks the top's token."""

    def __init__(self, hidden_size: int, dropout: float) -> None:
        super().__init__()
        self.mlp = build_mlp(hidden_size, 2 * hidden_size, 1, dropout)
        self.bilinear = nn.Linear(hidden_size, hidden_size)
        nn.init.zeros_(self.bilinear.weight)
        self.distance_bias = nn.Parameter(-1 - torch.arange(_DISTANCE_COUNT).log1p())
        self.feature_projection = nn.Linear(2 * _FEATURE_COUNT, hidden_size)

    def forward(self, token_states: Tensor, token_mask: Tensor) -> Tensor:
        """Map (batch_size, seq_len, hidden_size) to symmetric logits, (batch_size, seq_len, seq_len)."""
        left, right = self.mlp(token_states).chunk(2, -1)
        positions = torch.arange(token_states.shape[1], device=token_states.device)
        distances = (positions - positions[:, None]).clamp(0, _DISTANCE_COUNT - 1)
        left = self.bilinear(left).float()
        with torch.autocast(token_states.device.type, enabled=False):
            logits = left @ right.float().mT / 4 + self.distance_bias[distances]
        symmetric: Tensor = logits.triu() + logits.triu(1).mT
        return symmetric.where(token_mask[:, None] & token_mask[..., None], _MASKED_LOGIT)

    def embed_states(self, logits: Tensor, states: StateBatch) -> Tensor:
        """Embed the arc logits of each state's buffer front and stack top: (state_count, hidden_size)."""
        front, top = states.features[:, BUFFER_FRONT_COLUMN, None], states.features[:, STACK_TOP_COLUMN, None]
        front_logits = logits[states.sentence_indices, front[:, 0]]  # (state_count, seq_len)
        top_logits = logits[states.sentence_indices, top[:, 0]]
        positions = torch.arange(logits.shape[1], device=logits.device)
        is_below_top, is_after_front = (
            states.stack_mask & (positions > 0) & (positions != top),
            positions > front,
        )
        columns = [front_logits.gather(1, top)[:, 0], front_logits[:, 0], top_logits[:, 0]]
        columns += [
            token_logits.where(mask, _MASKED_LOGIT).amax(1)
            for token_logits in (front_logits, top_logits)
            for mask in (is_below_top, is_after_front)
        ]
        features = torch.stack(columns, 1)  # (state_count, _FEATURE_COUNT)
        embedded: Tensor = self.feature_projection(torch.cat([features.sigmoid(), (features / 4).tanh()], 1))
        return embedded


def compute_arc_loss(logits: Tensor, gold_arcs: Sequence[Sequence[tuple[int, int]]]) -> Tensor:
    """Compute the binary cross-entropy, summed over all unordered pairs of positions.

    Args:
        logits: (batch_size, seq_len, seq_len).
        gold_arcs: For each sentence, the pairs of positions that have an arc.
    """
    indices = torch.tensor([(index, *sorted(arc)) for index, arcs in enumerate(gold_arcs) for arc in arcs])
    targets = torch.zeros_like(logits)
    targets[indices.unbind(1)] = 1
    return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none").triu().sum()
