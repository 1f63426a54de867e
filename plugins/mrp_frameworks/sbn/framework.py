"""The SBN framework plugin."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from mrp_frameworks.sbn.boxes import RemoveImpliedBoxes
from mrp_frameworks.sbn.constants import AnchorConstants, get_label_copy_policy, get_value_copy_policy
from mrp_frameworks.sbn.normalization import NormalizeDocument
from mrp_frameworks.sbn.repair import count_defects
from mrp_frameworks.sbn.serialization import find_root_box
from mrp_frameworks.sbn.vocabulary import BOX_OPERATORS, FRAMEWORK_NAME, MEMBER_LABEL, RELATIONS
from mrp_suite.graph import Flavor, Graph
from mrp_suite.graph.algorithms import build_successor_map, find_reachable_nodes
from mrp_suite.graph.constraints import Constraints, Fallbacks, Presence
from mrp_suite.graph.framework import Framework, Transform
from mrp_suite.graph.rules import Rule
from mrp_suite.graph.transforms.acyclic import BreakCycles
from mrp_suite.graph.transforms.anchoring import TokenAnchors
from mrp_suite.graph.transforms.placeholders import Placeholders


class Sbn(Framework):
    """Sequence Box Notation: boxes and concepts are nodes, roles are edges, and constants are properties."""

    name = FRAMEWORK_NAME
    flavor = Flavor.UNANCHORED
    tree_formatter = "mrp_frameworks.sbn.tree:format_tree"
    alignment_rules = "mrp_frameworks.sbn.alignment_rules:SbnAlignmentRules"
    constraints = Constraints(
        node_labels=Presence.REQUIRED,
        anchors=Presence.FORBIDDEN,
        edge_labels=Presence.REQUIRED,
        attributes=Presence.FORBIDDEN,
        edge_label_set=RELATIONS | BOX_OPERATORS | {MEMBER_LABEL},
        loops=False,
        single_top=True,
        advisory=frozenset({"anchors"}),
    )
    fallbacks = Fallbacks(node_label="{lemma.lower}.n.01", edge_label="Theme")

    @cached_property
    def rules(self) -> Sequence[Rule]:
        """No rules: merging repeated nodes could close a cycle, which makes a document ill-formed."""
        return ()

    @cached_property
    def transforms(self) -> Sequence[Transform]:
        return (
            NormalizeDocument(),
            TokenAnchors(),
            AnchorConstants(),
            Placeholders(get_label_copy_policy, get_value_copy_policy, anchors="alignment"),
            RemoveImpliedBoxes(),
            BreakCycles("drop"),  # a cycle is ill-formed, so it is never restored
        )

    def warnings(self, graph: Graph) -> Iterator[str]:
        """Yield a message for each kind of defect in `graph`, or else for nodes that are not scored."""
        defects = count_defects(graph)
        for description, count in defects.items():
            yield f"ill-formed as SBN: {description} ({count})"
        if not defects:
            reachable_ids = find_reachable_nodes(find_root_box(graph), build_successor_map(graph.edges))
            if unreachable_count := len(graph.nodes) - len(reachable_ids):
                yield f"{unreachable_count} node(s) are unreachable from the root box, so they are not scored"
