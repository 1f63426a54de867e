"""Elementary Dependency Match (Dridan and Oepen 2011), as mtool defines it."""

from collections.abc import Hashable, Iterable, Sequence

from mrp_suite.errors import DataError
from mrp_suite.graph import Graph
from mrp_suite.scoring.anchored import AnchoredMetric
from mrp_suite.scoring.tuples import ScoringTuple, build_node_character_masks, extract_tuples

_TUPLE_KINDS_BY_PART = {"names": "labels", "arguments": "edges", "tops": "tops", "properties": "properties"}
_PARTLY_ANCHORED_FRAMEWORKS = ("ptg", "ucca")


class EdmMetric(AnchoredMetric):
    """F1 over names, arguments, tops and properties; a node is identified by the characters it spans."""

    headline = tuple(_TUPLE_KINDS_BY_PART)

    def check_graph(self, graph: Graph) -> None:
        """Raise `DataError` for a framework in which many nodes are unanchored."""
        super().check_graph(graph)
        if graph.framework in _PARTLY_ANCHORED_FRAMEWORKS:
            raise DataError(
                "it identifies nodes by their own anchors, which many nodes of the framework lack"
            )

    def identities(self, graph: Graph) -> Sequence[Hashable]:
        """Return the character mask of each node."""
        return build_node_character_masks(graph)

    def parts(self, graph: Graph) -> dict[str, Iterable[ScoringTuple]]:
        """Return the tuples of `graph` for each of the four EDM parts."""
        tuples = extract_tuples(graph, with_anchors=False)
        return {
            part: [item for item in tuples if item[2][0] == kind]
            for part, kind in _TUPLE_KINDS_BY_PART.items()
        }
