"""Subword vectors from a pretrained encoder, before they are pooled into word vectors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from mrp_suite.encoders.huggingface import HuggingFaceEncoder


class SubwordVectors(NamedTuple):
    """The subword vectors of one sentence. Every word has at least one subword."""

    #: Shape `(subword_count, hidden_size)`.
    vectors: np.ndarray
    #: Shape `(word_count,)`: the index of each word's first subword.
    word_starts: np.ndarray

    @property
    def subword_counts(self) -> np.ndarray:
        """The number of subwords of each word, of shape `(word_count,)`."""
        return np.diff(self.word_starts, append=len(self.vectors))

    def pool_words(self) -> np.ndarray:
        """Return the mean subword vector of each word, of shape `(word_count, hidden_size)`."""
        sums = np.add.reduceat(self.vectors, self.word_starts)
        return np.asarray(sums / self.subword_counts[:, None], dtype=sums.dtype)


class SubwordEncoder(HuggingFaceEncoder):
    """A frozen encoder that returns subword vectors, averaged over the selected layers."""

    @torch.inference_mode()
    def encode_sentences(
        self, sentences: Sequence[Sequence[str]], *, keep_space_tokens: bool
    ) -> list[SubwordVectors]:
        """Return the subword vectors of each sentence.

        Args:
            sentences: The words of each sentence. No sentence may be empty.
            keep_space_tokens: If false, subwords that consist only of a space are removed from the input.
        """
        if not sentences:
            return []
        forms = [[first, *(f" {word}" for word in rest)] for first, *rest in sentences]
        hidden_states, subword_indices = self.encode_subwords(forms, keep_space_tokens=keep_space_tokens)
        vectors, indices_by_word = hidden_states[:, 0].cpu().numpy(), iter(subword_indices)
        return [_gather_vectors(vectors, [next(indices_by_word) for _ in words]) for words in sentences]


def _gather_vectors(vectors: np.ndarray, subword_indices: list[list[int]]) -> SubwordVectors:
    word_starts = np.cumsum([0, *map(len, subword_indices[:-1])])
    return SubwordVectors(vectors[[index for indices in subword_indices for index in indices]], word_starts)
