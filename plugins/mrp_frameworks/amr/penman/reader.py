"""Conversion of a PENMAN tree to a graph."""

import re
from collections.abc import Iterator

from mrp_frameworks.amr.penman.alignments import AlignmentTarget, resolve_alignments
from mrp_frameworks.amr.penman.metadata import (
    ALIGNMENT_KEYS,
    AMR,
    EXTRA_KEY,
    SOURCE_KEY,
    find_sentence,
    group_fields,
    has_token_field,
    locate_tokens,
)
from mrp_frameworks.amr.penman.other_frameworks import convert_to_framework, detect_framework
from mrp_frameworks.amr.penman.syntax import Entry, Tree, parse_atom
from mrp_frameworks.amr.roles import get_normal_role
from mrp_suite.errors import DataError
from mrp_suite.formats import ReadOptions
from mrp_suite.graph import Anchor, Edge, Flavor, Graph, Node
from mrp_suite.graph.model import FAILURE_KEY, mark_failed
from mrp_suite.graph.repair import REPAIRED_KEY, mark_repaired

_VARIABLE = re.compile(r"[a-z]\d*|[a-z]{2}\d+|s\d+[a-z]\d*")
# The roles whose constants may be single letters.
_LITERAL_ROLES = frozenset({"value", "li", "wiki"})


def build_graph(entry: Entry, graph_id: str, options: ReadOptions) -> Graph:
    """Convert `entry` to a graph, whose node ids follow the order in which the variables are defined.

    Raises:
        DataError: A node has no variable or concept, a role has no value, a variable is defined twice, or
            `options.alignments` is set and an alignment is invalid.
    """
    metadata = entry.metadata
    sentence, language = find_sentence(metadata, options.language)
    text = options.texts.get(graph_id, sentence)
    graph = Graph(graph_id, Flavor.UNANCHORED, AMR, 1.1, language=language, input=text)
    graph.source, graph.provenance = metadata.get("source"), metadata.get("provenance")
    graph.targets = metadata.get("targets", "").split()
    builder = _GraphBuilder(graph, entry, options)
    if entry.tree[0] is not None:
        builder.add_tree()
    warnings = [] if entry.lines else ["the metadata is followed by no graph, so the graph is empty"]
    framework = metadata.get("framework") or options.framework or detect_framework(graph)
    if framework != AMR:
        convert_to_framework(graph, framework, metadata.get("flavor"), options.losses)
    else:
        for variable in builder.undefined_variables:
            warnings.append(f"{variable} is an undefined variable, and is read as a constant")
    for warning in warnings:
        options.on_recovered(DataError(f"graph {graph_id}: {warning}", entry.location))
    fields = group_fields(entry.fields)
    is_aligned = bool(entry.lines) and (builder.marker_count > 0 or not ALIGNMENT_KEYS.isdisjoint(fields))
    if is_aligned and sentence and sentence != text and not has_token_field(metadata):
        # The alignments refer to the tokens of the sentence that `options.texts` replaced.
        fields["tok"] = sentence
    if options.keep_all:
        extra = {EXTRA_KEY: fields, SOURCE_KEY: entry.join_lines() if is_aligned else None}
        graph.extra = {key: value for key, value in extra.items() if value} or None
    else:
        options.losses["metadata fields"] += len(fields)
    if metadata.get(REPAIRED_KEY) == "true":
        mark_repaired(graph)
    if FAILURE_KEY in metadata:
        mark_failed(graph, metadata[FAILURE_KEY])
    return graph


def iter_variables(tree: Tree) -> Iterator[str]:
    """Yield the variable that each subtree of `tree` defines, in pre-order, the order of node ids."""
    stack = [tree]
    while stack:
        variable, branches = stack.pop()
        yield variable
        for _, target in reversed(branches):
            if isinstance(target, tuple):
                stack.append(target)


class _GraphBuilder:
    """Adds the nodes, edges and anchors of an entry's tree to a graph."""

    def __init__(self, graph: Graph, entry: Entry, options: ReadOptions) -> None:
        self.graph, self.entry, self.options = graph, entry, options
        self.nodes: dict[str, Node] = {}
        self.token_spans: list[Anchor] | None = None
        self.marker_count = 0
        #: An ordered set of the unquoted constants that are spelled like variables.
        self.undefined_variables: dict[str, None] = {}
        #: JAMR's addresses start with 0, and ISI's with 1.
        self.anchors_by_address: dict[str, list[Anchor]] = {}
        self.alignment_targets: list[AlignmentTarget] = []

    def add_tree(self) -> None:
        for variable in iter_variables(self.entry.tree):
            if variable is None:
                raise DataError("a node has no variable")
            if variable in self.nodes:
                raise DataError(f"the variable {variable} is defined twice")
            self.nodes[variable] = Node(len(self.nodes))
        self.graph.nodes, self.graph.tops = list(self.nodes.values()), [0]
        self._add_subtree(self.entry.tree, "0", "1", None)
        if self.options.alignments:
            if not self.marker_count:
                self._add_metadata_alignments()
            for node in self.graph.nodes:
                if not any(node.anchorings):
                    node.anchorings = []
        elif not self.options.keep_all:
            items = self.entry.metadata.get("alignments", "").split()
            self.options.losses["alignments"] += self.marker_count or len(items)

    def _add_subtree(
        self, tree: Tree, jamr_address: str, isi_address: str, incoming_role: str | None
    ) -> None:
        variable, branches = tree
        node, reads_alignments = self.nodes[variable], self.options.alignments
        # JAMR does not count a re-entrant variable among the children of a node; ISI does.
        jamr_child_count = isi_child_count = 0
        jamr_child = isi_child = ""
        for raw_role, target in branches:
            if target is None:
                missing_part = "concept" if raw_role == "/" else f"value for {raw_role}"
                raise DataError(f"the node {variable} has no {missing_part}")
            if raw_role == "/":
                node.label, token_indices = parse_atom(target)
                if token_indices:
                    node.anchors += self._read_marker(token_indices)
                continue
            isi_child_count += 1
            if reads_alignments:
                jamr_child, isi_child = (
                    f"{jamr_address}.{jamr_child_count}",
                    f"{isi_address}.{isi_child_count}",
                )
            role, token_indices = parse_atom(raw_role[1:])
            if is_subtree := isinstance(target, tuple):
                value, is_symbol = target[0], False
            else:
                value, value_token_indices = parse_atom(target)
                token_indices += value_token_indices
                is_symbol = not target.startswith('"')
            anchors = self._read_marker(token_indices) if token_indices else []
            if reads_alignments:
                self.anchors_by_address[isi_child] = self.anchors_by_address[f"{isi_child}.r"] = anchors
            if is_subtree or (is_symbol and value in self.nodes):
                edge = Edge(node.id, self.nodes[value].id, role or None, get_normal_role(role))
                # The alignment of a re-entrant mention, such as a pronoun, belongs to its edge.
                edge.anchors = anchors
                self.graph.edges.append(edge)
                if is_subtree:
                    jamr_child_count += 1
                    self._add_subtree(target, jamr_child, isi_child, role)
                continue
            jamr_child_count += 1
            if (
                is_symbol
                and _VARIABLE.fullmatch(value)
                and node.label != "name"
                and role not in _LITERAL_ROLES
            ):
                self.undefined_variables[value] = None
            node.properties.append(role)
            node.values.append(value)
            if reads_alignments:
                node.anchorings.append(anchors)
                self.anchors_by_address[jamr_child] = anchors
                self.alignment_targets.append(AlignmentTarget(value, anchors, None, jamr_child, role))
        if reads_alignments:
            self.anchors_by_address[jamr_address] = self.anchors_by_address[isi_address] = node.anchors
            self.alignment_targets.append(
                AlignmentTarget(node.label, node.anchors, variable, jamr_address, incoming_role)
            )

    def _add_metadata_alignments(self) -> None:
        alignments = resolve_alignments(self.entry.fields, self.anchors_by_address, self.alignment_targets)
        for anchors, token_indices in alignments:
            anchors[:] = sorted({*anchors, *self._get_token_spans(token_indices)})

    def _read_marker(self, token_indices: list[int]) -> list[Anchor]:
        self.marker_count += len(token_indices)
        return self._get_token_spans(token_indices) if self.options.alignments else []

    def _get_token_spans(self, token_indices: list[int]) -> list[Anchor]:
        if self.token_spans is None:
            language = self.graph.language or self.options.language
            self.token_spans = locate_tokens(self.entry.metadata, self.graph.input or "", language)
        if token_indices and (max_index := max(token_indices)) >= len(self.token_spans):
            raise DataError(
                f"an alignment names token {max_index}, but there are {len(self.token_spans)} tokens"
            )
        return [self.token_spans[index] for index in sorted(set(token_indices))]
