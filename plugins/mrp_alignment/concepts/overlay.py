"""MRP overlays, which store the anchors of nodes by graph id and node id."""

import logging
from collections.abc import Sequence
from typing import Any

from mrp_suite.errors import DataError, Location
from mrp_suite.formats import read_with_locations
from mrp_suite.formats.base import attach_location
from mrp_suite.graph import Anchor, Graph, Node, Token
from mrp_suite.graph.framework import find_framework

logger = logging.getLogger(__name__)


def apply_overlays(path: str, graphs: Sequence[Graph], sentences: Sequence[Sequence[Token]]) -> list[Graph]:
    """Return copies of `graphs` with the anchors from an overlay file.

    Args:
        path: The overlay file.
        graphs: A graph whose id is absent from the overlay is copied unchanged.
        sentences: The tokens of each graph, to which the overlay's 0-based token indices refer.

    Raises:
        DataError: The overlay has none of the graphs' ids, or a record does not match its graph.
    """
    overlays = {overlay.id: (overlay, location) for overlay, location in read_with_locations(path, "mrp")}
    missing_ids = [graph.id for graph in graphs if graph.id not in overlays]
    if missing_ids and len(missing_ids) == len(graphs):
        detail = f"its first id is {next(iter(overlays))!r}" if overlays else "it is empty"
        raise DataError(
            f"the overlay has none of the graphs' ids, such as {missing_ids[0]!r}; {detail}", Location(path)
        )
    if missing_ids:
        logger.warning(f"{path} has no record for {len(missing_ids)} graph(s), such as {missing_ids[0]}")
    copies = [graph.copy() for graph in graphs]
    inputs_by_id: dict[str, str | None] = {}
    for graph, tokens in zip(copies, sentences, strict=True):
        if graph.id in overlays:
            overlay, location = overlays[graph.id]
            with attach_location(location, graph.id):
                if (first_input := inputs_by_id.setdefault(graph.id, graph.input)) != graph.input:
                    raise DataError(
                        "the overlay is ambiguous: "
                        f"the id has two sentences, {first_input!r} and {graph.input!r}"
                    )
                _apply_overlay(overlay, graph, tokens)
    return copies


def _apply_overlay(overlay: Graph, graph: Graph, tokens: Sequence[Token]) -> None:
    if overlay.input not in (None, graph.input):
        raise DataError(f"the overlay is for another sentence: {overlay.input!r}")
    nodes = {node.id: node for node in graph.nodes}
    mrp_graph = find_framework(graph.framework).apply_mrp_conventions(graph)
    mrp_properties = {node.id: node.properties for node in mrp_graph.nodes}
    for overlay_node in overlay.nodes:
        if overlay_node.id not in nodes:
            raise DataError(f"the overlay aligns node {overlay_node.id}, which the graph does not have")
        node, extra = nodes[overlay_node.id], overlay_node.extra or {}
        # MRP 2019 overlays store token indices as the label and as the values.
        raw_anchors = extra.get("label") or extra.get("anchors") or overlay_node.anchors
        node.anchors = _parse_anchors(raw_anchors, graph, tokens)
        if raw_anchorings := extra.get("anchorings") or overlay_node.anchorings or overlay_node.values:
            names = overlay_node.properties
            if not names and len(raw_anchorings) != len(node.properties):
                # The overlay describes the graph under MRP's conventions, for example without `:wiki`.
                names = mrp_properties.get(node.id, [])
            anchorings = [_parse_anchors(items, graph, tokens) for items in raw_anchorings]
            _set_anchorings(node, names or node.properties, anchorings)


def _set_anchorings(node: Node, names: Sequence[str], anchorings: Sequence[list[Anchor]]) -> None:
    if len(anchorings) != len(names):
        raise DataError(f"node {node.id} has {len(anchorings)} aligned values for {len(names)} properties")
    node.anchorings = [[] for _ in node.properties]
    unmatched_names: list[str | None] = [name.lower() for name in node.properties]
    for name, anchors in zip(names, anchorings, strict=True):
        if name.lower() not in unmatched_names:
            raise DataError(f"the overlay aligns the property {name!r}, which node {node.id} does not have")
        index = unmatched_names.index(name.lower())
        node.anchorings[index], unmatched_names[index] = anchors, None


def _parse_anchors(items: Any, graph: Graph, tokens: Sequence[Token]) -> list[Anchor]:
    if not isinstance(items, list | None):
        raise DataError(
            f"expected a list of anchors or token indices, got {items!r}; is this file an overlay?"
        )
    return [_parse_anchor(item, graph, tokens) for item in items or ()]


def _parse_anchor(item: Any, graph: Graph, tokens: Sequence[Token]) -> Anchor:
    match item:
        case int(index) | {"#": int(index)}:
            if not 0 <= index < len(tokens):
                raise DataError(
                    f"the overlay refers to token {index}, but there are {len(tokens)} tokens; "
                    "pass the companion data with which it was created"
                )
            return tokens[index].anchor
        case Anchor(start=start, end=end) | {"from": int(start), "to": int(end)}:
            if not 0 <= start <= end <= len(graph.input or ""):
                raise DataError(f"the anchor {start}:{end} is not a span of the input")
            return Anchor(start, end)
    raise DataError(f"{item!r} is neither an anchor nor a token index")
