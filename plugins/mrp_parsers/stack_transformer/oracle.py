"""The static oracle: the actions that build an aligned graph."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mrp_parsers.stack_transformer.actions import Action, ActionType, Label
from mrp_parsers.stack_transformer.subgraphs import partition_graph
from mrp_suite.graph import Graph, Token
from mrp_suite.transitions.replay import OracleError


def iter_oracle_actions(graph: Graph, tokens: Sequence[Token]) -> Iterator[Action]:
    """Yield the actions that build `graph`.

    Every edge is created as soon as both endpoints exist, and a node is reduced once it has all its edges.

    Raises:
        OracleError: If `tokens` is empty, or `graph` does not have exactly one top.
    """
    if not tokens:
        raise OracleError("the sentence has no tokens")
    if len(graph.tops) != 1:
        raise OracleError(
            f"the graph has {len(graph.tops)} tops, but the stack-Transformer builds exactly one"
        )
    [top] = graph.tops
    segments, edges, merged_tokens = partition_graph(graph, tokens)
    # `pending_arcs[a][b]` holds the remaining arc actions if `a` is the current node and `b` the stack's top.
    pending_arcs: dict[int, dict[int, list[Action]]] = defaultdict(lambda: defaultdict(list))
    for edge in edges:
        pending_arcs[edge.source][edge.target].append(Action(ActionType.LA, Label.from_edge(edge)))
        pending_arcs[edge.target][edge.source].append(Action(ActionType.RA, Label.from_edge(edge)))
    stack: list[int] = []

    def iter_attachment_actions(node_id: int) -> Iterator[Action]:
        swapped = []
        while stack:
            other_id = stack[-1]
            yield from sorted(set(pending_arcs[node_id].pop(other_id, ())), key=str)
            pending_arcs[other_id].pop(node_id, None)
            if not pending_arcs[other_id] and other_id != top:
                stack.pop()
                yield Action(ActionType.REDUCE)
            elif not pending_arcs[node_id].keys().isdisjoint(stack):
                swapped.append(stack.pop())
                yield Action(ActionType.SWAP)
            else:
                break
        stack.extend([*reversed(swapped), node_id])
        yield Action(ActionType.SHIFT)

    segments.reverse()
    for token_index in range(len(tokens)):
        while segments and segments[-1].token_index == token_index:
            segment = segments.pop()
            yield from (segment.action, *segment.dependent_actions)
            yield from iter_attachment_actions(segment.root_id)
        yield Action(ActionType.MERGE if token_index in merged_tokens else ActionType.REDUCE)
    while stack.pop() != top:
        yield Action(ActionType.REDUCE)
    yield Action(ActionType.CLOSE)
