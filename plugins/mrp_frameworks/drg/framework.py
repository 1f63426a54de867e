"""The DRG framework plugin."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

from mrp_frameworks.drg.boxes import RemoveImpliedBoxes
from mrp_frameworks.drg.english_operators import EnglishOperators
from mrp_frameworks.drg.labels import (
    MEMBERSHIP_LABEL,
    PARTICIPANTS,
    get_box_edge_violation,
    get_label_copy_policy,
    get_value_copy_policy,
    is_box,
    is_role,
)
from mrp_frameworks.drg.numeric_roles import RepairNumericRoles
from mrp_frameworks.drg.roles import ConstantsToProperties, RolesToEdges
from mrp_frameworks.drg.rules import (
    BinaryRoles,
    BoxTree,
    KnownSenses,
    OneBox,
    PairedConditions,
    UniqueCoreRoles,
)
from mrp_suite.graph import Flavor, Graph
from mrp_suite.graph.algorithms import index_nodes_by_id
from mrp_suite.graph.constraints import Constraints, Fallbacks, Presence
from mrp_suite.graph.framework import Framework, FrameworkSettings, Transform
from mrp_suite.graph.rules import NoRepeatedNodes, Rule
from mrp_suite.graph.transforms.acyclic import BreakCycles
from mrp_suite.graph.transforms.anchoring import TokenAnchors
from mrp_suite.graph.transforms.placeholders import Placeholders


class DrgSettings(FrameworkSettings, frozen=True):
    """The settings of the DRG framework in a task's config."""

    #: The encoding of "speaker" and "hearer": as properties of their concepts, or as nodes at their pronouns.
    participants: Literal["properties", "nodes"] = "properties"


class Drg(Framework):
    """Discourse Representation Graphs, in which boxes, concepts, constants and roles are all nodes."""

    settings_type = DrgSettings
    settings: DrgSettings
    name = "drg"
    tree_formatter = "mrp_frameworks.drg.tree:format_tree"
    flavor = Flavor.UNANCHORED
    alignment_rules = "mrp_frameworks.drg.alignment_rules:DrgAlignmentRules"
    constraints = Constraints(
        properties=Presence.FORBIDDEN,
        anchors=Presence.FORBIDDEN,
        attributes=Presence.FORBIDDEN,
        single_top=True,
        advisory=frozenset({"anchors"}),
    )
    fallbacks = Fallbacks(node_label="{lemma.lower}.n.01")

    @cached_property
    def rules(self) -> Sequence[Rule]:
        return (
            *([KnownSenses(self.lexicon)] if self.lexicon else []),
            NoRepeatedNodes(is_role),
            BinaryRoles(),
            OneBox(),
            BoxTree(),
            PairedConditions(),
            EnglishOperators(),
            UniqueCoreRoles(),
        )

    @cached_property
    def transforms(self) -> Sequence[Transform]:
        return (
            TokenAnchors(),
            RolesToEdges(),
            ConstantsToProperties(PARTICIPANTS if self.settings.participants == "nodes" else ()),
            RepairNumericRoles(),
            RemoveImpliedBoxes(),
            Placeholders(get_label_copy_policy, get_value_copy_policy, anchors="alignment"),
            BreakCycles(self.settings.cycles),
        )

    def warnings(self, graph: Graph) -> Iterator[str]:
        """Yield a message for each violated rule, and each top or edge without its box."""
        yield from super().warnings(graph)
        nodes = index_nodes_by_id(graph)
        for node in graph.nodes:
            if node.id in graph.tops and not is_box(node):
                yield f"the top {node.id} is not a box"
        for edge in graph.edges:
            if edge.label:
                is_membership = edge.label == MEMBERSHIP_LABEL
                if violation := get_box_edge_violation(nodes[edge.source], nodes[edge.target], is_membership):
                    yield f"the {edge.label} edge {edge.source} -> {edge.target} {violation}"
