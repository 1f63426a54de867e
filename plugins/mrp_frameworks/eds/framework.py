"""The EDS framework plugin."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from mrp_frameworks.eds.carg import get_carg_type
from mrp_frameworks.eds.conventions import CARG, reduce_graph
from mrp_frameworks.eds.rules import BoundVariables, KnownPredicates, is_quantifier
from mrp_frameworks.eds.transforms import BOUND_VARIABLE, QuantifierProperties, SpanEnds
from mrp_suite.graph import Flavor, Graph
from mrp_suite.graph.constraints import Constraints, Fallbacks, Presence
from mrp_suite.graph.framework import Framework, Transform
from mrp_suite.graph.rules import NoRepeatedNodes, Rule
from mrp_suite.graph.transforms.acyclic import BreakCycles
from mrp_suite.graph.transforms.copying import (
    NAME_RULES,
    NUMBER_RULE,
    WORD_RULES,
    CopyPolicy,
    build_multiword_rules,
)
from mrp_suite.graph.transforms.placeholders import Placeholders

# Only surface predicates, `_lemma_pos_sense`, contain a lemma.
_PREDICATE_POLICY = CopyPolicy(r"_([^_]+)_.*", WORD_RULES + build_multiword_rules("+-"))
_CARG_POLICY = CopyPolicy(
    rules=(NUMBER_RULE, *NAME_RULES, *(rule._replace(separator="_") for rule in NAME_RULES)),
    allows_edits=False,
    get_value_type=get_carg_type,
)
_ARGUMENT_ROLES = "ARG ARG1 ARG2 ARG3 ARG4 L-INDEX R-INDEX L-HNDL R-HNDL"


class Eds(Framework):
    """Elementary Dependency Structures: predicate nodes, each anchored to one span of the input."""

    name = "eds"
    tree_formatter = "mrp_frameworks.eds.tree:format_tree"
    flavor = Flavor.ANCHORED
    constraints = Constraints(
        node_labels=Presence.REQUIRED,
        anchors=Presence.REQUIRED,
        edge_labels=Presence.REQUIRED,
        attributes=Presence.FORBIDDEN,
        single_anchor=True,
        single_top=True,
        unique_outgoing=frozenset({BOUND_VARIABLE, *_ARGUMENT_ROLES.split()}),
        unique_incoming=frozenset({BOUND_VARIABLE}),
    )
    fallbacks = Fallbacks(node_label="_{lemma.lower}_n_unknown", edge_label="ARG1")

    def apply_mrp_conventions(self, graph: Graph, losses: Counter[str] | None = None) -> Graph:
        """Remove the ERG's default property values, and normalize the predicates of unknown words."""
        return reduce_graph(graph, Counter() if losses is None else losses)

    @cached_property
    def rules(self) -> Sequence[Rule]:
        """The well-formedness rules. Predicates come first, because they determine the quantifiers."""
        lexicon_rules = [KnownPredicates(self.lexicon)] if self.lexicon else []
        return *lexicon_rules, NoRepeatedNodes(is_quantifier), BoundVariables()

    @cached_property
    def transforms(self) -> Sequence[Transform]:
        """The transforms, in encoding order."""
        return (
            SpanEnds(),
            QuantifierProperties(),
            Placeholders(
                lambda node: _PREDICATE_POLICY if (node.label or "").startswith("_") else None,
                lambda name: _CARG_POLICY if name.upper() == CARG else None,
                anchors="ends",
            ),
            BreakCycles(self.settings.cycles),
        )
