"""Importing the AllenNLP configs of HIT-SCIR's 2019 release."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from mrp_suite.config.loading import read_config, resolve_config
from mrp_suite.config.schema import Config
from mrp_suite.config.settings import Count, Section
from mrp_suite.errors import ConfigError

TOKENS_PER_SENTENCE = 25

_FRAMEWORKS = {"transition_parser_ucca": "ucca", "transition_parser_eds": "eds"}
_BERT_KEY = "model.text_field_embedder.tokens"
_OPTIMIZER_KEY, _SCHEDULER_KEY = "trainer.optimizer", "trainer.learning_rate_scheduler"

_UNCHANGED_KEYS = (
    "train_data_path",
    "validation_data_path",
    "random_seed",
    *(f"trainer.{key}" for key in ("num_epochs", "patience", "grad_norm")),
    *(f"{_OPTIMIZER_KEY}.{key}" for key in ("lr", "betas", "weight_decay")),
)
_SCHEDULER_FIELDS = (
    "type",
    "cut_frac",
    "ratio",
    "gradual_unfreezing",
    "discriminative_fine_tuning",
    "decay_factor",
)
_PARSER_KEYS = {
    "word_dim": ("input_size", "item_size"),
    "hidden_dim": ("stack_size", "mlp_size"),
    "num_layers": ("stack_layers",),
    "action_dim": ("action_size",),
    "action_embedding.embedding_dim": ("action_size",),
    "input_dropout": ("dropout",),
    "layer_dropout_probability": ("state_dropout",),
    "lemma_text_field_embedder.lemmas.embedding_dim": ("tokens.lemma_size",),
    "pos_tag_embedding.embedding_dim": ("tokens.tag_size",),
}
# AllenNLP's defaults, where ours differ.
_DEFAULTS: Section = {
    f"{_OPTIMIZER_KEY}.lr": 1e-3,
    f"{_OPTIMIZER_KEY}.betas": [0.9, 0.999],
    f"{_OPTIMIZER_KEY}.weight_decay": 0,
    f"{_SCHEDULER_KEY}.type": "constant",
    f"{_SCHEDULER_KEY}.cut_frac": 0,
}
# A parameter group is classified by which of these names, two of BERT and two of the parser, it matches.
_BERT_PARAMETER_PREFIX = "text_field_embedder.token_embedder_tokens.bert_model"
_SAMPLE_PARAMETER_NAMES = (
    f"{_BERT_PARAMETER_PREFIX}.embeddings.word_embeddings.weight",
    f"{_BERT_PARAMETER_PREFIX}.encoder.layer.0.output.dense.bias",
    "p_act.weight",
    "stack.layer_0.input_linearity.bias",
)
_GROUP_PATTERNS: dict[tuple[bool, ...], str] = {
    (True, True, False, False): r"^encoder\.",
    (False, False, True, True): r"^(?!encoder\.)",
    (True, True, True, True): "",
}
#: The first pattern that matches a key gives the reason why it is dropped.
_DROP_REASONS = {
    r"dataset_reader\.type": "graphs are read as plain MRP; give tokens and tags with --companion",
    r"dataset_reader\.token_indexers": "the encoder's tokenizer splits words into subwords",
    r"dataset_reader|vocabulary|.*\.vocab_namespace": "the parser builds its vocabularies itself",
    r"model\.mces_metric|trainer\.validation_metric": "the best epoch is chosen by MRP F1",
    r"model\.text_field_embedder": "a model has one encoder, which takes the word forms as input",
    r"model\.initializer": "the parser initializes its weights itself",
    r"model\.(recurrent_dropout|same_dropout_mask)": "dropout is applied only outside the LSTMs",
    r"model\.ratio_dim": "counts of words and nodes are embedded instead",
    r"model\.concept_label": "label embeddings have the size of the items that they are added to",
    r"model\.lemma_text_field_embedder": "lemma embeddings are always trained",
    r"iterator": "batches always contain sentences of similar length",
    r"trainer\.cuda_device": "a GPU is used if there is one; see trainer.device",
    r"trainer\.grad_clipping": "gradients are clipped by trainer.grad_norm alone",
    r"trainer\.num_serialized": "a run keeps its best weights and its latest checkpoint",
    rf"{_SCHEDULER_KEY}\.num_": "the schedule spans trainer.num_epochs, with the actual number of steps",
    r"numpy_seed|pytorch_seed": "random_seed seeds everything",
    "": "there is no equivalent setting",
}


class ImportedConfig(NamedTuple):
    """A config, and the reason for each AllenNLP key that was changed or dropped."""

    config: Config
    changed: dict[str, str]
    dropped: dict[str, str]


def import_config(path: str) -> ImportedConfig:
    """Convert the AllenNLP config at `path`.

    Raises:
        ConfigError: It is invalid, or is not a BERT config for UCCA or EDS.
    """
    converter = _ConfigConverter(dict(_flatten_section(read_config(path))))
    try:
        converter.convert_model()
        converter.convert_trainer()
        config = resolve_config({}, converter.target)
    except ConfigError as error:
        raise ConfigError(f"cannot import {path}: {error}") from error
    unused = {
        key: next(reason for pattern, reason in _DROP_REASONS.items() if re.match(pattern, key))
        for key in converter.source
    }
    return ImportedConfig(config, converter.changed, unused | converter.dropped)


def _flatten_section(section: Section, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _flatten_section(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@dataclass
class _ConfigConverter:
    """Moves settings, by dotted key, from `source` to `target`. Those that remain in `source` are dropped."""

    source: Section
    target: Section = field(default_factory=_DEFAULTS.copy)
    changed: dict[str, str] = field(default_factory=dict)
    dropped: dict[str, str] = field(default_factory=dict)

    def _pop_setting(self, key: str, value_type: Any, default: Any = None) -> Any:
        try:
            return msgspec.convert(self.source.pop(key, default), value_type, strict=False)
        except msgspec.ValidationError as error:
            raise ConfigError(f"{key}: {error}") from error

    def _move_setting(self, key: str, *target_keys: str) -> None:
        if key in self.source:
            self.target |= dict.fromkeys(target_keys, self.source.pop(key))

    def convert_model(self) -> None:
        """Convert the settings of the encoder and the parser."""
        model_type, embedder = (
            self._pop_setting("model.type", str, ""),
            self._pop_setting(f"{_BERT_KEY}.type", str, ""),
        )
        if model_type not in _FRAMEWORKS:
            raise ConfigError(f"model.type is {model_type!r}, not one of {', '.join(_FRAMEWORKS)}")
        if embedder != "bert-pretrained":
            raise ConfigError(f"{_BERT_KEY}.type is {embedder!r}, not 'bert-pretrained'; use the BERT config")
        name = self._pop_setting(f"{_BERT_KEY}.pretrained_model", str)
        if re.fullmatch(r"bert-(base|large)-[\w-]+", name) and not Path(name).exists():
            name = f"google-bert/{name}"
            self.changed[f"{_BERT_KEY}.pretrained_model"] = f"its name on the hub is now {name}"
        uses_first_subword = self._pop_setting(
            "dataset_reader.token_indexers.tokens.use_starting_offsets", bool, False
        )
        self.target["model.encoder"] = {
            "type": "huggingface",
            "model_name": name,
            "train_parameters": self._pop_setting(f"{_BERT_KEY}.requires_grad", bool, False),
            "layers": [-1] if self._pop_setting(f"{_BERT_KEY}.top_layer_only", bool, False) else "all",
            "piece_pooling": "first" if uses_first_subword else "last",
        }
        task = f"model.tasks.{_FRAMEWORKS[model_type]}"
        parser = {
            "type": "hit-scir",
            "transitions": _FRAMEWORKS[model_type],
            "lstm_layers": 0,
            "mlp_layers": 1,
        }
        # The graphs of 2019 are all English and have no `language` field.
        self.target[task] = {"framework": _FRAMEWORKS[model_type], "languages": ["eng"], "parser": parser}
        for key, targets in _PARSER_KEYS.items():
            self._move_setting(f"model.{key}", *(f"{task}.parser.{target}" for target in targets))

    def convert_trainer(self) -> None:
        """Convert the settings of the data, the optimizer and the schedule."""
        for key in _UNCHANGED_KEYS:
            self._move_setting(key, key)
        self.target[f"{_OPTIMIZER_KEY}.encoder_lr"] = self.target[f"{_OPTIMIZER_KEY}.lr"]
        if (optimizer := self._pop_setting(f"{_OPTIMIZER_KEY}.type", str, "adam")) != "adam":
            self.changed[f"{_OPTIMIZER_KEY}.type"] = f"AdamW replaces {optimizer}"
        elif self.target[f"{_OPTIMIZER_KEY}.weight_decay"]:
            self.changed[f"{_OPTIMIZER_KEY}.weight_decay"] = "it is decoupled from the gradient, as in AdamW"
        if self.source.get(f"{_SCHEDULER_KEY}.type") == "slanted_triangular":
            self.target[f"{_SCHEDULER_KEY}.cut_frac"] = 0.1
            for key in _SCHEDULER_FIELDS:
                self._move_setting(f"{_SCHEDULER_KEY}.{key}", f"{_SCHEDULER_KEY}.{key}")
        if batch_size := self._pop_setting("iterator.batch_size", Count | None):
            self.target["data_loader.batch_tokens"] = batch_tokens = batch_size * TOKENS_PER_SENTENCE
            self.changed["iterator.batch_size"] = f"{batch_size} sentences become {batch_tokens} tokens"
        self.target[f"{_OPTIMIZER_KEY}.parameter_groups"] = list(
            self._convert_parameter_groups(f"{_OPTIMIZER_KEY}.parameter_groups")
        )

    def _convert_parameter_groups(self, key: str) -> Iterator[tuple[list[str], Section]]:
        for index, (patterns, group_settings) in enumerate(
            self._pop_setting(key, list[tuple[list[str], Section]], [])
        ):
            try:
                matches = tuple(
                    any(re.search(pattern, name) for pattern in patterns) for name in _SAMPLE_PARAMETER_NAMES
                )
            except re.error as error:
                raise ConfigError(f"{key}: {error.pattern!r}: {error}") from error
            if matches not in _GROUP_PATTERNS:
                self.dropped[f"{key}.{index}"] = f"{patterns} is neither all of BERT nor all of the rest"
                continue
            self.changed[f"{key}.{index}"] = (
                f"{patterns} becomes {_GROUP_PATTERNS[matches]!r}, for the new parameter names"
            )
            supported_settings = {
                name: group_settings.pop(name) for name in ("lr", "weight_decay") if name in group_settings
            }
            self.source |= {f"{key}.{index}.{name}": value for name, value in group_settings.items()}
            yield [_GROUP_PATTERNS[matches]], supported_settings
