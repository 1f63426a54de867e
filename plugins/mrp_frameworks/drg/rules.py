"""The well-formedness rules of DRG: roles, box structure and WordNet senses."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mrp_frameworks.drg.labels import MEMBERSHIP_LABEL, is_concept, is_constant, is_role
from mrp_frameworks.drg.scopes import (
    CONDITION,
    CONSEQUENCE,
    PRESUPPOSITION,
    Role,
    Scopes,
    get_offset,
    group_roles,
    is_subordination,
    list_boxes,
)
from mrp_frameworks.lexicons.lemmas import iter_candidate_lemmas
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.algorithms import build_neighbor_map, group_edges_by_target
from mrp_suite.graph.anchors import get_anchored_tokens
from mrp_suite.graph.editing import add_node, merge_nodes, remove_edges, remove_nodes
from mrp_suite.graph.lexicon import Lexicon
from mrp_suite.graph.rules import Rule

_SUBJECT_ROLES = frozenset({"Agent", "Causer", "Experiencer", "Pivot"})
_OBJECT_ROLES = frozenset({"Patient", "Product", "Result", "Stimulus", "Theme", "Topic"})
_CORE_ROLES = _SUBJECT_ROLES | _OBJECT_ROLES | {"Co-Agent", "Co-Patient", "Co-Theme", "Recipient"}


class BinaryRoles(Rule):
    """Each role has one first and one second argument."""

    def find_violations(self, graph: Graph) -> Iterator[str]:
        for node in _find_invalid_roles(graph):
            yield f"the role {node.label} (node {node.id}) does not stand between two arguments"

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Remove the other roles."""
        roles = _find_invalid_roles(graph)
        _remove_roles(graph, {role.id for role in roles})
        return bool(roles)


def _find_invalid_roles(graph: Graph) -> list[Node]:
    edges = [edge for edge in graph.edges if not edge.label]
    source_ids, target_ids = [edge.source for edge in edges], [edge.target for edge in edges]
    out_degrees, in_degrees = Counter(source_ids).get, Counter(target_ids).get
    return [
        node for node in graph.nodes if not in_degrees(node.id) == out_degrees(node.id) == 1 and is_role(node)
    ]


def _remove_roles(graph: Graph, role_ids: set[int]) -> None:
    """Remove role nodes, and the constants that no other role has as an argument."""
    if role_ids:
        remove_nodes(graph, role_ids)
        neighbors = build_neighbor_map(graph.edges)
        remove_nodes(graph, {node.id for node in graph.nodes if is_constant(node) and not neighbors[node.id]})


class UniqueCoreRoles(Rule):
    """A concept has each core role at most once."""

    def find_violations(self, graph: Graph) -> Iterator[str]:
        for concept_id, _, repeats in _find_repeated_roles(graph):
            yield f"node {concept_id} has {len(repeats)} {repeats[0].node.label} roles"

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Keep the nearest argument on the role's usual side; relabel or remove the other roles."""
        removed_ids, is_changed = set(), False
        for concept_id, roles, repeats in list(_find_repeated_roles(graph)):
            concept = next(node for node in graph.nodes if node.id == concept_id)
            is_changed = True
            for role in _sort_by_plausibility(repeats, concept, roles)[1:]:
                labels = {other.node.label for other in roles}
                if get_offset(role.target) > get_offset(concept) and labels.isdisjoint(_OBJECT_ROLES):
                    role.node.label = "Theme"
                else:
                    removed_ids.add(role.node.id)
        _remove_roles(graph, removed_ids)
        return is_changed


def _find_repeated_roles(graph: Graph) -> Iterator[tuple[int, list[Role], list[Role]]]:
    """Yield a concept's id, all its roles, and those that share one core label."""
    labels = {node.id: node.label for node in graph.nodes if node.label in _CORE_ROLES}
    keys = [(edge.source, labels[edge.target]) for edge in graph.edges if edge.target in labels]
    if len(set(keys)) == len(keys):
        return
    roles = group_roles(graph)
    for concept_id, label in dict.fromkeys(keys):
        if len(repeats := [role for role in roles[concept_id] if role.node.label == label]) > 1:
            yield concept_id, roles[concept_id], repeats


def _sort_by_plausibility(repeats: list[Role], concept: Node, roles: list[Role]) -> list[Role]:
    label = repeats[0].node.label
    is_subject = label in _SUBJECT_ROLES or _SUBJECT_ROLES.isdisjoint(role.node.label for role in roles)
    other_target_ids = {role.target.id for role in roles if role.node.label in _CORE_ROLES - {label}}

    def rank_role(role: Role) -> tuple[bool, bool, int]:
        distance = get_offset(role.target) - get_offset(concept)
        return role.target.id in other_target_ids, (distance < 0) != is_subject, abs(distance)

    return sorted(repeats, key=rank_role)


class OneBox(Rule):
    """Each concept is in exactly one box."""

    def find_violations(self, graph: Graph) -> Iterator[str]:
        for node, edges in _find_invalid_memberships(graph):
            yield f"the concept {node.label} (node {node.id}) is in {len(edges)} boxes rather than one"

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Keep the outermost box, which the others can access; without a box, use the top."""
        memberships = _find_invalid_memberships(graph)
        for node, edges in memberships:
            if edges:
                scopes = Scopes(graph)
                edges.sort(key=lambda edge: len(scopes.list_ancestor_edges(edge.source)))
                remove_edges(graph, edges[1:])
            else:
                graph.edges.append(Edge(graph.tops[0], node.id, MEMBERSHIP_LABEL))
        return bool(memberships)


def _find_invalid_memberships(graph: Graph) -> list[tuple[Node, list[Edge]]]:
    edges = group_edges_by_target(edge for edge in graph.edges if edge.label == MEMBERSHIP_LABEL)
    return [
        (node, edges.get(node.id, []))
        for node in graph.nodes
        if len(edges.get(node.id, ())) != 1 and is_concept(node)
    ]


class BoxTree(Rule):
    """Each box but the top is presupposed or embedded once, and no embedded box is empty."""

    def find_violations(self, graph: Graph) -> Iterator[str]:
        for box, problem in _find_invalid_boxes(graph):
            yield f"the box {box} {problem}"

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Remove empty boxes and all but the nearest parent, and merge unattached boxes into the top."""
        is_changed = False
        while invalid_box := next(_find_invalid_boxes(graph), None):
            box, problem = invalid_box
            is_changed = True
            if problem == _EMPTY:
                remove_nodes(graph, {box})
            elif problem == _UNATTACHED:
                merge_nodes(graph, graph.tops[0], {box})
            else:
                edges = [edge for edge in graph.edges if edge.target == box and is_subordination(edge)]
                edges.sort(key=lambda edge: abs(edge.source - edge.target))
                remove_edges(graph, edges[1:])
        return is_changed


_EMPTY, _UNATTACHED, _SHARED = "is empty", "is neither embedded nor presupposed", "is embedded more than once"


def _find_invalid_boxes(graph: Graph) -> Iterator[tuple[int, str]]:
    parent_ids, filled_ids, attached_ids = [], set(), set(graph.tops)
    for edge in graph.edges:
        if edge.label == PRESUPPOSITION:
            attached_ids.add(edge.source)
        else:
            filled_ids.add(edge.source)
            attached_ids.add(edge.target)
            if edge.label and edge.label != MEMBERSHIP_LABEL:
                parent_ids.append(edge.target)
    for box in list_boxes(graph):
        if box not in filled_ids and box not in graph.tops:
            yield box, _EMPTY
        elif box not in attached_ids and graph.tops:
            yield box, _UNATTACHED
        elif parent_ids.count(box) > 1:
            yield box, _SHARED


class PairedConditions(Rule):
    """The target of each `CONDITION` edge, and no other box, has one `CONSEQUENCE` edge."""

    def find_violations(self, graph: Graph) -> Iterator[str]:
        for box, is_antecedent, count in _find_unpaired_boxes(graph):
            if is_antecedent:
                yield f"the CONDITION box {box} has {count} CONSEQUENCE edges rather than one"
            else:
                yield f"the box {box} has a CONSEQUENCE but is not a CONDITION"

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Complete a conditional from the boxes that it has, or else merge it into its context."""
        is_changed = False
        while unpaired_box := next(_find_unpaired_boxes(graph), None):
            box, is_antecedent, count = unpaired_box
            is_changed, scopes = True, Scopes(graph)
            child_edges = scopes.list_child_edges(box)
            if count:
                consequents = [edge.target for edge in child_edges if edge.label == CONSEQUENCE]
                if not is_antecedent or box in consequents:
                    remove_edges(graph, [edge for edge in child_edges if edge.label == CONSEQUENCE])
                    scopes.merge_boxes(box, set(consequents) - {box})
                else:
                    scopes.merge_boxes(consequents[0], consequents[1:])
            else:
                edge = next(edge for edge in graph.edges if (edge.target, edge.label) == (box, CONDITION))
                remove_edges(graph, [edge])
                scopes.merge_boxes(edge.source, {box} - {edge.source})
        return is_changed


def _find_unpaired_boxes(graph: Graph) -> Iterator[tuple[int, bool, int]]:
    """Yield each invalid box, whether it is an antecedent, and its number of consequents."""
    edges = [edge for edge in graph.edges if edge.label in (CONDITION, CONSEQUENCE)]
    if edges:
        antecedents = {edge.target for edge in edges if edge.label == CONDITION}
        counts = Counter(edge.source for edge in edges if edge.label == CONSEQUENCE)
        for box in sorted(antecedents | counts.keys()):
            if counts[box] != (box in antecedents):
                yield box, box in antecedents, counts[box]


@dataclass(frozen=True)
class KnownSenses(Rule):
    """Each concept is a sense that WordNet has."""

    lexicon: Lexicon

    def find_violations(self, graph: Graph) -> Iterator[str]:
        for node in self._find_unknown_concepts(graph):
            yield f"the sense {node.label} (node {node.id}) is not in the lexicon"

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Use the nearest lemma that WordNet has, or else a generic concept whose `Name` is the word."""
        concepts = self._find_unknown_concepts(graph)
        for concept in concepts:
            word, pos, sense = (concept.label or "").rsplit(".", 2)
            keys = self._iter_keys(word, pos, get_anchored_tokens(concept.anchors, tokens))
            if key := next((key for key in keys if key in self.lexicon.entries), None):
                is_valid_sense = key.endswith(pos) and self._has_sense(key, sense)
                concept.label = f"{key}.{sense if is_valid_sense else '01'}"
            else:
                concept.label = "event.v.01" if pos == "v" else "entity.n.01"
                _add_name(graph, concept, word.replace("_", "~"))
        return bool(concepts)

    def _has_sense(self, key: str, sense: str) -> bool:
        sense_count = self.lexicon.entries.get(key, "")
        return sense_count.isdecimal() and len(sense) < 4 and 0 < int(sense) <= int(sense_count)

    def _find_unknown_concepts(self, graph: Graph) -> list[Node]:
        return [
            node
            for node in graph.nodes
            if node.label and is_concept(node) and not self._has_sense(*node.label.rsplit(".", 1))
        ]

    def _iter_keys(self, word: str, pos: str, tokens: Sequence[Token]) -> Iterator[str]:
        """Yield lemmas with a part of speech: other spellings, then a compound's head, then other classes."""
        parts = re.split("[-_~]", word)
        spellings = dict.fromkeys([word, *(separator.join(parts) for separator in ("_", "-", ""))])
        for spelling in (*spellings, parts[0] if pos == "v" and "_" in word else parts[-1]):
            for lemma in iter_candidate_lemmas(spelling, tokens, self.lexicon):
                yield f"{lemma}.{pos}"
        for lemma in iter_candidate_lemmas(word, tokens, self.lexicon):
            yield from (f"{lemma}.{other_pos}" for other_pos in "anrv")


def _add_name(graph: Graph, concept: Node, name: str) -> None:
    name_role_ids = {node.id for node in graph.nodes if node.label == "Name"}
    if any(edge.source == concept.id and edge.target in name_role_ids for edge in graph.edges):
        return
    label = f'"{name}"'
    constant = next((node for node in graph.nodes if node.label == label), None)
    constant = constant or add_node(graph, label, concept.anchors)
    role = add_node(graph, "Name", concept.anchors)
    graph.edges += [Edge(concept.id, role.id), Edge(role.id, constant.id)]
