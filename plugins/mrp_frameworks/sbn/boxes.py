"""The transform that removes the first box and the boxes of further sentences."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from mrp_frameworks.sbn.vocabulary import BOX_LABEL, BOX_OPERATORS, CONTINUATION, MEMBER_LABEL, is_box
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.algorithms import group_edges_by_source, group_edges_by_target, index_nodes_by_id
from mrp_suite.graph.constraints import Constraints
from mrp_suite.graph.editing import add_node, add_property, pop_properties, remove_edges, remove_nodes
from mrp_suite.graph.framework import Transform

# The encoded labels of the top, which is a node only as the argument of a role, and of a box with `<0`.
_TOP_LABEL, _ARGUMENT_LABEL = "TOP_BOX", "ARGUMENT_BOX"
_ENCODED_BOX_LABELS = BOX_OPERATORS | {_TOP_LABEL, _ARGUMENT_LABEL}
#: The property that marks the first concept of a sentence that has no implied box.
_NO_SENTENCE_BOX = "<no sentence box>"
_SENTENCE_TERMINATORS = frozenset(".!?")
_QUOTATION_MARKS = frozenset("\"'“”„«»‘’")


class RemoveImpliedBoxes(Transform):
    """Removes the top box and each `CONTINUATION` box that starts a sentence, with their outgoing edges.

    A node without a parent box belongs to the latest such box in the text, so a parser that was trained on
    single sentences also structures long texts. Each remaining box is labeled with its operator, and has a
    `member` edge to its concepts and to the boxes that it introduces.
    """

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        box_ids = {node.id for node in graph.nodes if is_box(node)}
        if not graph.tops or graph.tops[0] not in box_ids:
            return
        top, incoming_edges = graph.tops[0], group_edges_by_target(graph.edges)
        parent_edges = {edge.target: edge for edge in graph.edges if edge.source in box_ids}
        concepts = [node for node in graph.nodes if node.id not in box_ids]
        sentence_boxes = _SentenceBoxes(top)
        for offset, [first_concept, *_] in _find_sentence_starts(concepts, tokens):
            box_id = _find_implied_box(graph, box_ids, sentence_boxes, offset, first_concept)
            if box_id is None:
                add_property(first_concept, _NO_SENTENCE_BOX, True)
            else:
                sentence_boxes.add_box(offset, box_id)
        implied_ids = set(sentence_boxes.box_ids)
        for node in graph.nodes:
            parent_edge = parent_edges.get(node.id)
            if node.id in box_ids:
                node.label = parent_edge.label if parent_edge else _ARGUMENT_LABEL
            if node.id == top:
                node.label, node.anchors = _TOP_LABEL, [token.anchor for token in tokens[:1]]
        graph.edges = [edge for edge in graph.edges if edge.source not in implied_ids]
        for edge in parent_edges.values():
            edge.label = MEMBER_LABEL
        remove_nodes(graph, implied_ids - ({top} if incoming_edges[top] else set()))
        graph.tops = []

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        if not graph.nodes:
            return
        operators = {node.id: node.label for node in graph.nodes if node.label in _ENCODED_BOX_LABELS}
        nodes = list(graph.nodes)
        concepts = [node for node in nodes if node.id not in operators]
        top = add_node(graph, BOX_LABEL).id
        graph.tops, sentence_boxes = [top], _SentenceBoxes(top)
        for offset, first_concepts in _find_sentence_starts(concepts, tokens):
            if not any(_NO_SENTENCE_BOX in concept.properties for concept in first_concepts):
                box = add_node(graph, BOX_LABEL, first_concepts[0].anchors[:1])
                graph.edges.append(Edge(sentence_boxes.box_ids[-1], box.id, CONTINUATION))
                sentence_boxes.add_box(offset, box.id)
                # A predicted box that starts the sentence would duplicate the implied one.
                duplicate_ids = {
                    node.id
                    for node in nodes
                    if node.label == CONTINUATION and _is_at_concept(node, first_concepts[0])
                }
                remove_nodes(graph, duplicate_ids)
                nodes = [node for node in nodes if node.id not in duplicate_ids]
        parent_ids = _pop_parent_edges(graph, operators, sentence_boxes)
        for node in nodes:
            pop_properties(node, _NO_SENTENCE_BOX)
            label = operators.get(node.id, MEMBER_LABEL)
            if node.id in operators:
                node.label = BOX_LABEL
            if label not in (_TOP_LABEL, _ARGUMENT_LABEL):
                parent_id = parent_ids.get(node.id, sentence_boxes.find_box(node))
                graph.edges.append(Edge(parent_id, node.id, label))
        top_aliases = {node_id for node_id, label in operators.items() if label == _TOP_LABEL}
        for edge in graph.edges:
            edge.source = top if edge.source in top_aliases else edge.source
            edge.target = top if edge.target in top_aliases else edge.target
        remove_nodes(graph, top_aliases)

    def constrain(self, constraints: Constraints) -> Constraints:
        return replace(constraints, single_top=False)


class _SentenceBoxes:
    """The implied boxes of a text, and the character offset at which each starts."""

    def __init__(self, top: int) -> None:
        self.box_ids, self._offsets = [top], [0]

    def add_box(self, offset: int, box_id: int) -> None:
        self.box_ids.append(box_id)
        self._offsets.append(offset)

    def find_box(self, node: Node) -> int:
        return self.box_ids[bisect_right(self._offsets, _get_offset(node)) - 1]


def _get_offset(node: Node) -> int:
    return node.anchors[0].start if node.anchors else 0


def _find_sentence_starts(concepts: Sequence[Node], tokens: Sequence[Token]) -> list[tuple[int, list[Node]]]:
    """Return the offset of each sentence but the first that has concepts, and those at its first token."""
    words = [token for token in tokens if token.form not in _QUOTATION_MARKS]
    offsets = [
        previous.end
        for previous, token in pairwise(words)
        if _SENTENCE_TERMINATORS.issuperset(previous.form)
        and previous.form != "..."
        and token.form[0].isupper()
    ]
    concepts_by_sentence: dict[int, list[Node]] = {}
    for concept in sorted(concepts, key=_get_offset):
        first_concepts = concepts_by_sentence.setdefault(bisect_right(offsets, _get_offset(concept)), [])
        if not first_concepts or _get_offset(concept) == _get_offset(first_concepts[0]):
            first_concepts.append(concept)
    return [(offsets[index - 1], nodes) for index, nodes in list(concepts_by_sentence.items())[1:]]


def _find_implied_box(
    graph: Graph, box_ids: Collection[int], sentence_boxes: _SentenceBoxes, offset: int, first_concept: Node
) -> int | None:
    """Return the box of the sentence at `offset` if decoding would restore it and its edges, else None."""
    nodes, incoming_edges = index_nodes_by_id(graph), group_edges_by_target(graph.edges)
    box_edges = [edge for edge in graph.edges if edge.source in box_ids]
    continuations = [edge for edge in box_edges if edge.label == CONTINUATION]
    for candidate in continuations:
        if candidate.source != sentence_boxes.box_ids[-1] or len(incoming_edges[candidate.target]) != 1:
            continue
        starts_later = {node.id: _get_offset(node) >= offset for node in graph.nodes}
        starts_later |= dict.fromkeys(sentence_boxes.box_ids, False) | {candidate.target: True}
        has_crossing_edge = any(
            starts_later[edge.source] != starts_later[edge.target]
            for edge in box_edges
            if edge is not candidate
        )
        has_duplicate = any(
            _is_at_concept(nodes[edge.target], first_concept)
            for edge in continuations
            if edge is not candidate
        )
        if not has_crossing_edge and not has_duplicate:
            return candidate.target
    return None


def _is_at_concept(box: Node, concept: Node) -> bool:
    return box.anchors[:1] == concept.anchors[:1]


def _pop_parent_edges(
    graph: Graph, box_ids: Collection[int], sentence_boxes: _SentenceBoxes
) -> dict[int, int]:
    """Remove the `member` edges, and return each node's parent box: the innermost one in its sentence."""
    nodes = index_nodes_by_id(graph)
    member_edges = [edge for edge in graph.edges if edge.label == MEMBER_LABEL]
    remove_edges(graph, member_edges)
    member_edges = [
        edge
        for edge in member_edges
        if edge.source in box_ids
        and sentence_boxes.find_box(nodes[edge.source]) == sentence_boxes.find_box(nodes[edge.target])
    ]
    children = group_edges_by_source(member_edges)

    def rank_edge(edge: Edge) -> tuple[bool, int]:
        is_innermost = not any(child.target in box_ids for child in children[edge.source])
        return is_innermost, _get_offset(nodes[edge.source])

    return {edge.target: edge.source for edge in sorted(member_edges, key=rank_edge)}
