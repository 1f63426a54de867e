"""The stack LSTM (Dyer et al. 2015), batched over all versions of many stacks.

A cell is a row (parent cell, input row, depth). Cell ids count from 1; 0 is the empty stack.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mrp_suite.neural.layers import forward_with_row_padding, run_lstm


class GrowableTensor:
    """A tensor with amortized appends along dimension 0. Rows of `data` from `size` on are uninitialized."""

    def __init__(self, initial_rows: Tensor) -> None:
        self.data, self.size = initial_rows, len(initial_rows)

    def allocate_rows(self, row_count: int) -> slice:
        """Reserve `row_count` more rows, which may reallocate `data`, and return their slice."""
        start, self.size = self.size, self.size + row_count
        if self.size > len(self.data):
            old_data, self.data = self.data, self.data.new_empty(4 * self.size, *self.data.shape[1:])
            self.data[:start] = old_data[:start]
        return slice(start, self.size)

    def append_rows(self, rows: Tensor) -> None:
        """Copy `rows` to the end."""
        destination = self.allocate_rows(len(rows))
        self.data[destination] = rows


class _SharedLinear(nn.Module):
    """A linear layer over the parameters of another module."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.weight_and_bias = (weight, bias)

    def forward(self, inputs: Tensor) -> Tensor:
        return functional.linear(inputs, *self.weight_and_bias)


def _apply_gates(gates: Tensor, cell_state: Tensor) -> tuple[Tensor, Tensor]:
    """Return the next hidden state and cell state of an LSTM."""
    input_gate, forget_gate, cell_gate, output_gate = gates.chunk(4, -1)
    cell_state = torch.addcmul(forget_gate.sigmoid() * cell_state, input_gate.sigmoid(), cell_gate.tanh())
    return output_gate.sigmoid() * cell_state.tanh(), cell_state


class StackLSTM(nn.Module):
    """An LSTM that encodes sequences, whole cell trees or growing ones. The empty stack encodes as zero."""

    def __init__(self, input_size: int, hidden_size: int, num_layers: int) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        self.lstm = nn.LSTM(input_size, hidden_size, num_layers, batch_first=True)

    def encode_sequences(self, inputs: Tensor) -> Tensor:
        """Map push-only stacks, (batch_size, depth, input_size), to (batch_size, depth + 1, hidden_size)."""
        return functional.pad(run_lstm(self.lstm, inputs), (0, 0, 1, 0))

    def encode_tree(self, inputs: Tensor, cells: np.ndarray) -> Tensor:
        """Encode a whole tree, with one step per level.

        Args:
            inputs: (input_count, input_size).
            cells: (cell_count, 3).

        Returns:
            (cell_count + 1, hidden_size), indexed by cell id.
        """
        if not len(cells):
            return inputs.new_zeros(1, self.hidden_size, dtype=torch.float)
        order = np.argsort(cells[:, 2], kind="stable")
        parent_ids, input_rows, depths = cells[order].T
        sorted_indices = np.zeros(len(cells) + 1, np.int64)  # by cell id
        sorted_indices[order + 1] = np.arange(1, len(cells) + 1)
        level_sizes = np.bincount(depths).tolist()
        # Each level indexes only the previous level, so that no gradient is as large as the whole tree.
        parent_indices = sorted_indices[parent_ids] - np.cumsum([0, 1, *level_sizes])[depths]
        parents_by_level = torch.as_tensor(parent_indices, device=inputs.device).split(level_sizes)
        layer_inputs = inputs.index_select(0, torch.as_tensor(input_rows, device=inputs.device))
        for weight_ih, weight_hh, bias_ih, bias_hh in self.lstm.all_weights:
            gates = forward_with_row_padding(
                _SharedLinear(weight_ih, bias_ih + bias_hh), layer_inputs
            ).float()
            hidden = cell_state = gates.new_zeros(1, self.hidden_size)
            outputs = []
            # Levels are small and vary in size, so float32 is faster than bfloat16.
            with torch.autocast(inputs.device.type, enabled=False):
                for level_gates, parents in zip(gates.split(level_sizes), parents_by_level, strict=True):
                    level_gates = torch.addmm(level_gates, hidden.index_select(0, parents), weight_hh.T)
                    hidden, cell_state = _apply_gates(level_gates, cell_state.index_select(0, parents))
                    outputs.append(hidden)
            layer_inputs = torch.cat(outputs)
        padded = functional.pad(layer_inputs, (0, 0, 1, 0))
        return padded.index_select(0, torch.as_tensor(sorted_indices, device=inputs.device))

    def create_cache(self, like: Tensor) -> GrowableTensor:
        """Create the cache for `extend_tree`, with the dtype and device of `like`.

        It holds each cell's hidden state and cell state: (cell_count + 1, num_layers, 2, hidden_size).
        """
        return GrowableTensor(like.new_zeros(1, self.lstm.num_layers, 2, self.hidden_size))

    def extend_tree(self, cache: GrowableTensor, inputs: Tensor, cells: np.ndarray) -> Tensor:
        """Encode new cells and add them to `cache`. This does not support gradients.

        Args:
            cache: The states of the earlier cells.
            inputs: (input_count, input_size).
            cells: (new_cell_count, 3).

        Returns:
            The outputs of all cells, (capacity, hidden_size), indexed by cell id.
        """
        first_id = cache.allocate_rows(len(cells)).start
        levels: list[int] = []  # the number of each cell's ancestors that are also new
        for parent_id in cells[:, 0].tolist():
            levels.append(levels[parent_id - first_id] + 1 if parent_id >= first_id else 0)
        level_array, cell_rows = np.array(levels), torch.as_tensor(cells, device=inputs.device)
        for level in range(max(levels, default=-1) + 1):
            indices = torch.as_tensor(np.flatnonzero(level_array == level), device=inputs.device)
            hidden, parent_states = inputs[cell_rows[indices, 1]], cache.data[cell_rows[indices, 0]]
            new_states = []
            for layer, (weight_ih, weight_hh, bias_ih, bias_hh) in enumerate(self.lstm.all_weights):
                gates = functional.linear(hidden, weight_ih, bias_ih)
                gates += functional.linear(parent_states[:, layer, 0], weight_hh, bias_hh)
                hidden, cell_state = _apply_gates(gates, parent_states[:, layer, 1])
                new_states += [hidden, cell_state]
            cache.data[indices + first_id] = torch.stack(new_states, 1).view(parent_states.shape)
        return cache.data[:, -1, 0]
