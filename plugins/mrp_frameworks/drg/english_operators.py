"""Restoring the boxes of English negation, universal quantifiers and conditionals that a parser missed."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from mrp_frameworks.drg.scopes import CONDITION, CONSEQUENCE, NEGATION, TIME_CONCEPT, Scopes, get_offset
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.rules import Rule
from mrp_suite.utils.languages import get_language_subtag

_PRONOUN = r"(?:i|you|he|she|it|we|they|there)"
# Each pattern consumes the idioms in which its word is no operator; the group `cue` matches the other uses.
_NEGATION_CUE = re.compile(
    rf", *\w+ ?n['’]t {_PRONOUN} *\?"
    r"|\b(?:(?:or|why) not\b|not (?:only|just|to mention)\b|no (?:matter|doubt)\b)"
    r"|(?P<cue>n['’]t\b|\b(?:not|cannot|never)\b(?!-)|\b(?P<determiner>nobody|nothing|none|no(?= +[a-z]))\b)",
    re.IGNORECASE,
)
_UNIVERSAL_CUE = re.compile(
    r"\b(?:each other|every (?:now|so|other))\b|\b(?P<cue>every(?:one|body|thing)?|each)\b", re.IGNORECASE
)
_CONDITIONAL_CUE = re.compile(
    r"\b(?:as|(?:ask|wonder|check|doubt|determine)\w*(?: \w+)?|kn[eo]w\w*|see|sure|(?:un)?clear"
    r"|tell \w+) if\b|\b(?P<cue>if)\b",
    re.IGNORECASE,
)
_CLAUSE_BOUNDARY = re.compile(r"[,;:.!?](?!\w)|\bthen\b|$")
_CUE_WORDS = frozenset(
    [
        "n't",
        "n’t",
        "not",
        "cannot",
        "never",
        "nobody",
        "nothing",
        "none",
        "no",
        "every",
        "everyone",
        "everybody",
        "everything",
        "each",
        "if",
    ]
)
_MODAL_RELATIONS = ("POSSIBILITY", "NECESSITY")


class EnglishOperators(Rule):
    """Each English `if`, `every` and negation has its boxes. Validation does not check this."""

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Add the missing boxes, and move into them the concepts that are in their scope."""
        has_cue = not _CUE_WORDS.isdisjoint([token.form.lower() for token in tokens])
        if not has_cue or get_language_subtag(graph.language) != "en":
            return False
        text, scopes = graph.input or "", Scopes(graph)
        changes = [_restore_conditional(scopes, cue) for cue in _find_cues(_CONDITIONAL_CUE, text)]
        changes += [_restore_universal(scopes, cue) for cue in _find_cues(_UNIVERSAL_CUE, text)]
        # Last, because restoring a conditional removes the negations between its clauses.
        changes.append(_restore_negations(scopes, list(_find_cues(_NEGATION_CUE, text))))
        return any(changes)


def _find_cues(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    return (match for match in pattern.finditer(text) if match["cue"])


def _find_clause_end(cue: re.Match[str]) -> int:
    return next(_CLAUSE_BOUNDARY.finditer(cue.string, cue.end())).start()


def _select_between(concepts: Sequence[Node], start: int, end: int) -> list[Node]:
    return [concept for concept in concepts if start <= get_offset(concept) < end]


def _find_quantified_phrase(scopes: Scopes, cue: re.Match[str]) -> tuple[Node, Node] | None:
    """Return the first concept from a determiner on that an event has as an argument, and that event."""
    for noun in _select_between(scopes.concepts, cue.start(), _find_clause_end(cue)):
        if ".v." in (noun.label or ""):
            break
        for event in scopes.events:
            is_argument = any(role.target is noun for role in scopes.roles[event.id])
            is_tense = noun.label == TIME_CONCEPT and noun.anchors == event.anchors
            if is_argument and not is_tense:
                return noun, event
    return None


def _restore_negations(scopes: Scopes, cues: Sequence[re.Match[str]]) -> bool:
    missing_count = len(cues) - sum(edge.label == NEGATION for edge in scopes.graph.edges)
    is_changed, matched_boxes = False, set()
    for cue in cues if missing_count > 0 else ():
        if cue["determiner"]:
            phrase = _find_quantified_phrase(scopes, cue)
            event, start = phrase and phrase[1], cue.start()
        else:
            # After a copula, the negated event precedes the cue.
            events = _select_between(scopes.events, cue.end(), _find_clause_end(cue))
            events = events or _select_between(scopes.events, cue.start() - len("were "), cue.start())
            event, start = next(iter(events), None), cue.start()
        if not event or not missing_count:
            continue
        path = scopes.list_ancestor_edges(box := scopes.get_box(event))
        negated_boxes = [edge.target for edge in path if edge.label == NEGATION]
        if unmatched_boxes := [box for box in negated_boxes if box not in matched_boxes]:
            matched_boxes.add(unmatched_boxes[0])
            continue
        negates_universal = _UNIVERSAL_CUE.match(cue.string, cue.end() + 1)
        outer_relations = (CONDITION,) if negates_universal else ("POSSIBILITY",)
        if edge := next(
            (edge for edge in path[: 1 + bool(negates_universal)] if edge.label in outer_relations), None
        ):
            edge.source = negated_box = scopes.add_box(edge.source, NEGATION)
        else:
            preceding_concepts = _select_between(scopes.concepts, 0, min(start, get_offset(event)))
            dependents = scopes.find_dependents(event, preceding_concepts)
            scopes.move_concepts(dependents, negated_box := scopes.add_box(box, NEGATION))
        matched_boxes.add(negated_box)
        is_changed, missing_count = True, missing_count - 1
    return is_changed


def _restore_universal(scopes: Scopes, cue: re.Match[str]) -> bool:
    """Put the quantified noun into an antecedent, and its event into the consequent."""
    if not (phrase := _find_quantified_phrase(scopes, cue)):
        return False
    noun, event = phrase
    noun_box, event_box = scopes.get_box(noun), scopes.get_box(event)
    path = scopes.list_ancestor_edges(event_box)
    if noun_box != event_box:
        return False
    restrictor = scopes.find_dependents(noun, [event])
    relation = path[0].label if path else None
    if relation in _MODAL_RELATIONS and path[1:] and path[1].label == CONSEQUENCE:
        path, relation = path[1:], CONSEQUENCE
    if relation == CONSEQUENCE and all(
        node.label == TIME_CONCEPT for node in scopes.list_members(path[0].source)
    ):
        scopes.move_concepts(restrictor, path[0].source)
        return True
    consequents = [edge.target for edge in scopes.list_child_edges(event_box) if edge.label == CONSEQUENCE]
    body = scopes.find_dependents(event, restrictor)
    if consequents and not _CONDITIONAL_CUE.search(cue.string):
        # The antecedent may contain the event of a relative clause, whose main event is in the consequent.
        is_relative = re.search(r"\b(?:who|that|which)\b", cue.string[cue.end() : get_offset(event)])
        if not is_relative:
            scopes.move_concepts(body, consequents[0])
        return not is_relative
    antecedent = scopes.add_box(event_box, CONDITION)
    tenses = [role.target for role in scopes.roles[event.id] if role.target.label == TIME_CONCEPT]
    scopes.move_concepts(
        [*restrictor, *(node for node in scopes.list_members(event_box) if node in tenses)], antecedent
    )
    scopes.move_concepts(body, scopes.add_box(antecedent, CONSEQUENCE))
    return True


def _restore_conditional(scopes: Scopes, cue: re.Match[str]) -> bool:
    """Put the `if` clause into an antecedent, and the main clause into its consequent."""
    text, start, end = cue.string, cue.start(), _find_clause_end(cue)
    sentence_start = max((match.end() for match in re.finditer(r"[.;:!?] ", text[:start])), default=0)
    preceding_events = _select_between(scopes.events, sentence_start, start)
    following_events = _select_between(scopes.events, end, len(text)) if text[end : end + 1] in ",t" else []
    is_initial = not preceding_events or re.search(r"\b(?:that|and|but|because) +$", text[:start])
    clause_events = _select_between(scopes.events, start, end)
    main_events = following_events if is_initial else preceding_events[::-1]
    if not clause_events or not main_events:
        return False
    clause_box, main_box = scopes.get_box(clause_events[0]), scopes.get_box(main_events[0])
    clause_path, main_path = scopes.list_ancestor_edges(clause_box), scopes.list_ancestor_edges(main_box)
    clause_boxes = [clause_box, *(edge.source for edge in clause_path)]
    # The boxes of which the clause is the content, rather than an attributed or coordinated part.
    operators = (NEGATION, CONDITION, *_MODAL_RELATIONS)
    operator_edges = takewhile(lambda edge: edge.label in operators, clause_path)
    antecedents = {clause_box, *(edge.source for edge in operator_edges)}
    if any(
        edge.label in (CONSEQUENCE, "PRECONDITION")
        and edge.source in antecedents
        and edge.target not in clause_boxes
        for edge in main_path
    ):
        return False
    main_boxes = [main_box, *(edge.source for edge in main_path)]
    if (context := next((box for box in main_boxes if box in clause_boxes), None)) is None:
        return False
    for edge in scopes.list_ancestor_edges(context):
        if edge.label != NEGATION:
            break
        context = edge.source
    for path in (clause_path, main_path):
        _flatten_path(scopes, path, context)
    members, child_edges = scopes.list_members(context), scopes.list_child_edges(context)
    first_concepts = [next(scopes.iter_descendants(edge.target), None) for edge in child_edges]
    antecedent = scopes.add_box(context, CONDITION)
    consequent = scopes.add_box(antecedent, CONSEQUENCE)
    main_span = (end, len(text)) if is_initial else (sentence_start, start)
    for box, span in ((antecedent, (start, end)), (consequent, main_span)):
        scopes.move_concepts(_select_between(members, *span), box)
        for edge, concept in zip(child_edges, first_concepts, strict=True):
            if concept and _select_between([concept], *span):
                edge.source = box
    return True


def _flatten_path(scopes: Scopes, path: Sequence[Edge], context: int) -> None:
    """Merge into `context` the boxes of `path` below it, down to a modal or a quantifier."""
    sources = [edge.source for edge in path]
    if context in sources:
        for edge in reversed(path[: sources.index(context) + 1]):
            if edge.label in (*_MODAL_RELATIONS, CONDITION, CONSEQUENCE):
                break
            scopes.merge_boxes(context, {edge.target} - {context})
