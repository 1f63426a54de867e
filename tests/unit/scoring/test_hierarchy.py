from random import Random

from mrp_suite import Anchor, Edge, Graph, Node
from mrp_suite.graph.algorithms import build_successor_map, find_reachable_nodes
from mrp_suite.scoring.hierarchy import Hierarchy
from mrp_suite.scoring.tuples import list_mask_offsets, normalize_edges


def test_descendants_and_yields_match_graph_traversal():
    """The graphs have cycles, reentrancies and remote edges. Each node anchors the offset equal to its id."""
    rng = Random(0)
    for _ in range(200):
        ids = range(rng.randint(1, 9))
        edges = [
            Edge(*rng.choices(ids, k=2), attributes=["remote"], values=[rng.random() < 0.2])
            for _ in range(rng.randrange(12))
        ]
        graph = Graph(
            "1", nodes=[Node(node_id, anchors=[Anchor(node_id, node_id + 1)]) for node_id in ids], edges=edges
        )
        children = build_successor_map(edge for edge in edges if not edge.has_flag("remote"))
        expected = [
            {node for child in children.get(node_id, ()) for node in find_reachable_nodes(child, children)}
            for node_id in ids
        ]
        hierarchy = Hierarchy(graph, normalize_edges(graph))
        assert [set(list_mask_offsets(mask)) for mask in hierarchy.compute_descendants()] == expected
        assert [list_mask_offsets(mask) for mask in hierarchy.compute_yields()] == [
            sorted(find_reachable_nodes(node_id, children)) for node_id in ids
        ]
