"""Pre-norm Transformer layers. The decoder layer runs over all steps at once or from a key-value cache."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mrp_suite.neural.layers import Dropout, build_mlp


class KeyValueCache(NamedTuple):
    """Projected keys and values, each of shape (batch_size, num_heads, seq_len, head_size)."""

    keys: Tensor
    values: Tensor

    def select_rows(self, indices: Tensor) -> KeyValueCache:
        """Return the sequences at `indices` of the batch dimension."""
        return KeyValueCache(self.keys.index_select(0, indices), self.values.index_select(0, indices))

    def keep_last(self, length: int) -> KeyValueCache:
        """Return the last `length` positions of each sequence."""
        return KeyValueCache(self.keys[:, :, -length:], self.values[:, :, -length:])


def compute_alibi_bias(distances: Tensor, num_heads: int) -> Tensor:
    """Compute the ALiBi attention bias: a linear penalty on distance, with one slope per head.

    Unlike position embeddings, it needs no training and generalizes to longer sequences.

    Args:
        distances: (query_len, key_len).
        num_heads: The number of attention heads.

    Returns:
        (1, num_heads, query_len, key_len).
    """
    slopes = 2 ** -torch.linspace(1, 6, num_heads, device=distances.device)
    return -slopes[None, :, None, None] * distances.abs()


class SequencePacking(NamedTuple):
    """Converts between packed rows, which most layers use, and the padded batch that attention needs."""

    #: (batch_size, seq_len): the packed row at each padded position.
    row_indices: Tensor
    #: (row_count,): the position of each packed row in the flattened padded batch.
    flat_indices: Tensor

    @classmethod
    def from_lengths(cls, lengths: Tensor, row_count: int) -> SequencePacking:
        """Build the indices. Rows beyond `lengths.sum()` map to the position of the last real row."""
        positions, ends = torch.arange(int(lengths.max()), device=lengths.device), lengths.cumsum(0)[:, None]
        [flat_indices] = (positions < lengths[:, None]).flatten().nonzero(as_tuple=True)
        row_indices = (ends - lengths[:, None] + positions).minimum(ends - 1)
        padding = flat_indices[-1:].expand(row_count - len(flat_indices))
        return cls(row_indices, torch.cat([flat_indices, padding]))

    def pad_rows(self, rows: Tensor) -> Tensor:
        """Convert (row_count, ...) to (batch_size, seq_len, ...)."""
        return rows.index_select(0, self.row_indices.flatten()).view(*self.row_indices.shape, *rows.shape[1:])

    def unpad_rows(self, padded: Tensor) -> Tensor:
        """Convert (batch_size, seq_len, ...) to (row_count, ...)."""
        return padded.flatten(0, 1).index_select(0, self.flat_indices)


class MultiHeadAttention(nn.Module):
    """Attention whose keys and values are projected separately from its queries, so they can be cached.

    Inputs and outputs are (batch_size, seq_len, hidden_size), or (row_count, hidden_size) with a `packing`.
    A `mask` is boolean or additive, and broadcasts to (batch_size, num_heads, query_len, key_len).
    """

    def __init__(self, hidden_size: int, num_heads: int, dropout: float) -> None:
        super().__init__()
        self.num_heads = num_heads
        self.query = nn.Linear(hidden_size, hidden_size)
        self.key_value = nn.Linear(hidden_size, 2 * hidden_size)
        self.output = nn.Sequential(nn.Linear(hidden_size, hidden_size), Dropout(dropout))

    def _split_heads(self, projected: Tensor, packing: SequencePacking | None) -> Tensor:
        # At these sizes, the CPU attention kernel is several times slower in bfloat16 than in float32.
        padded = packing.pad_rows(projected.float()) if packing else projected.float()
        return padded.view(*padded.shape[:2], self.num_heads, -1).transpose(1, 2)

    def project_keys_and_values(
        self, inputs: Tensor, packing: SequencePacking | None = None
    ) -> KeyValueCache:
        """Compute the keys and values of `inputs`."""
        return KeyValueCache(*self._split_heads(self.key_value(inputs), packing).chunk(2, -1))

    def forward(
        self, inputs: Tensor, cache: KeyValueCache, mask: Tensor, packing: SequencePacking | None = None
    ) -> Tensor:
        """Attend from `inputs` to the keys and values in `cache`."""
        queries = self._split_heads(self.query(inputs), packing)
        with torch.autocast(inputs.device.type, enabled=False):
            context = functional.scaled_dot_product_attention(queries, cache.keys, cache.values, mask)
        context = context.transpose(1, 2).flatten(2)
        outputs: Tensor = self.output(packing.unpad_rows(context) if packing else context)
        return outputs


class FusedSelfAttention(nn.Module):
    """Self-attention with a single projection for queries, keys and values."""

    def __init__(self, hidden_size: int, num_heads: int, dropout: float) -> None:
        super().__init__()
        self.num_heads = num_heads
        self.query_key_value = nn.Linear(hidden_size, 3 * hidden_size)
        self.output = nn.Sequential(nn.Linear(hidden_size, hidden_size), Dropout(dropout))

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """Map (batch_size, seq_len, hidden_size) to the same shape."""
        projected = self.query_key_value(inputs).unflatten(-1, (3, self.num_heads, -1))
        # Each is (batch_size, num_heads, seq_len, head_size).
        queries, keys, values = projected.permute(2, 0, 3, 1, 4)
        context = functional.scaled_dot_product_attention(queries, keys, values, mask)
        outputs: Tensor = self.output(context.transpose(1, 2).flatten(2))
        return outputs


def _build_feed_forward(
    hidden_size: int, feed_forward_size: int, activation_dropout: float, output_dropout: float
) -> nn.Sequential:
    return nn.Sequential(
        nn.LayerNorm(hidden_size),
        build_mlp(hidden_size, feed_forward_size, 1, activation_dropout),
        nn.Linear(feed_forward_size, hidden_size),
        Dropout(output_dropout),
    )


class TransformerEncoderLayer(nn.Module):
    """Self-attention and a feed-forward block, each with a residual connection.

    Args:
        hidden_size: The size of inputs and outputs.
        feed_forward_size: The inner size of the feed-forward block.
        num_heads: The number of attention heads.
        dropout: The dropout after attention.
        fused_qkv: Whether to use `FusedSelfAttention` instead of `MultiHeadAttention`.
        activation_dropout: The dropout inside the feed-forward block.
        output_dropout: The dropout after the feed-forward block; `dropout` by default.
    """

    def __init__(
        self,
        hidden_size: int,
        feed_forward_size: int,
        num_heads: int,
        dropout: float,
        *,
        fused_qkv: bool = False,
        activation_dropout: float = 0.0,
        output_dropout: float | None = None,
    ) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(hidden_size)
        attention_type = FusedSelfAttention if fused_qkv else MultiHeadAttention
        self.attention = attention_type(hidden_size, num_heads, dropout)
        output_dropout = dropout if output_dropout is None else output_dropout
        self.feed_forward = _build_feed_forward(
            hidden_size, feed_forward_size, activation_dropout, output_dropout
        )

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """Map (batch_size, seq_len, hidden_size) to the same shape; `mask` is as in `MultiHeadAttention`."""
        normalized = self.norm(inputs)
        if isinstance(self.attention, MultiHeadAttention):
            context = self.attention(normalized, self.attention.project_keys_and_values(normalized), mask)
        else:
            context = self.attention(normalized, mask)
        hidden = inputs + context
        outputs: Tensor = hidden + self.feed_forward(hidden)
        return outputs


class TransformerDecoderLayer(nn.Module):
    """Self-attention, cross-attention and a feed-forward block over packed sequences."""

    def __init__(self, hidden_size: int, feed_forward_size: int, num_heads: int, dropout: float) -> None:
        super().__init__()
        self.self_attention_norm = nn.LayerNorm(hidden_size)
        self.cross_attention_norm = nn.LayerNorm(hidden_size)
        self.self_attention = MultiHeadAttention(hidden_size, num_heads, dropout)
        self.cross_attention = MultiHeadAttention(hidden_size, num_heads, dropout)
        self.feed_forward = _build_feed_forward(hidden_size, feed_forward_size, 0, dropout)

    def forward(
        self,
        inputs: Tensor,
        packing: SequencePacking,
        past: KeyValueCache | None,
        memory: KeyValueCache,
        self_attention_mask: Tensor,
        memory_mask: Tensor,
    ) -> tuple[Tensor, KeyValueCache]:
        """Run the layer on the steps that follow `past`.

        Args:
            inputs: (row_count, hidden_size).
            packing: Maps the rows of `inputs` to (batch_size, step_count).
            past: The self-attention keys and values of earlier steps, if any.
            memory: The cross-attention keys and values of the encoder output.
            self_attention_mask: Broadcasts to (batch_size, num_heads, step_count, past_len + step_count).
            memory_mask: Broadcasts to (batch_size, num_heads, step_count, memory_len).

        Returns:
            The outputs, (row_count, hidden_size), and `past` extended by the new steps.
        """
        normalized = self.self_attention_norm(inputs)
        cache = self.self_attention.project_keys_and_values(normalized, packing)
        if past is not None:
            cache = KeyValueCache(*(torch.cat(pair, 2) for pair in zip(past, cache, strict=True)))
        hidden = inputs + self.self_attention(normalized, cache, self_attention_mask, packing)
        normalized = self.cross_attention_norm(hidden)
        hidden = hidden + self.cross_attention(normalized, memory, memory_mask, packing)
        return hidden + self.feed_forward(hidden), cache
