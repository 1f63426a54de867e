"""Repair of any graph so that it satisfies a set of constraints, with few changes."""

from collections.abc import Sequence

from mrp_suite.graph.constraints import Constraints, Fallbacks
from mrp_suite.graph.model import Graph, Token
from mrp_suite.graph.repair.content import repair_edges, repair_nodes
from mrp_suite.graph.repair.shape import connect_components, prune_unanchored_leaves, repair_tree, select_top

#: The key in `Graph.extra` that marks a parser's output which was invalid before repair.
REPAIRED_KEY = "repaired"


def mark_repaired(graph: Graph) -> None:
    """Record in `graph.extra` that the graph needed repair."""
    graph.extra = {**(graph.extra or {}), REPAIRED_KEY: True}


def was_repaired(graph: Graph) -> bool:
    """Return whether the parser's output for this graph needed repair."""
    return bool(graph.extra and graph.extra.get(REPAIRED_KEY))


def repair_graph(
    graph: Graph, tokens: Sequence[Token], constraints: Constraints, fallbacks: Fallbacks
) -> None:
    """Modify a graph in place until it satisfies `constraints`.

    Args:
        graph: A structurally valid graph.
        tokens: The tokens of the sentence. The result has no nodes only if this is empty.
        constraints: The constraints to enforce.
        fallbacks: The labels for unlabeled and added nodes and edges.
    """
    repair_nodes(graph, tokens, constraints, fallbacks)
    repair_edges(graph, constraints, fallbacks)
    if constraints.anchored_leaves:
        prune_unanchored_leaves(graph, constraints)
    if not graph.nodes:
        return
    graph.tops = list(dict.fromkeys(graph.tops))
    if constraints.tree_except:
        repair_tree(graph, tokens, constraints.tree_except, fallbacks)
        if constraints.anchored_leaves:
            # A node whose only outgoing edge led to the top is now a leaf.
            prune_unanchored_leaves(graph, constraints)
        return
    if constraints.single_top:
        select_top(graph, graph.edges)
    if constraints.connected:
        connect_components(graph, tokens, fallbacks)
