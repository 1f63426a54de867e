"""Pairwise scoring with relative positions, and its use for anchors: (node, token) pairs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mrp_parsers.graph_based.assignment import ROOT_POSITION
from mrp_parsers.graph_based.batch import NodeBatch, TokenBatch
from mrp_parsers.graph_based.settings import GraphBasedSettings
from mrp_parsers.graph_based.vocabulary import Vocabulary
from mrp_suite.neural.layers import Dropout, forward_with_row_padding

# The inclusive upper bounds of the buckets of token distance.
_DISTANCE_BOUNDARIES = (1, 2, 3, 4, 6, 9, 14, 22)
# Slot offsets within one token are clamped to this magnitude.
_MAX_SLOT_OFFSET = 2
_BUCKETS_PER_DIRECTION = _MAX_SLOT_OFFSET + len(_DISTANCE_BOUNDARIES) + 1
#: The buckets in both directions, one for offset zero and one for pairs with the root position.
POSITION_BUCKET_COUNT = 2 * _BUCKETS_PER_DIRECTION + 2
# Few pairs are anchors; starting near their log odds speeds up the first epochs.
_ANCHOR_LOGIT_OFFSET = -4.0


def bucketize_relative_positions(
    source_positions: Tensor, target_positions: Tensor, slot_offsets: Tensor | int = 0
) -> Tensor:
    """Return the bucket of each target position relative to each source position.

    The arguments broadcast against each other. `slot_offsets` applies where both positions are equal.
    """
    offsets = target_positions - source_positions
    boundaries = offsets.new_tensor(_DISTANCE_BOUNDARIES)
    distance_buckets = torch.bucketize(offsets.abs(), boundaries) + _MAX_SLOT_OFFSET + 1
    slot_buckets = torch.as_tensor(slot_offsets, device=offsets.device)
    slot_buckets = slot_buckets.clamp(-_MAX_SLOT_OFFSET, _MAX_SLOT_OFFSET)
    buckets = torch.where(offsets == 0, slot_buckets, offsets.sign() * distance_buckets)
    has_root = (offsets != 0) & ((source_positions == ROOT_POSITION) | (target_positions == ROOT_POSITION))
    return (buckets + _BUCKETS_PER_DIRECTION).masked_fill(has_root, POSITION_BUCKET_COUNT - 1)


class PairProjection(nn.Module):
    """Projects one side of a pair to a vector for the dot product and one bias per position bucket."""

    def __init__(self, input_size: int, pair_size: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(input_size, pair_size),
            nn.GELU(),
            Dropout(dropout),
            nn.Linear(pair_size, pair_size + POSITION_BUCKET_COUNT),
        )

    def forward(self, inputs: Tensor) -> Tensor:
        """Map (row_count, input_size) to (row_count, pair_size + POSITION_BUCKET_COUNT) in float32."""
        return forward_with_row_padding(self.layers, inputs).float()


def score_pairs(left: Tensor, right: Tensor, position_buckets: Tensor) -> Tensor:
    """Score all pairs by a scaled dot product plus relative-position biases.

    Args:
        left: `PairProjection` outputs, (batch_size, left_len, pair_size + POSITION_BUCKET_COUNT).
        right: `PairProjection` outputs, (batch_size, right_len, pair_size + POSITION_BUCKET_COUNT).
        position_buckets: (batch_size, left_len, right_len).

    Returns:
        (batch_size, left_len, right_len).
    """
    pair_size = left.shape[-1] - POSITION_BUCKET_COUNT
    # In float32: the matrices are small, and their shape differs in every batch.
    with torch.autocast(left.device.type, enabled=False):
        products: Tensor = left[..., :pair_size] @ right[..., :pair_size].transpose(1, 2) * pair_size**-0.25
    return (
        products
        + left[..., pair_size:].gather(2, position_buckets)
        + right[..., pair_size:].transpose(1, 2).gather(1, position_buckets)
    )


class AnchorScorer(nn.Module):
    """Predicts a node's anchors other than its head token.

    If nodes have at most one such anchor, such as the end of a span, it uses a softmax over the tokens.
    Otherwise it classifies each (node, token) pair independently.
    """

    def __init__(
        self,
        settings: GraphBasedSettings,
        vocabulary: Vocabulary,
        partitions_tokens: bool,
        node_size: int,
        token_size: int,
    ) -> None:
        super().__init__()
        self.partitions_tokens = partitions_tokens
        self.uses_softmax = vocabulary.max_anchors <= 2 and not partitions_tokens
        self.node_projection = PairProjection(node_size, settings.pair_size, settings.dropout)
        self.token_projection = PairProjection(token_size, settings.pair_size, settings.dropout)

    def forward(
        self, node_embeddings: Tensor, is_anchored: Tensor, tokens: TokenBatch, nodes: NodeBatch
    ) -> Tensor:
        """Score all (node, token) pairs.

        Args:
            node_embeddings: (node_count, node_size).
            is_anchored: (node_count,).
            tokens: The tokens of the batch.
            nodes: The nodes of the batch.

        Returns:
            Logits, (node_count, seq_len), with -inf where no anchor is possible. Under the softmax, a node's
            head position means that it has no other anchor.
        """
        positions = torch.arange(tokens.mask.shape[1], device=node_embeddings.device)
        buckets = bucketize_relative_positions(nodes.pad_nodes(nodes.token_positions)[..., None], positions)
        projected_tokens = self.token_projection(tokens.hidden.flatten(0, 1)).unflatten(0, tokens.mask.shape)
        projected_nodes = nodes.pad_nodes(self.node_projection(node_embeddings))
        logits = nodes.unpad_nodes(score_pairs(projected_nodes, projected_tokens, buckets))
        is_head = positions == nodes.token_positions[:, None]
        allowed = tokens.mask[nodes.sentence_indices] & (positions != ROOT_POSITION) & is_anchored[:, None]
        if self.uses_softmax:
            return logits.masked_fill(~(allowed | is_head), -torch.inf)
        return (logits + _ANCHOR_LOGIT_OFFSET).masked_fill(~allowed | is_head, -torch.inf)

    def compute_loss(self, logits: Tensor, nodes: NodeBatch, gold_anchors: Tensor) -> Tensor:
        """Compute the summed loss; `gold_anchors` is (2, anchor_count): node rows and token positions."""
        if self.uses_softmax:
            targets = nodes.token_positions.scatter(0, *gold_anchors)
            return functional.cross_entropy(logits, targets, reduction="sum")
        return functional.softplus(logits).sum() - logits[gold_anchors[0], gold_anchors[1]].sum()

    def compute_probabilities(self, logits: Tensor, nodes: NodeBatch, anchors: Tensor) -> Tensor:
        """Return the probability of each node's set of `anchors`, (node_count,); see `compute_loss`."""
        if self.uses_softmax:
            return logits.softmax(1).gather(1, nodes.token_positions.scatter(0, *anchors)[:, None])[:, 0]
        signed_logits = (-logits).index_put(tuple(anchors), logits[anchors[0], anchors[1]])
        return signed_logits.sigmoid().prod(1)

    def decode_anchors(self, logits: Tensor, is_anchored: Tensor, nodes: NodeBatch) -> Tensor:
        """Return the predicted anchors, (2, anchor_count): node rows and token positions."""
        if self.partitions_tokens:
            # Each token that is the head of no anchored node is assigned to its highest-scoring node.
            padded_logits = nodes.pad_nodes(logits).masked_fill(~nodes.mask[..., None], -torch.inf)
            best_logits, best_nodes = padded_logits.max(1)  # (batch_size, seq_len)
            best_logits[nodes.sentence_indices[is_anchored], nodes.token_positions[is_anchored]] = -torch.inf
            sentence_indices, positions = best_logits.isfinite().nonzero(as_tuple=True)
            node_offsets = torch.searchsorted(nodes.sentence_indices, sentence_indices.contiguous())
            return torch.stack([node_offsets + best_nodes[sentence_indices, positions], positions])
        if not self.uses_softmax:
            return (logits > 0).nonzero().T
        positions = logits.argmax(1)
        [rows] = (positions != nodes.token_positions).nonzero(as_tuple=True)
        return torch.stack([rows, positions[rows]])
