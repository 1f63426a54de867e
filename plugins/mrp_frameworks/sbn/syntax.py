"""The parser from the tokens of one SBN document to nodes and edges."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mrp_frameworks.sbn.vocabulary import (
    BOX_LABEL,
    BOX_OPERATORS,
    CONCEPT_PATTERN,
    INDEX_PATTERN,
    MEMBER_LABEL,
    OPERATORS,
    RELATIONS,
    build_edge,
    is_clause_head,
)
from mrp_suite.errors import DataError
from mrp_suite.graph import Anchor, Graph, Node
from mrp_suite.graph.algorithms import find_cycle
from mrp_suite.graph.editing import add_property

_MAX_INDEX_LENGTH = 10


class Clause(NamedTuple):
    """A concept or a box operator, and the tokens up to the next one."""

    tokens: list[str]
    anchors: Sequence[Anchor] = ()


class _NodeReference(NamedTuple):
    """A box or a concept, by its index among the nodes of its kind. It may not have been read yet."""

    is_box: bool
    kind_index: int
    #: The tokens that refer to it, for error messages.
    source_text: str = ""


def split_clauses(text: str, anchors: Sequence[Anchor] = ()) -> list[Clause]:
    """Split `text` before each concept and box operator. The first clause gets `anchors`.

    >>> [clause.tokens for clause in split_clauses("owl.n.01 NEGATION <1 nap.v.01 Agent -1")]
    [['owl.n.01'], ['NEGATION', '<1'], ['nap.v.01', 'Agent', '-1']]
    """
    clauses: list[Clause] = []
    for token in text.split():
        if not clauses or is_clause_head(token):
            clauses.append(Clause([], () if clauses else anchors))
        clauses[-1].tokens.append(token)
    return clauses


def parse_clauses(graph: Graph, clauses: Sequence[Clause]) -> None:
    """Set the top, nodes and edges of `graph`, in the order in which they are written.

    Raises:
        DataError: The document is ill-formed. `graph` is then unchanged.
    """
    if not clauses:
        raise DataError("the document is empty")
    parser = _DocumentParser()
    for clause in clauses:
        parser.parse_clause(clause)
    edges = [
        build_edge(parser.resolve_reference(source), parser.resolve_reference(target), label)
        for source, target, label in parser.edges
    ]
    if cycle := find_cycle(edges):
        labels = (str(parser.nodes[edges[index].source].label) for index in cycle)
        raise DataError(f"there is a cycle through {', '.join(labels)}")
    graph.tops, graph.nodes, graph.edges = [0], parser.nodes, edges


def is_constant(text: str) -> bool:
    """Return whether `text`, after a role, is read as exactly one constant with that text.

    >>> [is_constant(text) for text in ('"New York"', "14:30", "New York", "-5", '"Tom')]
    [True, True, False, False, False]
    """
    words = text.split()
    if not words or INDEX_PATTERN.match(text) or "%" in words or any(map(is_clause_head, words)):
        return False
    try:
        return _read_constant(words[0], deque(words[1:])) == text
    except DataError:
        return False


class _DocumentParser:
    def __init__(self) -> None:
        self.nodes = [Node(0, BOX_LABEL)]
        self.edges: list[tuple[_NodeReference, _NodeReference, str]] = []
        self._box_ids: list[int] = [0]
        self._concept_ids: list[int] = []

    def parse_clause(self, clause: Clause) -> None:
        tokens = deque(clause.tokens)
        if concept_match := CONCEPT_PATTERN.match(tokens[0]):
            tokens.popleft()
            self._concept_ids.append(self._add_node(concept_match[0], clause.anchors))
            self.edges.append((self._refer_to(True), self._refer_to(False), MEMBER_LABEL))
        for label, argument in _iter_arguments(tokens):
            if label in BOX_OPERATORS:
                self._open_box(label, argument, clause.anchors)
            else:
                self._add_relation(label, argument)

    def resolve_reference(self, reference: _NodeReference) -> int:
        node_ids, kind = (self._box_ids, "box") if reference.is_box else (self._concept_ids, "concept")
        if not 0 <= reference.kind_index < len(node_ids):
            raise DataError(f"`{reference.source_text}` refers to a {kind} that does not exist")
        return node_ids[reference.kind_index]

    def _add_node(self, label: str, anchors: Iterable[Anchor]) -> int:
        self.nodes.append(Node(len(self.nodes), label, anchors=list(anchors)))
        return len(self.nodes) - 1

    def _refer_to(self, is_box: bool, offset: int = 0, source_text: str = "") -> _NodeReference:
        node_count = len(self._box_ids if is_box else self._concept_ids)
        return _NodeReference(is_box, node_count - 1 + offset, source_text)

    def _open_box(self, operator: str, argument: str, anchors: Iterable[Anchor]) -> None:
        if not INDEX_PATTERN.match(argument):
            return  # the official reader skips both tokens
        self._box_ids.append(self._add_node(BOX_LABEL, anchors))
        if offset := _parse_offset(argument):
            source = self._refer_to(True, max(offset, 1 - len(self._box_ids)), f"{operator} {argument}")
            self.edges.append((source, self._refer_to(True), operator))

    def _add_relation(self, label: str, argument: str) -> None:
        source_text = f"{label} {argument}"
        if not self._concept_ids:
            raise DataError(f"`{source_text}` precedes the first concept")
        if not (index_match := INDEX_PATTERN.match(argument)):
            add_property(self.nodes[self._concept_ids[-1]], label, argument)
            return
        is_box_index = argument[0] in "<>"
        if is_box_index and label in OPERATORS:
            raise DataError(f"`{source_text}` has a box index, which only a role can take")
        offset = _parse_offset(argument if is_box_index else index_match[0])
        self.edges.append((self._refer_to(False), self._refer_to(is_box_index, offset, source_text), label))


def _iter_arguments(tokens: deque[str]) -> Iterator[tuple[str, str]]:
    """Consume `tokens`, and yield each role or operator with its argument."""
    while tokens:
        label = tokens.popleft()
        if label not in RELATIONS and label not in BOX_OPERATORS:
            raise DataError(f"the token {label[:40]!r} is not a concept, a role or an operator")
        if not tokens:
            raise DataError(f"{label} has no argument")
        argument = tokens.popleft()
        yield label, _read_constant(argument, tokens) if label in RELATIONS else argument


def _read_constant(first_token: str, tokens: deque[str]) -> str:
    """Return `first_token`, joined with the remaining words from `tokens` if it starts a name."""
    words = [first_token]
    while first_token.startswith('"') and not words[-1].endswith('"'):
        if not tokens:
            raise DataError(f"the name {first_token[:40]} has no closing quotation mark")
        words.append(tokens.popleft())
    return " ".join(words)


def _parse_offset(index: str) -> int:
    if not INDEX_PATTERN.fullmatch(index) or len(index) > _MAX_INDEX_LENGTH:
        raise DataError(f"{index[:40]!r} is not a valid index")
    return int(index[1:]) * (-1 if index[0] in "-<" else 1)
