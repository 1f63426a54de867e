"""The descendants and yields of nodes along primary edges, as integer bitmasks."""

from collections.abc import Sequence

from mrp_suite.graph import Graph
from mrp_suite.graph.algorithms import find_reachable_nodes
from mrp_suite.scoring.tuples import NormalizedEdge, build_node_character_masks

_VIRTUAL_ROOT = -1


class Hierarchy:
    """The dominance structure of a graph's non-remote edges. Nodes are indices into `Graph.nodes`."""

    def __init__(self, graph: Graph, edges: Sequence[NormalizedEdge]) -> None:
        self._graph = graph
        indices = range(len(graph.nodes))
        primary_edges = [edge for edge in edges if not (edge.attributes and edge.is_remote)]
        children: dict[int, list[int]] = {index: [] for index in indices}
        for edge in primary_edges:
            children[edge.source].append(edge.target)
        children[_VIRTUAL_ROOT] = list(set(indices) - {edge.target for edge in primary_edges})
        top_down_order = dict.fromkeys([*find_reachable_nodes(_VIRTUAL_ROOT, children)[1:], *indices])
        # In this order, propagation converges in one pass on a tree.
        self._bottom_up_edges = [
            (parent, child) for parent in reversed(top_down_order) for child in children[parent]
        ]

    def compute_descendants(self) -> list[int]:
        """Return the bitmask of the nodes that each node dominates. A node on a cycle dominates itself."""
        child_masks = [0] * len(self._graph.nodes)
        for parent, child in self._bottom_up_edges:
            child_masks[parent] |= 1 << child
        return self._propagate_masks(child_masks)

    def compute_yields(self) -> list[int]:
        """Return the bitmask of the characters that each node and its descendants anchor."""
        return self._propagate_masks(build_node_character_masks(self._graph))

    def _propagate_masks(self, masks: list[int]) -> list[int]:
        """Add each child's mask to its parents' in place, until a fixed point is reached."""
        previous_masks = None
        while masks != previous_masks:
            previous_masks = masks[:]
            for parent, child in self._bottom_up_edges:
                masks[parent] |= masks[child]
        return masks
