"""UCCA's labeled and unlabeled F1, as mtool defines them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from mrp_frameworks.ucca.conventions import reduce_graph
from mrp_frameworks.ucca.metrics.semeval import count_labeled_items
from mrp_suite.formats import DroppedCounts
from mrp_suite.graph import Graph
from mrp_suite.graph.framework import Framework
from mrp_suite.scoring.anchored import AnchoredMetric
from mrp_suite.scoring.hierarchy import Hierarchy
from mrp_suite.scoring.metric import ALL, PairScore, sum_counts
from mrp_suite.scoring.tuples import ScoringTuple, normalize_edges


class UccaMetric(AnchoredMetric):
    """F1 over primary and remote edges, where a node is identified by the characters of its yield."""

    headline = ("labeled.primary", "labeled.remote")
    definition = (
        "This is mtool's UCCA metric: an edge is identified by the yields of its parent and its child.\n"
        "UCCA papers report --metric ucca-semeval, which uses only the child's; the built-in scorer shows "
        "it as semeval."
    )
    frameworks = ("ucca",)

    def normalize_graph(self, graph: Graph, framework: Framework, dropped_counts: DroppedCounts) -> Graph:
        """Return `graph`: implicit units and terminal types affect the SemEval score."""
        return graph

    def score(self, gold: Graph, system: Graph) -> PairScore:
        """Score the reduced graphs, and add the SemEval counts of the complete graphs as `semeval`."""
        score = super().score(reduce_graph(gold, Counter()), reduce_graph(system, Counter()))
        score.counts[ALL] = sum_counts(score.counts[part] for part in self.headline)
        score.counts["semeval"] = count_labeled_items(gold, system)
        return score

    def identities(self, graph: Graph) -> Sequence[Hashable]:
        """Return the yield of each node."""
        return Hierarchy(graph, normalize_edges(graph)).compute_yields()

    def parts(self, graph: Graph) -> dict[str, Iterable[ScoringTuple]]:
        """Return the tuples of the primary and of the remote edges, with and without labels."""
        edges = normalize_edges(graph)
        edges_by_type = {
            "primary": [edge for edge in edges if not edge.is_remote],
            "remote": [edge for edge in edges if edge.is_remote],
        }
        parts: dict[str, Iterable[ScoringTuple]] = {}
        for edge_type, group in edges_by_type.items():
            parts[f"labeled.{edge_type}"] = [
                (edge.source, edge.target, ("edges", edge.label)) for edge in group
            ]
        for edge_type, group in edges_by_type.items():
            parts[f"unlabeled.{edge_type}"] = [(edge.source, edge.target, ("edges",)) for edge in group]
        return parts
