"""Conversion of the clauses of a discourse representation structure to a graph."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mrp_frameworks.drg.labels import MEMBERSHIP_LABEL
from mrp_suite.errors import DataError, Location
from mrp_suite.formats import ReadOptions
from mrp_suite.graph import Anchor, Edge, Graph, Node

#: The key in the `extra` of a node or edge for additional concepts, and for alignments that are not anchors.
EXTRA_KEY = "pmb"
_SENSE = re.compile(r'"[a-z]\.\d+"')
# If a referent has several concepts, these are the least specific.
_GENERAL_CONCEPTS = ("entity.n.01", "time.n.08")
# Operators with two boxes as arguments. Release 3 has only DIS; the others are from release 2.
_CONNECTIVES = frozenset({"DIS", "DUP", "IMP"})
_DISCOURSE_RELATIONS = frozenset({
    "BACKGROUND", "COMMENTARY", "CONTINUATION", "CONTRAST", "ELABORATION", "EXPLANATION", "INSTANCE",
    "NARRATION", "PARALLEL", "PRECONDITION", "RESULT", "TOPIC",
})  # fmt: skip
_SEGMENT, _PROPOSITION, _PRESUPPOSITION = "DRS", "PRP", "PRESUPPOSITION"


class Clause(NamedTuple):
    """A box, an operator and one or two arguments, with the spans of the aligned tokens."""

    box: str
    operator: str
    arguments: list[str]
    anchors: list[Anchor]
    location: Location


def add_clauses(graph: Graph, clauses: list[Clause], options: ReadOptions) -> None:
    """Fill the empty `graph` with a node for each box, referent, constant and role, and with their edges.

    Alignments become anchors if `options.alignments` is set, and are otherwise stored in `extra`.

    Raises:
        DataError: A clause has an unknown operator, or relates a box to a constant.
    """
    _GraphBuilder(graph, options).add_clauses(clauses)
    if not options.alignments:
        elements: list[Node | Edge] = [*graph.nodes, *graph.edges]
        for element in elements:
            for anchor in element.anchors:
                _append_extra_value(element, "alignments", {"from": anchor.start, "to": anchor.end})
            element.anchors = []


def _append_extra_value(element: Node | Edge, key: str, value: object) -> None:
    element.extra = element.extra or {EXTRA_KEY: {}}
    if value not in (values := element.extra[EXTRA_KEY].setdefault(key, [])):
        values.append(value)


class _GraphBuilder:
    """Builds one graph. A term is the name of a box or a referent, or a quoted constant."""

    def __init__(self, graph: Graph, options: ReadOptions) -> None:
        self.graph, self.options = graph, options
        self.nodes_by_term: dict[str, Node] = {}
        self.edges: dict[tuple[int, int, str | None], Edge] = {}
        #: An ordered set.
        self.boxes: dict[str, None] = {}
        #: The boxes that introduce each referent or give it a concept.
        self.boxes_by_referent: dict[str, set[str]] = defaultdict(set)
        self.subordinate_boxes: set[str] = set()
        self.child_boxes: dict[str, set[str]] = defaultdict(set)

    def add_clauses(self, clauses: list[Clause]) -> None:
        role_anchors: dict[tuple[str, ...], list[Anchor]] = defaultdict(list)
        for clause in clauses:
            box, operator, arguments, anchors, location = clause
            self._get_or_add_box(box)
            if operator == "REF" and len(arguments) == 1:
                self._add_referent(box, arguments[0], anchors)
            elif len(arguments) == 2 and _SENSE.fullmatch(arguments[0]):
                node = self._add_referent(box, arguments[1], anchors)
                self._add_concept(node, f"{operator}.{arguments[0][1:-1]}")
            elif operator.isupper() and (len(arguments) == 1 or operator in _CONNECTIVES):
                self._add_box_relation(clause)
            elif operator in _DISCOURSE_RELATIONS:
                # Release 2 names both segments, and the box that contains them.
                for segment in arguments:
                    self._add_box_relation(Clause(box, _SEGMENT, [segment], [], location))
                self._add_box_relation(clause._replace(box=arguments[0], arguments=arguments[1:]))
            elif len(arguments) == 1 or not operator[0].isupper():
                raise DataError(
                    f"{operator} is not a concept with a sense, a role or a box relation", location
                )
            else:
                if operator == _PROPOSITION:
                    self.subordinate_boxes.add(arguments[1])
                    self.child_boxes[box].add(arguments[1])
                role_anchors[(box, operator, *arguments)] += anchors
        for (box, operator, first_argument, second_argument), anchors in role_anchors.items():
            role = self._add_node(operator, anchors)
            self._add_edge(self._get_or_add_term(first_argument), role)
            self._add_edge(role, self._get_or_add_term(second_argument))
            if self.boxes_by_referent[first_argument] != {box}:
                self._add_edge(self._get_or_add_term(box), role, MEMBERSHIP_LABEL)
        self.graph.edges = list(self.edges.values())
        top_boxes = [box for box in self.boxes if box not in self.subordinate_boxes] or list(self.boxes)
        if len(top_boxes) > 1 and all(clause.operator != _PRESUPPOSITION for clause in clauses):
            top_boxes.sort(key=lambda box: self._is_presupposed(box, clauses))
        self.graph.tops = [self.nodes_by_term[box].id for box in top_boxes[:1]]

    def _is_presupposed(self, box: str, clauses: list[Clause]) -> bool:
        """Return whether a referent of `box` is used outside its scope; release 2 has no explicit marker."""
        scope, stack = set(), [box]
        while stack:
            scope.add(current_box := stack.pop())
            stack += self.child_boxes[current_box] - scope
        return any(
            clause.box not in scope and box in self.boxes_by_referent.get(argument, ())
            for clause in clauses
            for argument in clause.arguments
        )

    def _add_box_relation(self, clause: Clause) -> None:
        """Add a path of edges from the box of `clause` through each of its arguments."""
        source, anchors = clause.box, clause.anchors
        for target in clause.arguments:
            if target.startswith('"'):
                raise DataError(
                    f"{clause.operator} relates boxes, but {target} is a constant", clause.location
                )
            self._add_edge(
                self._get_or_add_box(source), self._get_or_add_box(target), clause.operator, anchors
            )
            self.subordinate_boxes.add(source if clause.operator == _PRESUPPOSITION else target)
            self.child_boxes[source].add(target)
            source, anchors = target, []

    def _add_referent(self, box: str, referent: str, anchors: list[Anchor]) -> Node:
        node = self._get_or_add_term(referent)
        node.anchors = sorted({*node.anchors, *anchors})
        self.boxes_by_referent[referent].add(box)
        self._add_edge(self._get_or_add_term(box), node, MEMBERSHIP_LABEL)
        return node

    def _add_concept(self, node: Node, concept: str) -> None:
        """Label `node` with its most specific concept, and store or count the other."""
        previous_label = node.label
        if previous_label is None or (
            previous_label in _GENERAL_CONCEPTS and concept != _GENERAL_CONCEPTS[0]
        ):
            node.label = concept
        if previous_label in (None, concept):
            return
        if self.options.keep_all:
            _append_extra_value(node, "concepts", previous_label if node.label == concept else concept)
        else:
            self.options.losses["further concepts of one referent"] += 1

    def _get_or_add_box(self, box: str) -> Node:
        self.boxes[box] = None
        return self._get_or_add_term(box)

    def _get_or_add_term(self, term: str) -> Node:
        if term not in self.nodes_by_term:
            self.nodes_by_term[term] = self._add_node(term if term.startswith('"') else None, [])
        return self.nodes_by_term[term]

    def _add_node(self, label: str | None, anchors: list[Anchor]) -> Node:
        self.graph.nodes.append(node := Node(len(self.graph.nodes), label, anchors=sorted(set(anchors))))
        return node

    def _add_edge(
        self, source: Node, target: Node, label: str | None = None, anchors: Sequence[Anchor] = ()
    ) -> None:
        edge = self.edges.setdefault((source.id, target.id, label), Edge(source.id, target.id, label))
        edge.anchors = sorted({*edge.anchors, *anchors})
