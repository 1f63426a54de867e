"""The metric of the Semantic Dependency Parsing tasks (Oepen et al. 2014), as mtool defines it."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from mrp_suite.errors import DataError
from mrp_suite.graph import Graph
from mrp_suite.scoring.anchored import AnchoredMetric
from mrp_suite.scoring.flavors import get_flavor
from mrp_suite.scoring.metric import Counts
from mrp_suite.scoring.tuples import ScoringTuple, extract_tuples, merge_anchor_spans


class SdpMetric(AnchoredMetric):
    """F1 over dependencies, including tops; a node is identified by its anchors."""

    headline = ("labeled",)

    def check_graph(self, graph: Graph) -> None:
        """Raise `DataError` unless `graph` is bi-lexical."""
        super().check_graph(graph)
        if flavor := get_flavor(graph):
            raise DataError(f"it is defined for bi-lexical graphs (flavor 0), and the flavor is {flavor}")

    def identities(self, graph: Graph) -> Sequence[Hashable]:
        """Return the normalized anchor spans of each node."""
        return [tuple(merge_anchor_spans(node.anchors, graph.input)) for node in graph.nodes]

    def parts(self, graph: Graph) -> dict[str, Iterable[ScoringTuple]]:
        """Return the tops and edges of `graph`, with and without labels."""
        tuples = extract_tuples(graph, with_anchors=False)
        labeled = [item for item in tuples if item[2][0] in ("tops", "edges")]
        unlabeled = [(source, target, content[:1]) for source, target, content in labeled]
        return {"labeled": labeled, "unlabeled": unlabeled}

    def extend_report(self, report: dict[str, Any], pairs: Sequence[Mapping[str, Counts]]) -> None:
        """Add `m`, the fraction of sentences that match exactly."""
        for part in ("labeled", "unlabeled"):
            report[part]["m"] = fmean(len(set(counts[part])) == 1 for counts in pairs)
