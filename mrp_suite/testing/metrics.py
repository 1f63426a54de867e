"""The contract check for metrics."""

from collections.abc import Iterable

from msgspec.structs import replace

from mrp_suite.graph import Graph
from mrp_suite.scoring import evaluate
from mrp_suite.testing.assertions import copy_graphs, require

_NODE_ID_OFFSET = 100


def check_metric(name: str, graphs: Iterable[Graph]) -> None:
    """Check that isomorphic graphs score 1 and empty ones 0, with consistent, deterministic counts.

    Args:
        name: The metric's registered name.
        graphs: A few graphs to which the metric applies.
    """
    gold_graphs = copy_graphs(graphs)
    input_graphs = copy_graphs(gold_graphs)
    isomorphic_result = evaluate(input_graphs, map(_shift_node_ids, gold_graphs), name)
    require(
        isomorphic_result.f1 == 1,
        f"graphs that differ only in node ids must score 1, got {isomorphic_result.f1:.4f}",
    )
    empty_graphs = [replace(graph, input=None, tops=[], nodes=[], edges=[]) for graph in gold_graphs]
    empty_result = evaluate(input_graphs, empty_graphs, name)
    require(empty_result.f1 == 0, f"empty graphs must score 0, got {empty_result.f1:.4f}")
    # Each graph is paired with the next. A pair needs one input, and the longest covers the anchors of all.
    text = max((graph.input for graph in gold_graphs if graph.input), key=len, default=None)
    rotated_gold = [replace(graph, input=text) for graph in input_graphs]
    rotated_system = [
        replace(next_graph, id=graph.id, framework=graph.framework, language=graph.language, input=text)
        for graph, next_graph in zip(gold_graphs, [*gold_graphs[1:], gold_graphs[0]], strict=True)
    ]
    rotated_result = evaluate(rotated_gold, rotated_system, name)
    require(input_graphs == gold_graphs, "`score` must not modify its input graphs")
    repeated_result = evaluate(rotated_gold, rotated_system, name)
    require(repeated_result.items == rotated_result.items, "`score` must be deterministic")
    for result in (isomorphic_result, empty_result, rotated_result):
        for graph, item in zip(gold_graphs, result.items, strict=True):
            require(
                item.score.counts.keys() == isomorphic_result.counts.keys(),
                "`counts` must have the same keys for all pairs",
                graph,
            )
            for part, counts in item.score.counts.items():
                require(
                    0 <= counts.matched <= min(counts.gold, counts.system),
                    f"{part}: `matched` must be in [0, min(gold, system)], got {counts}",
                    graph,
                )


def _shift_node_ids(graph: Graph) -> Graph:
    return replace(
        graph,
        tops=[top + _NODE_ID_OFFSET for top in graph.tops],
        nodes=[replace(node, id=node.id + _NODE_ID_OFFSET) for node in graph.nodes],
        edges=[
            replace(edge, source=edge.source + _NODE_ID_OFFSET, target=edge.target + _NODE_ID_OFFSET)
            for edge in graph.edges
        ],
    )
