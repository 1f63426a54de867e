"""The static oracle for UCCA.

A unit is created from its first complete child, and is attached to its parent once it is complete itself,
so a continuous tree needs no SWAP. A remote edge is delayed until both endpoints have their parents.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from mrp_parsers.hit_scir.system import ActionSpace
from mrp_parsers.hit_scir.ucca.state import (
    FINISH,
    JOIN,
    LEFT_EDGE,
    LEFT_REMOTE,
    NEW_NODE,
    REDUCE,
    RIGHT_EDGE,
    RIGHT_REMOTE,
    SHIFT,
    SWAP,
    UccaState,
)
from mrp_suite.graph import Edge, Graph, Token
from mrp_suite.graph.algorithms import build_successor_map, find_reachable_nodes
from mrp_suite.graph.anchors import covered_tokens
from mrp_suite.transitions.replay import OracleError


@dataclass(eq=False, slots=True)
class _GoldUnit:
    is_created: bool = False
    #: Its incoming and outgoing edges that have not been created yet.
    pending_edges: list[_GoldEdge] = field(default_factory=list)
    missing_child_count: int = 0
    missing_parent_count: int = 0

    @property
    def has_all_primary_edges(self) -> bool:
        return not self.missing_child_count and not self.missing_parent_count


@dataclass(eq=False, slots=True)
class _GoldEdge:
    source: _GoldUnit
    target: _GoldUnit
    #: None for the edge that JOIN creates.
    label_id: int | None
    is_remote: bool = False

    @property
    def is_ready(self) -> bool:
        if self.is_remote:
            return self.source.has_all_primary_edges and self.target.has_all_primary_edges
        return not self.target.missing_child_count


def find_explicit_units(graph: Graph, remote_attribute: str = "remote") -> set[int]:
    """Return the ids of the nodes that dominate a token. The transitions cannot build the others."""
    parents = build_successor_map(
        Edge(edge.target, edge.source) for edge in graph.edges if not edge.has_flag(remote_attribute)
    )
    return {unit for node in graph.nodes if node.anchors for unit in find_reachable_nodes(node.id, parents)}


class UccaOracle:
    """Tracks the edges of one gold graph that have not been built yet.

    Raises:
        OracleError: If two units share a token, or a unit has two primary parents.
    """

    def __init__(
        self, actions: ActionSpace, remote_attribute: str, graph: Graph, tokens: Sequence[Token]
    ) -> None:
        self.edge_offsets = actions.edge_offsets
        #: Indexed by item id.
        self.units = [_GoldUnit(is_created=True) for _ in range(len(tokens) + 1)]
        self.pending_edge_count = 0
        explicit_units = find_explicit_units(graph, remote_attribute)
        units_by_node, anchored_terminals = {}, []
        for node in graph.nodes:
            terminals = [self.units[index + 1] for index in sorted(covered_tokens(node.anchors, tokens))]
            anchored_terminals += terminals
            units_by_node[node.id] = terminals[0] if terminals else _GoldUnit()
            for terminal in terminals[1:]:
                self._add_pending_edge(_GoldEdge(terminals[0], terminal, None))
        if len(set(anchored_terminals)) < len(anchored_terminals):
            raise OracleError("two units share a token")
        edges = [edge for edge in graph.edges if {edge.source, edge.target} <= explicit_units]
        primary_pairs = {(edge.source, edge.target) for edge in edges if not edge.has_flag(remote_attribute)}
        if len({target for _, target in primary_pairs}) < len(primary_pairs):
            raise OracleError("a unit has two primary parents")
        triples = {(actions.edge_label_to_id[edge.label], edge.source, edge.target) for edge in edges}
        for label_id, source, target in sorted(triples):
            is_remote = (source, target) not in primary_pairs
            self._add_pending_edge(
                _GoldEdge(units_by_node[source], units_by_node[target], label_id, is_remote)
            )

    def _add_pending_edge(self, edge: _GoldEdge) -> None:
        edge.source.pending_edges.append(edge)
        edge.target.pending_edges.append(edge)
        self._update_counts(edge, 1)

    def _update_counts(self, edge: _GoldEdge, delta: int) -> None:
        self.pending_edge_count += delta
        if not edge.is_remote:
            edge.source.missing_child_count += delta
            edge.target.missing_parent_count += delta

    def iter_actions(self, state: UccaState) -> Iterator[int]:
        """Yield the gold actions. The caller applies each to `state` before requesting the next.

        Raises:
            OracleError: If the primary edges do not form a tree.
        """
        while self.pending_edge_count or state.buffer_start < state.token_count:
            stack = [self.units[item_id] for item_id in state.stack.entries]
            if stack and (edge := self._find_next_edge(stack[-1], stack)):
                yield self._consume_edge(edge, stack)
            elif stack and not stack[-1].pending_edges:
                yield REDUCE
            elif any(self._find_next_edge(unit, stack) for unit in stack[:-1]):
                yield SWAP
            elif state.deque or state.buffer_start < state.token_count:
                yield SHIFT
            else:
                raise OracleError("the primary edges do not form a tree")
        if state.stack.peek(1)[0] in state.joined_tokens:
            yield REDUCE
        yield FINISH

    def _find_next_edge(self, unit: _GoldUnit, stack: list[_GoldUnit]) -> _GoldEdge | None:
        """Return a ready edge of `unit`: primary before remote, and then the one highest in the stack."""
        best_edge, best_key = None, (False, -1)
        for edge in unit.pending_edges:
            if edge.is_ready:
                other = edge.target if edge.source is unit else edge.source
                if not other.is_created:
                    return edge
                if other in stack and (key := (not edge.is_remote, stack.index(other))) > best_key:
                    best_edge, best_key = edge, key
        return best_edge

    def _consume_edge(self, edge: _GoldEdge, stack: list[_GoldUnit]) -> int:
        """Mark `edge` as built and return its action; or return SWAP if its endpoints are not on top."""
        if not edge.source.is_created:
            edge_type = NEW_NODE
            edge.source.is_created = True
            self.units.append(edge.source)
        elif stack[-2:] == [edge.source, edge.target]:
            edge_type = RIGHT_REMOTE if edge.is_remote else RIGHT_EDGE
        elif stack[-2:] == [edge.target, edge.source] and edge.label_id is not None:
            edge_type = LEFT_REMOTE if edge.is_remote else LEFT_EDGE
        else:
            return SWAP
        edge.source.pending_edges.remove(edge)
        edge.target.pending_edges.remove(edge)
        self._update_counts(edge, -1)
        return JOIN if edge.label_id is None else self.edge_offsets[edge_type] + edge.label_id
