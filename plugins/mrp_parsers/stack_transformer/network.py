"""The encoder-decoder network, with cross-attention heads for the stack and the buffer.

In shapes, `seq_len` includes the null token at position 0.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mrp_parsers.common.lemma_prior import LemmaPrior
from mrp_parsers.common.token_features import UNKNOWN_ID, TokenEmbedder
from mrp_parsers.stack_transformer.arc_scorer import ArcScorer
from mrp_parsers.stack_transformer.embeddings import ActionEmbedding, StateEmbedder
from mrp_parsers.stack_transformer.features import (
    BUFFER_FRONT_COLUMN,
    DECISION_TYPE_COLUMN,
    DecisionType,
    StateBatch,
)
from mrp_parsers.stack_transformer.settings import StackTransformerSettings
from mrp_parsers.stack_transformer.vocabulary import Vocabulary
from mrp_suite.neural.decoder import pack_actions, unpack_actions
from mrp_suite.neural.layers import Dropout
from mrp_suite.neural.parser import RowKeys
from mrp_suite.neural.transformer import (
    KeyValueCache,
    TransformerDecoderLayer,
    TransformerEncoderLayer,
    compute_alibi_bias,
)


class EncoderOutput(NamedTuple):
    """The tensors that are computed once per batch."""

    token_mask: Tensor  # (batch_size, seq_len)
    lemma_ids: Tensor  # (batch_size, seq_len)
    #: The cross-attention keys and values of each decoder layer.
    memories: list[KeyValueCache]
    #: From `StateEmbedder.precompute_tables`.
    state_tables: tuple[Tensor, Tensor]
    output_weight: Tensor  # (action_count, hidden_size)
    #: (batch_size, seq_len, seq_len); empty without an `ArcScorer`.
    arc_logits: Tensor

    def build_legal_mask(self, legal_bitmasks: Sequence[int]) -> Tensor:
        """Convert bitmasks of actions to a boolean mask, (state_count, action_count)."""
        actions = range(len(self.output_weight))
        packed = b"".join(pack_actions(legal, actions) for legal in legal_bitmasks)
        return unpack_actions(packed, actions, self.output_weight.device)


class StackTransformerNetwork(nn.Module):
    """All trainable modules of the stack-Transformer. `input_size` is the size of the word vectors."""

    def __init__(self, settings: StackTransformerSettings, vocabulary: Vocabulary, input_size: int) -> None:
        super().__init__()
        self.settings, hidden_size = settings, settings.size
        layer_arguments = (hidden_size, settings.feed_forward_size, settings.heads, settings.dropout)
        self.token_embedder = TokenEmbedder(settings.tokens, vocabulary.tokens)
        self.input_projection = nn.Sequential(
            Dropout(settings.input_dropout),
            nn.Linear(input_size + self.token_embedder.output_size, hidden_size),
        )
        self.null_token = nn.Parameter(torch.randn(hidden_size))
        self.encoder_layers = nn.ModuleList(
            TransformerEncoderLayer(*layer_arguments) for _ in range(settings.encoder_layers)
        )
        self.encoder_norm = nn.Sequential(nn.LayerNorm(hidden_size), Dropout(settings.dropout))
        self.state_embedder = StateEmbedder(vocabulary.actions, hidden_size, settings.feature_size)
        self.arc_scorer = ArcScorer(hidden_size, settings.dropout) if settings.links else None
        self.dropout = Dropout(settings.dropout)
        self.decoder_layers: Any = nn.ModuleList(
            TransformerDecoderLayer(*layer_arguments) for _ in range(settings.decoder_layers)
        )
        self.decoder_norm = nn.LayerNorm(hidden_size)
        self.output_embedding = ActionEmbedding(vocabulary.actions, hidden_size, init_std=0.02)
        action_names = list(map(str, vocabulary.actions))
        self.lemma_priors = nn.ModuleList(
            LemmaPrior(counts, vocabulary.tokens, action_names, hidden_size)
            for counts in vocabulary.lemma_counts
        )

    def get_row_keys(self, prefix: str) -> RowKeys:
        """Return the entries for `Parser.get_row_keys`; `prefix` is this module's path in the parser."""
        return {
            **self.token_embedder.get_row_keys(f"{prefix}.token_embedder"),
            f"{prefix}.state_embedder.action_embedding.weight": self.state_embedder.action_embedding.row_keys,
            f"{prefix}.output_embedding.weight": self.output_embedding.row_keys,
        }

    def run_encoder(self, vectors: Tensor, token_ids: Sequence[np.ndarray]) -> EncoderOutput:
        """Encode a batch of sentences; `vectors` is (batch_size, seq_len - 1, input_size)."""
        embedded, lemma_ids = self.token_embedder(token_ids)
        hidden = self.input_projection(torch.cat([vectors, embedded], -1))
        hidden = torch.cat([self.null_token.expand(len(hidden), 1, -1), hidden], 1)
        positions = torch.arange(hidden.shape[1], device=hidden.device)
        token_mask = positions <= torch.tensor(list(map(len, token_ids)), device=hidden.device)[:, None]
        attention_mask = compute_alibi_bias(positions[:, None] - positions, self.settings.heads)
        attention_mask = attention_mask.where(token_mask[:, None, None], -torch.inf)
        for layer in self.encoder_layers:
            hidden = layer(hidden, attention_mask)
        hidden = self.encoder_norm(hidden)  # (batch_size, seq_len, hidden_size)
        memories = [layer.cross_attention.project_keys_and_values(hidden) for layer in self.decoder_layers]
        lemma_ids = nn.functional.pad(lemma_ids, (1, 0))
        arc_logits = hidden.new_empty(0) if self.arc_scorer is None else self.arc_scorer(hidden, token_mask)
        state_tables = self.state_embedder.precompute_tables(hidden)
        return EncoderOutput(
            token_mask, lemma_ids, memories, state_tables, self.output_embedding(), arc_logits
        )

    def run_decoder(
        self, encoder_output: EncoderOutput, states: StateBatch, past: list[KeyValueCache] | None
    ) -> tuple[Tensor, list[KeyValueCache]]:
        """Decode sequences of states.

        Args:
            encoder_output: The result of `run_encoder`.
            states: The states that follow those in `past`.
            past: Each layer's keys and values of the earlier steps, with one row per sequence.

        Returns:
            The hidden states, (state_count, hidden_size), and `past` for the next call.
        """
        hidden = self.state_embedder(*encoder_output.state_tables, states.sentence_indices, states.features)
        if self.arc_scorer is not None:
            hidden = hidden + self.arc_scorer.embed_states(encoder_output.arc_logits, states)
        hidden = self.dropout(hidden)
        step_count, past_len = states.packing.row_indices.shape[1], past[0].keys.shape[2] if past else 0
        causal_mask = self._build_causal_mask(step_count, past_len, hidden.device)
        memory_mask = self.build_memory_mask(encoder_output, states)
        caches = []
        for index, layer in enumerate(self.decoder_layers):
            memory = encoder_output.memories[index].select_rows(states.sequence_sentence_indices)
            layer_past = past[index] if past else None
            hidden, cache = layer(hidden, states.packing, layer_past, memory, causal_mask, memory_mask)
            caches.append(cache.keep_last(self.settings.history))
        return self.decoder_norm(hidden), caches

    def build_memory_mask(self, encoder_output: EncoderOutput, states: StateBatch) -> Tensor:
        """Return the boolean cross-attention mask, (sequence_count, num_heads, step_count, seq_len)."""
        head_masks = [states.stack_mask, states.buffer_mask] if self.settings.stack_and_buffer_heads else []
        token_mask = encoder_output.token_mask[states.sentence_indices]
        head_masks += [token_mask] * (self.settings.heads - len(head_masks))
        return states.packing.pad_rows(torch.stack(head_masks, 1)).transpose(1, 2)

    def _build_causal_mask(self, step_count: int, past_len: int, device: torch.device) -> Tensor:
        positions = torch.arange(past_len + step_count, device=device)
        distances = positions[past_len:, None] - positions
        is_in_window = (distances >= 0) & (distances <= self.settings.history)
        return compute_alibi_bias(distances, self.settings.heads).where(is_in_window, -torch.inf)

    def compute_log_probs(
        self,
        encoder_output: EncoderOutput,
        states: StateBatch,
        hidden: Tensor,
        legal_mask: Tensor,
        targets: Tensor | None = None,
    ) -> Tensor:
        """Score the actions of the states, without the padding states at the end.

        Args:
            encoder_output: The result of `run_encoder`.
            states: The states.
            hidden: From `run_decoder`, (state_count, hidden_size).
            legal_mask: (unpadded_state_count, action_count).
            targets: In training, the gold actions, which the lemma priors leave out of their counts.

        Returns:
            Log probabilities in the shape of `legal_mask`, with -inf for illegal actions.
        """
        rows = slice(len(legal_mask))
        logits = (hidden @ encoder_output.output_weight.T)[rows].float()
        features = states.features[rows]
        lemma_ids = encoder_output.lemma_ids[states.sentence_indices[rows], features[:, BUFFER_FRONT_COLUMN]]
        for decision_type, lemma_prior in zip(DecisionType, self.lemma_priors, strict=True):
            masked_lemma_ids = lemma_ids.where(features[:, DECISION_TYPE_COLUMN] == decision_type, UNKNOWN_ID)
            logits = lemma_prior(logits, hidden[rows], masked_lemma_ids, targets)
        return logits.masked_fill(~legal_mask, -torch.inf).log_softmax(-1)
