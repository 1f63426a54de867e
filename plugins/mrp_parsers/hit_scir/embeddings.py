"""Encoding tokens and items."""

from collections.abc import Hashable, Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mrp_parsers.common.labels import ClassifierType
from mrp_parsers.common.token_features import TokenEmbedder, TokenVocabulary
from mrp_parsers.hit_scir.settings import HitScirSettings
from mrp_parsers.hit_scir.state import CLOSED_NODE
from mrp_parsers.hit_scir.system import ActionSpace
from mrp_parsers.hit_scir.trace import LABEL_BIT_COUNT
from mrp_suite.neural.layers import BiLSTM, Dropout, build_mlp, forward_with_row_padding

# As features, all rarer labels and properties share the last embedding, as do higher counts.
MAX_EMBEDDED_VALUES = 300
EMBEDDED_COUNTS = range(16)
# The fields of `Item` that refer to tokens.
_TOKEN_FIELD_COUNT = 4


def _get_compute_dtype(device: torch.device) -> torch.dtype:
    """Return the input dtype of the next linear layer; gathering in bfloat16 halves the memory traffic."""
    return torch.get_autocast_dtype(device.type) if torch.is_autocast_enabled(device.type) else torch.float


class CategoricalEmbedding(nn.Module):
    """Sums one embedding per column. `columns` lists each column's values; larger indices are clamped."""

    offsets: Tensor
    max_indices: Tensor

    def __init__(self, columns: Sequence[Sequence[Hashable]], embedding_size: int) -> None:
        super().__init__()
        self.row_keys = [(index, value) for index, values in enumerate(columns) for value in values]
        self.weight = nn.Parameter(0.1 * torch.randn(len(self.row_keys), embedding_size))
        sizes = [len(values) for values in columns]
        self.register_buffer("offsets", torch.tensor([0, *accumulate(sizes[:-1])]), persistent=False)
        self.register_buffer("max_indices", torch.tensor(sizes) - 1, persistent=False)

    def forward(self, indices: Tensor) -> Tensor:
        """Map (row_count, column_count) to (row_count, embedding_size)."""
        rows = indices.minimum(self.max_indices) + self.offsets
        return functional.embedding_bag(rows, self.weight, mode="sum")


class SentenceEncoder(nn.Module):
    """An MLP and an optional BiLSTM over the word vectors and token embeddings."""

    def __init__(self, settings: HitScirSettings, vocabulary: TokenVocabulary, input_size: int) -> None:
        super().__init__()
        self.token_embedder = TokenEmbedder(settings.tokens, vocabulary)
        self.dropout = Dropout(settings.dropout)
        token_size = input_size + self.token_embedder.output_size
        self.input_mlp = build_mlp(token_size, settings.input_size, 1, settings.dropout)
        lstm_sizes = (settings.input_size, settings.lstm_size, settings.lstm_layers)
        self.lstm = BiLSTM(*lstm_sizes, settings.dropout) if settings.lstm_layers else None
        self.output_size = self.lstm.output_size if self.lstm else settings.input_size

    def forward(
        self, vectors: Tensor, token_ids: Sequence[np.ndarray], lengths: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return token states, (batch_size, seq_len, output_size), and lemma ids, (batch_size, seq_len)."""
        embedded, lemma_ids = self.token_embedder(token_ids)
        hidden = self.input_mlp(self.dropout(torch.cat([vectors, embedded], -1)))
        return self.lstm(hidden, lengths) if self.lstm else hidden, lemma_ids


class ItemEncoder(nn.Module):
    """Encodes an item from its first, last, head and neighbor token, its label and its current edges.

    The result depends on no earlier state's output, so training can encode all steps in parallel.
    """

    def __init__(self, actions: ActionSpace, token_size: int, item_size: int, dropout: float) -> None:
        super().__init__()
        self.item_size = item_size
        labels, properties = (
            [(), *actions.get_names(classifier_type)[:MAX_EMBEDDED_VALUES]]
            for classifier_type in (ClassifierType.LABEL, ClassifierType.PROPERTY)
        )
        edge_labels = [(), *actions.edge_labels]
        self.category_embedding = CategoricalEmbedding(
            [range(CLOSED_NODE + 1), labels, properties, edge_labels, edge_labels, *[EMBEDDED_COUNTS] * 4],
            item_size,
        )
        self.edge_set_keys = [
            (direction, label) for direction in range(2) for label in actions.edge_labels[:LABEL_BIT_COUNT]
        ]
        self.edge_set_embedding = nn.Parameter(0.1 * torch.randn(len(self.edge_set_keys), item_size))
        self.token_projection = nn.Linear(token_size, _TOKEN_FIELD_COUNT * item_size, bias=False)
        self.dropout = Dropout(dropout)

    def precompute_token_table(self, token_states: Tensor) -> Tensor:
        """Project each token for each token field of an item.

        Args:
            token_states: (batch_size, seq_len, token_size).

        Returns:
            (batch_size, seq_len + 1, field_count, item_size), with zeros for token 0.
        """
        table = forward_with_row_padding(self.token_projection, token_states.flatten(0, 1))
        table = table.view(*token_states.shape[:2], _TOKEN_FIELD_COUNT, -1)
        return functional.pad(table, (0, 0, 0, 0, 1, 0)).float()

    def forward(self, token_table: Tensor, items: Tensor) -> Tensor:
        """Map `items`, (item_count, ITEM_ROW_SIZE), to (item_count, item_size)."""
        device = items.device
        sentence_indices, tokens, categories, bitmasks = items.tensor_split(
            [1, 1 + _TOKEN_FIELD_COUNT, -2], 1
        )
        fields = torch.arange(_TOKEN_FIELD_COUNT, device=device)
        rows = (sentence_indices * token_table.shape[1] + tokens) * _TOKEN_FIELD_COUNT + fields
        hidden = functional.embedding_bag(rows, token_table.view(-1, self.item_size), mode="sum")
        # (item_count, 2, edge_label_count)
        multi_hot = bitmasks[..., None] >> torch.arange(len(self.edge_set_keys) // 2, device=device) & 1
        with torch.autocast(device.type, enabled=False):
            hidden = hidden + self.category_embedding(categories)
            hidden = torch.addmm(hidden, multi_hot.flatten(1).float(), self.edge_set_embedding)
        outputs: Tensor = self.dropout(functional.gelu(hidden.to(_get_compute_dtype(device))))
        return outputs
