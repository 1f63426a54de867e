"""An editable view of the boxes and roles of a decoded DRG."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from mrp_frameworks.drg.labels import MEMBERSHIP_LABEL, is_box, is_concept, is_role
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.algorithms import index_nodes_by_id
from mrp_suite.graph.editing import add_node, merge_nodes

CONDITION, CONSEQUENCE, NEGATION, PRESUPPOSITION = "CONDITION", "CONSEQUENCE", "NEGATION", "PRESUPPOSITION"
TIME_CONCEPT = "time.n.08"


class Role(NamedTuple):
    """A role node and its second argument."""

    node: Node
    target: Node


def group_roles(graph: Graph) -> defaultdict[int, list[Role]]:
    """Map each node id to the roles of which it is the first argument."""
    nodes = index_nodes_by_id(graph)
    edges = [edge for edge in graph.edges if not edge.label]
    targets = {edge.source: edge.target for edge in edges}
    roles = defaultdict(list)
    for edge in edges:
        if edge.target in targets and is_role(role := nodes[edge.target]):
            roles[edge.source].append(Role(role, nodes[targets[role.id]]))
    return roles


def is_subordination(edge: Edge) -> bool:
    """Return whether `edge` leads from a box to a box that it embeds."""
    return edge.label not in (None, MEMBERSHIP_LABEL, PRESUPPOSITION)


def get_offset(node: Node) -> int:
    """Return the start of the node's head token, or -1 if it has none."""
    return node.anchors[0].start if node.anchors else -1


class Scopes:
    """Queries and edits of the box structure of a graph in which each concept is in one box."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.roles = group_roles(graph)
        self._memberships = {edge.target: edge for edge in graph.edges if edge.label == MEMBERSHIP_LABEL}
        #: In text order.
        self.concepts = sorted(
            (node for node in graph.nodes if node.id in self._memberships and is_concept(node)),
            key=get_offset,
        )
        #: The verbs and predicative adjectives, in text order.
        self.events = list(filter(self._is_event, self.concepts))

    def _is_event(self, concept: Node) -> bool:
        pos = (concept.label or "").split(".")[-2]
        return pos == "v" or (
            pos == "a" and any(role.node.label == "Time" for role in self.roles[concept.id])
        )

    def get_box(self, concept: Node) -> int:
        """Return the id of the box that contains `concept`."""
        return self._memberships[concept.id].source

    def list_members(self, box: int) -> list[Node]:
        """Return the concepts in `box`, in text order."""
        return [concept for concept in self.concepts if self.get_box(concept) == box]

    def list_child_edges(self, box: int) -> list[Edge]:
        """Return the edges to the boxes that `box` embeds."""
        return [edge for edge in self.graph.edges if edge.source == box and is_subordination(edge)]

    def list_ancestor_edges(self, box: int) -> list[Edge]:
        """Return the edges on the path to `box` from the outermost box that embeds it, innermost first."""
        parent_edges = {edge.target: edge for edge in self.graph.edges if is_subordination(edge)}
        path = []
        while edge := parent_edges.pop(box, None):
            path.append(edge)
            box = edge.source
        return path

    def iter_descendants(self, box: int) -> Iterator[Node]:
        """Yield the concepts in `box` and in the boxes that it embeds, in text order."""
        for concept in self.concepts:
            concept_box = self.get_box(concept)
            if concept_box == box or any(
                edge.source == box for edge in self.list_ancestor_edges(concept_box)
            ):
                yield concept

    def find_dependents(self, head: Node, excluded_concepts: Collection[Node] = ()) -> list[Node]:
        """Return `head` and what its roles reach within its box, except tense and `excluded_concepts`."""
        candidates = {node.id for node in self.list_members(self.get_box(head)) if node.label != TIME_CONCEPT}
        candidates -= {head.id, *(node.id for node in excluded_concepts)}
        dependents = [head]
        for concept in dependents:
            for role in self.roles[concept.id]:
                if role.target.id in candidates:
                    candidates.remove(role.target.id)
                    dependents.append(role.target)
        return dependents

    def add_box(self, parent: int, relation: str) -> int:
        """Add an empty box that `parent` embeds under `relation`, and return its id."""
        box = add_node(self.graph).id
        self.graph.edges.append(Edge(parent, box, relation))
        return box

    def move_concepts(self, concepts: Iterable[Node], box: int) -> None:
        """Move `concepts` into `box`, with the boxes of their propositions and their presuppositions."""
        for concept in concepts:
            is_clause = concept.label in ("proposition.n.01", "question.n.01")
            old_box = self.get_box(concept)
            self._memberships[concept.id].source = box
            targets = (role.target for role in self.roles[concept.id] if role.target.id in self._memberships)
            argument_boxes = set(map(self.get_box, targets)) - {box}
            for edge in self.graph.edges:
                if edge.label == PRESUPPOSITION and edge.target == old_box and edge.source in argument_boxes:
                    edge.target = box
                elif (
                    is_clause and (edge.source, edge.label) == (old_box, "ATTRIBUTION") and edge.target != box
                ):
                    edge.source = box

    def merge_boxes(self, kept_box: int, merged_boxes: Collection[int]) -> None:
        """Move the contents of `merged_boxes` into `kept_box`, and remove them."""
        merge_nodes(self.graph, kept_box, merged_boxes)
        self._memberships = {edge.target: edge for edge in self.graph.edges if edge.label == MEMBERSHIP_LABEL}


def list_boxes(graph: Graph) -> list[int]:
    """Return the ids of all boxes."""
    return [node.id for node in graph.nodes if is_box(node)]
