"""The base class of metrics that identify nodes by their anchors, and so need no search."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from mrp_suite.graph import Graph
from mrp_suite.scoring.metric import Counts, Metric, PairScore, build_error_entry
from mrp_suite.scoring.tuples import ScoringTuple, describe_tuple


class AnchoredMetric(Metric):
    """Compares sets of tuples in which each node index is replaced by the node's identity."""

    needs_anchors = True

    def identities(self, graph: Graph) -> Sequence[Hashable]:
        """Return a key for each node of `graph`. Gold and system nodes with equal keys correspond."""
        raise NotImplementedError

    def parts(self, graph: Graph) -> dict[str, Iterable[ScoringTuple]]:
        """Return the tuples of `graph`, by the name of the part in which they count."""
        raise NotImplementedError

    def score(self, gold: Graph, system: Graph) -> PairScore:
        """Count the tuples of each part that both graphs have."""
        counts: dict[str, Counts] = {}
        errors: dict[str, Any] = {}
        system_parts = self._index_tuples(system)
        for part, expected in self._index_tuples(gold).items():
            actual = system_parts[part]
            counts[part] = Counts(len(expected), len(actual), len(expected.keys() & actual.keys()))
            if self.options.errors and expected.keys() != actual.keys():
                errors[part] = build_error_entry(
                    [describe_tuple(item, gold) for key, item in expected.items() if key not in actual],
                    [describe_tuple(item, system) for key, item in actual.items() if key not in expected],
                )
        return PairScore(counts, errors=errors if self.options.errors else None)

    def _index_tuples(self, graph: Graph) -> dict[str, dict[Hashable, ScoringTuple]]:
        """Return the tuples of each part, keyed by the identities of their nodes and their content."""
        identities = self.identities(graph)
        return {
            part: {(identities[item[0]], identities[item[1]], item[2]): item for item in tuples}
            for part, tuples in self.parts(graph).items()
        }
