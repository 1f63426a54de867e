"""The function words that mark the tenses and roles of a DRG.

Each `find` function returns a list with one token index, or an empty list if there is no marker.
"""

from mrp_suite.text.alignment_state import AlignmentState, Concept

#: The roles that identify a concept, which therefore inherits their filler's token.
IDENTIFYING_ROLES = (
    "name", "role", "dayofweek", "monthofyear", "clocktime", "dayofmonth", "yearofcentury", "unit"
)  # fmt: skip
# Roles that the filler introduces, as an adjective introduces `Attribute`. The head introduces the others.
_MODIFIER_ROLES = frozenset(
    {"attribute", "colour", "degree", "manner", "quantity", "time", "title", *IDENTIFYING_ROLES}
)
_POSSESSIVE_ROLES = ("of", "user", "owner", "creator", "partof", "consumer", "bearer")


def find_tense_marker(tense: Concept, state: AlignmentState) -> list[int]:
    """Find the finite auxiliary of the first event of `tense`, or else that event's head token."""
    events = [event for event in tense.get_sources("time") if event.token_indices]
    if not events:
        return []
    event = min(events, key=lambda event: event.token_indices[0])
    event_index = event.token_indices[0]
    predicate_indices = {
        concept.token_indices[0]
        for concept in state
        if concept.token_indices and (".v." in concept.label or concept.get_targets("time"))
    }
    # `'s` is a genitive after a possessor noun, but always an auxiliary after a pronoun.
    possessor_indices = {
        index
        for concept in state
        if concept.get_sources(*_POSSESSIVE_ROLES)
        and (index := concept.resolve_head_index()) is not None
        and not state.cues.get_score(concept.symbol, state.tokens[index])
    }
    # Only a copula can follow its predicate, as in `How tall is she?`.
    following_indices = range(0) if ".v." in event.label else range(event_index + 1, len(state.tokens))
    for search_range in (range(event_index - 1, -1, -1), following_indices):
        for index in search_range:
            token = state.tokens[index]
            if index in predicate_indices:
                break
            is_genitive = index - 1 in possessor_indices and state.cues.get_score("possessive", token)
            if state.cues.get_score("auxiliary", token) and not is_genitive:
                return [index]
    return [event_index]


def find_role_marker(role: Concept, state: AlignmentState) -> list[int]:
    """Find the preposition or possessive that marks `role`, or else the modifier that introduces it."""
    filler = next((filler for filler in role.get_targets() if filler.token_indices), None)
    if filler is None or not role.token_indices or filler.token_indices[0] == role.token_indices[0]:
        return []
    name, filler_index = role.label.lower(), filler.token_indices[0]
    marker = []
    if name in _POSSESSIVE_ROLES:
        marker = _find_preceding_marker(role.token_indices[0], "possessive", role.get_sources(), state)
    is_verb = state.cues.get_score("auxiliary", state.tokens[filler_index]) or _is_event(filler_index, state)
    if not marker and not is_verb and (name not in _MODIFIER_ROLES or name in ("manner", "time")):
        marker = _find_preceding_marker(filler_index, "preposition", [filler], state)
    return marker or ([filler_index] if name in _MODIFIER_ROLES else [])


def _is_event(token_index: int, state: AlignmentState) -> bool:
    return any(concept.token_indices[:1] == [token_index] for concept in state if ".v." in concept.label)


def _find_preceding_marker(
    token_index: int, word_class: str, heads: list[Concept], state: AlignmentState
) -> list[int]:
    """Find the nearest token of `word_class` before `token_index`, skipping the modifiers of `heads`."""
    phrase = [*heads, *(target for head in heads for target in head.get_targets())]
    phrase += [target for concept in phrase for target in concept.get_targets()]
    outside_indices = {index for concept in state if concept.label_words for index in concept.token_indices}
    outside_indices -= {index for concept in phrase for index in concept.token_indices}
    for index in range(token_index - 1, -1, -1):
        if index in outside_indices:
            break
        if state.cues.get_score(word_class, state.tokens[index]):
            return [index]
    return []
