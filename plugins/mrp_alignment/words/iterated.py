"""The default word aligner: bidirectional subword matching, iteratively rescored by neighboring links."""

from typing import Annotated

import numpy as np
from msgspec import Meta
from scipy.linalg import toeplitz

from mrp_alignment.words.embedding import (
    EmbeddingAligner,
    EmbeddingSettings,
    LayerSelection,
    compute_cosine_similarities,
)
from mrp_alignment.words.subwords import SubwordVectors
from mrp_suite.config import Count, Fraction
from mrp_suite.text.word_aligner import Direction, WordAlignment, select_links

# The mean includes this many zero vectors, so that centering does not reduce a one-word sentence to zero.
_MEAN_PSEUDOCOUNT = 2
# The weight of word similarity in its interpolation with subword similarity.
_WORD_SIMILARITY_WEIGHT = 0.4
_TEMPERATURE = 0.05
# The similarity of every subword to the null word.
_NULL_SIMILARITY = 0.3
# The factor by which a neighboring link's contribution decays per word of distance.
_DISTANCE_DECAY = 0.5


class IteratedSettings(EmbeddingSettings, frozen=True):
    """The settings of the `iterated` word aligner."""

    model_name: str = "sentence-transformers/LaBSE"
    layers: LayerSelection = "middle"
    #: The number of scoring passes. The first does not use neighboring links.
    iterations: Count = 4
    #: The weight of the scores of neighboring links.
    neighbour_weight: Annotated[float, Meta(ge=0, le=5)] = 0.3
    #: The score that a link must exceed.
    threshold: Fraction = 0.4
    #: If set, links are selected by argmax in this direction, and `threshold` is ignored.
    direction: Direction | None = None


class IteratedAligner(EmbeddingAligner):
    """A many-to-many word aligner whose scores are in [0, 1] and independent of other pairs."""

    settings_type = IteratedSettings
    settings: IteratedSettings
    # Most Chinese words begin with a space-only subword, which would make them all similar.
    keep_space_tokens = False

    def align_pair(self, source: SubwordVectors, target: SubwordVectors) -> WordAlignment:
        """Select links by `settings.direction` if it is set, else by `settings.threshold`."""
        scores = compute_link_scores(source, target, self.settings)
        if self.settings.direction:
            return WordAlignment(select_links(scores, self.settings.direction), scores)
        links = np.argwhere(scores > self.settings.threshold).tolist()
        return WordAlignment([(row, column) for row, column in links], scores)


def compute_link_scores(
    source: SubwordVectors, target: SubwordVectors, settings: IteratedSettings
) -> np.ndarray:
    """Score each pair of words by the maximum dual softmax over their subwords.

    Returns:
        Shape `(source_word_count, target_word_count)`.
    """
    source, target = _center_vectors(source), _center_vectors(target)

    def expand_to_subwords(word_scores: np.ndarray) -> np.ndarray:
        return word_scores.repeat(source.subword_counts, 0).repeat(target.subword_counts, 1)

    def max_pool_to_words(subword_scores: np.ndarray) -> np.ndarray:
        pooled_rows = np.maximum.reduceat(subword_scores, source.word_starts, 0)
        return np.maximum.reduceat(pooled_rows, target.word_starts, 1)

    word_similarity = compute_cosine_similarities(source.pool_words(), target.pool_words())
    similarity = (1 - _WORD_SIMILARITY_WEIGHT) * compute_cosine_similarities(source.vectors, target.vectors)
    similarity += _WORD_SIMILARITY_WEIGHT * expand_to_subwords(word_similarity)
    # The kernels are symmetric, so that no word order is preferred.
    source_kernel, target_kernel = (
        toeplitz(_DISTANCE_DECAY ** np.arange(len(side.word_starts))) for side in (source, target)
    )
    scores = max_pool_to_words(_compute_dual_softmax(similarity))
    for _ in range(settings.iterations - 1):
        neighbor_scores = source_kernel @ scores @ target_kernel - scores
        bonus = settings.neighbour_weight * expand_to_subwords(np.log1p(neighbor_scores))
        scores = max_pool_to_words(_compute_dual_softmax(similarity + bonus))
    return scores


def _center_vectors(sentence: SubwordVectors) -> SubwordVectors:
    """Subtract the sentence mean, which mostly encodes language and topic."""
    mean = sentence.vectors.sum(0) / (len(sentence.vectors) + _MEAN_PSEUDOCOUNT)
    return sentence._replace(vectors=sentence.vectors - mean)


def _compute_dual_softmax(similarity: np.ndarray) -> np.ndarray:
    """Return the geometric mean of the row and column softmaxes, each with a null word whose logit is 0."""
    odds = np.exp((similarity.astype(np.float64) - _NULL_SIMILARITY) / _TEMPERATURE)
    return np.asarray(odds / np.sqrt(np.outer(odds.sum(1) + 1, odds.sum(0) + 1)))
