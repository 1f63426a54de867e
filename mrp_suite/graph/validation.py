"""Validation of a graph's header, its structure and its framework's constraints."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from mrp_suite.graph.algorithms import (
    build_successor_map,
    find_connected_components,
    find_reachable_nodes,
    get_normalized_edges,
    group_edges_by_target,
)
from mrp_suite.graph.constraints import Constraints, Presence
from mrp_suite.graph.framework import Framework
from mrp_suite.graph.model import Edge, Flavor, Graph, Node
from mrp_suite.graph.structure import OVERLAY_FRAMEWORKS, find_structure_errors, find_unanchored_leaves

# The frameworks that the shared task's tools define, and that need no plugin.
_FLAVORS_WITHOUT_PLUGIN = dict.fromkeys(("ccd", "conllu", "dm", "pas", "psd", "ud"), Flavor.BILEXICAL)

#: Pairs of the name of a violated field of `Constraints`, and a message.
type _FieldViolations = Iterator[tuple[str, str]]


class Violation(NamedTuple):
    """An error or a warning. A graph with only warnings is valid."""

    message: str
    is_warning: bool = False


def validate_graph(graph: Graph, framework: Framework) -> Iterator[Violation]:
    """Yield all errors and warnings. Constraints are checked only if there is no structural error."""
    structure_errors = list(find_structure_errors(graph))
    if graph.framework not in OVERLAY_FRAMEWORKS:
        yield from _check_header(graph, framework)
    yield from map(Violation, structure_errors)
    if graph.nodes and not structure_errors:
        yield from find_constraint_violations(graph, framework.constraints)
        yield from (Violation(message, is_warning=True) for message in framework.warnings(graph))


def find_constraint_violations(graph: Graph, constraints: Constraints) -> Iterator[Violation]:
    """Yield the constraint violations of a structurally valid graph. Advisory constraints give warnings."""
    for check in (_check_presence, _check_anchors, _check_edges, _check_shape, _check_tree):
        for field_name, message in check(graph, constraints):
            yield Violation(message, is_warning=field_name in constraints.advisory)
    if constraints.partitions_tokens and graph.input:
        # The tokenization is unknown here, so uncovered text is only a warning.
        anchors = [anchor for node in graph.nodes for anchor in node.anchors]
        covered_offsets = {offset for anchor in anchors for offset in range(anchor.start, anchor.end)}
        if uncovered_offsets := [
            offset
            for offset, character in enumerate(graph.input)
            if offset not in covered_offsets and not character.isspace()
        ]:
            message = (
                f"no node covers {len(uncovered_offsets)} character(s), the first at {uncovered_offsets[0]}"
            )
            yield Violation(message, is_warning=True)


def _check_header(graph: Graph, framework: Framework) -> Iterator[Violation]:
    if not graph.id:
        yield Violation("the id is empty")
    if not graph.nodes:
        yield Violation("the graph has no nodes", is_warning=True)
        if not graph.framework:
            return  # the input of a parser
    expected_flavor = (
        framework.flavor if framework.name else _FLAVORS_WITHOUT_PLUGIN.get(graph.framework or "")
    )
    if not graph.framework:
        yield Violation("the framework is missing")
    elif expected_flavor is None and not framework.name:
        message = f"the framework {graph.framework!r} has no plugin; only structure is checked"
        yield Violation(message, is_warning=True)
    if graph.flavor is None:
        yield Violation("the flavor is missing")
    elif graph.flavor not in Flavor:
        yield Violation(f"the flavor must be 0, 1 or 2, got {graph.flavor}")
    elif expected_flavor not in (None, graph.flavor):
        yield Violation(f"the flavor is {graph.flavor}, but {graph.framework} has flavor {expected_flavor}")
    if graph.nodes and not graph.input:
        yield Violation("the input is missing or empty")


def _describe_element(element: Node | Edge) -> str:
    if isinstance(element, Edge):
        return f"the edge {element.source} -> {element.target}"
    return f"node {element.id}"


def _check_presence(graph: Graph, constraints: Constraints) -> _FieldViolations:
    for field_name, elements, attribute in (
        ("node_labels", graph.nodes, "label"),
        ("properties", graph.nodes, "properties"),
        ("anchors", graph.nodes, "anchors"),
        ("edge_labels", graph.edges, "label"),
        ("attributes", graph.edges, "attributes"),
    ):
        if (presence := getattr(constraints, field_name)) is Presence.OPTIONAL:
            continue
        is_required = presence is Presence.REQUIRED
        invalid_elements = [
            element for element in elements if bool(getattr(element, attribute)) != is_required
        ]
        names = list(map(_describe_element, invalid_elements))
        if is_required:
            yield from ((field_name, f"{name} has no {attribute}") for name in names)
        elif names:
            suffix = f" and {len(names) - 1} more" if len(names) > 1 else ""
            yield field_name, f"{names[0]}{suffix} should have no {attribute}"


def _check_anchors(graph: Graph, constraints: Constraints) -> _FieldViolations:
    if constraints.single_anchor:
        for node in graph.nodes:
            if len(node.anchors) > 1:
                yield "single_anchor", f"node {node.id} has {len(node.anchors)} anchors rather than one"
    if constraints.anchored_leaves:
        for node_id in find_unanchored_leaves(graph, constraints.implicit_property):
            yield "anchored_leaves", f"node {node_id} has neither anchors nor children"
    if constraints.partitions_tokens:
        max_end, previous_id = 0, None
        for anchor, node_id in sorted((anchor, node.id) for node in graph.nodes for anchor in node.anchors):
            if anchor.start < max_end and previous_id != node_id:
                message = f"the anchors of nodes {previous_id} and {node_id} overlap at offset {anchor.start}"
                yield "partitions_tokens", message
            if anchor.end > max_end:
                max_end, previous_id = anchor.end, node_id


def _check_edges(graph: Graph, constraints: Constraints) -> _FieldViolations:
    for edge in graph.edges:
        if edge.label and not constraints.allows_edge_label(edge.label):
            yield "edge_label_set", f"{_describe_element(edge)} has the unknown label {edge.label!r}"
        if not constraints.loops and edge.source == edge.target:
            yield "loops", f"{_describe_element(edge)} is a self-loop"
    edges = get_normalized_edges(graph)
    if not constraints.multigraph:
        for (source, target), count in Counter((edge.source, edge.target) for edge in edges).items():
            if count > 1:
                yield "multigraph", f"there are {count} parallel edges from node {source} to node {target}"
    for direction, endpoint in (("outgoing", "source"), ("incoming", "target")):
        unique_labels = getattr(constraints, field_name := f"unique_{direction}")
        counts = Counter(
            (getattr(edge, endpoint), edge.label) for edge in edges if edge.label in unique_labels
        )
        for (node_id, label), count in counts.items():
            if count > 1:
                yield field_name, f"node {node_id} has {count} {direction} {label} edges"


def _check_shape(graph: Graph, constraints: Constraints) -> _FieldViolations:
    if constraints.single_top and len(graph.tops) != 1:
        yield "single_top", f"the graph has {len(graph.tops)} tops rather than one"
    if constraints.connected and len(components := find_connected_components(graph)) > 1:
        example = f"no path joins nodes {components[0][0]} and {components[1][0]}"
        yield "connected", f"the graph has {len(components)} connected components: {example}"


def _check_tree(graph: Graph, constraints: Constraints) -> _FieldViolations:
    if not (flag := constraints.tree_except):
        return
    primary_edges = [edge for edge in graph.edges if not edge.has_flag(flag)]
    incoming_edges, successors = group_edges_by_target(primary_edges), build_successor_map(primary_edges)
    root_ids = [node.id for node in graph.nodes if node.id in graph.tops or not incoming_edges[node.id]]
    reachable_ids = {node_id for root_id in root_ids for node_id in find_reachable_nodes(root_id, successors)}
    primary_triples = {(edge.source, edge.target, edge.label) for edge in primary_edges}
    for edge in graph.edges:
        if edge.target in graph.tops:
            yield "tree_except", f"{_describe_element(edge)} leads to the top"
        if edge.has_flag(flag) and (edge.source, edge.target, edge.label) in primary_triples:
            yield "tree_except", f"{_describe_element(edge)} occurs twice, once as a {flag} edge"
    for node in graph.nodes:
        parent_count = len({edge.source for edge in incoming_edges[node.id]})
        if parent_count != 1 and node.id not in graph.tops and (graph.tops or node.id not in root_ids[:1]):
            message = f"node {node.id} has {parent_count} parents rather than one, ignoring {flag} edges"
            yield "tree_except", message
        elif node.id not in reachable_ids:
            yield "tree_except", f"node {node.id} is in or under a cycle that has no {flag} edge"
