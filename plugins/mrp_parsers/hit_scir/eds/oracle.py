"""The static oracle for EDS: list-based and arc-eager.

NODE-END closes the innermost span, so a span that crosses a later one is extended to that one's end.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mrp_parsers.common.labels import encode_pairs
from mrp_parsers.hit_scir.eds.state import (
    DROP,
    FINISH,
    LEFT_EDGE,
    NODE_END,
    NODE_START,
    PASS,
    PROPERTY,
    REDUCE,
    RIGHT_EDGE,
    SHIFT,
    TOP,
    EdsState,
)
from mrp_parsers.hit_scir.system import ActionSpace
from mrp_suite.graph import Graph, Node, Token
from mrp_suite.graph.anchors import covered_tokens
from mrp_suite.transitions.replay import OracleError

#: For each item and each of its neighbors, the remaining edge transitions between them.
type _PendingEdges = defaultdict[int, dict[int, set[int]]]


class _Span(NamedTuple):
    first_token: int
    last_token: int
    label: str
    node: Node


def iter_oracle_actions(
    actions: ActionSpace, state: EdsState, graph: Graph, tokens: Sequence[Token]
) -> Iterator[int]:
    """Yield the gold actions. The caller applies each to `state` before requesting the next.

    Raises:
        OracleError: If a node has no label or no tokens.
    """
    spans = [_get_span(node, tokens) for node in graph.nodes]
    spans.sort(key=lambda span: (span.first_token, -span.last_token, span.label))
    item_ids = {span.node.id: item_id for item_id, span in enumerate(spans, 1)}
    pending_edges = _build_pending_edges(actions, graph, item_ids)
    spans_by_start = defaultdict(list)
    for item_id, span in enumerate(spans, 1):
        spans_by_start[span.first_token].append((item_id, span))
    open_span_ends: list[int] = []
    for token_index in range(len(tokens)):
        for item_id, span in spans_by_start[token_index]:
            yield from (NODE_START, actions.label_to_action[span.label])
            if span.last_token == token_index:
                yield NODE_END
            else:
                open_span_ends.append(span.last_token)
            for pair in encode_pairs(span.node.properties, span.node.values):
                yield from (PROPERTY, actions.property_to_action[pair])
            if span.node.id in graph.tops:
                yield TOP
            yield from _iter_attachment_actions(item_id, state, pending_edges)
        while open_span_ends and open_span_ends[-1] <= token_index:
            open_span_ends.pop()
            yield NODE_END
        yield DROP
    yield FINISH


def _get_span(node: Node, tokens: Sequence[Token]) -> _Span:
    """Return the token span of `node`. An anchor that covers part of a token covers all of it."""
    indices = covered_tokens(node.anchors, tokens)
    if not indices or node.label is None:
        raise OracleError(f"node {node.id} has no {'label' if indices else 'tokens'}")
    return _Span(min(indices), max(indices), node.label, node)


def _build_pending_edges(actions: ActionSpace, graph: Graph, item_ids: dict[int, int]) -> _PendingEdges:
    pending_edges: _PendingEdges = defaultdict(dict)
    for edge in graph.edges:
        source, target = item_ids[edge.source], item_ids[edge.target]
        offset = actions.edge_offsets[LEFT_EDGE if source > target else RIGHT_EDGE]
        pending_edges[target][source] = pending_edges[source].setdefault(target, set())
        pending_edges[source][target].add(offset + actions.edge_label_to_id[edge.label])
    return pending_edges


def _iter_attachment_actions(item_id: int, state: EdsState, pending_edges: _PendingEdges) -> Iterator[int]:
    """Descend the stack as far as the new item has edges, and then shift it.

    Nodes are reduced only here, so that the parser sees the next node when it decides to reduce one.
    """
    while state.stack:
        top = state.stack.entries[-1]
        yield from sorted(pending_edges[item_id].pop(top, ()))
        pending_edges[top].pop(item_id, None)
        if not pending_edges[top]:
            yield REDUCE
        elif any(neighbor < item_id for neighbor in pending_edges[item_id]):
            yield PASS
        else:
            break
    yield SHIFT
