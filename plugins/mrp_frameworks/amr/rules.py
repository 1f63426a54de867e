"""The well-formedness rules of AMR: constants, names, and PropBank's frames and roles."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mrp_frameworks.amr.constant_repair import (
    find_invalid_date_fields,
    find_numberless_units,
    find_unused_numbers,
)
from mrp_frameworks.amr.roles import invert_role
from mrp_frameworks.lexicons.lemmas import iter_candidate_lemmas
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.algorithms import index_nodes_by_id
from mrp_suite.graph.anchors import get_anchored_tokens
from mrp_suite.graph.lexicon import Lexicon
from mrp_suite.graph.rules import Rule

_FRAME = re.compile(r"(.*[^\W\d].*)-(\d{2,3})")
_CORE_ROLES = frozenset(f"ARG{index}" for index in range(10))
#: The sense that AMR's annotators give a predicate that PropBank lacks.
_UNKNOWN_SENSE = "00"
_NAME_CONCEPTS = ("name", "amr-unknown", "amr-choice", "and", "or")
_CURRENCY_SIGNS = {"dollar": "$", "euro": "€", "pound": "£", "yen": "¥"}


class ValidConstants(Rule):
    """Dates are in range, and a quantity has the number beside its unit. `RepairConstants` enforces both."""

    def find_violations(self, graph: Graph) -> Iterator[str]:
        for node in graph.nodes:
            if node.label == "date-entity":
                for role, value in find_invalid_date_fields(node):
                    yield f"the :{role} {value} of node {node.id} is out of range"
        nodes, text = index_nodes_by_id(graph), graph.input or ""
        for edge in find_numberless_units(graph):
            unit = nodes[edge.target].label or ""
            for start, end, _ in find_unused_numbers(graph, text):
                has_sign = unit in _CURRENCY_SIGNS and text[:start].rstrip().endswith(_CURRENCY_SIGNS[unit])
                if has_sign or text[end:].lstrip(" -").lower().startswith(unit):
                    yield f"the quantity {edge.source} lacks its number, {text[start:end]}"
                    break


class NameNodes(Rule):
    """Each `:name` is a `name` node, unless it is asked for or is a coordination."""

    def find_violations(self, graph: Graph) -> Iterator[str]:
        for node in graph.nodes:
            if "name" in node.properties:
                yield f"the :name of node {node.id} is a constant rather than a name node"
        for edge in _find_invalid_name_edges(graph):
            yield f"the :name edge {edge.source} -> {edge.target} does not lead to a name node"

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Turn each invalid `:name` edge into `:mod`; `RepairConstants` has converted the actual names."""
        edges = _find_invalid_name_edges(graph)
        for edge in edges:
            _convert_to_modifier(edge)
        return bool(edges)


def _find_invalid_name_edges(graph: Graph) -> list[Edge]:
    valid_ids = {node.id for node in graph.nodes if node.label in _NAME_CONCEPTS}
    return [
        edge
        for edge in graph.edges
        if _get_role(edge) == "name" and (edge.source if edge.normal else edge.target) not in valid_ids
    ]


class UniqueCoreRoles(Rule):
    """A node has each `ARGn` at most once. The framework's constraints report the violations."""

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Turn each repetition into `:mod`."""
        is_changed = False
        for edges in _group_arguments(graph).values():
            used_roles = set()
            for edge in edges:
                if (role := _get_role(edge)) in used_roles:
                    _convert_to_modifier(edge)
                    is_changed = True
                used_roles.add(role)
        return is_changed


@dataclass(frozen=True)
class KnownFrames(Rule):
    """Each frame is in PropBank or has the sense `-00`, and only a frame has `ARGn` roles: its own."""

    lexicon: Lexicon

    def find_violations(self, graph: Graph) -> Iterator[str]:
        arguments = _group_arguments(graph)
        for node in graph.nodes:
            if (roles := self._get_roles(node.label or "")) is None:
                yield f"the frame {node.label} (node {node.id}) is not in the lexicon"
                continue
            for role in sorted(_get_used_roles(node, arguments[node.id]) - roles):
                yield f"the concept {node.label} (node {node.id}) has no role {role}"

    def repair(self, graph: Graph, tokens: Sequence[Token]) -> bool:
        """Replace each invalid frame by the nearest valid one, and each invalid role by a free one."""
        arguments, is_changed = _group_arguments(graph), False
        for node in graph.nodes:
            roles, edges = self._get_roles(node.label or ""), arguments[node.id]
            used_roles = _get_used_roles(node, edges)
            if roles is not None and used_roles <= roles:
                continue
            is_changed = True
            if node.label not in self.lexicon.entries:
                node.label = self._select_concept(node, used_roles, tokens)
                roles = self._get_roles(node.label)
            _replace_roles(node, edges, roles or frozenset())
        return is_changed

    def _get_roles(self, label: str) -> frozenset[str] | None:
        if (roles := self.lexicon.entries.get(label)) is not None:
            return frozenset(roles.split())
        if not (match := label[-1:].isdigit() and _FRAME.fullmatch(label)):
            return frozenset()
        return _CORE_ROLES if match[2] == _UNKNOWN_SENSE else None

    def _select_concept(self, node: Node, used_roles: set[str], tokens: Sequence[Token]) -> str:
        match = _FRAME.fullmatch(node.label or "")
        word = match[1] if match else node.label or ""
        for lemma in iter_candidate_lemmas(word, get_anchored_tokens(node.anchors, tokens), self.lexicon):
            if frames := self.lexicon.labels.get(lemma, "").split():
                return min(frames, key=lambda frame: len(used_roles - (self._get_roles(frame) or set())))
        return f"{word}-{_UNKNOWN_SENSE}" if match and used_roles else word


def _get_role(edge: Edge) -> str:
    return edge.normal or edge.label or ""


def _group_arguments(graph: Graph) -> dict[int, list[Edge]]:
    """Map each node id to the edges of its core roles, inverted or not."""
    arguments = defaultdict(list)
    for edge in graph.edges:
        if _get_role(edge) in _CORE_ROLES:
            arguments[edge.target if edge.normal else edge.source].append(edge)
    return arguments


def _get_used_roles(node: Node, edges: Sequence[Edge]) -> set[str]:
    return {*map(_get_role, edges), *_CORE_ROLES.intersection(node.properties)}


def _replace_roles(node: Node, edges: Sequence[Edge], roles: frozenset[str]) -> None:
    """Replace each core role that is not in `roles` by the nearest unused one, or else by `mod`."""
    used_roles = _get_used_roles(node, edges)
    free_roles = sorted(roles - used_roles)
    for role in sorted(used_roles - roles):
        distances = {free_role: abs(int(free_role[3:]) - int(role[3:])) for free_role in free_roles}
        if new_role := min(distances, key=distances.__getitem__, default=None):
            free_roles.remove(new_role)
        node.properties = [(new_role or "mod") if name == role else name for name in node.properties]
        for edge in edges:
            if _get_role(edge) != role:
                continue
            if not new_role:
                _convert_to_modifier(edge)
            elif edge.normal:
                edge.label, edge.normal = invert_role(new_role), new_role
            else:
                edge.label = new_role


def _convert_to_modifier(edge: Edge) -> None:
    # The edge keeps its direction, so that the top still reaches every node.
    edge.label, edge.normal = "mod", "domain"
