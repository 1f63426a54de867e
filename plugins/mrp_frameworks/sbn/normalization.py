"""The last step of decoding, which makes a parser's output a well-formed document in text order."""

from collections.abc import Sequence

from mrp_frameworks.sbn.repair import repair_document
from mrp_frameworks.sbn.serialization import find_root_box, list_nodes_by_box
from mrp_frameworks.sbn.vocabulary import (
    BOX_OPERATORS,
    CONTINUATION,
    NORMAL_ROLES,
    RELATIONS,
    TIME_CONCEPT,
    is_box,
)
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.algorithms import build_successor_map, find_reachable_nodes, index_nodes_by_id
from mrp_suite.graph.framework import Transform


class NormalizeDocument(Transform):
    """Ensures in decoding that the graph is well-formed, and that the official scorer reaches every node."""

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        for edge in graph.edges:
            edge.normal = None

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        if not graph.nodes and not tokens:
            return
        for node in graph.nodes:
            _remove_inner_quotation_marks(node)
        repair_document(graph)
        _sort_nodes(graph)
        root_id, target_ids = find_root_box(graph), {edge.target for edge in graph.edges}
        graph.edges += [
            Edge(root_id, node.id, CONTINUATION)
            for node in graph.nodes
            if node.id != root_id and node.id not in target_ids
        ]
        _sort_edges(graph)
        for edge in graph.edges:
            edge.normal = NORMAL_ROLES.get(edge.label or "")


def _remove_inner_quotation_marks(node: Node) -> None:
    """A copied quotation mark would end a string in the PENMAN of the official scorer."""
    node.label = node.label and node.label.replace('"', "")
    for index, value in enumerate(map(str, node.values)):
        text = value.replace('"', "").strip()
        node.values[index] = f'"{text}"' if text and value.startswith('"') else text


def _sort_nodes(graph: Graph) -> None:
    """Sort boxes by their first token and after their parents, and the concepts of each box by token."""
    nodes = index_nodes_by_id(graph)
    parent_ids = build_successor_map(
        Edge(edge.target, edge.source) for edge in graph.edges if edge.label in BOX_OPERATORS
    )

    def rank_node(node: Node) -> tuple[int, ...]:
        ancestor_ids = find_reachable_nodes(node.id, parent_ids) if is_box(node) else [node.id]
        offset = max(
            (anchor.start for index in ancestor_ids for anchor in nodes[index].anchors[:1]), default=0
        )
        # At one token, the corpus has a person before its role or verb, and the tense last.
        return offset, len(ancestor_ids), node.label == TIME_CONCEPT, node.label != "person.n.01"

    graph.nodes.sort(key=rank_node)
    graph.nodes = list_nodes_by_box(graph)


def _sort_edges(graph: Graph) -> None:
    """Sort edges in the order in which they are written."""
    node_indices = {node.id: index for index, node in enumerate(graph.nodes)}

    def rank_edge(edge: Edge) -> tuple[int, int]:
        source_index, target_index = node_indices[edge.source], node_indices[edge.target]
        return (source_index, target_index) if edge.label in RELATIONS else (target_index, -1)

    graph.edges.sort(key=rank_edge)
