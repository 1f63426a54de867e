"""The rule-based aligner, after JAMR (Flanigan et al. 2014)."""

from collections.abc import Sequence

from mrp_alignment.concepts.assignment import (
    CandidatesByConcept,
    DistortionModel,
    assign_tokens,
    assign_unambiguous_tokens,
    rank_candidates,
)
from mrp_alignment.concepts.base import ConceptAligner
from mrp_alignment.concepts.candidates import CandidateGenerator
from mrp_suite.text.alignment_state import AlignmentState

_MIN_SHARED_TOKEN_SCORE = 0.5


class RuleAligner(ConceptAligner):
    """Aligns by string similarity, numerals, cue words and the framework's alignment rules."""

    def align_concepts(self, states: Sequence[AlignmentState]) -> None:
        """Apply `align_by_rules`."""
        align_by_rules(states)


def align_by_rules(states: Sequence[AlignmentState]) -> None:
    """Align, in place, each unaligned concept that has a lexical, numeric or cue-word match."""
    corpus_candidates: list[CandidatesByConcept] = []
    for state in states:
        generator = CandidateGenerator(state)
        candidates = {
            concept: matches
            for concept in state
            if not concept.token_indices and (matches := generator.find_candidates(concept))
        }
        corpus_candidates.append(candidates)
        if not state.get_aligned_indices():
            assign_unambiguous_tokens(candidates)
    distortion = DistortionModel(states)
    for state, state_candidates in zip(states, corpus_candidates, strict=True):
        assign_tokens(state_candidates, state.get_aligned_indices(), distortion)
        _assign_shared_tokens(state_candidates, distortion)


def _assign_shared_tokens(candidates: CandidatesByConcept, distortion: DistortionModel) -> None:
    """Assign tokens that other concepts already have, as for the parts of a compound or an elided verb."""
    for concept, matches in candidates.items():
        if concept.token_indices or concept.fallback_concepts:
            continue
        if matches := [match for match in matches if match.score >= _MIN_SHARED_TOKEN_SCORE]:
            concept.token_indices = list(rank_candidates(concept, matches, distortion)[0].token_indices)
