"""The EM aligner, after Pourdamghani et al. (2014), alone and combined with the rule-based aligner."""

from collections.abc import Sequence
from math import exp
from typing import Annotated

import numpy as np
from msgspec import Meta

from mrp_alignment.concepts.assignment import DistortionModel, assign_tokens, find_aligned_neighbors
from mrp_alignment.concepts.base import ConceptAligner
from mrp_alignment.concepts.candidates import Candidate
from mrp_alignment.concepts.rules import align_by_rules
from mrp_alignment.ibm import Bitext, FloatArray, TranslationModel, run_em
from mrp_suite.config import Settings
from mrp_suite.text.alignment_state import AlignmentState, Concept
from mrp_suite.text.cue_lexicon import normalize_word

# The prior probabilities that a concept has no token, and that a token has no concept.
_CONCEPT_NULL_PROBABILITY, _TOKEN_NULL_PROBABILITY = 0.1, 0.5
_LEMMA_MATCH_FACTOR = 20.0
_DISTORTION_WEIGHT = 0.5


class EmSettings(Settings, frozen=True):
    """The settings of the `em` and `combined` aligners."""

    #: The number of EM iterations.
    iterations: Annotated[int, Meta(ge=1)] = 5
    #: The minimum posterior of a link. A concept without such a link inherits a neighbor's token.
    threshold: Annotated[float, Meta(gt=0, le=1)] = 0.15


class EmAligner(ConceptAligner):
    """Aligns by translation tables between lemmas and concepts, which it estimates on the input corpus."""

    settings_type = EmSettings
    settings: EmSettings

    def align_concepts(self, states: Sequence[AlignmentState]) -> None:
        """Apply `align_by_em`."""
        align_by_em(states, self.settings)


class CombinedAligner(EmAligner):
    """Applies the rules, then EM. The rules' links are fixed, so EM models only the remaining tokens."""

    def align_concepts(self, states: Sequence[AlignmentState]) -> None:
        """Apply `align_by_rules`, then `align_by_em`."""
        align_by_rules(states)
        super().align_concepts(states)


def align_by_em(states: Sequence[AlignmentState], settings: EmSettings) -> None:
    """Align unaligned concepts to free tokens, in place. Existing alignments serve as supervision."""
    corpus_concepts = [[concept for concept in state if _is_modeled(concept)] for state in states]
    corpus_lemmas = [[normalize_word(token.lemma) for token in state.tokens] for state in states]
    bitext = Bitext([[concept.symbol for concept in concepts] for concepts in corpus_concepts], corpus_lemmas)
    distortion = DistortionModel(states)
    prior = np.zeros(len(bitext.type_pair_ids))
    for state, concepts, lemmas, matrix in zip(
        states, corpus_concepts, corpus_lemmas, bitext.iter_matrices(prior), strict=True
    ):
        _fill_prior(matrix, concepts, lemmas, _find_free_indices(state, lemmas, concepts), distortion)
    models = [
        TranslationModel(bitext, prior, _TOKEN_NULL_PROBABILITY),
        TranslationModel(bitext, prior, _CONCEPT_NULL_PROBABILITY, reverse=True),
    ]
    posteriors = run_em(models, settings.iterations)
    for state, concepts, matrix in zip(
        states, corpus_concepts, bitext.iter_matrices(posteriors), strict=True
    ):
        candidates = {
            concept: [
                Candidate(posterior, (index,))
                for index, posterior in enumerate(row)
                if posterior >= settings.threshold
            ]
            for concept, row in zip(concepts, matrix.tolist(), strict=True)
        }
        assign_tokens(candidates, state.get_aligned_indices(), distortion)


def _is_modeled(concept: Concept) -> bool:
    """Exclude unaligned concepts that have fallback concepts, which are more reliable than EM."""
    return bool(concept.token_indices) or not (concept.prefers_fallback or concept.fallback_concepts)


def _find_free_indices(
    state: AlignmentState, lemmas: Sequence[str], concepts: Sequence[Concept]
) -> list[int]:
    """Return the unaligned tokens that are content words or match a label.

    Punctuation and function words would otherwise attract all concepts that have no token.
    """
    aligned_indices = state.get_aligned_indices()
    label_words = {
        concept.label_words[0] for concept in concepts if concept.label_words and not concept.token_indices
    }
    return [
        index
        for index, token in enumerate(state.tokens)
        if index not in aligned_indices
        and (lemmas[index] in label_words or state.cues.is_content_word(token))
    ]


def _fill_prior(
    prior: FloatArray,
    concepts: Sequence[Concept],
    lemmas: Sequence[str],
    free_indices: Sequence[int],
    distortion: DistortionModel,
) -> None:
    """Fill `prior`, of shape `(concept_count, token_count)`, with unnormalized link weights.

    An aligned concept keeps its head token. The others prefer free tokens near their aligned neighbors.
    """
    for row, concept in zip(prior, concepts, strict=True):
        if concept.token_indices:
            row[concept.token_indices[0]] = 1
            continue
        neighbors = list(find_aligned_neighbors(concept))
        for index in free_indices:
            position_score = distortion.score_position(index, neighbors)
            weight = exp(_DISTORTION_WEIGHT * position_score / max(len(neighbors), 1) ** 0.5)
            row[index] = weight * (_LEMMA_MATCH_FACTOR if lemmas[index] in concept.label_words[:1] else 1)
