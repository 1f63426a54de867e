"""Embeddings of actions and states."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional

from mrp_parsers.stack_transformer.actions import Action
from mrp_parsers.stack_transformer.features import (
    ACTION_COLUMN_COUNT,
    BUCKET_COUNT,
    BUFFER_FRONT_COLUMN,
    COUNT_COLUMN_COUNT,
    STACK_SECOND_COLUMN,
    STACK_TOP_COLUMN,
    TOKEN_COLUMN_COUNT,
)

# The length of a sense suffix such as "-01", which distinguishes frames from other concepts.
_SUFFIX_LENGTH = 3
# The factors of two elementwise products: buffer front times stack top, and buffer front times stack second.
_PRODUCT_COLUMNS = (BUFFER_FRONT_COLUMN, BUFFER_FRONT_COLUMN, STACK_TOP_COLUMN, STACK_SECOND_COLUMN)


def _iter_action_features(action: Action) -> Iterator[str]:
    yield f"action {action}"
    yield f"type {action.type}"
    if action.role:
        yield f"role {action.role}"
    if action.subgraph:
        yield f"suffix {(action.subgraph.concept.text or '')[-_SUFFIX_LENGTH:]}"
        for concept in action.subgraph.iter_concepts():
            yield f"concept {concept.text}"
            yield from (f"property {name} {value}" for name, value in concept.pairs)


class ActionEmbedding(nn.Module):
    """Embeds an action as the sum of its features, so that rare actions share weights with similar ones."""

    feature_ids: Tensor
    offsets: Tensor

    def __init__(self, actions: Sequence[Action], embedding_size: int, init_std: float) -> None:
        super().__init__()
        feature_to_id: dict[str, int] = {}
        bags = [
            [
                feature_to_id.setdefault(feature, len(feature_to_id))
                for feature in _iter_action_features(action)
            ]
            for action in actions
        ]
        feature_ids = [feature_id for bag in bags for feature_id in bag]
        offsets = list(accumulate(map(len, bags[:-1]), initial=0))
        self.register_buffer("feature_ids", torch.tensor(feature_ids), persistent=False)
        self.register_buffer("offsets", torch.tensor(offsets), persistent=False)
        self.row_keys = list(feature_to_id)
        self.weight = nn.Parameter(init_std * torch.randn(len(feature_to_id), embedding_size))

    def forward(self) -> Tensor:
        """Return the embeddings of all actions, (action_count, embedding_size)."""
        return functional.embedding_bag(self.feature_ids, self.weight, self.offsets, mode="sum")


class StateEmbedder(nn.Module):
    """Computes the decoder's input for a state as a sum over the columns of its feature row."""

    def __init__(self, actions: Sequence[Action], hidden_size: int, feature_size: int) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        self.action_embedding = ActionEmbedding(actions, feature_size, init_std=0.2)
        self.action_projection = nn.Linear(ACTION_COLUMN_COUNT * feature_size, hidden_size)
        column_count = TOKEN_COLUMN_COUNT + len(_PRODUCT_COLUMNS)
        self.token_projection = nn.Linear(hidden_size, column_count * hidden_size)
        self.count_embedding = nn.Parameter(0.1 * torch.randn(COUNT_COLUMN_COUNT * BUCKET_COUNT, hidden_size))

    def precompute_tables(self, token_states: Tensor) -> tuple[Tensor, Tensor]:
        """Compute the lookup tables of a batch from `token_states`, (batch_size, seq_len, hidden_size).

        Returns:
            The token table, (batch_size, seq_len, column_count, hidden_size), and the action table,
            (action_count + 1, feature_size), whose row 0 is zero.
        """
        token_table = self.token_projection(token_states).float().unflatten(-1, (-1, self.hidden_size))
        return token_table, functional.pad(self.action_embedding(), (0, 0, 1, 0))

    def forward(
        self, token_table: Tensor, action_table: Tensor, sentence_indices: Tensor, features: Tensor
    ) -> Tensor:
        """Embed a batch of states.

        Args:
            token_table: From `precompute_tables`.
            action_table: From `precompute_tables`.
            sentence_indices: (state_count,).
            features: The feature rows, (state_count, row_size).

        Returns:
            (state_count, hidden_size).
        """
        tokens, actions, counts = features.split(
            [TOKEN_COLUMN_COUNT, ACTION_COLUMN_COUNT, COUNT_COLUMN_COUNT], -1
        )
        _, seq_len, column_count, _ = token_table.shape
        tokens = torch.cat([tokens, tokens[:, _PRODUCT_COLUMNS]], -1) + seq_len * sentence_indices[:, None]
        token_rows = tokens * column_count + torch.arange(column_count, device=features.device)
        flat_table = token_table.view(-1, self.hidden_size)
        hidden = functional.embedding_bag(token_rows[:, :TOKEN_COLUMN_COUNT], flat_table, mode="sum") / 2
        factors = functional.embedding(token_rows[:, TOKEN_COLUMN_COUNT:], flat_table)
        buffer_factors, stack_factors = factors.chunk(2, 1)  # (state_count, 2, hidden_size)
        count_rows = counts + BUCKET_COUNT * torch.arange(COUNT_COLUMN_COUNT, device=features.device)
        hidden = hidden + (buffer_factors * stack_factors).sum(1)
        hidden = hidden + functional.embedding_bag(count_rows, self.count_embedding, mode="sum")
        embedded_actions = functional.embedding(actions, action_table).flatten(1)
        outputs: Tensor = hidden + self.action_projection(embedded_actions)
        return outputs
