"""Declarative constraints on a framework's graphs, used for action masks, validation and repair."""

from dataclasses import dataclass, fields, replace
from enum import Enum


class Presence(Enum):
    """Whether a field of a node or edge must, may or must not have a value."""

    REQUIRED = "required"
    OPTIONAL = "optional"
    FORBIDDEN = "forbidden"


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """The conditions that a valid graph satisfies. The defaults allow any graph."""

    node_labels: Presence = Presence.OPTIONAL
    properties: Presence = Presence.OPTIONAL
    anchors: Presence = Presence.OPTIONAL
    edge_labels: Presence = Presence.OPTIONAL
    attributes: Presence = Presence.OPTIONAL
    #: The allowed edge labels, if the framework has a closed set.
    edge_label_set: frozenset[str] | None = None
    #: A node has at most one anchor.
    single_anchor: bool = False
    #: A node without children is anchored.
    anchored_leaves: bool = False
    #: The property that exempts a node from `anchored_leaves`.
    implicit_property: str | None = None
    #: Each token belongs to exactly one node.
    partitions_tokens: bool = False
    #: Parallel edges are allowed.
    multigraph: bool = True
    #: Self-loops are allowed.
    loops: bool = True
    #: The graph is weakly connected.
    connected: bool = False
    #: A graph with nodes has exactly one top.
    single_top: bool = False
    #: If set, the edges without this attribute form a tree rooted at the top, ignoring parallel edges.
    tree_except: str | None = None
    #: The labels that occur at most once among a node's outgoing, or incoming, edges.
    unique_outgoing: frozenset[str] = frozenset()
    unique_incoming: frozenset[str] = frozenset()
    #: The names of the fields above that gold data violates. Parsers follow them; validation only warns.
    advisory: frozenset[str] = frozenset()

    def get_hard_constraints(self) -> Constraints:
        """Return a copy in which the `advisory` fields have their defaults."""
        defaults = {field.name: field.default for field in fields(self) if field.name in self.advisory}
        return replace(self, **defaults, advisory=frozenset())  # type: ignore[arg-type]

    def relax_constraints(self, *field_names: str) -> Constraints:
        """Return a copy in which each of the named `Presence` fields is optional if it was forbidden."""
        changes = {
            name: Presence.OPTIONAL for name in field_names if getattr(self, name) is Presence.FORBIDDEN
        }
        return replace(self, **changes)  # type: ignore[arg-type]

    def allows_edge_label(self, label: str) -> bool:
        """Return whether `edge_label_set` is None or contains `label`. Like the metric, this ignores case."""
        labels = self.edge_label_set
        return labels is None or label in labels or label.lower() in map(str.lower, labels)


@dataclass(frozen=True, kw_only=True)
class Fallbacks:
    """The labels that repair assigns to unlabeled nodes and edges."""

    #: May contain a placeholder.
    node_label: str = "{lemma.lower}"
    edge_label: str = "dep"
    #: If set, replaces `edge_label` on an edge whose target covers only punctuation.
    punctuation_edge_label: str | None = None
