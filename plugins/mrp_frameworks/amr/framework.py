"""The AMR framework plugin."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import compress

from msgspec.structs import replace

from mrp_frameworks.amr.constant_repair import RepairConstants
from mrp_frameworks.amr.constants import (
    CollapseNames,
    ConstantsToNodes,
    get_label_copy_policy,
    get_value_copy_policy,
)
from mrp_frameworks.amr.penman.metadata import EXTRA_KEY, SOURCE_KEY, remove_token_fields
from mrp_frameworks.amr.roles import NormalizeRoles
from mrp_frameworks.amr.rules import KnownFrames, NameNodes, UniqueCoreRoles, ValidConstants
from mrp_suite.graph import Flavor, Graph, Node
from mrp_suite.graph.constraints import Constraints, Fallbacks, Presence
from mrp_suite.graph.framework import Framework, Transform
from mrp_suite.graph.rules import NoRepeatedNodes, Rule
from mrp_suite.graph.transforms.acyclic import BreakCycles
from mrp_suite.graph.transforms.anchoring import TokenAnchors
from mrp_suite.graph.transforms.placeholders import Placeholders

_WIKI_PROPERTY = "wiki"


class Amr(Framework):
    """Abstract Meaning Representation: a connected graph of unanchored concepts; constants are properties."""

    name = "amr"
    tree_formatter = "mrp_frameworks.amr.tree:format_tree"
    flavor = Flavor.UNANCHORED
    alignment_rules = "mrp_frameworks.amr.alignment_rules:AmrAlignmentRules"
    constraints = Constraints(
        node_labels=Presence.REQUIRED,
        anchors=Presence.FORBIDDEN,
        edge_labels=Presence.REQUIRED,
        attributes=Presence.FORBIDDEN,
        connected=True,
        single_top=True,
        unique_outgoing=frozenset(f"ARG{index}" for index in range(10)),
        advisory=frozenset({"anchors", "unique_outgoing"}),
    )
    fallbacks = Fallbacks(edge_label="ARG1")

    @cached_property
    def rules(self) -> Sequence[Rule]:
        lexicon_rules = [KnownFrames(self.lexicon)] if self.lexicon else []
        return NoRepeatedNodes(), ValidConstants(), NameNodes(), UniqueCoreRoles(), *lexicon_rules

    @cached_property
    def transforms(self) -> Sequence[Transform]:
        return (
            NormalizeRoles(),
            TokenAnchors(),
            RepairConstants(),
            CollapseNames(),
            ConstantsToNodes(),
            Placeholders(get_label_copy_policy, get_value_copy_policy, anchors="alignment"),
            BreakCycles(self.settings.cycles),
        )

    def apply_mrp_conventions(self, graph: Graph, losses: Counter[str] | None = None) -> Graph:
        """Return `graph` without `:wiki` links and PENMAN metadata, copying it only if it has any."""
        link_count = sum(node.properties.count(_WIKI_PROPERTY) for node in graph.nodes)
        extra = dict(graph.extra or {})
        metadata, source = extra.pop(EXTRA_KEY, None), extra.pop(SOURCE_KEY, None)
        if not link_count and not metadata and not source:
            return graph
        if losses is not None:
            losses.update({":wiki links": link_count, "metadata fields": len(metadata or ())})
        graph = replace(graph, extra=extra or None).copy()
        for node in graph.nodes:
            if _WIKI_PROPERTY in node.properties:
                _remove_wiki_links(node)
        return graph

    def remove_token_metadata(self, graph: Graph) -> None:
        """Remove, in place, the PENMAN fields with the tokens, tags and alignments of the sentence."""
        remove_token_fields(graph)


def _remove_wiki_links(node: Node) -> None:
    keep_mask = [name != _WIKI_PROPERTY for name in node.properties]
    node.properties = list(compress(node.properties, keep_mask))
    node.values = list(compress(node.values, keep_mask))
    node.anchorings = list(compress(node.anchorings, keep_mask))
    if not any(node.anchorings):
        node.anchorings = []
