"""Language-independent alignment rules for AMR."""

import re

from mrp_suite.text.alignment_rules import AlignmentRules, inherit_from_fallbacks
from mrp_suite.text.alignment_state import AlignmentState, Concept

_ABSTRACT_CONCEPT = re.compile(r".+-(91|entity|quantity|interval)|amr-\w+|multi-sentence|relative-position")
# The roles from whose target an abstract concept inherits its token, in order of preference.
_FALLBACK_ROLES = {
    "have-org-role-91": ("arg2", "arg3"),
    "have-rel-role-91": ("arg2", "arg3"),
    "have-degree-91": ("arg3", "arg2"),
    "have-quant-91": ("arg3", "arg2"),
    "date-entity": ("dayperiod", "weekday", "season", "month", "time", "day", "year"),
    "ordinal-entity": ("value",),
    "percentage-entity": ("value",),
    "url-entity": ("value",),
    "string-entity": ("value",),
}
_NOMINALIZATION_CONCEPTS = ("person", "thing")
_WORD_WITH_NEGATIVE_AFFIX = re.compile(r"(un|in|im|il|ir|dis|non).{3,}|.{3,}less(ly|ness)?")


class AmrAlignmentRules(AlignmentRules):
    """Rules for names, dates, quantities, `-91` frames and nominalizations (`person :ARG0-of teach-01`)."""

    def configure_concepts(self, state: AlignmentState) -> None:
        """Tie abstract concepts to their arguments, and exclude keyword constants from lexical matching."""
        for edge in state.graph.edges:
            noun, frame = state.nodes[edge.source], state.nodes[edge.target]
            if noun.label in _NOMINALIZATION_CONCEPTS and (edge.normal or "").lower().startswith("arg"):
                # Of several predicates, a role frame is the most likely to be expressed by the noun.
                index = 0 if frame.label.endswith("-role-91") else len(noun.fallback_concepts)
                noun.fallback_concepts.insert(index, frame)
        for node_id, concept in state.nodes.items():
            _configure_node(concept)
            for constant in state.constants[node_id]:
                if constant.get_sources("polarity", "mode", "polite", "wiki"):
                    constant.label_words = ()
                    constant.prefers_fallback = not constant.get_sources("polarity", "polite")

    def propagate_alignments(self, state: AlignmentState) -> None:
        """Also align `name` nodes to their parts, and `:polarity -` to a word with a negative affix."""
        for node_id, concept in state.nodes.items():
            if concept.label == "name" and not concept.token_indices:
                parts = state.constants[node_id]
                concept.token_indices = sorted({index for part in parts for index in part.token_indices})
        inherit_from_fallbacks(state)
        for concept in state.nodes.values():
            for negation in concept.get_targets("polarity"):
                if (
                    concept.token_indices
                    and not negation.token_indices
                    and _has_negative_affix(concept, state)
                ):
                    negation.token_indices = concept.token_indices[:1]


def _configure_node(concept: Concept) -> None:
    label = concept.label
    if label == "name" and concept.get_targets():
        concept.label_words = ()
        concept.set_preferred_fallbacks(concept.get_targets())
    concept.set_preferred_fallbacks(concept.get_targets("name"))
    if _ABSTRACT_CONCEPT.fullmatch(label):
        concept.label_words = ()
        roles = ("unit", "quant") if label.endswith("-quantity") else _FALLBACK_ROLES.get(label, ())
        concept.set_preferred_fallbacks([target for role in roles for target in concept.get_targets(role)])
    if label == "amr-unknown":
        concept.fallback_concepts = concept.get_sources()
    elif label == "you":
        concept.fallback_concepts = [verb for verb in concept.get_sources() if verb.get_targets("mode")]
    elif label == "ever":
        verbs = concept.get_sources()
        concept.set_preferred_fallbacks(
            [negation for verb in verbs for negation in verb.get_targets("polarity")]
        )
    elif label in ("more", "most"):
        # In `taller`, the adjective also expresses the degree.
        frames = concept.get_sources("arg3")
        adjectives = [adjective for frame in frames for adjective in frame.get_targets("arg2")]
        concept.fallback_concepts = adjectives or concept.get_sources("degree")


def _has_negative_affix(concept: Concept, state: AlignmentState) -> bool:
    """Return whether the head token negates `concept`, as `unhappy` negates `happy-01`."""
    form = state.tokens[concept.token_indices[0]].form.casefold()
    label_prefix = "".join(concept.label_words)[:3] or " "
    return bool(_WORD_WITH_NEGATIVE_AFFIX.fullmatch(form)) and not form.startswith(label_prefix)
