"""Alignment rules for DRG, in which roles and boxes are also nodes."""

from mrp_frameworks.drg.alignment_markers import IDENTIFYING_ROLES, find_role_marker, find_tense_marker
from mrp_frameworks.drg.labels import is_role
from mrp_suite.graph import Node
from mrp_suite.text.alignment_rules import AlignmentRules, inherit_from_fallbacks
from mrp_suite.text.alignment_state import AlignmentState, Concept, Relation, add_relation

_TIME, _NOW = "time.n.08", '"now"'
_DEICTIC_CONSTANTS = ('"speaker"', '"hearer"', '"?"', '"+"', '"-"', _NOW)
# Implied by their governor, as a proposition is by `hope` and a degree by `tallest`.
_IMPLIED_SYNSETS = ("proposition.n.01", "question.n.01", "most.r.01", "more.r.01")
_AMOUNT_SYNSETS = ("measure.n.02", "quantity.n.01")
_GENERIC_SYNSETS = ("person.n.01", "male.n.02", "female.n.02", _TIME, *_AMOUNT_SYNSETS)


def _is_role(concept: Concept) -> bool:
    return is_role(Node(0, concept.label))


def _is_tense(concept: Concept) -> bool:
    return concept.label == _TIME and any(relation.neighbor.label == _NOW for relation in concept.relations)


class DrgAlignmentRules(AlignmentRules):
    """Aligns synsets and constants first, and derives the tokens of tenses, roles and boxes from them."""

    def add_relations(self, state: AlignmentState) -> None:
        """Relate the two arguments of each role node directly."""
        # Roles and boxes list their adjacent concepts, but those concepts list only each other.
        for edge in state.graph.edges:
            source, target, role = state.nodes[edge.source], state.nodes[edge.target], edge.label or ""
            if _is_role(source) or not source.label:
                source.relations.append(Relation(role, target, True))
            if (_is_role(target) and not role) or not target.label:
                target.relations.append(Relation(role, source, False))
        for concept in filter(_is_role, state.nodes.values()):
            for source in concept.get_sources():
                for target in concept.get_targets():
                    add_relation(source, concept.label.lower(), target)

    def configure_concepts(self, state: AlignmentState) -> None:
        """Tie boxes, roles, tenses and generic synsets to the concepts that the sentence expresses."""
        for concept in state.nodes.values():
            if not concept.label:
                concept.prefers_fallback = True
            elif _is_role(concept):
                concept.label_words = ()
                concept.set_preferred_fallbacks([*concept.get_sources(), *concept.get_targets()])
            elif concept.label.startswith('"'):
                _configure_constant(concept)
            else:
                _configure_synset(concept)

    def propagate_alignments(self, state: AlignmentState) -> None:
        """Align tenses to auxiliaries, roles to prepositions and boxes to connectives, where they exist."""
        concepts = state.nodes.values()
        for concept in concepts:
            if not concept.token_indices and _is_tense(concept):
                concept.token_indices = find_tense_marker(concept, state)
        unaligned_roles = [concept for concept in concepts if _is_role(concept) and not concept.token_indices]
        inherit_from_fallbacks(state)
        for role in unaligned_roles:
            role.token_indices = find_role_marker(role, state) or role.token_indices
        for box in concepts:
            if not box.label and not box.token_indices:
                box.fallback_concepts = _rank_box_fallbacks(box)
                box.token_indices = _find_connective(box, state)
        inherit_from_fallbacks(state)


def _configure_constant(constant: Concept) -> None:
    if constant.label in _DEICTIC_CONSTANTS:
        constant.label_words, constant.fallback_concepts = (), constant.get_sources()
        constant.prefers_fallback = constant.label in (_NOW, '"+"', '"-"')
    elif constant.get_sources("monthofyear"):
        constant.symbol = "month=" + constant.label.strip('"').lstrip("0")


def _configure_synset(concept: Concept) -> None:
    fillers = [filler for role in IDENTIFYING_ROLES for filler in concept.get_targets(role)]
    if concept.label in _GENERIC_SYNSETS or concept.get_targets("name"):
        concept.set_preferred_fallbacks(fillers)
    if concept.label in _AMOUNT_SYNSETS and not concept.prefers_fallback:
        concept.fallback_concepts = concept.get_targets()
    if _is_tense(concept):
        concept.label_words = ()
        concept.set_preferred_fallbacks(concept.get_sources("time") or concept.get_sources())
    elif concept.label in _IMPLIED_SYNSETS:
        concept.fallback_concepts = concept.get_sources()


def _rank_box_fallbacks(box: Concept) -> list[Concept]:
    """Return the fallback concepts of `box`: its tense, its verb, its topmost member, then other boxes.

    A presupposed box prefers its noun, even if it also contains a relative clause.
    """
    is_presupposed = bool(box.get_targets("PRESUPPOSITION"))
    members = [member for member in box.get_targets("in") if not _is_role(member)]
    ranked_members = sorted(
        members,
        key=lambda member: (
            is_presupposed and (_is_tense(member) or ".n." not in member.label),
            not _is_tense(member),
            ".v." not in member.label,
            any(source in members for source in member.get_sources() if ".v." not in source.label),
        ),
    )
    return [*ranked_members, *box.get_targets(), *box.get_sources()]


def _find_connective(box: Concept, state: AlignmentState) -> list[int]:
    """Return the index of the token, such as `not` or `if`, that introduces `box`, or an empty list."""
    content_index = next(
        (other.token_indices[0] for other in box.fallback_concepts if other.token_indices), 0
    )
    box_indices = {index for other in state if not other.label for index in other.token_indices}
    # Prefer the strongest cue, then one that no box has, then the nearest to the box's content.
    candidates = [
        (cue_score, index not in box_indices, -abs(index - content_index + 0.25), index)
        for relation in box.relations
        if not relation.is_outgoing
        for index, token in enumerate(state.tokens)
        if (cue_score := state.cues.get_score(relation.role, token))
    ]
    return [max(candidates)[-1]] if candidates else []
