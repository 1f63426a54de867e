"""Three-way merge of graphs that share node ids."""

from collections import Counter
from copy import deepcopy

from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.algorithms import get_normalized_edges, index_nodes_by_id
from mrp_suite.graph.editing import remove_nodes

# The fields of a group are parallel lists, and are replaced together.
_NODE_FIELD_GROUPS = (("label",), ("anchors",), ("properties", "values", "anchorings"))
_GRAPH_FIELD_GROUPS = tuple((name,) for name in Graph.__struct_fields__ if name not in ("nodes", "edges"))

type _EdgeKey = tuple[int, int, str]


def merge_edits(original: Graph, base: Graph, edited: Graph) -> Graph:
    """Return a copy of `original` with the changes from `base` to `edited`.

    Args:
        original: The complete graph.
        base: What remains of `original` after a lossy round trip.
        edited: A modified version of `base`.
    """
    graph = deepcopy(original)
    _merge_fields(graph, base, edited, _GRAPH_FIELD_GROUPS)
    nodes, base_nodes = index_nodes_by_id(graph), index_nodes_by_id(base)
    for node in edited.nodes:
        if node.id in base_nodes:
            _merge_fields(nodes[node.id], base_nodes[node.id], node, _NODE_FIELD_GROUPS)
        else:
            graph.nodes.append(node)
    base_counts, edited_keys = Counter(_list_edge_keys(base)), _list_edge_keys(edited)
    for key in (base_counts - Counter(edited_keys)).elements():
        del graph.edges[_find_edge_index(graph, key)]
    for edge, key in zip(edited.edges, edited_keys, strict=True):
        base_counts[key] -= 1
        if base_counts[key] < 0:
            graph.edges.append(edge)
    if removed_ids := base_nodes.keys() - index_nodes_by_id(edited).keys():
        remove_nodes(graph, removed_ids)
    return graph


def _merge_fields[T: (Graph, Node)](
    record: T, base: T, edited: T, field_groups: tuple[tuple[str, ...], ...]
) -> None:
    for names in field_groups:
        if any(getattr(base, name) != getattr(edited, name) for name in names):
            for name in names:
                setattr(record, name, getattr(edited, name))


def _list_edge_keys(graph: Graph) -> list[_EdgeKey]:
    edges: list[Edge] = get_normalized_edges(graph)
    return [(edge.source, edge.target, (edge.label or "").lower()) for edge in edges]


def _find_edge_index(graph: Graph, key: _EdgeKey) -> int:
    """Find the edge with `key` or, if the round trip changed its label, one between the same nodes."""
    keys = _list_edge_keys(graph)
    return keys.index(key) if key in keys else [{*other[:2]} for other in keys].index({*key[:2]})
