"""Greedy assignment of tokens to concepts, by match score and distance from aligned neighbors."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import log

from mrp_alignment.concepts.candidates import Candidate
from mrp_suite.text.alignment_state import AlignmentState, Concept
from mrp_suite.text.cue_lexicon import STRONG_CUE_SCORE

type CandidatesByConcept = Mapping[Concept, Sequence[Candidate]]
#: A relation's role, the neighbor's head token index, and whether the relation is outgoing.
type AlignedNeighbor = tuple[str, int, bool]

# Token distances are bucketed: inclusive upper bounds (the last bucket has none), widths and priors.
_BUCKET_BOUNDS, _BUCKET_WIDTHS = (1, 2, 4, 7, 12), (1, 1, 2, 3, 5, 15)
_BUCKET_PRIORS = (0.32, 0.22, 0.22, 0.13, 0.07, 0.04)
# A priori, the dependents of these roles precede their head, and all others follow it.
_PRECEDING_ROLES = frozenset({"arg0", "op1", "snt1", "agent", "experiencer", "pivot", "causer"})
_DEFAULT_SIDE_PRIOR = 0.6
_PRIOR_PSEUDOCOUNT = 10
_UNIFORM_OFFSET_PROBABILITY = 0.05
_MAX_NEIGHBOR_DEPTH = 3
_MATCH_SCORE_WEIGHT = 12
_FIRST_MENTION_BONUS = 8
# A smaller difference in match score, as between a form and a lemma, is weaker evidence than word order.
_MATCH_SCORE_TOLERANCE = 0.06


class DistortionModel:
    """The distribution of the token offset between a head and its dependent, for each role.

    Args:
        states: The training data: all pairs of related concepts that are already aligned.
    """

    def __init__(self, states: Iterable[AlignmentState] = ()) -> None:
        self._offset_counts: Counter[tuple[str, bool, int]] = Counter()
        self._role_counts: Counter[str] = Counter()
        for state in states:
            for concept in state:
                if (head_index := concept.resolve_head_index()) is None:
                    continue
                for role, neighbor, is_outgoing in concept.relations:
                    if not is_outgoing or (dependent_index := neighbor.resolve_head_index()) is None:
                        continue
                    if offset := dependent_index - head_index:
                        self._offset_counts[role, offset < 0, bisect_left(_BUCKET_BOUNDS, abs(offset))] += 1
                        self._role_counts[role] += 1

    def score_position(self, token_index: int, neighbors: Iterable[AlignedNeighbor]) -> float:
        """Return the log-likelihood ratio of `token_index` given `neighbors`, against a uniform model."""
        log_ratio = 0.0
        for role, neighbor_index, is_outgoing in neighbors:
            offset = neighbor_index - token_index if is_outgoing else token_index - neighbor_index
            precedes_head, bucket = offset < 0, bisect_left(_BUCKET_BOUNDS, abs(offset))
            is_default_side = precedes_head == (role in _PRECEDING_ROLES)
            side_prior = _DEFAULT_SIDE_PRIOR if is_default_side else 1 - _DEFAULT_SIDE_PRIOR
            pseudocount = _PRIOR_PSEUDOCOUNT * side_prior * _BUCKET_PRIORS[bucket]
            count = self._offset_counts[role, precedes_head, bucket] + pseudocount
            probability = count / (self._role_counts[role] + _PRIOR_PSEUDOCOUNT) / _BUCKET_WIDTHS[bucket]
            log_ratio += log(probability / _UNIFORM_OFFSET_PROBABILITY)
        return log_ratio


def find_aligned_neighbors(concept: Concept) -> Iterator[AlignedNeighbor]:
    """Yield the nearest aligned concepts, searching through unaligned ones that have fallback concepts."""
    frontier, visited = [concept], {concept}
    for _ in range(_MAX_NEIGHBOR_DEPTH):
        relations = [relation for member in frontier for relation in member.relations]
        frontier = []
        for role, neighbor, is_outgoing in relations:
            if neighbor not in visited:
                visited.add(neighbor)
                if (head_index := neighbor.resolve_head_index()) is not None:
                    yield role, head_index, is_outgoing
                elif neighbor.fallback_concepts:
                    frontier.append(neighbor)


def assign_unambiguous_tokens(candidates: CandidatesByConcept) -> None:
    """Align each concept that has a single candidate whose tokens occur in no other candidate."""
    index_counts = Counter(
        index for matches in candidates.values() for match in matches for index in match.token_indices
    )
    for concept, matches in candidates.items():
        if len(matches) == 1 and all(index_counts[index] == 1 for index in matches[0].token_indices):
            concept.token_indices = list(matches[0].token_indices)


def assign_tokens(
    candidates: CandidatesByConcept, used_indices: set[int], distortion: DistortionModel
) -> None:
    """Assign distinct tokens to unaligned concepts, by descending match score and then by margin.

    Args:
        candidates: The candidates of each concept of one graph.
        used_indices: The tokens that must not be assigned. The set is not modified.
        distortion: Scores a candidate's position relative to the concept's aligned neighbors.
    """
    used_indices = set(used_indices)
    unaligned = [concept for concept in candidates if not concept.token_indices]
    while available := {
        concept: matches
        for concept in unaligned
        if (matches := [match for match in candidates[concept] if match.token_indices[0] not in used_indices])
    }:
        best_score = max(max(matches).score for matches in available.values())
        rankings = {
            concept: rank_candidates(concept, matches, distortion)
            for concept, matches in available.items()
            if max(matches).score > best_score - _MATCH_SCORE_TOLERANCE
        }
        selected, ranking = max(rankings.items(), key=lambda item: _compute_margin(item[1]))
        selected.token_indices = [index for index in ranking[0].token_indices if index not in used_indices]
        used_indices.update(selected.token_indices)
        unaligned = [concept for concept in available if concept is not selected]


def _compute_margin(ranking: Sequence[Candidate]) -> float:
    return ranking[0].score - (ranking[1].score if len(ranking) > 1 else 0)


def _is_reentrant(concept: Concept) -> bool:
    """Return whether several predicates share `concept`. Modifiers, which have one relation, do not count."""
    return sum(len(source.relations) > 1 for source in concept.get_sources()) > 1


def rank_candidates(
    concept: Concept, candidates: Sequence[Candidate], distortion: DistortionModel
) -> list[Candidate]:
    """Rescore `candidates` by match score, position and first mention, and return them best first."""
    neighbors = list(find_aligned_neighbors(concept))
    # Align a reentrant concept to its first mention, where a parser first needs it.
    mention_indices = [indices[0] for score, indices in candidates if score >= STRONG_CUE_SCORE]
    first_index = min(mention_indices) if len(mention_indices) > 1 and _is_reentrant(concept) else None
    rescored = [
        Candidate(
            _MATCH_SCORE_WEIGHT * score
            + distortion.score_position(indices[0], neighbors)
            + _FIRST_MENTION_BONUS * (indices[0] == first_index),
            indices,
        )
        for score, indices in candidates
    ]
    return sorted(rescored, key=lambda candidate: (-candidate.score, candidate.token_indices))
