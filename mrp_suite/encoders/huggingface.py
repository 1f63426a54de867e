"""The `huggingface` encoder plugin."""

from collections.abc import Sequence
from copy import deepcopy
from functools import cached_property
from itertools import chain, groupby
from pathlib import Path
from shutil import copymode
from typing import Annotated, Any, Literal, Self, override

import msgspec
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
lazy import transformers

from mrp_suite.config import Section, Settings
from mrp_suite.config.schema import EncoderPrecision
from mrp_suite.encoders.adapters import LowRankAdapters
from mrp_suite.encoders.bert import BERT_MODEL_TYPES, BertConfig, BertModel
from mrp_suite.encoders.pretrained import PretrainedLoader, get_position_count, suppress_logging
from mrp_suite.encoders.quantization import quantize_linear_layers, supports_int8
from mrp_suite.encoders.snapshots import EncoderDescription, Snapshot
from mrp_suite.encoders.subwords import SubwordTokenizer, build_subword_windows
from mrp_suite.errors import ConfigError, ModelError
from mrp_suite.graph import Token
from mrp_suite.neural.encoder import Encoder, get_forms_with_whitespace
from mrp_suite.runtime.batching import batch_by_token_count
from mrp_suite.runtime.devices import autocast, choose_dtype

# On a CPU, small batches stay in the processor's cache; a GPU needs large ones to hide its launch latency.
CPU_SUBWORDS_PER_BATCH = 1024
GPU_SUBWORDS_PER_BATCH = 32768
# These have an encoder-only class, whose checkpoints `AutoModel` would load with a random decoder.
_T5_MODEL_TYPES = {"t5", "mt5", "umt5"}


class HuggingFaceSettings(Settings, frozen=True):
    """The keys of `model.encoder`."""

    #: A repository on the hub, or a directory.
    model_name: str
    revision: str | None = None
    #: 0 is the embeddings and -1 the last layer.
    layers: Annotated[list[int], msgspec.Meta(min_length=1)] | Literal["all"] = msgspec.field(
        default_factory=lambda: [-4, -3, -2, -1]
    )
    #: `mix` learns a weight for each layer.
    layer_pooling: Literal["mix", "mean"] = "mix"
    #: How the vectors of a word's subwords are combined.
    piece_pooling: Literal["mean", "sum", "first", "last"] = "mean"
    #: The maximum number of subwords in a window. The windows of a longer sentence overlap by a quarter.
    max_length: Annotated[int, msgspec.Meta(ge=16)] = 512
    train_parameters: bool = False
    #: Fine-tune low-rank adapters of this rank instead of all parameters; 0 for none.
    #: Unset, it is not serialized, so that the config digests in existing experiment directories stay valid.
    adapter_rank: Annotated[int, msgspec.Meta(ge=0)] | msgspec.UnsetType = msgspec.UNSET
    precision: EncoderPrecision = "auto"
    #: Set in a saved model that contains the encoder's files.
    bundled: bool = False


class HuggingFaceEncoder(Encoder):
    """Word vectors from a pretrained Transformer. If it is frozen, its weights are loaded on first use."""

    settings_type = HuggingFaceSettings
    #: An empty buffer that tracks the device, because the frozen model is not a submodule.
    device_marker: Tensor

    def __init__(self, settings: HuggingFaceSettings, directory: Path | None = None) -> None:
        super().__init__()
        self.settings = settings
        self.trainable = settings.train_parameters or bool(settings.adapter_rank)
        if settings.bundled and directory is None:
            raise ConfigError(
                "model.encoder.bundled is only for saved models; start from one with initialize_from"
            )
        if settings.train_parameters and settings.adapter_rank:
            raise ConfigError(
                f"model.encoder: adapter_rank={settings.adapter_rank} conflicts with train_parameters=true"
            )
        if settings.precision == "int8" and settings.train_parameters:
            raise ConfigError("model.encoder.precision: an encoder in int8 cannot be fine-tuned")
        source = str(directory) if settings.bundled else settings.model_name
        self.loader = PretrainedLoader(settings.model_name, source, settings.revision)
        snapshot = self._find_snapshot()
        self._description = snapshot.read_description() if snapshot else None
        config = self._description.config if self._description else self.config
        #: None if `BertModel` does not implement the architecture.
        self._bert_config = config if self._description else BertConfig.from_transformers(config)
        self._model_type, self._position_count = config.model_type, get_position_count(config)
        layer_count = config.num_hidden_layers + 1
        layers = range(layer_count) if settings.layers == "all" else settings.layers
        if not all(-layer_count <= layer < layer_count for layer in layers):
            raise ConfigError(
                f"model.encoder.layers: {settings.model_name} has the layers 0 to {layer_count - 1}, "
                f"got {layers}"
            )
        self.layer_indices = [layer % layer_count for layer in layers]
        self.layers = len(layers) if settings.layer_pooling == "mix" else 1
        self.width = config.hidden_size
        self.register_buffer("device_marker", torch.empty(0), persistent=False)
        self.adapters = self._build_adapters() if settings.adapter_rank else None
        if self.adapters is not None:
            self.register_load_state_dict_post_hook(lambda encoder, _: encoder.release())
        elif self.trainable:
            # A saved model has the fine-tuned weights in its state dict, and only the config in `directory`.
            with suppress_logging(), self.loader.translate_load_errors():
                self.fine_tuned_model = (
                    self._auto_class.from_config(self.config, dtype=torch.float32, trust_remote_code=False)
                    if settings.bundled
                    else self.loader.load_model(self._auto_class, dtype=torch.float32)
                )

    @cached_property
    def config(self) -> Any:
        """The config object of Transformers."""
        return self.loader.load_config()

    def _find_snapshot(self) -> Snapshot | None:
        loader = self.loader
        return (
            None if loader.is_local or not loader.revision else Snapshot.find(loader.source, loader.revision)
        )

    @property
    def _auto_class(self) -> Any:
        # The state dict of a fine-tuned encoder-decoder includes the decoder's weights.
        keeps_decoder = self.settings.train_parameters and self.config.is_encoder_decoder
        if self.config.model_type in _T5_MODEL_TYPES and not keeps_decoder:
            return transformers.AutoModelForTextEncoding
        return transformers.AutoModel

    @cached_property
    def _tokenizer(self) -> SubwordTokenizer:
        if self._description:
            return SubwordTokenizer.deserialize(self._description.tokenizer)
        return SubwordTokenizer.from_transformers(self.loader.load_fast_tokenizer())

    @property
    def _layer_count(self) -> int:
        """The number of layers up to the highest selected one."""
        return max(1, *self.layer_indices)

    @property
    def _depth_options(self) -> dict[str, Any]:
        """Config overrides with which the layers above the highest selected one are not loaded."""
        if self._model_type in BERT_MODEL_TYPES:
            return {"num_hidden_layers": self._layer_count}
        return {}

    def _build_adapters(self) -> LowRankAdapters:
        if self._bert_config:
            return LowRankAdapters(
                BertModel(self._bert_config, self._layer_count), self.settings.adapter_rank or 0
            )
        config = deepcopy(self.config)
        config.update(self._depth_options)
        with suppress_logging(), self.loader.translate_load_errors(), torch.device("meta"):
            model = self._auto_class.from_config(config, trust_remote_code=False)
        return LowRankAdapters(_get_encoder_module(model), self.settings.adapter_rank or 0)

    def _load_pretrained_model(self, **options: Any) -> Any:
        # Loading initializes unused weights at random, which must not shift a recovered run's dropout.
        with torch.random.fork_rng(devices=[], enabled=self.adapters is not None):
            model = self.loader.load_model(self._auto_class, **self._depth_options, **options)
        return _get_encoder_module(model).eval().requires_grad_(False)

    def _load_bert_model(self, config: BertConfig, dtype: torch.dtype) -> BertModel:
        model, snapshot = BertModel(config, self._layer_count), self._find_snapshot()
        weights = snapshot.read_weights() if snapshot and self._description else {}
        if not weights.keys() >= model.state_dict().keys():
            weights = self._load_pretrained_model(dtype=dtype).state_dict()
            description = (
                None if self.loader.is_local else EncoderDescription(config, self._tokenizer.serialize())
            )
            # Look again, because both of the above may have downloaded files.
            if description and (snapshot := self._find_snapshot()):
                snapshot.write_description(description)
        model.load_weights(weights)
        return model.to(dtype)

    # A cached property is not a submodule, so these two stay out of checkpoints and of training mode.
    @cached_property
    def _unadapted_model(self) -> Any:
        """The float32 weights to which the adapters are added in each training step."""
        return self._load_pretrained_model(dtype=torch.float32)

    @cached_property
    def _frozen_model(self) -> Any:
        """The model for inference, with any adapters merged."""
        dtype = torch.float32 if self._dtype is torch.int8 else self._dtype
        load_dtype = dtype if self.adapters is None else torch.float32
        if self._bert_config and self.device_marker.is_cpu:
            model = self._load_bert_model(self._bert_config, load_dtype)
        else:
            model = self._load_pretrained_model(dtype=load_dtype)
        if self.adapters is not None:
            self.adapters.merge_into(model.to(self.device_marker.device))
            model.to(dtype)
        if self._dtype is torch.int8:
            quantize_linear_layers(
                model, lambda: self._compute_hidden_states(model, self._build_calibration_ids().tolist())
            )
        return model

    def _get_frozen_model(self) -> Any:
        device = self.device_marker.device
        if isinstance(self._frozen_model, BertModel):
            if device.type == "cpu":
                return self._frozen_model
            self.release()  # the encoder has moved to a GPU
        return self._frozen_model.to(device)

    @override
    def train(self, mode: bool = True) -> Self:
        if self.adapters is not None:
            self.release()  # the merged weights are stale after training steps
        return super().train(mode)

    @property
    def _dtype(self) -> torch.dtype:
        """The compute dtype. `int8` falls back to `auto` on a device without int8 kernels."""
        precision, device = self.settings.precision, self.device_marker.device
        dtype = choose_dtype("auto" if precision == "int8" else precision, device)
        prefers_int8 = precision == "int8" or (
            precision == "auto" and dtype is torch.float32 and self._model_type in BERT_MODEL_TYPES
        )
        return torch.int8 if prefers_int8 and supports_int8(device) else dtype

    @property
    def _window_size(self) -> int:
        # RoBERTa's position ids start at 2.
        return int(
            min(self.settings.max_length, self._tokenizer.properties.max_length, self._position_count - 2)
        )

    def _build_calibration_ids(self) -> Tensor:
        """Return four windows of evenly spaced ids, which calibrate as well as text, for any language."""
        ids = (
            torch.linspace(0, min(self._tokenizer.backend.get_vocab_size(), 8000) - 1, 4 * 24)
            .long()
            .view(-1, 4)
            .T
        )
        special_ids = torch.tensor(self._tokenizer.encode_texts([""])[0].ids, dtype=torch.long).expand(4, -1)
        return torch.cat([special_ids[:, :1], ids, special_ids[:, 1:]], 1)[:, : self._window_size]

    @override
    def release(self) -> None:
        self.__dict__.pop("_frozen_model", None)

    @override
    def identity(self) -> str:
        version: object = self.loader.revision
        if self.loader.is_local:
            files = sorted(file for file in Path(self.loader.source).iterdir() if file.is_file())
            version = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        settings = self.settings
        pooling = (self.layer_indices, settings.layer_pooling, settings.piece_pooling, settings.max_length)
        return repr((settings.model_name, version, *pooling, self._dtype))

    @override
    def can_start_from(self, other: Encoder) -> bool:
        return (
            isinstance(other, HuggingFaceEncoder)
            and Path(self.settings.model_name).name == Path(other.settings.model_name).name
            and (self.layer_indices, self.layers) == (other.layer_indices, other.layers)
            and self.settings.piece_pooling == other.settings.piece_pooling
            and self.settings.train_parameters >= other.settings.train_parameters
            and other.settings.adapter_rank in (0, msgspec.UNSET, self.settings.adapter_rank)
        )

    @override
    def export(self, directory: Path) -> Section:
        is_fine_tuned = self.settings.train_parameters
        if not is_fine_tuned and not self.loader.is_local:
            return {"revision": self.loader.revision}
        with suppress_logging(), self.loader.translate_load_errors():
            self.loader.load_fast_tokenizer().save_pretrained(directory)
            config_or_model = self.config if is_fine_tuned else self.loader.load_model(self._auto_class)
            config_or_model.save_pretrained(directory)
        # safetensors creates files that only their owner can read.
        for weights_file in directory.glob("*.safetensors"):
            copymode(directory / "config.json", weights_file)
        name = Path(self.settings.model_name).name if self.loader.is_local else self.settings.model_name
        return {"model_name": name, "revision": None, "bundled": True}

    def encode_subwords(
        self, forms: Sequence[Sequence[str]], *, keep_space_tokens: bool = True
    ) -> tuple[Tensor, list[list[int]]]:
        """Compute a vector for every subword.

        Args:
            forms: The word forms of each sentence, with their leading spaces.
            keep_space_tokens: If false, drop the subwords that consist of a space only.

        Returns:
            The vectors, (subwords, layers, width), and the row indices of each word of each sentence.
        """
        windows, subword_indices = build_subword_windows(
            self._tokenizer, forms, self._window_size, keep_space_tokens=keep_space_tokens
        )
        lengths = np.array(list(map(len, windows)))
        outputs, padded_starts, row_count = [], np.zeros_like(lengths), 0
        for batch in self._batch_windows(lengths.tolist()):
            output = self._encode_windows([windows[index] for index in batch])
            padded_starts[batch] = row_count + output.shape[1] * np.arange(len(batch))
            outputs.append(output.flatten(0, 1))
            row_count += len(outputs[-1])
        # One gather drops the padding: a slice for each window would make the backward pass quadratic.
        rows = np.arange(lengths.sum()) + (padded_starts - lengths.cumsum() + lengths).repeat(lengths)
        padded = torch.cat(outputs)
        return padded.index_select(0, torch.from_numpy(rows).to(padded.device)), subword_indices

    @override
    def forward(self, sentences: Sequence[Sequence[Token]]) -> list[Tensor]:
        subword_vectors, subword_indices = self.encode_subwords(
            [get_forms_with_whitespace(tokens) for tokens in sentences]
        )
        pooling, device = self.settings.piece_pooling, subword_vectors.device
        pooled_slice = {"first": slice(1), "last": slice(-1, None)}.get(pooling, slice(None))
        bags = [indices[pooled_slice] for indices in subword_indices]
        flat_indices = torch.tensor([index for bag in bags for index in bag], device=device)
        offsets = torch.tensor([0, *map(len, bags[:-1])], device=device).cumsum(0)
        word_vectors = functional.embedding_bag(
            flat_indices, subword_vectors.flatten(1), offsets, mode="sum" if pooling == "sum" else "mean"
        )
        return list(word_vectors.view(-1, self.layers, self.width).split(list(map(len, sentences))))

    def _batch_windows(self, lengths: list[int]) -> list[list[int]]:
        max_subwords = CPU_SUBWORDS_PER_BATCH if self.device_marker.is_cpu else GPU_SUBWORDS_PER_BATCH
        batches = batch_by_token_count(lengths, max_subwords)
        if self._dtype is torch.int8 and not self._bert_config:
            # Except in `BertModel`, only batches with no padding give batch-independent vectors.
            return [list(group) for batch in batches for _, group in groupby(batch, lengths.__getitem__)]
        return batches

    def _compute_hidden_states(
        self, model: Any, windows: list[list[int]], weights: dict[str, Tensor] | None = None
    ) -> list[Tensor]:
        """Return (windows, padded_length, width) for each of `layer_indices`.

        `weights` replace the parameters of those names for this call.
        """
        device, lengths = self.device_marker.device, [len(window) for window in windows]
        mask = np.arange(max(lengths)) < np.array(lengths)[:, None]
        if isinstance(model, BertModel):
            states, rows = model(windows), torch.from_numpy(mask.cumsum() - 1)  # padding repeats the last row
            return [
                states[index].index_select(0, rows).unflatten(0, mask.shape) for index in self.layer_indices
            ]
        padded_ids = np.full(mask.shape, self._tokenizer.properties.padding_id or 0)
        padded_ids[mask] = list(chain.from_iterable(windows))
        inputs = {"input_ids": torch.from_numpy(padded_ids).to(device), "output_hidden_states": True}
        inputs["attention_mask"] = torch.from_numpy(mask).to(device).long()
        output = torch.func.functional_call(model, weights, (), inputs) if weights else model(**inputs)
        hidden_states = output.hidden_states
        if any(state.shape[1] < mask.shape[1] for state in hidden_states):
            raise ModelError(
                f"cannot use the encoder {self.settings.model_name!r}: a {self.config.model_type} model "
                "downsamples its input, so its layers have no vector for each subword"
            )
        return [hidden_states[index] for index in self.layer_indices]

    def _encode_windows(self, windows: list[list[int]]) -> Tensor:
        """Return (windows, padded_length, layers, width)."""
        device, weights = self.device_marker.device, None
        if self.settings.train_parameters:
            model = _get_encoder_module(self.fine_tuned_model)
        elif self.adapters is not None and self.training:
            model = self._unadapted_model.to(device)
            weights = self.adapters.compute_weights(model)
        else:
            model = self._get_frozen_model()
        uses_autocast = self.trainable and self._dtype is torch.bfloat16
        with autocast("bfloat16" if uses_autocast else "float32", device):
            hidden_states = self._compute_hidden_states(model, windows, weights)
        outputs = torch.stack(hidden_states, 2).float()
        return outputs.mean(2, keepdim=True) if self.settings.layer_pooling == "mean" else outputs


def _get_encoder_module(model: Any) -> Any:
    # BERT has a `get_encoder` too, which excludes its embeddings.
    return model.get_encoder() if model.config.is_encoder_decoder else model
