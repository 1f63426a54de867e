"""UCCA in a terminal: indented units with their categories and words."""

from collections import defaultdict

from mrp_suite.graph import Anchor, Graph
from mrp_suite.graph.algorithms import index_nodes_by_id
from mrp_suite.visualization.tree import INDENT


def format_tree(graph: Graph) -> str | None:
    """Return a line per unit in text order, or None unless the primary edges form a tree over a sentence.

    `*` marks a remote unit, and `…` a gap in a discontinuous one.
    """
    if len(graph.tops) != 1 or graph.input is None:
        return None
    # By parent, and then by child and remoteness.
    categories: dict[int, dict[tuple[int, bool], list[str]]] = defaultdict(lambda: defaultdict(list))
    for edge in graph.edges:
        categories[edge.source][edge.target, edge.has_flag("remote")].append(edge.label or "-")
    nodes = index_nodes_by_id(graph)
    spans = {node_id: graph.get_spans(node) for node_id, node in nodes.items()}
    lines: list[str] = []
    visited_ids: set[int] = set()
    stack = [(graph.tops[0], False, "", -1)]
    while stack:
        node_id, is_remote, category, depth = stack.pop()
        if depth >= 0 or not categories[node_id]:
            text = _format_spans(spans[node_id], graph.input) or "IMPLICIT"
            lines.append(f"{INDENT * depth}{category}{'*' * is_remote} {text}")
        if is_remote:
            continue
        if node_id in visited_ids:
            return None
        visited_ids.add(node_id)
        children = sorted(categories[node_id].items(), key=lambda item: spans[item[0][0]][:1])
        stack += [(*child, "|".join(labels), depth + 1) for child, labels in reversed(children)]
    return "\n".join(lines) if len(visited_ids) == len(nodes) else None


def _format_spans(spans: list[Anchor], text: str) -> str:
    parts: list[str] = []
    for index, span in enumerate(spans):
        gap = text[spans[index - 1].end : span.start] if index else ""
        parts += " … " if gap.strip() else gap, text[span.start : span.end]
    return "".join(parts)
