"""Alignment rules for SBN, whose concepts are written in the order of their words."""

from collections.abc import Sequence
from itertools import takewhile

from mrp_frameworks.sbn.constants import DEICTIC_CONSTANTS
from mrp_frameworks.sbn.vocabulary import BOX_LABEL, BOX_OPERATORS, CONTINUATION, MEMBER_LABEL, TIME_CONCEPT
from mrp_suite.graph.anchors import is_punctuation
from mrp_suite.text.alignment_rules import AlignmentRules, inherit_from_fallbacks
from mrp_suite.text.alignment_state import AlignmentState, Concept, add_relation

# These are expressed by a pronoun or by the word of their constant, if at all.
_GENERIC_CONCEPTS = frozenset({
    "person.n.01", "male.n.02", "female.n.02", "entity.n.01", "event.v.01", "measure.n.02", "quantity.n.01",
    TIME_CONCEPT,
})  # fmt: skip
# The operators that no word expresses reliably.
_IMPLICIT_OPERATORS = (BOX_LABEL, CONTINUATION, "CONSEQUENCE")
_STEM_LENGTH = 3


class SbnAlignmentRules(AlignmentRules):
    """Corrects and completes an aligner's output by the order of the concepts, then aligns the boxes."""

    def add_relations(self, state: AlignmentState) -> None:
        """Relate the endpoints of each edge in the written direction, and a box only to its first concept."""
        for edge in state.graph.edges:
            source, target = state.nodes[edge.source], state.nodes[edge.target]
            if edge.label in BOX_OPERATORS:
                target.symbol = edge.label
                source.fallback_concepts.append(target)
            elif edge.label != MEMBER_LABEL or not source.get_targets():
                add_relation(source, (edge.label or "").lower(), target)

    def configure_concepts(self, state: AlignmentState) -> None:
        """Tie tenses, and concepts that a constant or a role identifies, to the concepts that have a word."""
        for node_id, concept in state.nodes.items():
            constants = state.constants[node_id]
            for constant in constants:
                _configure_constant(constant, concept)
            if concept.label == BOX_LABEL:
                concept.label_words, concept.prefers_fallback = (), concept.symbol in _IMPLICIT_OPERATORS
                members, governors = concept.get_targets(), concept.get_sources()
                concept.fallback_concepts = [*governors, *members, *concept.fallback_concepts]
            elif _is_tense(concept):
                concept.label_words, concept.prefers_fallback = (), True
                concept.fallback_concepts = [*concept.get_sources("time"), *concept.get_sources()]
            elif concept.label in _GENERIC_CONCEPTS or concept.get_targets("name", "equ", "value"):
                fillers = [constant for constant in constants if not constant.prefers_fallback]
                concept.set_preferred_fallbacks([*fillers, *concept.get_targets("role")])
                if any(name.label_words for name in concept.get_targets("name")):
                    concept.label_words = ()  # in `Prado Museum`, both words belong to the name

    def propagate_alignments(self, state: AlignmentState) -> None:
        """Align every node: by the order of the concepts if possible, and else to a neighbor's token."""
        concepts = [concept for concept in state.nodes.values() if concept.label != BOX_LABEL]
        for concept in concepts:
            if not concept.token_indices and not _is_tense(concept):
                head_index = concept.resolve_head_index()
                concept.token_indices = [] if head_index is None else [head_index]
        _sort_repeated_concepts(state)
        _remove_crossing_alignments(concepts, state)
        for aligns_tenses in (False, True):
            for index, concept in enumerate(concepts):
                if not concept.token_indices and _is_tense(concept) == aligns_tenses:
                    concept.token_indices = _find_free_token(concepts, index, state)
        for index, concept in enumerate(concepts):
            neighbors = [
                *concept.get_sources(),
                *concept.get_targets(),
                *concepts[index + 1 :],
                *concepts[::-1],
            ]
            concept.fallback_concepts += [neighbor for neighbor in neighbors if neighbor.label != BOX_LABEL]
        _remove_distant_box_alignments(state)
        for node_id, concept in state.nodes.items():
            for constant in state.constants[node_id]:
                constant.fallback_concepts = [concept]
        inherit_from_fallbacks(state)


def _is_tense(concept: Concept) -> bool:
    return concept.label == TIME_CONCEPT and any(target.label == "now" for target in concept.get_targets())


def _configure_constant(constant: Concept, parent: Concept) -> None:
    if constant.label in DEICTIC_CONSTANTS:
        # The cue lexicons have these in quotation marks, as in DRG.
        constant.symbol, constant.label_words = f'"{constant.label}"', ()
        is_pronoun = constant.label in ("speaker", "hearer", "?") and parent.label in _GENERIC_CONCEPTS
        constant.prefers_fallback = not is_pronoun
    elif constant.get_sources("monthofyear"):
        constant.symbol = f"month={constant.label}"


def _sort_repeated_concepts(state: AlignmentState) -> None:
    """Give concepts that have the same label and constants their tokens in text order."""
    groups: dict[tuple[str, ...], list[list[Concept]]] = {}
    for node_id, concept in state.nodes.items():
        if concept.token_indices and not concept.get_targets("role"):
            units = [concept, *state.constants[node_id]]
            groups.setdefault(tuple(unit.symbol for unit in units), []).append(units)
    for group in groups.values():
        alignments = sorted([unit.token_indices for unit in units] for units in group)
        for units, alignment in zip(group, alignments, strict=True):
            for unit, token_indices in zip(units, alignment, strict=True):
                unit.token_indices = token_indices


def _has_lexical_match(concept: Concept, state: AlignmentState) -> bool:
    """Return whether the head token of `concept` resembles, or is a cue for, its label or an argument's."""
    token = state.tokens[concept.token_indices[0]]
    text = f"{token.form} {state.cues.get_lemma(token)}".casefold()
    return any(
        state.cues.get_score(unit.symbol, token)
        or any(word[:_STEM_LENGTH] in text for word in unit.label_words)
        for unit in (concept, *concept.fallback_concepts)
    )


def _remove_crossing_alignments(concepts: Sequence[Concept], state: AlignmentState) -> None:
    """Unalign the concepts outside the heaviest monotonic subsequence, unless they match lexically."""
    aligned = [concept for concept in concepts if concept.token_indices]
    is_certain = {
        concept: concept.prefers_fallback or _has_lexical_match(concept, state) for concept in aligned
    }
    chains: list[tuple[int, list[Concept]]] = [(0, [])]
    for concept in aligned:
        head_index = concept.token_indices[0]
        prefixes = (item for item in chains if not item[1] or item[1][-1].token_indices[0] <= head_index)
        weight, chain = max(prefixes, key=lambda item: item[0])
        chains.append((weight + 1 + 2 * is_certain[concept], [*chain, concept]))
    for concept in set(aligned).difference(max(chains, key=lambda item: item[0])[1]):
        if not is_certain[concept]:
            concept.token_indices = []


def _find_free_token(concepts: Sequence[Concept], index: int, state: AlignmentState) -> list[int]:
    """Find an unaligned word between the tokens of the aligned concepts before and after `concepts[index]`.

    Returns:
        A list with one token index, or an empty list if the concept should inherit its token.
    """
    concept, tokens = concepts[index], state.tokens
    start = next((other.token_indices[0] + 1 for other in concepts[:index][::-1] if other.token_indices), 0)
    end = next(
        (other.token_indices[0] for other in concepts[index + 1 :] if other.token_indices), len(tokens)
    )
    aligned_indices = state.get_aligned_indices()
    candidates = [i for i in range(start, end) if i not in aligned_indices and not is_punctuation(tokens[i])]
    if _is_tense(concept):
        # A tense that directly follows its event is an inflection; any other has an auxiliary.
        if index and concepts[index - 1] in concept.get_sources("time"):
            return []
        return sorted(candidates, key=lambda i: not state.cues.get_score("auxiliary", tokens[i]))[:1]
    if concept.prefers_fallback:
        return []
    if concept.label in _GENERIC_CONCEPTS:
        return [i for i in candidates if not state.cues.get_score("auxiliary", tokens[i])][:1]
    # The following unaligned concepts share these candidates, so this one takes the first of the best.
    unaligned = takewhile(lambda other: not other.token_indices, concepts[index:])
    concept_count = sum(
        not other.prefers_fallback and other.label not in _GENERIC_CONCEPTS for other in unaligned
    )
    candidates.sort(key=lambda i: (not state.cues.is_content_word(tokens[i]), -len(tokens[i].form)))
    return sorted(candidates[:concept_count])[:1]


def _remove_distant_box_alignments(state: AlignmentState) -> None:
    """Unalign each box whose token is neither a cue nor between the concepts around its operator."""
    nodes = list(state.nodes.values())
    for index, box in enumerate(nodes):
        if box.label != BOX_LABEL or not box.token_indices:
            continue
        head_index = box.token_indices[0]
        start, end = (
            next(
                (node.token_indices[0] for node in side if node.token_indices and node.label != BOX_LABEL),
                limit,
            )
            for side, limit in ((nodes[:index][::-1], 0), (nodes[index + 1 :], len(state.tokens)))
        )
        if not start <= head_index <= end + 1 and not state.cues.get_score(
            box.symbol, state.tokens[head_index]
        ):
            box.token_indices = []
