"""The tokens, nodes and gold graphs of a batch as tensors.

In shapes, `seq_len` includes the root position, `node_count` is the number of nodes in the whole batch,
and `max_nodes` is the largest number of nodes in one sentence.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mrp_parsers.graph_based.vocabulary import IndexedGraph


class SentenceFeatures(NamedTuple):
    """The inputs for one sentence other than the encoder's word vectors."""

    #: (token_count, feature_count).
    token_ids: np.ndarray
    #: Whether it is a training sentence that matches the setting `other_conventions`.
    has_other_conventions: bool = False


class TokenBatch(NamedTuple):
    """The contextualized tokens of a batch."""

    hidden: Tensor  # (batch_size, seq_len, hidden_size)
    lemma_ids: Tensor  # (batch_size, seq_len)
    mask: Tensor  # (batch_size, seq_len)


class NodeBatch(NamedTuple):
    """The nodes of a batch, sorted by sentence, token position and slot."""

    sentence_indices: Tensor  # (node_count,)
    token_positions: Tensor  # (node_count,)
    class_ids: Tensor  # (node_count,)
    #: (node_count,): the index of each node among the nodes at its token position.
    slot_indices: Tensor
    #: (node_count,): the index of each node among the nodes of its sentence.
    local_indices: Tensor
    #: (batch_size, max_nodes): false at padding.
    mask: Tensor

    @classmethod
    def from_positions(
        cls, sentence_indices: Tensor, token_positions: Tensor, class_ids: Tensor
    ) -> NodeBatch:
        """Derive the other fields from three sorted (node_count,) tensors. Every sentence needs a node."""
        device = token_positions.device
        rows = torch.arange(len(token_positions), device=device)
        flat_indices = sentence_indices * (token_positions.max() + 1) + token_positions
        node_counts = torch.bincount(sentence_indices)
        mask = torch.arange(int(node_counts.max()), device=device) < node_counts[:, None]
        slot_indices = rows - torch.searchsorted(flat_indices, flat_indices)
        local_indices = rows - torch.searchsorted(sentence_indices, sentence_indices)
        return cls(sentence_indices, token_positions, class_ids, slot_indices, local_indices, mask)

    @property
    def _padded_indices(self) -> Tensor:
        return self.sentence_indices * self.mask.shape[1] + self.local_indices

    def pad_nodes(self, values: Tensor) -> Tensor:
        """Convert (node_count, ...) to (batch_size, max_nodes, ...), padded with zeros."""
        padded = values.new_zeros(self.mask.numel(), *values.shape[1:])
        return padded.index_copy(0, self._padded_indices, values).view(*self.mask.shape, *values.shape[1:])

    def unpad_nodes(self, padded: Tensor) -> Tensor:
        """Convert (batch_size, max_nodes, ...) to (node_count, ...)."""
        return padded.flatten(0, 1).index_select(0, self._padded_indices)

    def gather_tokens(self, token_values: Tensor) -> Tensor:
        """Select each node's token from (batch_size, seq_len, ...), giving (node_count, ...)."""
        flat_indices = self.sentence_indices * token_values.shape[1] + self.token_positions
        return token_values.flatten(0, 1).index_select(0, flat_indices)

    def get_pair_indices(self, sources: Tensor, targets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Convert the node rows of edges to indices into (batch_size, max_nodes, max_nodes)."""
        return self.sentence_indices[sources], self.local_indices[sources], self.local_indices[targets]


class GoldBatch(NamedTuple):
    """The fields of `IndexedGraph` for a batch, transposed. Node indices are rows of `nodes`."""

    nodes: NodeBatch
    anchors: Tensor  # (2, anchor_count)
    properties: Tensor  # (2, property_count)
    edges: Tensor  # (3, edge_count)
    tops: Tensor  # (top_count,)

    @classmethod
    def from_graphs(cls, graphs: Sequence[IndexedGraph], device: torch.device) -> GoldBatch:
        """Collate `graphs` on `device`."""
        node_counts = [len(graph.token_positions) for graph in graphs]
        node_offsets = np.cumsum([0, *node_counts[:-1]])

        def collate_field(field: str, column_count: int, node_column_count: int) -> Tensor:
            tables = [getattr(graph, field) for graph in graphs]
            rows = np.array([row for table in tables for row in table], np.int64).reshape(-1, column_count)
            rows[:, :node_column_count] += node_offsets.repeat(list(map(len, tables)))[:, None]
            return torch.from_numpy(rows.T.copy()).to(device)

        nodes = NodeBatch.from_positions(
            torch.from_numpy(np.arange(len(graphs)).repeat(node_counts)).to(device),
            collate_field("token_positions", 1, 0)[0],
            collate_field("class_ids", 1, 0)[0],
        )
        return cls(
            nodes,
            collate_field("anchors", 2, 1),
            collate_field("properties", 2, 1),
            collate_field("edges", 3, 2),
            collate_field("tops", 1, 1)[0],
        )
