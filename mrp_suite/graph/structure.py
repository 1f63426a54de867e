"""Structural checks, which apply to a graph of any framework."""

import math
from collections import Counter
from collections.abc import Iterator

from mrp_suite.graph.model import NO_NODE, Graph

#: An overlay annotates the nodes and edges of another graph by id, without repeating their content.
OVERLAY_FRAMEWORKS = frozenset({"alignment", "anchoring"})
#: A whole UCCA passage has a few thousand nodes. Scoring and drawing take superlinear time in the node count.
MAX_NODES = 20_000
MAX_EDGES = 5 * MAX_NODES


def find_structure_errors(graph: Graph) -> Iterator[str]:
    """Yield a message for each structural error.

    These are duplicate node ids, dangling references, out-of-range anchors, name and value lists of
    different lengths, and a size above `MAX_NODES` or `MAX_EDGES`.
    """
    # This runs on every graph that is read, so each check is optimized for valid graphs.
    if len(graph.nodes) > MAX_NODES:
        yield f"it has {len(graph.nodes):,} nodes, and the limit is {MAX_NODES:,}"
        return
    if len(graph.edges) > MAX_EDGES:
        yield f"it has {len(graph.edges):,} edges, and the limit is {MAX_EDGES:,}"
        return
    is_overlay = graph.framework in OVERLAY_FRAMEWORKS
    input_length = len(graph.input) if graph.input is not None else math.inf
    node_ids = {node.id for node in graph.nodes}
    if len(node_ids) < len(graph.nodes):
        id_counts = Counter(node.id for node in graph.nodes)
        yield from (f"node id {node_id} is used twice" for node_id, count in id_counts.items() if count > 1)
    for node in graph.nodes:
        if (node.properties or node.values) and len(node.properties) != len(node.values) and not is_overlay:
            yield f"node {node.id} has {len(node.properties)} properties but {len(node.values)} values"
        for anchor in node.anchors:
            if not 0 <= anchor.start <= anchor.end <= input_length:
                yield f"node {node.id} has the anchor {anchor.start}:{anchor.end}, not a span of the input"
    for top in graph.tops:
        if top not in node_ids:
            yield f"the top {top} is not a node"
    if is_overlay:
        return
    for edge in graph.edges:
        if edge.source not in node_ids or edge.target not in node_ids:
            for endpoint, node_id in (("source", edge.source), ("target", edge.target)):
                if node_id == NO_NODE:
                    yield f"an edge has no {endpoint}"
                elif node_id not in node_ids:
                    yield f"an edge has the {endpoint} {node_id}, which is not a node"
        if (edge.attributes or edge.values) and len(edge.attributes) != len(edge.values):
            counts = f"{len(edge.attributes)} attributes but {len(edge.values)} values"
            yield f"the edge {edge.source} -> {edge.target} has {counts}"


def find_unanchored_leaves(graph: Graph, implicit_property: str | None) -> list[int]:
    """Return the ids of the nodes without anchors and children, unless their `implicit_property` is true."""
    parent_ids = {edge.source for edge in graph.edges}
    return [
        node.id
        for node in graph.nodes
        if not node.anchors and node.id not in parent_ids
        if not implicit_property or str(node.get(implicit_property) or "false").lower() == "false"
    ]
