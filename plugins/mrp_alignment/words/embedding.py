"""The base class of the word aligners that compare contextual embeddings."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from msgspec import Meta

from mrp_alignment.words.subwords import SubwordEncoder, SubwordVectors
from mrp_suite.config import Settings
from mrp_suite.config.schema import EncoderPrecision
from mrp_suite.encoders.huggingface import HuggingFaceSettings
from mrp_suite.encoders.pretrained import PretrainedLoader
from mrp_suite.errors import ConfigError
from mrp_suite.runtime.devices import choose_device, translate_oom_error
from mrp_suite.text.word_aligner import SentencePair, WordAligner, WordAlignment

#: Bounds memory, while leaving enough sentences to batch by length.
WORDS_PER_CHUNK = 8192
#: The layers to average. Index 0 is the embedding layer, and -1 the last layer.
LayerSelection = Annotated[list[int], Meta(min_length=1)] | Literal["all", "middle"]


class EmbeddingSettings(Settings, frozen=True):
    """The encoder settings of an `EmbeddingAligner`."""

    #: A Hugging Face Hub name, or a directory.
    model_name: str = "FacebookAI/xlm-roberta-base"
    layers: LayerSelection = "all"
    revision: str | None = None
    #: If None, a GPU if one is available.
    device: str | None = None
    precision: EncoderPrecision = "auto"


class EmbeddingAligner(WordAligner):
    """Encodes both sentences with a pretrained encoder, and aligns each pair independently."""

    #: Whether the encoder's input includes subwords that consist only of a space.
    keep_space_tokens: ClassVar[bool] = True

    def __init__(self, settings: EmbeddingSettings) -> None:
        super().__init__(settings)
        device = choose_device(settings.device)
        self.encoder = SubwordEncoder(
            HuggingFaceSettings(
                model_name=settings.model_name,
                revision=settings.revision,
                layers=_resolve_layer_indices(settings),
                layer_pooling="mean",
                precision=settings.precision,
            )
        ).to(device)

    @abstractmethod
    def align_pair(self, source: SubwordVectors, target: SubwordVectors) -> WordAlignment:
        """Align one pair of non-empty sentences."""

    def align(self, pairs: Sequence[SentencePair]) -> list[WordAlignment]:
        """Return the results of `stream` as a list."""
        return list(self.stream(pairs))

    def stream(self, pairs: Iterable[SentencePair]) -> Iterator[WordAlignment]:
        """Yield an alignment for each pair, reading about `WORDS_PER_CHUNK` words ahead."""
        for chunk in _iter_chunks(pairs):
            sentences = [words for pair in chunk if all(map(len, pair)) for words in pair]
            with translate_oom_error("use a smaller encoder or the device 'cpu'"):
                vectors = iter(
                    self.encoder.encode_sentences(sentences, keep_space_tokens=self.keep_space_tokens)
                )
            for source, target in chunk:
                if len(source) and len(target):
                    yield self.align_pair(next(vectors), next(vectors))
                else:
                    yield WordAlignment([], np.zeros((len(source), len(target))))


def compute_cosine_similarities(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return the pairwise cosine similarities of rows, which are 0 for a zero vector.

    Args:
        source: Shape `(source_length, hidden_size)`.
        target: Shape `(target_length, hidden_size)`.

    Returns:
        Shape `(source_length, target_length)`.
    """
    norm_products = np.outer(np.linalg.norm(source, axis=1), np.linalg.norm(target, axis=1))
    return np.asarray(source @ target.T / np.maximum(norm_products, 1e-12))


def _resolve_layer_indices(settings: EmbeddingSettings) -> list[int]:
    loader = PretrainedLoader(settings.model_name, settings.model_name, settings.revision)
    layer_count = loader.load_config().num_hidden_layers
    if settings.layers == "all":
        return list(range(layer_count + 1))
    if settings.layers == "middle":
        # Lower layers encode surface form, and higher ones specialize in the pretraining objective.
        # The upper bounds are for XLM-R large, which confuses function words from layer 12 on.
        return list(range(min(layer_count // 2, 9), min(2 * layer_count // 3, 11) + 1))
    if not all(-layer_count - 1 <= index <= layer_count for index in settings.layers):
        raise ConfigError(
            f"word_aligner.layers: {settings.model_name} has the layers 0 to {layer_count}, "
            f"got {settings.layers}"
        )
    return settings.layers


def _iter_chunks(pairs: Iterable[SentencePair]) -> Iterator[list[SentencePair]]:
    chunk: list[SentencePair] = []
    word_count = 0
    for pair in pairs:
        chunk.append(pair)
        word_count += len(pair[0]) + len(pair[1])
        if word_count >= WORDS_PER_CHUNK:
            yield chunk
            chunk, word_count = [], 0
    yield chunk
