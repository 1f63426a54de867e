"""fast_align (Dyer et al. 2013): IBM Model 2 with a diagonal prior."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta

from mrp_alignment.ibm import Bitext, FloatArray, TranslationModel, run_em
from mrp_suite.config import Count, Fraction, Positive, Settings
from mrp_suite.text.word_aligner import (
    Direction,
    Link,
    SentencePair,
    WordAligner,
    WordAlignment,
    select_best_link_per_source,
)


class FastAlignSettings(Settings, frozen=True):
    """The settings of the `fast-align` word aligner."""

    direction: Direction = "forward"
    #: The number of EM iterations.
    iterations: Count = 5
    #: The strength of the diagonal prior; 0 gives IBM Model 1.
    tension: Annotated[float, Meta(ge=0, le=100)] = 4.0
    #: The prior probability that a word aligns to the null word.
    null: Fraction = 0.08
    #: Added to every count of the translation table.
    smoothing: Positive = 0.01


class FastAligner(WordAligner):
    """An unsupervised, case-insensitive word aligner whose scores are posterior probabilities."""

    settings_type = FastAlignSettings
    settings: FastAlignSettings

    def align(self, pairs: Sequence[SentencePair]) -> list[WordAlignment]:
        """Train on `pairs` and return their alignments."""
        settings = self.settings
        bitext = Bitext(*([[word.casefold() for word in pair[side]] for pair in pairs] for side in (0, 1)))
        source_positions, target_positions = (
            (side.positions + 0.5) / side.sentence_lengths for side in (bitext.source, bitext.target)
        )
        prior = np.exp(-settings.tension * np.abs(source_positions - target_positions))

        def compute_posteriors(*, forward: bool) -> list[FloatArray]:
            # Forward links choose a target word for each source word, so the source words are emitted.
            model = TranslationModel(bitext, prior, settings.null, reverse=forward)
            return list(bitext.iter_matrices(run_em([model], settings.iterations, settings.smoothing)))

        if settings.direction in ("forward", "backward"):
            forward = settings.direction == "forward"
            decode_links = _decode_forward if forward else _decode_backward
            return [
                WordAlignment(decode_links(scores), scores) for scores in compute_posteriors(forward=forward)
            ]
        symmetrize = (
            _symmetrize_by_intersection if settings.direction == "intersection" else _symmetrize_by_maximum
        )
        return list(
            map(symmetrize, compute_posteriors(forward=True), compute_posteriors(forward=False), strict=False)
        )


def _decode_forward(posteriors: FloatArray) -> list[Link]:
    """Link each row to its argmax column, unless the null word (1 minus the row sum) is more probable."""
    if not posteriors.size:
        return []
    is_linked = posteriors.max(1) > 1 - posteriors.sum(1)
    return [(row, column) for row, column in enumerate(posteriors.argmax(1).tolist()) if is_linked[row]]


def _decode_backward(posteriors: FloatArray) -> list[Link]:
    return sorted((source, target) for target, source in _decode_forward(posteriors.T))


def _symmetrize_by_intersection(forward: FloatArray, backward: FloatArray) -> WordAlignment:
    links = set(_decode_forward(forward)) & set(_decode_backward(backward))
    return WordAlignment(sorted(links), np.sqrt(forward * backward))


def _symmetrize_by_maximum(forward: FloatArray, backward: FloatArray) -> WordAlignment:
    links, scores = {*_decode_forward(forward), *_decode_backward(backward)}, np.maximum(forward, backward)
    return WordAlignment(select_best_link_per_source(links, scores), scores)
