"""CPU inference for BERT, RoBERTa and XLM-R, without padding and without importing Transformers.

A masked softmax sums in an order that depends on the padded length. The difference is in the last bits of
a float32, but int8 rounding amplifies it until it changes graphs. Here attention sees no padding.
"""

from collections.abc import Mapping, Sequence
from itertools import chain, groupby
from typing import Any

import msgspec
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

#: In these, a layer's output does not depend on whether it is the last, and int8 has been benchmarked.
BERT_MODEL_TYPES = frozenset({"bert", "roberta", "xlm-roberta"})


class BertConfig(msgspec.Struct, frozen=True):
    """The fields of a Transformers config that `BertModel` reads."""

    model_type: str
    vocab_size: int
    type_vocab_size: int
    max_position_embeddings: int
    hidden_size: int
    intermediate_size: int
    num_hidden_layers: int
    num_attention_heads: int
    layer_norm_eps: float
    pad_token_id: int | None

    @classmethod
    def from_transformers(cls, config: Any) -> BertConfig | None:
        """Convert `config`; return None if `BertModel` does not implement its architecture."""
        if config.model_type not in BERT_MODEL_TYPES or config.hidden_act != "gelu" or config.is_decoder:
            return None
        return msgspec.convert(config, cls, from_attributes=True)


class _SkipInitialization(TorchFunctionMode):
    """Disables `nn.init`, which on the meta device imports SymPy and torch._dynamo and so takes a second."""

    def __torch_function__(
        self, function: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if getattr(function, "__module__", None) == nn.init.__name__:
            return None
        return function(*args, **kwargs or {})


class _ResidualProjection(nn.Module):
    def __init__(self, input_size: int, config: BertConfig) -> None:
        super().__init__()
        self.dense = nn.Linear(input_size, config.hidden_size)
        self.LayerNorm = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)

    def forward(self, inputs: Tensor, residual: Tensor) -> Tensor:
        outputs: Tensor = self.LayerNorm(self.dense(inputs).add_(residual))
        return outputs


class _Layer(nn.Module):
    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        size, self.num_heads = config.hidden_size, config.num_attention_heads
        projections = nn.ModuleDict({name: nn.Linear(size, size) for name in ("query", "key", "value")})
        self.attention = nn.ModuleDict({"self": projections, "output": _ResidualProjection(size, config)})
        self.intermediate = nn.ModuleDict({"dense": nn.Linear(size, config.intermediate_size)})
        self.output = _ResidualProjection(config.intermediate_size, config)

    def forward(self, hidden: Tensor, groups: Sequence[tuple[int, int]]) -> Tensor:
        """Map (subwords, width) to the same shape; `groups` has (window count, length) for each run."""
        sizes = [count * length for count, length in groups]
        projected = [projection(hidden).split(sizes) for projection in self.attention["self"].children()]
        contexts = []
        for (count, length), *inputs in zip(groups, *projected, strict=True):
            query, key, value = (
                rows.view(count, length, self.num_heads, -1).transpose(1, 2) for rows in inputs
            )
            context = functional.scaled_dot_product_attention(query, key, value, scale=key.shape[-1] ** -0.5)
            contexts.append(context.transpose(1, 2).reshape(count * length, -1))
        hidden = self.attention["output"](torch.cat(contexts), hidden)
        outputs: Tensor = self.output(functional.gelu(self.intermediate["dense"](hidden)), hidden)
        return outputs


class BertModel(nn.Module):
    """The lowest `layer_count` layers of a model, on the meta device until `load_weights`.

    The parameters have the names and the order of Transformers' classes, on which saved adapters depend.
    """

    def __init__(self, config: BertConfig, layer_count: int) -> None:
        super().__init__()
        self.config = config
        table_sizes = {
            "word_embeddings": config.vocab_size,
            "position_embeddings": config.max_position_embeddings,
            "token_type_embeddings": config.type_vocab_size,
        }
        with torch.device("meta"), _SkipInitialization():
            self.embeddings = nn.ModuleDict(
                {name: nn.Embedding(size, config.hidden_size) for name, size in table_sizes.items()}
            )
            self.embeddings["LayerNorm"] = nn.LayerNorm(config.hidden_size, config.layer_norm_eps)
            self.encoder = nn.ModuleDict({"layer": nn.ModuleList(_Layer(config) for _ in range(layer_count))})

    def load_weights(self, weights: Mapping[str, Tensor]) -> None:
        """Take each parameter from `weights` without a copy, and freeze it. Other entries are ignored."""
        self.load_state_dict({name: weights[name] for name in self.state_dict()}, assign=True)
        self.requires_grad_(False)

    def forward(self, windows: Sequence[Sequence[int]]) -> list[Tensor]:
        """Return the embeddings and each layer's output for the concatenated `windows`, (subwords, width)."""
        embeddings, ids = self.embeddings, torch.tensor(list(chain.from_iterable(windows)))
        positions = torch.tensor(
            [position for window in windows for position in self._list_positions(window)]
        )
        hidden = embeddings["word_embeddings"](ids) + embeddings["token_type_embeddings"](ids.new_zeros(1))
        states = [embeddings["LayerNorm"](hidden + embeddings["position_embeddings"](positions))]
        groups = [(len(list(group)), length) for length, group in groupby(map(len, windows))]
        for layer in self.encoder["layer"].children():
            states.append(layer(states[-1], groups))
        return states

    def _list_positions(self, window: Sequence[int]) -> Sequence[int]:
        if self.config.model_type == "bert":
            return range(len(window))
        # RoBERTa counts from the padding id plus one, and gives that id a position of its own.
        padding_id = self.config.pad_token_id or 0
        counter = iter(range(padding_id + 1, padding_id + 1 + len(window)))
        return [padding_id if subword_id == padding_id else next(counter) for subword_id in window]
