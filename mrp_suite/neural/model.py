"""A model: one encoder, and a parser head for each named task."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mrp_suite.config import build, resolve_plugin
from mrp_suite.config.schema import ModelConfig, TaskConfig
from mrp_suite.corpora.lexicons import load_lexicon
from mrp_suite.graph import Token
from mrp_suite.graph.confidence import Calibration
from mrp_suite.graph.framework import Framework
from mrp_suite.graph.lexicon import Lexicon
from mrp_suite.neural.cache import get_or_compute_vectors
from mrp_suite.neural.encoder import Encoder, get_forms_with_whitespace
from mrp_suite.neural.layers import ScalarMix
from mrp_suite.neural.multitask_encoder import MultitaskEncoder
from mrp_suite.neural.parser import Example, Parser
from mrp_suite.text.token_splitter import TokenSplitter
from mrp_suite.text.tokenizer_spec import TokenizerSpec, TokenizerSpecs, choose_default_spec
from mrp_suite.utils.languages import get_language_subtag, normalize_language_code

_FLOAT16_MAX = torch.finfo(torch.float16).max


@dataclass(frozen=True)
class Task:
    """A framework, the languages that it was trained on, its parser and its default beam size."""

    name: str
    framework: Framework
    languages: Sequence[str]
    parser: Parser[Any]
    beam: int

    @classmethod
    def build(cls, name: str, task_config: TaskConfig, vocabulary: Any, input_size: int) -> Task:
        """Build a task with an untrained parser for word vectors of `input_size`."""
        framework = build("framework", task_config.framework)
        constraints = framework.encoded_constraints
        parser = build("parser", task_config.parser, constraints, vocabulary, input_size)
        return cls(name, framework, task_config.languages, parser, task_config.beam)


def build_vocabulary(task_config: TaskConfig, examples: Sequence[Example]) -> Any:
    """Build the vocabulary of the task's parser from its training examples."""
    parser_type, parser_settings = resolve_plugin("parser", task_config.parser)
    return parser_type.build_vocabulary(parser_settings, examples)


def choose_tokenizers(
    settings: ModelConfig, choose_spec: Callable[[str], TokenizerSpec]
) -> dict[str, TokenizerSpec]:
    """Map each language of a model's tasks to `choose_spec` of its language subtag; "" is no language."""
    languages = (language for task in settings.tasks.values() for language in task.languages or [""])
    return {
        normalize_language_code(language) or "": choose_spec(get_language_subtag(language))
        for language in languages
    }


class Model(nn.Module):
    """An encoder, a scalar mix of its layers, an optional multitask encoder, and the tasks' parsers.

    Args:
        settings: The `model` section of a config.
        vocabularies: The parser's vocabulary for each task name.
        encoder_directory: The encoder's files in a saved model.
        tokenizers: Overrides the default tokenizers, by language.
        lexicons: The lexicons in a saved model, by task name. By default, those that `settings` names are
            loaded, and fetched if necessary.
    """

    def __init__(
        self,
        settings: ModelConfig,
        vocabularies: dict[str, Any],
        encoder_directory: Path | None = None,
        tokenizers: TokenizerSpecs | None = None,
        lexicons: Mapping[str, Lexicon] | None = None,
    ) -> None:
        super().__init__()
        self.settings, self.vocabularies = settings, vocabularies
        #: The vocabularies as in the model's file. `load_model` sets this if it has migrated them.
        self.stored_vocabularies = vocabularies
        self.tokenizers = choose_tokenizers(settings, choose_default_spec) | dict(tokenizers or {})
        #: By framework name. `load_model` sets this for a calibrated model.
        self.calibration: dict[str, Calibration] = {}
        self.glossary = settings.glossary if isinstance(settings.glossary, dict) else {}
        self.token_splitter = TokenSplitter(
            settings.token_cuts if isinstance(settings.token_cuts, dict) else {}
        )
        self.encoder_directory = encoder_directory
        self.encoder: Encoder = build("encoder", settings.encoder, encoder_directory)
        self.scalar_mix = ScalarMix(self.encoder.layers, self.encoder.width)
        self.shared = (
            MultitaskEncoder(settings.shared, list(settings.tasks), self.encoder.width)
            if settings.shared
            else None
        )
        input_size = self.shared.output_size if self.shared else self.encoder.width
        self.tasks = {
            name: Task.build(name, task_config, vocabularies[name], input_size)
            for name, task_config in settings.tasks.items()
        }
        self.lexicons: dict[str, Lexicon] = {}
        for name, task in self.tasks.items():
            if name_or_path := task.framework.settings.lexicon:
                if lexicons is not None and name not in lexicons:
                    raise ValueError(f"the lexicon {name_or_path} of the task {name} is missing")
                self.lexicons[name] = load_lexicon(name_or_path) if lexicons is None else lexicons[name]
                task.framework.set_lexicon(self.lexicons[name])
        # The prefix prevents a task name from colliding with an attribute of `ModuleDict`.
        self.heads = nn.ModuleDict({f"task:{name}": task.parser for name, task in self.tasks.items()})

    @property
    def device(self) -> torch.device:
        """The device of the parameters."""
        return self.scalar_mix.weights.device

    def encode(self, sentences: Sequence[Sequence[Token]]) -> list[Tensor]:
        """Return (tokens, layers, width) for each sentence; for a frozen encoder in float16, as if cached."""
        if self.encoder.trainable:
            return list(self.encoder(sentences))
        with torch.no_grad():
            rows = torch.cat(self.encoder(sentences)).clamp_(-_FLOAT16_MAX, _FLOAT16_MAX).half()
            return list(rows.split(list(map(len, sentences))))

    def encode_with_cache(
        self, sentences: Sequence[Sequence[Token]], advance_progress: Callable[[int], None]
    ) -> list[Tensor]:
        """Return the result of `encode` for a frozen encoder, memory-mapped from the disk cache.

        Args:
            sentences: The tokens of each sentence.
            advance_progress: Called with each number of completed sentences.
        """

        def encode_batch(indices: list[int]) -> list[np.ndarray]:
            vectors = self.encode([sentences[index] for index in indices])
            return [tensor.numpy() for tensor in torch.cat(vectors).cpu().split(list(map(len, vectors)))]

        forms = [get_forms_with_whitespace(tokens) for tokens in sentences]
        arrays = get_or_compute_vectors(self.encoder.identity(), forms, encode_batch, advance_progress)
        return list(map(torch.from_numpy, arrays))

    def compute_word_vectors(self, encoder_outputs: Sequence[Tensor], task_name: str) -> Tensor:
        """Map the result of `encode` to a parser's input, (batch_size, max_length, input_size)."""
        lengths = torch.tensor(list(map(len, encoder_outputs)))
        mask = torch.arange(int(lengths.max())) < lengths[:, None]
        # Layers are mixed before padding, which then takes one scatter instead of a copy for each sentence.
        rows: Tensor = self.scalar_mix(torch.cat(list(encoder_outputs)).to(self.device))
        row_indices = mask.flatten().nonzero()[:, 0].to(self.device)
        padded_rows = rows.new_zeros(mask.numel(), rows.shape[1]).index_copy(0, row_indices, rows)
        vectors: Tensor = padded_rows.unflatten(0, mask.shape)
        if self.shared is not None:
            vectors = self.shared(vectors, lengths.to(self.device), task_name)
        return vectors
