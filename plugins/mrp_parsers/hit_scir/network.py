"""Encoding the states of a trace: all at once for training, and incrementally for decoding."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mrp_parsers.common.token_features import TokenVocabulary
from mrp_parsers.hit_scir.embeddings import (
    EMBEDDED_COUNTS,
    MAX_EMBEDDED_VALUES,
    CategoricalEmbedding,
    ItemEncoder,
    SentenceEncoder,
)
from mrp_parsers.hit_scir.settings import HitScirSettings
from mrp_parsers.hit_scir.stack_lstm import GrowableTensor, StackLSTM
from mrp_parsers.hit_scir.system import CLASSIFIER_TYPES, ITEM_SLOT_COUNT, STATE_FEATURE_COUNT, ActionSpace
from mrp_parsers.hit_scir.trace import BUFFER_COLUMN, DEQUE_COLUMN, HISTORY_COLUMN, STACK_COLUMN, TraceDelta
from mrp_suite.neural.layers import Dropout, forward_with_row_padding
from mrp_suite.neural.parser import RowKeys


class EncoderOutput(NamedTuple):
    """The tensors that depend only on the sentences."""

    token_table: Tensor  # (batch_size, seq_len + 1, field_count, item_size)
    #: (batch_size, seq_len + 1, mlp_size), indexed by the number of tokens in the buffer.
    buffer: Tensor
    lemma_ids: Tensor  # (batch_size, seq_len + 1)
    lengths: Tensor  # (batch_size,)


class TraceEncoding(NamedTuple):
    """The tables that state rows index."""

    items: Tensor  # (item_count, item_size)
    stack: Tensor  # (cell_count + 1, stack_size), like the next two
    deque: Tensor
    history: Tensor


class StateEncoder(nn.Module):
    """Computes the first hidden layer of the classifiers. `input_size` is the size of the word vectors."""

    #: (action_count,): the row of `action_embedding` for each action.
    action_rows: Tensor

    def __init__(
        self, settings: HitScirSettings, actions: ActionSpace, vocabulary: TokenVocabulary, input_size: int
    ) -> None:
        super().__init__()
        item_size, stack_size, mlp_size = settings.item_size, settings.stack_size, settings.mlp_size
        self.sentence_encoder = SentenceEncoder(settings, vocabulary, input_size)
        token_size = self.sentence_encoder.output_size
        self.item_encoder = ItemEncoder(actions, token_size, item_size, settings.state_dropout)
        build_lstm = partial(StackLSTM, hidden_size=stack_size, num_layers=settings.stack_layers)
        self.stack_lstm, self.deque_lstm = build_lstm(item_size), build_lstm(item_size)
        self.buffer_lstm, self.history_lstm = build_lstm(token_size), build_lstm(settings.action_size)
        self.action_keys: list[tuple[int, str]] = []
        rows = []
        for classifier_type in CLASSIFIER_TYPES:
            names = actions.get_names(classifier_type)
            embedded_names = names[:MAX_EMBEDDED_VALUES] if classifier_type else names
            rows += [
                len(self.action_keys) + min(index, len(embedded_names) - 1) for index in range(len(names))
            ]
            self.action_keys += [(classifier_type, name) for name in embedded_names]
        self.register_buffer("action_rows", torch.tensor(rows), persistent=False)
        self.action_embedding = nn.Parameter(torch.randn(len(self.action_keys), settings.action_size))
        self.dropout = Dropout(settings.state_dropout)
        self.buffer_projection = nn.Linear(token_size + stack_size, mlp_size, bias=False)
        self.state_projection = nn.Linear(ITEM_SLOT_COUNT * item_size + 3 * stack_size, mlp_size)
        self.feature_embedding = CategoricalEmbedding([EMBEDDED_COUNTS] * STATE_FEATURE_COUNT, mlp_size)

    def get_row_keys(self, prefix: str) -> RowKeys:
        """Return the entries for `Parser.get_row_keys`; `prefix` is this module's path in the parser."""
        return {
            **self.sentence_encoder.token_embedder.get_row_keys(f"{prefix}.sentence_encoder.token_embedder"),
            f"{prefix}.item_encoder.category_embedding.weight": self.item_encoder.category_embedding.row_keys,
            f"{prefix}.item_encoder.edge_set_embedding": self.item_encoder.edge_set_keys,
            f"{prefix}.action_embedding": self.action_keys,
        }

    def encode_sentences(self, vectors: Tensor, token_ids: Sequence[np.ndarray]) -> EncoderOutput:
        """Encode the tokens and all buffers of a batch; `vectors` is (batch_size, seq_len, input_size)."""
        lengths = torch.tensor(list(map(len, token_ids)), device=vectors.device)
        token_states, lemma_ids = self.sentence_encoder(vectors, token_ids, lengths)
        batch_size, seq_len, _ = token_states.shape
        # The buffer is a stack of the tokens in reverse order, so each of its versions is a prefix.
        reversed_indices = (lengths[:, None] - 1 - torch.arange(seq_len, device=vectors.device)) % seq_len
        reversed_states = token_states[
            torch.arange(batch_size, device=vectors.device)[:, None], reversed_indices
        ]
        buffer_heads = functional.pad(reversed_states, (0, 0, 1, 0))
        buffer = torch.cat(
            [buffer_heads, self.dropout(self.buffer_lstm.encode_sequences(reversed_states))], -1
        )
        buffer = forward_with_row_padding(self.buffer_projection, buffer.flatten(0, 1))
        buffer = buffer.view(batch_size, seq_len + 1, -1)
        token_table = self.item_encoder.precompute_token_table(token_states)
        return EncoderOutput(token_table, buffer, functional.pad(lemma_ids, (0, 1)), lengths)

    def encode_trace(self, encoder_output: EncoderOutput, trace: TraceDelta) -> TraceEncoding:
        """Encode the complete trace of a `TrainingBatch`."""
        to_tensor = partial(torch.as_tensor, dtype=torch.long, device=encoder_output.lengths.device)
        items = self.item_encoder(encoder_output.token_table, to_tensor(trace.items))
        actions = functional.embedding(self.action_rows[to_tensor(trace.history)], self.action_embedding)
        lstm_outputs = (
            self.stack_lstm.encode_tree(items, trace.stack),
            self.deque_lstm.encode_tree(items, trace.deque),
            self.history_lstm.encode_sequences(actions).flatten(0, 1),
        )
        return TraceEncoding(items, *(self.dropout(outputs.to(items.dtype)) for outputs in lstm_outputs))

    def forward(
        self,
        encoder_output: EncoderOutput,
        trace: TraceEncoding,
        sentence_indices: Tensor,
        state_rows: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Encode a batch of states.

        Args:
            encoder_output: The result of `encode_sentences`.
            trace: The encoded items and cells that `state_rows` refer to.
            sentence_indices: (state_count,).
            state_rows: (state_count, STATE_ROW_SIZE).

        Returns:
            The hidden vectors, (state_count, mlp_size), and the lemma id of each buffer's first token.
        """
        _, buffer, lemma_ids, lengths = encoder_output
        inputs = [
            trace.items.index_select(0, state_rows[:, :ITEM_SLOT_COUNT].flatten()).view(len(state_rows), -1),
            trace.stack.index_select(0, state_rows[:, STACK_COLUMN]),
            trace.deque.index_select(0, state_rows[:, DEQUE_COLUMN]),
            trace.history.index_select(0, state_rows[:, HISTORY_COLUMN]),
        ]
        buffer_starts = state_rows[:, BUFFER_COLUMN]
        buffer_rows = sentence_indices * buffer.shape[1] + lengths[sentence_indices] - buffer_starts
        hidden = forward_with_row_padding(self.state_projection, torch.cat(inputs, -1))
        hidden = hidden + buffer.flatten(0, 1).index_select(0, buffer_rows)
        hidden = hidden + self.feature_embedding(state_rows[:, -STATE_FEATURE_COUNT:]).to(hidden.dtype)
        return hidden, lemma_ids[sentence_indices, buffer_starts]


class IncrementalEncoder:
    """Caches the encoded trace of a batch during decoding."""

    def __init__(self, network: StateEncoder, encoder_output: EncoderOutput) -> None:
        self.network, self.encoder_output = network, encoder_output
        self.items = GrowableTensor(encoder_output.token_table.new_empty(0, network.item_encoder.item_size))
        self.action_embeddings = network.action_embedding[network.action_rows]
        self.lstms = (network.stack_lstm, network.deque_lstm, network.history_lstm)
        self.caches = [lstm.create_cache(encoder_output.token_table) for lstm in self.lstms]

    def encode_delta(self, delta: TraceDelta) -> TraceEncoding:
        """Encode the new items and cells, and return the encoding of the whole trace so far."""
        if len(delta.items):
            rows = torch.as_tensor(delta.items, dtype=torch.long, device=self.action_embeddings.device)
            self.items.append_rows(self.network.item_encoder(self.encoder_output.token_table, rows))
        input_tables = (self.items.data, self.items.data, self.action_embeddings)
        outputs = (
            lstm.extend_tree(cache, inputs, cells)
            for lstm, cache, inputs, cells in zip(
                self.lstms, self.caches, input_tables, delta[1:], strict=True
            )
        )
        return TraceEncoding(self.items.data, *outputs)
