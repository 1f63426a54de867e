"""The UCCA framework plugin."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from mrp_frameworks.ucca.conventions import reduce_graph
from mrp_suite.graph import Flavor, Graph
from mrp_suite.graph.constraints import Constraints, Fallbacks, Presence
from mrp_suite.graph.framework import Framework, Transform
from mrp_suite.graph.transforms.acyclic import BreakCycles
from mrp_suite.graph.transforms.anchoring import TokenAnchors


class Ucca(Framework):
    """UCCA: a primary tree of unlabeled units over the tokens, with additional remote edges."""

    name = "ucca"
    tree_formatter = "mrp_frameworks.ucca.tree:format_tree"
    flavor = Flavor.ANCHORED
    mapping_restriction = "dominance"
    constraints = Constraints(
        node_labels=Presence.FORBIDDEN,
        edge_labels=Presence.REQUIRED,
        edge_label_set=frozenset("ACDEFGHLNPQRSTU"),
        anchored_leaves=True,
        implicit_property="implicit",
        partitions_tokens=True,
        loops=False,
        connected=True,
        single_top=True,
        tree_except="remote",
    )
    fallbacks = Fallbacks(edge_label="A", punctuation_edge_label="U")

    @cached_property
    def transforms(self) -> Sequence[Transform]:
        return TokenAnchors(), BreakCycles(
            self.settings.cycles, is_eligible=lambda edge: edge.has_flag("remote")
        )

    def apply_mrp_conventions(self, graph: Graph, losses: Counter[str] | None = None) -> Graph:
        """Return `graph` without implicit units, linkage and XML metadata. Node ids do not change."""
        return reduce_graph(graph, Counter() if losses is None else losses)
