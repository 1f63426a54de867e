"""The PTG framework plugin."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from mrp_frameworks.ptg.tectogrammar import EXTRA_KEY
from mrp_frameworks.ptg.transforms import FlagSecondaryEdges, ImpliedEffectiveEdges, is_secondary
from mrp_suite.graph import Flavor, Graph
from mrp_suite.graph.constraints import Constraints, Fallbacks, Presence
from mrp_suite.graph.framework import Framework, Transform
from mrp_suite.graph.transforms.acyclic import BreakCycles
from mrp_suite.graph.transforms.anchoring import TokenAnchors
from mrp_suite.graph.transforms.copying import WORD_RULES, CopyPolicy
from mrp_suite.graph.transforms.placeholders import Placeholders
from mrp_suite.graph.transforms.templates import CopyRule

# Labels such as `#PersPron` contain no lemma. The particle of `stát_se` or `give_up` may be non-adjacent.
_LEMMA_POLICY = CopyPolicy(
    r"([^#_][^_]*)(?:_.*)?", (*WORD_RULES, CopyRule("forms", "lower", "_"), CopyRule("forms", "", "_"))
)


class Ptg(Framework):
    """Prague Tectogrammatical Graphs: a tree with an unlabeled top, plus coreference and effective edges."""

    name = "ptg"
    flavor = Flavor.ANCHORED
    constraints = Constraints(edge_labels=Presence.REQUIRED, connected=True, single_top=True)
    fallbacks = Fallbacks(edge_label="RSTR")

    def apply_mrp_conventions(self, graph: Graph, losses: Counter[str] | None = None) -> Graph:
        """Remove the grammatemes and other Treex attributes that the shared task's graphs omit."""
        if not any(EXTRA_KEY in (node.extra or ()) for node in graph.nodes):
            return graph
        graph, losses = graph.copy(), Counter() if losses is None else losses
        for node in graph.nodes:
            attributes = (node.extra or {}).pop(EXTRA_KEY, {})
            node.extra = node.extra or None
            losses["references to other sentences"] += len(attributes.get("references", ()))
            losses["grammatemes and other Treex attributes"] += len(attributes.keys() - {"id", "references"})
        return graph

    @cached_property
    def transforms(self) -> Sequence[Transform]:
        """The transforms, in encoding order."""
        return (
            TokenAnchors(head_position="last"),  # prepositions, articles and auxiliaries come first
            Placeholders(lambda node: _LEMMA_POLICY, lambda name: None),
            ImpliedEffectiveEdges(),
            FlagSecondaryEdges(),
            BreakCycles(self.settings.cycles, is_eligible=is_secondary),
        )

    def warnings(self, graph: Graph) -> Iterator[str]:
        """Yield a warning for a labeled top and for each other node without a label."""
        for node in graph.nodes:
            if (node.id in graph.tops) != (node.label is None):
                yield (
                    f"node {node.id} has no label" if node.label is None else f"the top {node.id} has a label"
                )
