"""Conversion of a graph to a UCCA passage."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement

from mrp_frameworks.ucca.conventions import is_implicit
from mrp_frameworks.ucca.metadata import (
    INVALID_XML_CHARACTERS,
    EdgeMetadata,
    ElementMetadata,
    PassageMetadata,
    UnitMetadata,
    load_metadata,
)
from mrp_frameworks.ucca.terminals import LINKAGE_UNIT, TERMINAL_CATEGORY, build_terminal_layer
from mrp_suite.errors import DataError
from mrp_suite.formats import DroppedCounts
from mrp_suite.graph import Graph

#: The label and the metadata of each category of one XML edge.
type _Categories = Sequence[tuple[str, EdgeMetadata]]

_INVALID_CHARACTER = re.compile(f"[{INVALID_XML_CHARACTERS}]")


def build_passage(graph: Graph, dropped_counts: DroppedCounts) -> Element:
    """Return the `<root>` element for `graph`. Its `<extra>` stores the text, to preserve the spacing.

    Args:
        graph: A UCCA graph.
        dropped_counts: Counts the items that UCCA XML cannot represent.

    Raises:
        DataError: The graph has anchors but no input, or its stored metadata is invalid.
    """
    if graph.input is None and any(node.anchors for node in graph.nodes):
        raise DataError(f"graph {graph.id} has no input, and UCCA XML needs its words (--text)")
    text, replacement_count = _INVALID_CHARACTER.subn(
        lambda match: " " if match[0].isspace() else "\ufffd", graph.input or ""
    )
    dropped_counts["control characters"] += replacement_count
    metadata = load_metadata(graph, PassageMetadata)
    metadata.extra |= {"input": text, **({"language": graph.language} if graph.language else {})}
    passage = Element("root", annotationID=metadata.annotation_id, passageID=graph.id)
    _add_metadata(passage, metadata, {})
    terminal_layer_element, unit_layer_element = (
        _add_element(
            passage, "layer", {"layerID": layer_id}, metadata.layers.get(layer_id, ElementMetadata()), {}
        )
        for layer_id in "01"
    )
    terminal_layer = build_terminal_layer(graph, text)
    for position, terminal in enumerate(terminal_layer.terminals, 1):
        xml_attributes = {"ID": f"0.{position}", "type": str(terminal.type)}
        attributes = {"paragraph": "1", "paragraph_position": str(position), "text": terminal.text}
        _add_element(terminal_layer_element, "node", xml_attributes, terminal, attributes)

    # By source id, then by target id and remoteness: the categories of one XML edge.
    edge_groups: dict[int, dict[tuple[int, bool], list[tuple[str, EdgeMetadata]]]] = defaultdict(dict)
    for edge in graph.edges:
        categories = edge_groups[edge.source].setdefault((edge.target, edge.has_flag("remote")), [])
        categories.append((edge.label or "", load_metadata(edge, EdgeMetadata)))
        dropped_counts["edge attributes other than remote"] += sum(
            name != "remote" for name in edge.attributes
        )
    child_ids = {edge.target for edge in graph.edges if not edge.has_flag("remote")}
    root_ids = {node.id for node in graph.nodes} - child_ids
    dropped_counts["tops that are not the roots"] += len(root_ids.symmetric_difference(graph.tops))

    # The UCCA toolkit assumes that unit 1.1 is the top.
    nodes = sorted(graph.nodes, key=lambda node: node.id not in graph.tops)
    unit_ids = {node.id: f"1.{position}" for position, node in enumerate(nodes, 1)}
    for node in nodes:
        dropped_counts["node labels"] += node.label is not None
        dropped_counts["node properties"] += sum(name != "implicit" for name in node.properties)
        xml_attributes = {"ID": unit_ids[node.id], "type": terminal_layer.unit_types[node.id]}
        attributes = {"implicit": "True"} if is_implicit(node) else {}
        unit = _add_element(
            unit_layer_element, "node", xml_attributes, load_metadata(node, UnitMetadata), attributes
        )
        for (target, is_remote), categories in edge_groups[node.id].items():
            _add_edge(unit, unit_ids[target], categories, is_remote)
        for index in terminal_layer.terminal_indices[node.id]:
            _add_edge(unit, f"0.{index + 1}", [(TERMINAL_CATEGORY, EdgeMetadata())])
    _add_linkage(unit_layer_element, metadata, unit_ids, dropped_counts)
    return passage


def _add_linkage(
    unit_layer_element: Element,
    metadata: PassageMetadata,
    unit_ids: Mapping[int, str],
    dropped_counts: DroppedCounts,
) -> None:
    for position, linkage in enumerate(metadata.linkage, len(unit_ids) + 1):
        if any(edge.target not in unit_ids for edge in linkage.edges):
            dropped_counts["linkage relations to nodes that do not exist"] += 1
            continue
        unit = _add_element(
            unit_layer_element, "node", {"ID": f"1.{position}", "type": LINKAGE_UNIT}, linkage, {}
        )
        for edge in linkage.edges:
            _add_edge(unit, unit_ids[edge.target], [(edge.label, edge)])


def _add_edge(unit: Element, child_id: str, categories: _Categories, is_remote: bool = False) -> None:
    first_label, first_metadata = categories[0]
    xml_attributes = {"toID": child_id, "type": first_label}
    edge = _add_element(unit, "edge", xml_attributes, first_metadata, {"remote": "True"} if is_remote else {})
    for label, metadata in categories:
        SubElement(edge, "category", {**metadata.category, "tag": label})


def _add_element(
    parent: Element,
    tag: str,
    xml_attributes: dict[str, str],
    metadata: ElementMetadata,
    attributes: dict[str, str],
) -> Element:
    """Append an element that has `xml_attributes` itself, and `attributes` in its `<attributes>` child."""
    element = SubElement(parent, tag, xml_attributes)
    _add_metadata(element, metadata, attributes)
    return element


def _add_metadata(element: Element, metadata: ElementMetadata, attributes: dict[str, str]) -> None:
    SubElement(element, "attributes", attributes | metadata.attributes)
    if metadata.extra:
        SubElement(element, "extra", metadata.extra)
