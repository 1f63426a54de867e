"""Graphs, nodes, edges, anchors and tokens, with the fields of MRP 1.0 and 1.1.

Absent, null and empty fields are equivalent. Fields that MRP does not define are kept in `extra`.
"""

from enum import IntEnum
from itertools import chain
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from mrp_suite.errors import DataError, UsageError
lazy from mrp_suite.visualization.figure import build_figure
lazy from mrp_suite.visualization.svg import render_svg

#: The name of the field `extra` inside the JSON codec; it never appears in a file.
EXTRA_KEY = "mrp_suite:extra"
#: The key in `Graph.extra`, and the field in an MRP file, that stores why parsing failed.
FAILURE_KEY = "failure"
#: A missing `source` or `target`. The edges of an alignment overlay have only an id and anchors.
NO_NODE = -(2**31)


class Flavor(IntEnum):
    """The relation between the nodes of a graph and its input, as defined by MRP.

    Files and plugins supply plain integers, so compare a flavor with `==`, not `is`.
    """

    #: Each node is one token.
    BILEXICAL = 0
    #: Nodes are anchored to arbitrary spans.
    ANCHORED = 1
    #: Nodes have no anchors.
    UNANCHORED = 2

    # A parsed graph has the same `repr` as the same graph read from a file.
    __repr__ = int.__repr__


class Anchor(Struct, frozen=True, order=True, forbid_unknown_fields=True, gc=False):
    """A span of the input, in code points; `end` is exclusive."""

    start: int = field(name="from")
    end: int = field(name="to")


class Token(Struct, frozen=True, gc=False):
    """A token of the input. Its tags are None unless a tagger or companion data supplied them."""

    form: str
    start: int
    end: int
    lemma: str
    upos: str | None = None
    xpos: str | None = None

    @property
    def anchor(self) -> Anchor:
        """The span of the token."""
        return Anchor(self.start, self.end)


class _Record(Struct, omit_defaults=True, repr_omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Holds the msgspec options that `Node`, `Edge` and `Graph` share."""


class Node(_Record):
    """A node. `values`, and `anchorings` if it is not empty, have one item for each of `properties`."""

    id: int
    label: str | None = None
    properties: list[str] = []
    values: list[Any] = []
    anchorings: list[list[Anchor]] = []
    anchors: list[Anchor] = []
    extra: dict[str, Any] | None = field(default=None, name=EXTRA_KEY)

    def get(self, name: str) -> Any:
        """Return the value of the property `name`, or None if the node does not have it."""
        return self.values[self.properties.index(name)] if name in self.properties else None

    def copy(self) -> Node:
        """Return a copy that shares no list with this node."""
        return Node(
            self.id,
            self.label,
            self.properties[:],
            self.values[:],
            [anchors[:] for anchors in self.anchorings],
            self.anchors[:],
            self.extra and dict(self.extra),
        )


class Edge(_Record):
    """An edge. An inverted edge, such as `ARG0-of`, stores in `normal` its label in the other direction."""

    source: int = NO_NODE
    target: int = NO_NODE
    label: str | None = None
    normal: str | None = None
    attributes: list[str] = []
    values: list[Any] = []
    anchors: list[Anchor] = []
    id: int | None = None
    extra: dict[str, Any] | None = field(default=None, name=EXTRA_KEY)

    def has_flag(self, attribute: str) -> bool:
        """Return whether a Boolean attribute, such as `remote`, is present and not false."""
        if attribute not in self.attributes:
            return False
        return str(self.values[self.attributes.index(attribute)]).lower() != "false"

    def copy(self) -> Edge:
        """Return a copy that shares no list with this edge."""
        return replace(
            self,
            attributes=self.attributes[:],
            values=self.values[:],
            anchors=self.anchors[:],
            extra=self.extra and dict(self.extra),
        )


class Graph(_Record):
    """A graph. One without nodes can serve as the input of a parser."""

    id: str
    #: A `Flavor` value. Any integer can be read, so that validation can report an invalid one.
    flavor: int | None = None
    framework: str | None = None
    version: float | str | None = None
    time: str | None = None
    language: str | None = None
    source: str | None = None
    provenance: str | None = None
    targets: list[str] = []
    input: str | None = None
    tops: list[int] = []
    nodes: list[Node] = []
    edges: list[Edge] = []
    extra: dict[str, Any] | None = field(default=None, name=EXTRA_KEY)

    def copy(self) -> Graph:
        """Return a copy whose nodes and edges can be modified without affecting this graph."""
        return replace(
            self,
            targets=self.targets[:],
            tops=self.tops[:],
            nodes=[node.copy() for node in self.nodes],
            edges=[edge.copy() for edge in self.edges],
            extra=self.extra and dict(self.extra),
        )

    def get_node(self, node: Node | int) -> Node:
        """Return the node with the id `node`, or `node` itself if it is a `Node`.

        Raises:
            UsageError: There is no node with this id.
        """
        if isinstance(node, Node):
            return node
        for candidate in self.nodes:
            if candidate.id == node:
                return candidate
        raise UsageError(f"graph {self.id} has no node with the id {node!r}")

    def get_children(self, node: Node | int, label: str | None = None) -> list[Node]:
        """Return the distinct targets of the edges from `node`; only of those with `label`, if it is set."""
        node_id = self.get_node(node).id
        ids = (edge.target for edge in self.edges if edge.source == node_id and label in (None, edge.label))
        return list(map(self.get_node, dict.fromkeys(ids)))

    def get_parents(self, node: Node | int, label: str | None = None) -> list[Node]:
        """Return the distinct sources of the edges to `node`; only of those with `label`, if it is set."""
        node_id = self.get_node(node).id
        ids = (edge.source for edge in self.edges if edge.target == node_id and label in (None, edge.label))
        return list(map(self.get_node, dict.fromkeys(ids)))

    def get_spans(self, node: Node | int) -> list[Anchor]:
        """Return the sorted, disjoint spans of `input` to which `node` and its properties are anchored.

        A node with neither label nor anchors, such as a UCCA unit, has the spans of its children. Remote
        edges are not followed.
        """
        stack, anchors = [self.get_node(node)], list[Anchor]()
        unvisited_nodes = {other.id: other for other in self.nodes}
        child_ids: dict[int, list[int]] = {}
        if stack[0].label is None and not stack[0].anchors:
            for edge in self.edges:
                if not edge.has_flag("remote"):
                    child_ids.setdefault(edge.source, []).append(edge.target)
        while stack:
            current = stack.pop()
            anchors += chain(current.anchors, *current.anchorings)
            if current.label is None and not current.anchors:
                ids = child_ids.get(current.id, ())
                stack += [unvisited_nodes.pop(child_id) for child_id in ids if child_id in unvisited_nodes]
        spans: list[Anchor] = []
        for anchor in sorted(anchors):
            if spans and anchor.start < spans[-1].end:
                spans[-1] = Anchor(spans[-1].start, max(spans[-1].end, anchor.end))
            else:
                spans.append(anchor)
        return spans

    def get_words(self, node: Node | int) -> list[str]:
        """Return the text of `get_spans(node)`, split at whitespace; empty if the graph has no `input`."""
        text = self.input or ""
        return [word for span in self.get_spans(node) for word in text[span.start : span.end].split()]

    def _repr_svg_(self) -> str | None:
        """Render the graph for Jupyter, which falls back to `repr` if the result is None."""
        try:
            return render_svg([build_figure(self)]) if self.nodes else None
        except DataError:
            return None


def mark_failed(graph: Graph, reason: str) -> None:
    """Record in an empty `graph` why its sentence could not be parsed."""
    graph.extra = {**(graph.extra or {}), FAILURE_KEY: reason}


def get_failure_reason(graph: Graph) -> str | None:
    """Return why the graph's sentence could not be parsed, or None if it was parsed or is empty."""
    return graph.extra.get(FAILURE_KEY) if graph.extra else None
