"""Conversion of a graph to PENMAN text."""

import re
from collections import Counter, defaultdict
from heapq import heappop, heappush

import penman
from penman.types import Branch

from mrp_frameworks.amr.penman.markers import MarkerFormatter
from mrp_frameworks.amr.penman.metadata import ALIGNMENT_KEYS, AMR, SOURCE_KEY, is_scalar_field, list_fields
from mrp_frameworks.amr.penman.source_layout import format_with_source_layout
from mrp_frameworks.amr.penman.syntax import MAX_DEPTH, Tree, is_symbol, quote_string
from mrp_frameworks.amr.roles import INVERSE_SUFFIX, get_normal_role
from mrp_suite.errors import DataError
from mrp_suite.formats import DroppedCounts
from mrp_suite.formats.base import has_auto_id
from mrp_suite.formats.lines import replace_line_breaks
from mrp_suite.graph import Edge, Graph
from mrp_suite.graph.algorithms import build_successor_map, index_nodes_by_id
from mrp_suite.graph.model import FAILURE_KEY, get_failure_reason
from mrp_suite.graph.repair import REPAIRED_KEY, was_repaired

_UNQUOTED_VALUE = re.compile(r"[-+]|-?\d+(\.\d+)?|imperative|expressive|interrogative")
_INVALID_ROLE_CHARACTER = re.compile(r'[\s"()/:~]')


def format_graph(graph: Graph, dropped_counts: DroppedCounts) -> str:
    """Return the PENMAN text of `graph`, preceded by its metadata.

    Args:
        graph: Only the connected component of its first top is written.
        dropped_counts: Counts the items that PENMAN cannot represent.

    Raises:
        DataError: The tree would be deeper than `MAX_DEPTH`, or the stored metadata is not a dictionary.
    """
    dropped_counts["tops after the first"] += len(graph.tops[1:])
    fields = list_fields(graph)
    fields += [(key, str(value)) for key, value in (graph.extra or {}).items() if is_scalar_field(key, value)]
    markers = MarkerFormatter(graph, dict(fields), dropped_counts)
    text, has_valid_alignments = format_with_source_layout(graph, fields, markers)
    if not has_valid_alignments:
        # These fields refer to the variables and branches of the source, so they would be misread.
        dropped_counts["alignments in the source that no longer apply"] += SOURCE_KEY in (graph.extra or ())
        fields = [(key, value) for key, value in fields if key not in ALIGNMENT_KEYS]
    if text is None:
        text = "()"
        if graph.nodes:
            text = penman.format(
                penman.Tree(TreeBuilder(graph, markers, dropped_counts).build_tree()), indent=6
            )
    if markers.new_tok_field is not None:
        dropped_counts["::tok lines that do not fit the anchors"] += any(key == "tok" for key, _ in fields)
        fields = [*((key, value) for key, value in fields if key != "tok"), ("tok", markers.new_tok_field)]
    header = _get_header_fields(graph)
    # The reader takes the last value of a repeated header field, such as a second `::snt`.
    shadowed_fields = [(key, value) for key, value in fields if key in header]
    other_fields = [(key, value) for key, value in fields if key not in header]
    final_fields = [(key, header.pop(key)) for key in dict(shadowed_fields)]
    fields = [*header.items(), *other_fields, *shadowed_fields, *final_fields]
    return "\n".join([*(_format_field(key, value, dropped_counts) for key, value in fields), text])


def _format_field(key: str, value: str, dropped_counts: DroppedCounts) -> str:
    separator = "\t" if key in ALIGNMENT_KEYS and "\t" in value else " "  # `::node` lines are tab-separated
    return f"# ::{key}{separator}{replace_line_breaks(value, dropped_counts)}" if value else f"# ::{key}"


def _get_header_fields(graph: Graph) -> dict[str, str]:
    is_amr = graph.framework in (None, AMR)
    header = {
        "id": None if has_auto_id(graph) else graph.id,
        "framework": None if is_amr else graph.framework,
        "flavor": None if is_amr else graph.flavor,
        "language": graph.language,
        "source": graph.source,
        "provenance": graph.provenance,
        "targets": " ".join(graph.targets) or None,
        "snt": graph.input,
        REPAIRED_KEY: "true" if was_repaired(graph) else None,
        FAILURE_KEY: get_failure_reason(graph),
    }
    return {key: str(value) for key, value in header.items() if value is not None}


def _get_reversed_role(edge: Edge, framework: str | None) -> str:
    """Return the role with which `edge` is written from its target to its source."""
    label = edge.label or ""
    # `consist-of` is not an inverse in AMR, although MRP gives it a normal form.
    if framework not in (None, AMR) or label == "consist-of":
        return label + INVERSE_SUFFIX
    return edge.normal or get_normal_role(label) or label + INVERSE_SUFFIX


class TreeBuilder:
    """Builds the PENMAN tree of a non-empty graph."""

    def __init__(self, graph: Graph, markers: MarkerFormatter, dropped_counts: DroppedCounts) -> None:
        self.graph, self.markers, self.dropped_counts = graph, markers, dropped_counts
        self.nodes = index_nodes_by_id(graph)
        self.variables: dict[int, str] = {}
        self.prefix_counts: Counter[str] = Counter()
        #: By node id: the role, the child's id and the edge of each branch.
        self.branches: dict[int, list[tuple[str, int, Edge]]] = defaultdict(list)

    def build_tree(self) -> Tree:
        graph = self.graph
        top = graph.tops[0] if graph.tops else graph.nodes[0].id
        connected_ids, reversed_indices = self._orient_edges(top)
        for index, edge in enumerate(graph.edges):
            if index in reversed_indices:
                self.branches[edge.target].append(
                    (_get_reversed_role(edge, graph.framework), edge.source, edge)
                )
            elif edge.source in connected_ids:
                self.branches[edge.source].append((edge.label or "", edge.target, edge))
            else:
                self.dropped_counts["edges not connected to the top"] += 1
            self.dropped_counts["edge attributes"] += len(edge.attributes)
        self.dropped_counts["nodes not connected to the top"] += len(graph.nodes) - len(connected_ids)
        return self._build_subtree(top, 1)

    def _orient_edges(self, top: int) -> tuple[set[int], set[int]]:
        """Return the ids of the nodes connected to `top`, and the indices of the edges to reverse."""
        edges = self.graph.edges
        successors, incoming_indices = build_successor_map(edges), defaultdict(list)
        for index, edge in enumerate(edges):
            incoming_indices[edge.target].append(index)
        visited_ids: set[int] = set()
        reversed_indices: set[int] = set()
        stack = [top]
        # The indices of the edges into visited nodes; the earliest edge is reversed first.
        candidate_heap: list[int] = []
        while stack or candidate_heap:
            if not stack:
                if (source := edges[index := heappop(candidate_heap)].source) not in visited_ids:
                    reversed_indices.add(index)
                    stack.append(source)
            elif (node_id := stack.pop()) not in visited_ids:
                visited_ids.add(node_id)
                stack += successors.get(node_id, ())
                for index in incoming_indices[node_id]:
                    heappush(candidate_heap, index)
        return visited_ids, reversed_indices

    def _build_subtree(self, node_id: int, depth: int) -> Tree:
        if depth > MAX_DEPTH:
            raise DataError(
                f"graph {self.graph.id} is nested too deeply for PENMAN: the limit is {MAX_DEPTH} levels"
            )
        node, format_marker = self.nodes[node_id], self.markers.format_marker
        variable = self.variables[node_id] = self._create_variable(node.label)
        branches: list[Branch] = []
        marker_anchors = [] if self.markers.uses_lnk_spans else node.anchors
        if node.label is not None:
            concept = node.label if is_symbol(node.label) else quote_string(node.label)
            branches.append(("/", concept + format_marker(marker_anchors)))
        else:
            self.dropped_counts["anchors of unlabeled nodes"] += len(marker_anchors)
        if self.markers.uses_lnk_spans:
            branches += [(":lnk", f'"<{anchor.start}:{anchor.end}>"') for anchor in node.anchors]
        for index, (name, value) in enumerate(zip(node.properties, map(str, node.values), strict=True)):
            is_name_part = node.label == "name" and name.startswith("op")
            constant = value if _UNQUOTED_VALUE.fullmatch(value) and not is_name_part else quote_string(value)
            anchors = node.anchorings[index] if index < len(node.anchorings) else []
            branches.append((self._format_role(name), constant + format_marker(anchors)))
        for role, child_id, edge in self.branches[node_id]:
            target = self.variables.get(child_id) or self._build_subtree(child_id, depth + 1)
            branches.append((self._format_role(role) + format_marker(edge.anchors), target))
        return variable, branches

    def _create_variable(self, label: str | None) -> str:
        letter = (label or "x")[0].lower()[0]
        prefix = letter if "a" <= letter <= "z" else "x"
        self.prefix_counts[prefix] += 1
        return prefix if self.prefix_counts[prefix] == 1 else f"{prefix}{self.prefix_counts[prefix]}"

    def _format_role(self, name: str) -> str:
        role, replacement_count = _INVALID_ROLE_CHARACTER.subn("_", name)
        self.dropped_counts["characters that a role cannot have"] += replacement_count
        return f":{role}"
