"""Corpus statistics: graph sizes, label inventories and graph shapes."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from mrp_suite.graph.algorithms import find_connected_components, find_cycle, get_normalized_edges
from mrp_suite.graph.model import Graph

SIZES = ("nodes", "edges", "tops", "anchored nodes")
INVENTORIES = ("node labels", "properties", "edge labels", "attributes")
SHAPES = ("tree", "cyclic", "re-entrant", "disconnected", "multi-rooted", "multigraph", "empty")


def classify_shape(graph: Graph) -> list[str]:
    """Return the items of `SHAPES` that apply to `graph`, with inverted edges in their normal direction."""
    edges = get_normalized_edges(graph)
    target_ids = {edge.target for edge in edges}
    root_count = len(graph.nodes) - len(target_ids)
    is_cyclic, is_reentrant = bool(find_cycle(edges)), len(target_ids) < len(edges)
    has_shape = {
        "tree": root_count == 1 and not is_cyclic and not is_reentrant,
        "cyclic": is_cyclic,
        "re-entrant": is_reentrant,
        "disconnected": len(find_connected_components(graph)) > 1,
        "multi-rooted": root_count > 1,
        "multigraph": len({(edge.source, edge.target) for edge in edges}) < len(edges),
        "empty": not graph.nodes,
    }
    return [shape for shape in SHAPES if has_shape[shape]]


@dataclass
class GraphStatistics:
    """Counts that are accumulated over graphs."""

    graph_count: int = 0
    total_sizes: Counter[str] = field(default_factory=Counter)
    max_sizes: Counter[str] = field(default_factory=Counter)
    shape_counts: Counter[str] = field(default_factory=Counter)
    inventories: dict[str, Counter[str]] = field(
        default_factory=lambda: {name: Counter() for name in INVENTORIES}
    )

    def add_graph(self, graph: Graph) -> None:
        """Update the counts with one graph."""
        nodes, edges = graph.nodes, graph.edges
        anchored_count = sum(bool(node.anchors) for node in nodes)
        counts = len(nodes), len(edges), len(graph.tops), anchored_count
        sizes = Counter(dict(zip(SIZES, counts, strict=True)))
        self.graph_count += 1
        self.total_sizes += sizes
        self.max_sizes |= sizes
        self.shape_counts.update(classify_shape(graph))
        self.inventories["node labels"].update(node.label for node in nodes if node.label)
        self.inventories["properties"].update(name for node in nodes for name in node.properties)
        self.inventories["edge labels"].update(edge.label for edge in edges if edge.label)
        self.inventories["attributes"].update(name for edge in edges for name in edge.attributes)

    def to_dict(self) -> dict[str, Any]:
        """Return the statistics as JSON values, with each inventory in descending order of frequency."""
        denominator = max(self.graph_count, 1)
        return {
            "graphs": self.graph_count,
            "sizes": {
                name: {
                    "total": self.total_sizes[name],
                    "mean": self.total_sizes[name] / denominator,
                    "max": self.max_sizes[name],
                }
                for name in SIZES
            },
            "shapes": {
                name: {"graphs": self.shape_counts[name], "share": self.shape_counts[name] / denominator}
                for name in SHAPES
            },
            "inventories": {name: dict(counts.most_common()) for name, counts in self.inventories.items()},
        }
