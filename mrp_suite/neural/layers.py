"""Layers that parsers share."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Dropout with 16 random bits per element. On a CPU, `nn.Dropout` costs more than the adjacent layers."""

    def __init__(self, probability: float) -> None:
        super().__init__()
        self.probability = probability

    def forward(self, inputs: Tensor) -> Tensor:
        """In training mode, zero each element with `probability` and rescale the others."""
        if not self.training or not self.probability:
            return inputs
        random_bits = torch.empty((inputs.numel() + 3) // 4, dtype=torch.int64, device=inputs.device)
        noise = random_bits.random_(-(2**63), None).view(torch.int16)[: inputs.numel()].view(inputs.shape)
        keep_mask = noise >= min(int(self.probability * 2**16) - 2**15, 2**15 - 1)
        return inputs * keep_mask.to(inputs.dtype).div_(1 - self.probability)


def forward_with_row_padding(module: nn.Module, inputs: Tensor) -> Tensor:
    """Compute `module(inputs)`; in training mode, pad the row count to one of a few sizes first.

    In bfloat16 a CPU compiles a kernel for every new shape, which can take longer than running it.

    Args:
        module: Transforms each row independently.
        inputs: (row_count, input_size).

    Returns:
        (row_count, output_size).
    """
    row_count = len(inputs)
    multiple = max(8, 1 << max(row_count.bit_length() - 4, 0))
    if module.training:
        inputs = nn.functional.pad(inputs, (0, 0, 0, -row_count % multiple))
    outputs: Tensor = module(inputs)
    return outputs[:row_count]


def build_mlp(input_size: int, hidden_size: int, num_layers: int, dropout: float) -> nn.Sequential:
    """Build `num_layers` linear layers with `hidden_size` outputs, each followed by GELU and dropout."""
    mlp = nn.Sequential()
    for index in range(num_layers):
        mlp.extend(
            [nn.Linear(hidden_size if index else input_size, hidden_size), nn.GELU(), Dropout(dropout)]
        )
    return mlp


def compute_sinusoidal_encoding(length: int, size: int, device: torch.device) -> Tensor:
    """Return sinusoidal position encodings, (length, size)."""
    frequencies = 1e-4 ** (torch.arange(0, size, 2, device=device) / size)
    angles = torch.arange(length, device=device)[:, None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], -1)[:, :size]


def run_lstm(lstm: nn.Module, inputs: Tensor) -> Tensor:
    """Return the output sequence of `lstm`, computed in float32 on a GPU.

    Autocast runs cuDNN's LSTMs in float16 even if bfloat16 is requested, and small gradients underflow.
    """
    with torch.autocast("cuda", enabled=False) if inputs.is_cuda else nullcontext():
        outputs: Tensor = lstm(inputs.float() if inputs.is_cuda else inputs)[0]
    return outputs


class BiLSTM(nn.Module):
    """A bidirectional LSTM over padded sequences, with dropout after each layer.

    Each sequence is reversed within its length. This keeps padding out of the result, and lets both
    directions use the fused kernels that packed sequences cannot.
    """

    def __init__(self, input_size: int, hidden_size: int, num_layers: int, dropout: float) -> None:
        super().__init__()
        self.output_size = 2 * hidden_size
        sizes = [input_size] + [self.output_size] * (num_layers - 1)
        self.forward_layers = nn.ModuleList(nn.LSTM(size, hidden_size, batch_first=True) for size in sizes)
        self.backward_layers = nn.ModuleList(nn.LSTM(size, hidden_size, batch_first=True) for size in sizes)
        self.dropout = Dropout(dropout)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """Encode a batch of sequences.

        Args:
            inputs: (batch_size, max_length, input_size), padded on the right.
            lengths: (batch_size,).

        Returns:
            (batch_size, max_length, output_size).
        """
        batch_size, max_length, _ = inputs.shape
        positions = (lengths[:, None] - 1 - torch.arange(max_length, device=inputs.device)) % max_length
        offsets = max_length * torch.arange(batch_size, device=inputs.device)[:, None]
        reversed_indices = (positions + offsets).flatten()

        def reverse_sequences(tensor: Tensor) -> Tensor:
            return tensor.flatten(0, 1).index_select(0, reversed_indices).view(batch_size, max_length, -1)

        for forward_layer, backward_layer in zip(self.forward_layers, self.backward_layers, strict=True):
            forward_outputs = run_lstm(forward_layer, inputs)
            backward_outputs = reverse_sequences(run_lstm(backward_layer, reverse_sequences(inputs)))
            inputs = self.dropout(torch.cat([forward_outputs, backward_outputs], -1))
        return inputs


class ScalarMix(nn.Module):
    """A learned weighted sum of an encoder's layers.

    Each dimension is standardized first: in pretrained encoders, a few are a hundred times the others.
    """

    mean: Tensor
    scale: Tensor

    def __init__(self, num_layers: int, hidden_size: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(num_layers))
        self.register_buffer("mean", torch.zeros(num_layers, hidden_size))
        self.register_buffer("scale", torch.ones(num_layers, hidden_size))

    def calibrate(self, sample: Tensor) -> None:
        """Set the standardization statistics from training vectors, (tokens, num_layers, hidden_size)."""
        std, mean = torch.std_mean(sample.float(), 0, correction=0)
        self.mean.copy_(mean)
        self.scale.copy_(1 / (std + 0.1 * std.median() + 1e-6))

    def forward(self, inputs: Tensor) -> Tensor:
        """Map (batch_size, max_length, num_layers, hidden_size) to (batch_size, max_length, hidden_size)."""
        factors = self.weights.softmax(0)[:, None] * self.scale
        outputs = -(self.mean * factors).sum(0)
        # One layer at a time, to avoid an intermediate tensor `num_layers` times the size of the result.
        for layer, factor in zip(inputs.unbind(-2), factors, strict=True):
            outputs = torch.addcmul(outputs, layer, factor)
        return outputs
