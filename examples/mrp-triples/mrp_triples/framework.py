"""A framework of subject-verb-object triples."""

from mrp_suite.graph.constraints import Constraints, Fallbacks, Presence
from mrp_suite.graph.framework import Framework


class Triples(Framework):
    """Each node is one token, labeled with its lemma."""

    name = "triples"
    flavor = 0
    constraints = Constraints(
        node_labels=Presence.REQUIRED,
        anchors=Presence.REQUIRED,
        single_anchor=True,
        edge_labels=Presence.REQUIRED,
        edge_label_set=frozenset({"subject", "object"}),
        loops=False,
        single_top=True,
    )
    fallbacks = Fallbacks(edge_label="object")
