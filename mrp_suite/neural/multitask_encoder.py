"""The self-attention layers that the tasks of a multitask model share (Arviv et al. 2020, section 5)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mrp_suite.config.schema import SharedConfig
from mrp_suite.errors import ConfigError
from mrp_suite.neural.layers import Dropout, compute_sinusoidal_encoding
from mrp_suite.neural.transformer import TransformerEncoderLayer


class SelfAttentionEncoder(nn.Module):
    """A Transformer encoder over word vectors, with sinusoidal position encodings."""

    def __init__(self, input_size: int, settings: SharedConfig) -> None:
        super().__init__()
        self.input_projection = nn.Sequential(Dropout(settings.dropout), nn.Linear(input_size, settings.size))
        self.layers = nn.ModuleList(
            TransformerEncoderLayer(
                settings.size,
                settings.feedforward_size,
                settings.heads,
                settings.dropout,
                fused_qkv=True,
                activation_dropout=settings.dropout,
                output_dropout=0.0,
            )
            for _ in range(settings.layers)
        )
        self.output_norm = nn.LayerNorm(settings.size)
        if settings.keep_input:
            # An untrained output would only add noise to the pretrained vectors, so it is initially zero.
            nn.init.zeros_(self.output_norm.weight)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """Encode a batch of sentences.

        Args:
            inputs: (batch_size, max_length, input_size).
            mask: (batch_size, max_length), false at padding.

        Returns:
            (batch_size, max_length, settings.size).
        """
        hidden = self.input_projection(inputs)
        hidden = hidden + compute_sinusoidal_encoding(hidden.shape[1], hidden.shape[2], hidden.device)
        for layer in self.layers:
            hidden = layer(hidden, mask[:, None, None])
        outputs: Tensor = self.output_norm(hidden)
        return outputs


class MultitaskEncoder(nn.Module):
    """One encoder for all tasks, with either a task embedding as input or a second encoder for each task."""

    def __init__(self, settings: SharedConfig, task_names: Sequence[str], input_size: int) -> None:
        super().__init__()
        if settings.size % settings.heads:
            raise ConfigError(
                f"model.shared: size ({settings.size}) must be a multiple of heads ({settings.heads})"
            )
        self.task_names = list(task_names)
        embeds_task = settings.type == "task_embedding"
        embedding_size = settings.task_embedding_size if embeds_task else 0
        self.task_embedding = nn.Embedding(len(task_names), embedding_size) if embeds_task else None
        self.shared_encoder = SelfAttentionEncoder(input_size + embedding_size, settings)
        self.task_encoders = nn.ModuleList(
            SelfAttentionEncoder(input_size, settings) for _ in task_names if not embeds_task
        )
        self.keep_input = settings.keep_input
        self.output_size = settings.size * (1 if embeds_task else 2) + input_size * settings.keep_input

    def forward(self, inputs: Tensor, lengths: Tensor, task_name: str) -> Tensor:
        """Encode a batch of sentences for one task.

        Args:
            inputs: (batch_size, max_length, input_size), padded on the right.
            lengths: (batch_size,).
            task_name: One of `task_names`.

        Returns:
            (batch_size, max_length, output_size).
        """
        task_index = self.task_names.index(task_name)
        mask = torch.arange(inputs.shape[1], device=inputs.device) < lengths[:, None]
        if self.task_embedding is None:
            outputs = [self.shared_encoder(inputs, mask), self.task_encoders[task_index](inputs, mask)]
        else:
            embedding = self.task_embedding.weight[task_index].expand(*inputs.shape[:2], -1)
            outputs = [self.shared_encoder(torch.cat([inputs, embedding], -1), mask)]
        return torch.cat([inputs, *outputs] if self.keep_input else outputs, -1)
