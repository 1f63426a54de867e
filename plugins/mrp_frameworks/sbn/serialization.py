"""The conversion of a well-formed SBN graph to clauses."""

from mrp_frameworks.sbn.syntax import Clause
from mrp_frameworks.sbn.vocabulary import BOX_OPERATORS, CONTINUATION, MEMBER_LABEL, is_box
from mrp_suite.graph import Graph, Node
from mrp_suite.graph.algorithms import group_edges_by_source


def list_boxes(graph: Graph) -> list[Node]:
    """Return the boxes in the order of the notation: the top, then the others in node order."""
    return sorted(filter(is_box, graph.nodes), key=lambda box: box.id not in graph.tops)


def list_nodes_by_box(graph: Graph) -> list[Node]:
    """Return each box of `list_boxes`, followed by its concepts in node order."""
    box_by_concept = {edge.target: edge.source for edge in graph.edges if edge.label == MEMBER_LABEL}
    groups = {box.id: [box] for box in list_boxes(graph)}
    for node in graph.nodes:
        if not is_box(node):
            groups[box_by_concept[node.id]].append(node)
    return [node for group in groups.values() for node in group]


def find_root_box(graph: Graph) -> int:
    """Return the id of the first box without an incoming edge, from which the official scorer starts."""
    target_ids = {edge.target for edge in graph.edges}
    return next(box.id for box in list_boxes(graph) if box.id not in target_ids)


def build_clauses(graph: Graph) -> list[Clause]:
    """Return one clause for each node but the top. `repair_document` must find no defect in `graph`."""
    nodes = list_nodes_by_box(graph)
    box_indices = {box.id: index for index, box in enumerate(filter(is_box, nodes))}
    concept_indices = {node.id: index for index, node in enumerate(n for n in nodes if not is_box(n))}
    operator_edges = {edge.target: edge for edge in graph.edges if edge.label in BOX_OPERATORS}
    outgoing_edges = group_edges_by_source(graph.edges)
    clauses, box_index = [], 0

    def format_box_index(box_id: int) -> str:
        offset = box_indices[box_id] - box_index
        return f">{offset}" if offset > 0 else f"<{-offset}"

    for node in nodes[1:]:
        if is_box(node):
            box_index += 1
            edge = operator_edges.get(node.id)
            tokens = [str(edge.label), format_box_index(edge.source)] if edge else [CONTINUATION, "<0"]
        else:
            tokens = [str(node.label)]
            for role, constant in zip(node.properties, node.values, strict=True):
                tokens += [role, constant]
            for edge in outgoing_edges[node.id]:
                if edge.target in box_indices:
                    index = format_box_index(edge.target)
                else:
                    index = f"{concept_indices[edge.target] - concept_indices[node.id]:+}"
                tokens += [str(edge.label), index]
        clauses.append(Clause(tokens, node.anchors))
    return clauses
