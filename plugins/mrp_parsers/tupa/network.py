"""The first layer of TUPA's classifiers, from token vectors and state features to a hidden vector."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mrp_parsers.common.labels import ClassifierType
from mrp_parsers.tupa.actions import ActionSpace
from mrp_parsers.tupa.features import COLUMNS, FeatureType
from mrp_parsers.tupa.state import SOURCE_GAP, UNANCHORED
from mrp_suite.neural.layers import forward_with_row_padding
from mrp_suite.neural.parser import RowKeys

# As features, all rarer labels, properties and attributes share the last embedding, as do higher counts.
MAX_EMBEDDED_VALUES = 250
MAX_EMBEDDED_COUNT = 8


def _get_column_indices(feature_type: FeatureType) -> list[int]:
    return [index for index, column in enumerate(COLUMNS) if column is feature_type]


def _get_categories(actions: ActionSpace) -> dict[FeatureType, tuple[int, Sequence[Hashable]]]:
    """Return the first id and the value names of each categorical feature type."""

    def get_values(classifier_type: ClassifierType) -> tuple[int, list[str]]:
        action_range = actions.ranges[classifier_type]
        return action_range.start, list(map(actions.get_name, action_range[:MAX_EMBEDDED_VALUES]))

    return {
        FeatureType.COUNT: (1, range(MAX_EMBEDDED_COUNT)),
        FeatureType.KIND: (1, range(UNANCHORED)),
        FeatureType.GAP: (1, range(SOURCE_GAP)),
        FeatureType.LABEL: get_values(ClassifierType.LABEL),
        FeatureType.PROPERTY: get_values(ClassifierType.PROPERTY),
        FeatureType.ATTRIBUTE: get_values(ClassifierType.ATTRIBUTE),
        FeatureType.EDGE_LABEL: (1, actions.edge_labels),
        FeatureType.ACTION: (1, list(map(actions.get_name, actions.ranges[ClassifierType.TRANSITION]))),
    }


class PrecomputedTables(NamedTuple):
    """The contribution of each terminal and each category to the hidden vector, for each of its columns."""

    terminals: Tensor  # (batch_size * padded_length * terminal_column_count, hidden_size)
    categories: Tensor  # (sum over categorical columns of their value counts, hidden_size)
    #: `seq_len + 1`, for the null terminal.
    padded_length: int


class StateEncoder(nn.Module):
    """A linear layer over the concatenation of all state features.

    The contribution of each token and each category is precomputed once per batch (Chen and Manning 2014),
    so that a state costs only a sum of rows.
    """

    terminal_columns: Tensor
    numeric_columns: Tensor
    category_columns: Tensor
    #: (category_column_count, 3): the id offset, the highest index and the first table row of each column.
    category_layout: Tensor

    def __init__(self, actions: ActionSpace, token_size: int, embedding_size: int, hidden_size: int) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        self.categories = _get_categories(actions)
        self.embeddings, self.projections = nn.ParameterDict(), nn.ParameterDict()
        category_columns: list[int] = []
        category_layout: list[tuple[int, int, int]] = []
        row_count = 0
        for feature_type, (first_id, names) in self.categories.items():
            key, columns = feature_type.name, _get_column_indices(feature_type)
            self.embeddings[key] = nn.init.xavier_uniform_(torch.empty(len(names) + 1, embedding_size))
            self.projections[key] = torch.randn(len(columns), embedding_size, hidden_size) / embedding_size
            for column in columns:
                category_columns.append(column)
                category_layout.append((first_id - 1, len(names), row_count))
                row_count += len(names) + 1
        for name, values in (
            ("terminal_columns", _get_column_indices(FeatureType.TERMINAL)),
            ("numeric_columns", _get_column_indices(FeatureType.NUMBER)),
            ("category_columns", category_columns),
            ("category_layout", category_layout),
        ):
            self.register_buffer(name, torch.tensor(values), persistent=False)
        self.null_terminal = nn.Parameter(torch.zeros(token_size))
        self.terminal_projection = nn.Linear(token_size, len(self.terminal_columns) * hidden_size, bias=False)
        self.numeric_projection = nn.Linear(2 * len(self.numeric_columns), hidden_size)

    def get_row_keys(self, prefix: str) -> RowKeys:
        """Return the entries for `Parser.get_row_keys`; `prefix` is this module's path in the parser."""
        return {
            f"{prefix}.embeddings.{feature_type.name}": [(), *names]
            for feature_type, (_, names) in self.categories.items()
        }

    def precompute_tables(self, token_states: Tensor) -> PrecomputedTables:
        """Compute the tables of a batch; `token_states` is (batch_size, seq_len, token_size)."""
        null_terminals = self.null_terminal.to(token_states.dtype).expand(len(token_states), 1, -1)
        terminals = self.terminal_projection(torch.cat([null_terminals, token_states], 1))
        categories = [
            (self.embeddings[feature_type.name] @ self.projections[feature_type.name]).flatten(0, 1)
            for feature_type in self.categories
        ]
        return PrecomputedTables(
            terminals.view(-1, self.hidden_size).float(), torch.cat(categories).float(), terminals.shape[1]
        )

    def forward(self, tables: PrecomputedTables, sentence_indices: Tensor, features: Tensor) -> Tensor:
        """Encode a batch of states.

        Args:
            tables: The result of `precompute_tables`.
            sentence_indices: The sentence of each state, (state_count,).
            features: (state_count, len(COLUMNS)).

        Returns:
            (state_count, hidden_size).
        """
        column_count = len(self.terminal_columns)
        terminals = features[:, self.terminal_columns] + sentence_indices[:, None] * tables.padded_length
        terminal_rows = terminals * column_count + torch.arange(column_count, device=features.device)
        id_offsets, max_indices, first_rows = self.category_layout.T
        categories = (features[:, self.category_columns] - id_offsets).clamp(min=0).minimum(max_indices)
        numeric = features[:, self.numeric_columns].float()
        numeric = torch.cat([numeric.log1p(), numeric.sign()], -1)
        hidden = forward_with_row_padding(self.numeric_projection, numeric)
        hidden = hidden + functional.embedding_bag(terminal_rows, tables.terminals, mode="sum")
        return hidden + functional.embedding_bag(categories + first_rows, tables.categories, mode="sum")
