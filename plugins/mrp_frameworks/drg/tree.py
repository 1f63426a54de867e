"""DRG in a terminal: nested DRS boxes."""

from collections import Counter, defaultdict

from rich.cells import cell_len, set_cell_size

from mrp_frameworks.drg.labels import MEMBERSHIP_LABEL, is_box, is_constant, is_role
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.algorithms import group_edges_by_source, group_edges_by_target, index_nodes_by_id

_PRESUPPOSITION = "PRESUPPOSITION"
# The PMB's variable prefixes, by a part of the synset; the default is `x`.
_VARIABLE_PREFIXES = {"time.n.08": "t", ".v.": "e", ".a.": "s", ".r.": "s"}
# A box that is nested more deeply is drawn after its parent.
_MAX_DEPTH = 12


def format_tree(graph: Graph) -> str | None:
    """Return the boxes of `graph`, or None if a node or an edge has no counterpart in them."""
    return _BoxFormatter(graph).format_boxes()


class _BoxFormatter:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.nodes = graph, index_nodes_by_id(graph)
        self.outgoing, self.incoming = group_edges_by_source(graph.edges), group_edges_by_target(graph.edges)
        #: An ordered set of the boxes that are not drawn yet.
        self.pending_boxes = {node.id: None for node in graph.nodes if self._is_drs(node)}
        self.names = self._create_names()
        self.referents: dict[int, list[str]] = defaultdict(list)
        self.conditions: dict[int, list[str]] = defaultdict(list)
        self.relations: dict[int, list[Edge]] = defaultdict(list)

    def format_boxes(self) -> str | None:
        # Concepts precede roles in each box.
        if not all(self._add_node(node) for node in sorted(self.graph.nodes, key=is_role)):
            return None
        if not all(self._add_edge(edge) for edge in self.graph.edges):
            return None
        presupposed = [edge.source for edge in self.graph.edges if edge.label == _PRESUPPOSITION]
        lines: list[str] = []
        for box in [*presupposed, *self.graph.tops, *self.pending_boxes]:
            if box in self.pending_boxes:
                lines += self._draw_box(box, 0)
        return "\n".join(lines)

    def _is_drs(self, node: Node) -> bool:
        """Return whether `node` is a box, and not a referent without a concept."""
        has_content = any(edge.label for edge in self.outgoing[node.id])
        return is_box(node) and (has_content or not self._get_containers(node.id))

    def _get_containers(self, node_id: int) -> list[int]:
        return [edge.source for edge in self.incoming[node_id] if edge.label == MEMBERSHIP_LABEL]

    def _create_names(self) -> dict[int, str]:
        names, counts = {}, Counter[str]()
        for node in self.graph.nodes:
            label = node.label or ""
            if is_constant(node):
                names[node.id] = label
            elif not is_role(node):
                prefixes = (prefix for part, prefix in _VARIABLE_PREFIXES.items() if part in label)
                prefix = "b" if node.id in self.pending_boxes else next(prefixes, "x")
                counts[prefix] += 1
                names[node.id] = f"{prefix}{counts[prefix]}"
        return names

    def _add_node(self, node: Node) -> bool:
        """Add the referent or the conditions of `node` to its boxes, and return whether that is possible."""
        boxes = self._get_containers(node.id)
        if node.properties:
            return False
        if is_role(node):
            sources = [edge.source for edge in self.incoming[node.id] if not edge.label]
            arguments = [*sources, *(edge.target for edge in self.outgoing[node.id])]
            if len(sources) != 1 or len(arguments) != 2 or not all(map(self.names.__contains__, arguments)):
                return False
            boxes = boxes or self._get_containers(sources[0])[:1]
            for box in boxes:
                self.conditions[box].append(
                    f"{node.label}({', '.join(map(self.names.__getitem__, arguments))})"
                )
            return bool(boxes)
        for box in boxes:
            self.referents[box].append(self.names[node.id])
            if node.label and not is_constant(node):
                self.conditions[box].append(f"{node.label}({self.names[node.id]})")
        is_argument = is_constant(node) and bool(self.incoming[node.id] or self.outgoing[node.id])
        return bool(boxes) or is_argument or node.id in self.pending_boxes

    def _add_edge(self, edge: Edge) -> bool:
        """Record `edge` if it relates two boxes, and return whether the boxes can show it."""
        if not edge.label:
            return is_role(self.nodes[edge.source]) or is_role(self.nodes[edge.target])
        if edge.label != MEMBERSHIP_LABEL:
            self.relations[edge.source].append(edge)
        return edge.source in self.pending_boxes and edge.target in (
            self.nodes if edge.label == MEMBERSHIP_LABEL else self.names
        )

    def _draw_box(self, box: int, depth: int) -> list[str]:
        del self.pending_boxes[box]
        body = list(self.conditions[box])
        for edge in self.relations[box]:
            if edge.label != _PRESUPPOSITION and edge.target in self.pending_boxes and depth < _MAX_DEPTH:
                body += [edge.label or "", *self._draw_box(edge.target, depth + 1)]
            else:
                body.append(f"{edge.label} {self.names[edge.target]}")
        header, title = " ".join(self.referents[box]), self.names[box]
        width = max(map(cell_len, [header, f"{title} ", *body]))
        header_row, *rows = (f"│ {set_cell_size(line, width)} │" for line in [header, *body])
        rule = "─" * (width + 2)
        return [f"┌{f' {title} '.ljust(width + 2, '─')}┐", header_row, f"├{rule}┤", *rows, f"└{rule}┘"]
