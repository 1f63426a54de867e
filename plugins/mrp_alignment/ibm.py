"""IBM translation models, trained by vectorized EM over a whole corpus.

A *cell* is an entry of a sentence pair's `(source_length, target_length)` alignment matrix. The cells of all
pairs form one flat array, so an EM step is a few gathers and `bincount`s. A prior weight for each cell turns
Model 1 into Model 2; fast_align's prior is a function of `BitextSide.positions` and `sentence_lengths`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.int64]

_MIN_DENOMINATOR = 1e-300


class BitextSide(NamedTuple):
    """The source side or the target side of a bitext."""

    #: Shape `(word_count,)`: the vocabulary index of each word of the corpus.
    type_ids: IntArray
    #: Shape `(cell_count,)`: the index of each cell's word in the corpus.
    word_indices: IntArray
    #: Shape `(cell_count,)`: the index of each cell's word in its sentence.
    positions: IntArray
    #: Shape `(cell_count,)`: the length of that sentence.
    sentence_lengths: IntArray


class Bitext:
    """Sentence pairs as a flat array of cells, each pair in row-major order with a row per source word."""

    def __init__(self, sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]) -> None:
        self.shapes = [(len(source), len(target)) for source, target in zip(sources, targets, strict=True)]
        source_lengths, target_lengths = np.array(self.shapes, dtype=np.int64).reshape(-1, 2).T
        cell_counts = source_lengths * target_lengths
        sentence_indices = np.repeat(np.arange(len(cell_counts)), cell_counts)
        cell_offsets = np.arange(cell_counts.sum()) - (cell_counts.cumsum() - cell_counts)[sentence_indices]
        rows, columns = np.divmod(cell_offsets, target_lengths[sentence_indices])
        self.source = _build_side(sources, source_lengths, sentence_indices, rows)
        self.target = _build_side(targets, target_lengths, sentence_indices, columns)
        source_type_ids = self.source.type_ids[self.source.word_indices]
        keys = source_type_ids * len(self.target.type_ids) + self.target.type_ids[self.target.word_indices]
        #: The first cell of each distinct (source type, target type) pair, and the pair id of each cell.
        _, self.first_cells, self.type_pair_ids = np.unique(keys, return_index=True, return_inverse=True)

    def iter_matrices(self, values: FloatArray) -> Iterator[FloatArray]:
        """Yield a `(source_length, target_length)` view of `values`, of shape `(cell_count,)`, per pair."""
        start = 0
        for row_count, column_count in self.shapes:
            yield values[start : start + row_count * column_count].reshape(row_count, column_count)
            start += row_count * column_count


def _build_side(
    sentences: Sequence[Sequence[str]], lengths: IntArray, sentence_indices: IntArray, positions: IntArray
) -> BitextSide:
    vocabulary: dict[str, int] = {}
    type_ids = [vocabulary.setdefault(word, len(vocabulary)) for words in sentences for word in words]
    word_indices = (lengths.cumsum() - lengths)[sentence_indices] + positions
    return BitextSide(np.array(type_ids, dtype=np.int64), word_indices, positions, lengths[sentence_indices])


class TranslationModel:
    """A model in which each word of one side is emitted by one word of the other side, or by the null word.

    Args:
        bitext: The training corpus.
        prior: Shape `(cell_count,)`: unnormalized alignment weights.
        null_probability: The prior probability that a word is emitted by the null word.
        reverse: If true, target words emit source words; by default, source words emit target words.
    """

    def __init__(
        self, bitext: Bitext, prior: FloatArray, null_probability: float, *, reverse: bool = False
    ) -> None:
        conditioning, emitted = (bitext.target, bitext.source) if reverse else (bitext.source, bitext.target)
        self._emitted = emitted
        self._type_pair_ids = bitext.type_pair_ids
        self._conditioning_type_ids = conditioning.type_ids[conditioning.word_indices[bitext.first_cells]]
        self._null_probability = null_probability
        prior_totals = np.maximum(self._sum_by_emitted_word(prior), _MIN_DENOMINATOR)
        self._prior = (1 - null_probability) * prior / prior_totals[emitted.word_indices]
        self._vocabulary_size = int(emitted.type_ids.max(initial=0)) + 1
        self._translation_table: FloatArray = np.ones(len(bitext.first_cells))
        self._null_table: FloatArray = np.ones(self._vocabulary_size)

    def compute_posteriors(self) -> FloatArray:
        """Run the E-step and return the posterior probability of each link, of shape `(cell_count,)`."""
        joint = self._prior * self._translation_table[self._type_pair_ids]
        null_joint = self._null_probability * self._null_table[self._emitted.type_ids]
        totals = self._sum_by_emitted_word(joint) + null_joint
        return joint / np.maximum(totals, _MIN_DENOMINATOR)[self._emitted.word_indices]

    def update_tables(self, posteriors: FloatArray, smoothing: float) -> None:
        """Run the M-step.

        Args:
            posteriors: Shape `(cell_count,)`.
            smoothing: Added to every count, which prevents rare words from attracting many links.
        """
        counts = np.bincount(self._type_pair_ids, posteriors, len(self._translation_table))
        totals = np.bincount(self._conditioning_type_ids, counts) + smoothing * self._vocabulary_size
        self._translation_table = (counts + smoothing) / totals[self._conditioning_type_ids]
        null_posteriors = np.maximum(1 - self._sum_by_emitted_word(posteriors), 0)
        null_counts = np.bincount(self._emitted.type_ids, null_posteriors, self._vocabulary_size) + smoothing
        self._null_table = null_counts / null_counts.sum()

    def _sum_by_emitted_word(self, values: FloatArray) -> FloatArray:
        sums = np.bincount(self._emitted.word_indices, values, len(self._emitted.type_ids))
        return np.asarray(sums, dtype=np.float64)


def run_em(models: Sequence[TranslationModel], iterations: int, smoothing: float = 1e-3) -> FloatArray:
    """Train `models` by EM and return the posterior of each link, of shape `(cell_count,)`.

    Two models of opposite direction are trained by agreement, on the geometric mean of their posteriors.
    """

    def compute_mean_posteriors() -> FloatArray:
        product = np.prod([model.compute_posteriors() for model in models], axis=0)
        return np.asarray(product ** (1 / len(models)))

    for _ in range(iterations):
        posteriors = compute_mean_posteriors()
        for model in models:
            model.update_tables(posteriors, smoothing)
    return compute_mean_posteriors()
