"""TUPA's static oracle.

In a tree, a node is attached to its parent once its subtree is complete, so that only discontinuous units
and secondary edges need SWAP. In any other graph, an edge is created as soon as both endpoints exist.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from mrp_parsers.common.labels import encode_pairs
from mrp_parsers.tupa.actions import (
    ANCHOR,
    ATTRIBUTE,
    CHILD,
    FINISH,
    LABEL,
    LEFT_EDGE,
    NODE,
    PROPERTY,
    REDUCE,
    RIGHT_EDGE,
    SHIFT,
    SWAP,
    TOP,
    ActionSpace,
)
from mrp_parsers.tupa.state import ROOT, TupaState
from mrp_suite.graph import Graph, Token
from mrp_suite.graph.anchors import covered_tokens
from mrp_suite.transitions.replay import OracleError


@dataclass(eq=False, slots=True)
class _GoldVertex:
    """The root, a terminal or a node of the gold graph."""

    #: Its id in the state, once it has been created.
    item_id: int | None = None
    #: The remaining actions that assign its label and properties.
    pending_actions: list[int] = field(default_factory=list)
    #: Its incoming and outgoing arcs that have not been created yet.
    pending_arcs: list[_GoldArc] = field(default_factory=list)
    is_anchored: bool = False
    missing_child_count: int = 0
    has_parent: bool = False


@dataclass(eq=False, slots=True)
class _GoldArc:
    source: _GoldVertex
    target: _GoldVertex
    label_id: int
    attributes: list[int] = field(default_factory=list)
    is_primary: bool = True
    #: NODE if the source may be created from the target through this arc; CHILD for the reverse.
    creation_type: int | None = None


class TupaOracle:
    """Tracks the parts of one gold graph that have not been built yet.

    Args:
        actions: The action space.
        secondary_attribute: The edge attribute that marks non-tree edges; None if there is no tree.
        graph: The encoded gold graph.
        tokens: Its sentence.
    """

    def __init__(
        self, actions: ActionSpace, secondary_attribute: str | None, graph: Graph, tokens: Sequence[Token]
    ) -> None:
        self.actions, self.secondary_attribute = actions, secondary_attribute
        self.is_tree = secondary_attribute is not None
        #: Indexed by item id.
        self.vertices = [_GoldVertex(item_id) for item_id in range(len(tokens) + 1)]
        self.nodes = {node.id: _GoldVertex() for node in graph.nodes}
        arcs = self._build_anchor_arcs(graph, tokens) + self._build_edge_arcs(graph)
        arcs += [_GoldArc(self.vertices[ROOT], self.nodes[top], TOP) for top in dict.fromkeys(graph.tops)]
        for arc in arcs:
            arc.source.pending_arcs.append(arc)
            arc.target.pending_arcs.append(arc)
            arc.source.missing_child_count += arc.is_primary
        self._assign_creation_types(arcs)

    def _build_anchor_arcs(self, graph: Graph, tokens: Sequence[Token]) -> list[_GoldArc]:
        """Return the arcs to terminals, and queue the label and property actions of each node."""
        arcs = []
        covered = {node.id: covered_tokens(node.anchors, tokens) for node in graph.nodes}
        # The nodes of one token are shifted in reverse order, so the one that extends furthest is deepest.
        for node in sorted(
            graph.nodes, key=lambda node: (max(covered[node.id], default=0), node.label or "")
        ):
            vertex = self.nodes[node.id]
            vertex.is_anchored = bool(covered[node.id])
            if node.label is not None:
                vertex.pending_actions += (LABEL, self.actions.label_to_action[node.label])
            for pair in encode_pairs(node.properties, node.values):
                vertex.pending_actions += (PROPERTY, self.actions.property_to_action[pair])
            for anchor_index, token_index in enumerate(covered[node.id]):
                terminal = self.vertices[token_index + 1]
                arcs.append(_GoldArc(vertex, terminal, ANCHOR, creation_type=None if anchor_index else NODE))
        return arcs

    def _build_edge_arcs(self, graph: Graph) -> list[_GoldArc]:
        arcs: dict[tuple[int, int, int], _GoldArc] = {}
        for edge in graph.edges:
            label_id = self.actions.edge_label_to_id[edge.label]
            # The metric treats duplicate edges as one edge with the union of their attributes.
            new_arc = _GoldArc(self.nodes[edge.source], self.nodes[edge.target], label_id, is_primary=False)
            arc = arcs.setdefault((label_id, edge.source, edge.target), new_arc)
            arc.is_primary |= not (self.secondary_attribute and edge.has_flag(self.secondary_attribute))
            attribute_actions = (
                self.actions.attribute_to_action[pair]
                for pair in encode_pairs(edge.attributes, edge.values)
                if pair[1] != "false"
            )
            arc.attributes = sorted({*arc.attributes, *attribute_actions})
        return [arcs[key] for key in sorted(arcs)]

    def _assign_creation_types(self, arcs: list[_GoldArc]) -> None:
        """Create each unanchored node from a child that dominates a terminal, or else from a parent."""
        primary_arcs = [arc for arc in arcs if arc.is_primary and arc.label_id != ANCHOR]
        # Outside trees, a node such as a dropped pronoun is always created from its governor.
        governed = set() if self.is_tree else {arc.target for arc in primary_arcs if arc.source.is_anchored}
        reachable = {vertex for vertex in self.nodes.values() if vertex.is_anchored} | {self.vertices[ROOT]}
        while True:
            upward = [arc for arc in primary_arcs if arc.target in reachable and arc.source not in reachable]
            downward = [
                arc for arc in primary_arcs if arc.source in reachable and arc.target not in reachable
            ]
            if parents := {arc.source for arc in upward} - governed:
                frontier, creation_type = parents, NODE
            elif downward:
                frontier, creation_type = {arc.target for arc in downward}, CHILD
            else:
                return
            for arc in primary_arcs:
                # CHILD overrides NODE: a child that is created from its parent cannot create that parent.
                if (arc.source if creation_type == NODE else arc.target) in frontier:
                    arc.creation_type = creation_type
            reachable |= frontier

    def iter_actions(self, state: TupaState) -> Iterator[int]:
        """Yield the gold actions. The caller applies each to `state` before requesting the next.

        Raises:
            OracleError: If a part of the graph is connected to no token and no top.
        """
        while not state.finished:
            stack = [self.vertices[item_id] for item_id in state.stack]
            top = stack[-1]
            yield from top.pending_actions
            top.pending_actions = []
            if arc := self._find_next_arc(top, stack, state):
                yield from self._iter_arc_actions(arc, stack)
            elif len(stack) > 1 and not top.pending_arcs:
                yield REDUCE
            elif len(stack) > 2 and self._should_swap(stack, state):
                yield SWAP
            elif state.buffer:
                yield SHIFT
            elif any(vertex.pending_arcs or vertex.item_id is None for vertex in self.nodes.values()):
                raise OracleError("a part of the graph cannot be reached from any token")
            else:
                yield FINISH

    def _find_next_arc(
        self, vertex: _GoldVertex, stack: list[_GoldVertex], state: TupaState
    ) -> _GoldArc | None:
        """Return a ready arc of `vertex`: one that creates a node, or else the one highest in the stack."""
        best_arc, best_index = None, -1
        for arc in vertex.pending_arcs:
            if self.is_tree and not self._is_ready(arc, state):
                continue
            other, creation_type = (arc.target, CHILD) if arc.source is vertex else (arc.source, NODE)
            if other.item_id is None:
                if arc.creation_type == creation_type:
                    return arc
            elif other in stack and (index := stack.index(other)) > best_index:
                best_arc, best_index = arc, index
        return best_arc

    def _is_ready(self, arc: _GoldArc, state: TupaState) -> bool:
        if not arc.is_primary:
            return arc.target.has_parent
        if arc.label_id == TOP and (state.buffer or len(state.stack) > 2 or len(arc.target.pending_arcs) > 1):
            return False
        return arc.creation_type == CHILD or not arc.target.missing_child_count

    def _should_swap(self, stack: list[_GoldVertex], state: TupaState) -> bool:
        """Return whether an item below the top is complete, or has become ready for an arc."""
        if not stack[-2].pending_arcs:
            return True
        return self.is_tree and any(self._find_next_arc(vertex, stack, state) for vertex in stack[1:-1])

    def _iter_arc_actions(self, arc: _GoldArc, stack: list[_GoldVertex]) -> Iterator[int]:
        """Yield the actions that create `arc`, or SWAP if its other endpoint is deeper in the stack."""
        top = stack[-1]
        other = arc.target if arc.source is top else arc.source
        if other.item_id is None:
            edge_type = CHILD if arc.source is top else NODE
            other.item_id = len(self.vertices)
            self.vertices.append(other)
        elif other is stack[-2]:
            edge_type = LEFT_EDGE if arc.source is top else RIGHT_EDGE
        else:
            yield SWAP
            return
        top.pending_arcs.remove(arc)
        other.pending_arcs.remove(arc)
        arc.source.missing_child_count -= arc.is_primary
        arc.target.has_parent |= arc.is_primary
        yield self.actions.edge_offsets[edge_type] + arc.label_id
        for attribute in arc.attributes:
            yield from (ATTRIBUTE, attribute)
