"""The well-formedness rules of EDS: bound variables, and the grammar's predicates and roles."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from mrp_frameworks.eds.transforms import BOUND_VARIABLE
from mrp_frameworks.lexicons.lemmas import iter_candidate_lemmas
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.algorithms import group_edges_by_source
from mrp_suite.graph.anchors import get_anchored_tokens
from mrp_suite.graph.editing import remove_edges, remove_nodes
from mrp_suite.graph.lexicon import Lexicon
from mrp_suite.graph.rules import Rule

_QUANTIFIER = re.compile(r"_[^_]+_q(?:_.*)?|[^_].*_q(?:_i)?|quant")
_SURFACE_PREDICATE = re.compile(r"_(.*?)_([a-z])(?:_([^_]*))?")
_NOMINAL = re.compile(
    r"_[^_]+_n(?:_.*)?|.*_n|named|pron|generic_entity|nominalization|part_of|person|thing|yofc|mofy|dof[mw]"
)
_CONJUNCTION = re.compile(r"_[^_]+_c|implicit_conj")
_DEFAULT_QUANTIFIER = "udef_q"
#: The roles of an unknown word by its part of speech; `u` is the grammar's own form, `_word/TAG_u_unknown`.
_UNKNOWN_WORD_ROLES = {"n": "", "a": "ARG1", "v": "ARG1 ARG2", "u": "ARG1 ARG2"}


def is_quantifier(node: Node) -> bool:
    """Return whether `node` has a predicate such as `_the_q`, `_this_q_dem` or `udef_q`."""
    return _is_quantifier_label(node.label or "")


@lru_cache(maxsize=2**14)
def _is_quantifier_label(label: str) -> bool:
    return bool(_QUANTIFIER.fullmatch(label))


class BoundVariables(Rule):
    """Each quantifier has exactly one `BV` edge, and no other node has one."""

    def find_violations(self, graph: Graph) -> Iterator[str]:
        # A second BV edge violates the constraints.
        binder_ids = {edge.source for edge in graph.edges if edge.label == BOUND_VARIABLE}
        for node in graph.nodes:
            if node.id in binder_ids and not is_quantifier(node):
                yield f"node {node.id} ({node.label}) has a BV edge, but is not a quantifier"
            elif node.id not in binder_ids and is_quantifier(node):
                yield f"the quantifier {node.label} (node {node.id}) has no BV edge"

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Remove other nodes' `BV` edges; bind each free quantifier to a free noun, or else remove it."""
        if not any(self.find_violations(graph)):
            return False
        quantifiers = {node.id: node for node in graph.nodes if is_quantifier(node)}
        bindings = [edge for edge in graph.edges if edge.label == BOUND_VARIABLE]
        remove_edges(graph, [edge for edge in bindings if edge.source not in quantifiers])
        bound_ids = {edge.target for edge in bindings if edge.source in quantifiers}
        free_ids = quantifiers.keys() - {edge.source for edge in bindings}
        nouns = [node for node in _find_nominals(graph, bound_ids) if node.id not in bound_ids]
        pairs = [
            (distance, quantifier_id, noun.id)
            for quantifier_id in free_ids
            for noun in nouns
            if (distance := _compute_binding_distance(quantifiers[quantifier_id], noun)) is not None
        ]
        for _, quantifier_id, noun_id in sorted(pairs):
            if quantifier_id in free_ids and noun_id not in bound_ids:
                graph.edges.append(Edge(quantifier_id, noun_id, BOUND_VARIABLE))
                free_ids.remove(quantifier_id)
                bound_ids.add(noun_id)
        remove_nodes(graph, free_ids)
        return True


def _find_nominals(graph: Graph, bound_ids: set[int]) -> Iterator[Node]:
    governor_ids = {edge.source for edge in graph.edges if edge.target in bound_ids}
    for node in graph.nodes:
        is_coordination = node.id in governor_ids and _CONJUNCTION.fullmatch(node.label or "")
        if is_coordination or "NUM" in node.properties or _NOMINAL.fullmatch(node.label or ""):
            yield node


def _compute_binding_distance(quantifier: Node, noun: Node) -> int | None:
    """Return a distance in characters, or None if `quantifier` cannot bind `noun`."""
    span, noun_span = quantifier.anchors[0], noun.anchors[0]
    if (quantifier.label or "").startswith("_"):  # a determiner precedes its noun
        return noun_span.end - span.end if noun_span.end >= span.end else None
    # An abstract quantifier spans the noun phrase, whose head tends to be last.
    return (
        abs(span.end - noun_span.end) if span.start < noun_span.end and noun_span.start < span.end else None
    )


@dataclass(frozen=True)
class KnownPredicates(Rule):
    """Each predicate and its roles are in the grammar's inventory, or are those of an unknown word."""

    lexicon: Lexicon

    def find_violations(self, graph: Graph) -> Iterator[str]:
        arguments = _group_arguments(graph)
        for node in graph.nodes:
            if (roles := self._get_roles(node.label or "")) is None:
                yield f"the predicate {node.label} (node {node.id}) is not in the lexicon"
                continue
            for edge in arguments[node.id]:
                if edge.label not in roles:
                    yield f"the predicate {node.label} (node {node.id}) has no role {edge.label}"

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Replace each invalid predicate by the nearest valid one, and remove the roles that it lacks."""
        arguments, is_changed = _group_arguments(graph), False
        for node in graph.nodes:
            label, edges = node.label or "", arguments[node.id]
            roles = self._get_roles(label)
            if roles is None or label.endswith("_unknown") or any(edge.label not in roles for edge in edges):
                node.label = self._select_predicate(node, edges, graph, tokens)
                roles = self._get_roles(node.label) or []
                if invalid_edges := [edge for edge in edges if edge.label not in roles]:
                    remove_edges(graph, invalid_edges)
                is_changed |= node.label != label or bool(invalid_edges)
        return is_changed

    def _get_roles(self, label: str) -> list[str] | None:
        roles = self.lexicon.entries.get(label)
        if roles is None and (match := _SURFACE_PREDICATE.fullmatch(label)) and match[3] == "unknown":
            roles = _UNKNOWN_WORD_ROLES.get(match[2])
        return None if roles is None else roles.split()

    def _select_predicate(
        self, node: Node, edges: Sequence[Edge], graph: Graph, tokens: Sequence[Token]
    ) -> str:
        label, roles = node.label or "", {edge.label for edge in edges}
        if not (match := _SURFACE_PREDICATE.fullmatch(label)):
            if label in self.lexicon.entries:
                return label
            abstract_labels = [entry for entry in self.lexicon.entries if not entry.startswith("_")]
            return next(iter(get_close_matches(label, abstract_labels, n=1, cutoff=0)), label)
        word, pos, sense = match.groups()
        if label in self.lexicon.entries:
            return label
        next_words = {token.form.lower() for token in tokens if token.start >= node.anchors[0].end}

        def rank_predicate(candidate: str) -> tuple[int, bool, bool, int]:
            candidate_roles, candidate_sense = (
                self.lexicon.entries[candidate].split(),
                _get_pos_and_sense(candidate)[1],
            )
            is_plausible = candidate_sense in ("", "1", "of") or candidate_sense in next_words
            missing_count = len(roles.difference(candidate_roles))
            return missing_count, candidate_sense != sense, not is_plausible, len(candidate_roles)

        node_tokens = get_anchored_tokens(node.anchors, tokens)
        for lemma in iter_candidate_lemmas(word, node_tokens, self.lexicon):
            labels = self.lexicon.labels.get(lemma, "").split()
            if candidates := [candidate for candidate in labels if _get_pos_and_sense(candidate)[0] == pos]:
                return min(candidates, key=rank_predicate)
        if pos not in "nva" and (candidates := self.lexicon.labels.get(word, "").split()):
            return min(candidates, key=rank_predicate)
        if pos == "q":
            return _DEFAULT_QUANTIFIER
        if pos not in _UNKNOWN_WORD_ROLES:
            pos = "v" if "ARG2" in roles else "a" if roles else "n"
        return f"_{word}_{pos}_unknown"


def _get_pos_and_sense(predicate: str) -> tuple[str, str]:
    """Return the part of speech and the sense of a surface predicate."""
    pos, _, sense = predicate[1:].partition("_")[2].partition("_")
    return pos, sense


def _group_arguments(graph: Graph) -> dict[int, list[Edge]]:
    return group_edges_by_source(edge for edge in graph.edges if edge.label != BOUND_VARIABLE)
