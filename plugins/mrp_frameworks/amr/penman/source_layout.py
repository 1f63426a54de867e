"""Writing an aligned graph with the variables and branch order to which its alignments refer."""

import re
from collections.abc import Iterator, Mapping

from penman.types import Branch

from mrp_frameworks.amr.penman.markers import MarkerFormatter
from mrp_frameworks.amr.penman.metadata import SOURCE_KEY, Fields
from mrp_frameworks.amr.penman.reader import build_graph, iter_variables
from mrp_frameworks.amr.penman.syntax import Entry, Tree, format_tree, parse_atom, parse_entries
from mrp_suite.errors import DataError
from mrp_suite.formats import ReadOptions
from mrp_suite.graph import Anchor, Edge, Graph, Node

_MARKER = re.compile(r"~(?:[a-z]\.?)?[\d,]+$")


def format_with_source_layout(
    graph: Graph, fields: Fields, markers: MarkerFormatter
) -> tuple[str | None, bool]:
    """Format `graph` with the layout of the text in `extra[SOURCE_KEY]`.

    If the graph has anchors, they replace the markers of the source.

    Returns:
        The text, or None if there is no source or the graph has changed since it was read; and whether the
        alignments in `fields` still apply.
    """
    source = (graph.extra or {}).get(SOURCE_KEY)
    if not isinstance(source, str) or markers.uses_lnk_spans:
        return None, False
    try:
        entry = next(parse_entries([source], SOURCE_KEY), None)
    except DataError:
        return None, False
    if entry is None:
        return None, False
    entry = entry._replace(fields=list(fields))
    unaligned_graph = _rebuild_graph(graph, entry, alignments=False)
    if unaligned_graph is None or _get_structure(unaligned_graph) != _get_structure(graph):
        return None, False
    if not markers.has_anchors:
        return format_tree(entry.tree), True
    aligned_graph = _rebuild_graph(graph, entry, alignments=True)
    nodes = dict(zip(iter_variables(entry.tree), graph.nodes, strict=True))
    tree = _replace_markers(entry.tree, nodes, iter(graph.edges), markers)
    return format_tree(tree), aligned_graph is not None and _get_anchors(aligned_graph) == _get_anchors(graph)


def _rebuild_graph(graph: Graph, entry: Entry, alignments: bool) -> Graph | None:
    """Read `entry` with the id, text and framework of `graph`; return None if it is invalid."""
    options = ReadOptions(
        {graph.id: graph.input or ""},
        graph.language,
        framework=graph.framework,
        alignments=alignments,
        on_recovered=lambda error: None,  # reported when the file was read
    )
    try:
        return build_graph(entry, graph.id, options)
    except DataError:
        return None


def _get_structure(graph: Graph) -> object:
    """Return a value that compares the tops, nodes and edges of `graph`, without their anchors."""
    return (
        graph.tops,
        [(node.id, node.label, node.properties, node.values) for node in graph.nodes],
        [(edge.source, edge.target, edge.label, edge.attributes) for edge in graph.edges],
    )


def _get_anchors(graph: Graph) -> list[set[Anchor]]:
    anchor_lists = [edge.anchors for edge in graph.edges]
    for node in graph.nodes:
        anchor_lists += [node.anchors, *(node.anchorings or [[]] * len(node.properties))]
    return list(map(set, anchor_lists))


def _replace_markers(
    tree: Tree, nodes: Mapping[str, Node], edges: Iterator[Edge], markers: MarkerFormatter
) -> Tree:
    """Return `tree` with markers for the anchors of `nodes`, by variable, and of `edges`."""
    # The reader adds edges and properties in the order of the branches, so they correspond by order.
    node = nodes[tree[0]]
    anchorings = iter(node.anchorings)
    branches: list[Branch] = []
    for raw_role, raw_target in tree[1]:
        role = _MARKER.sub("", raw_role)
        if isinstance(raw_target, tuple):
            role += markers.format_marker(next(edges).anchors)
            branches.append((role, _replace_markers(raw_target, nodes, edges, markers)))
            continue
        target = _MARKER.sub("", raw_target)
        if role == "/":
            target += markers.format_marker(node.anchors)
        elif not target.startswith('"') and parse_atom(target)[0] in nodes:
            role += markers.format_marker(next(edges).anchors)
        else:
            target += markers.format_marker(next(anchorings, []))
        branches.append((role, target))
    return tree[0], branches
