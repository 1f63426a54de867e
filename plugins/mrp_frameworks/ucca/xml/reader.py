"""Conversion of a UCCA passage to a graph."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from mrp_frameworks.ucca.metadata import (
    EdgeMetadata,
    ElementMetadata,
    Linkage,
    LinkageEdge,
    PassageMetadata,
    TerminalMetadata,
    UnitMetadata,
    store_metadata,
)
from mrp_frameworks.ucca.terminals import LINKAGE_UNIT, PUNCTUATION, infer_terminal_type, infer_unit_types
from mrp_suite.errors import DataError
from mrp_suite.formats import DroppedCounts, ReadOptions
from mrp_suite.formats.anchoring import anchor_or_join_tokens
from mrp_suite.graph import Edge, Flavor, Graph, Node

type _Attributes = dict[str, str]


def build_graph(passage: Element, options: ReadOptions) -> Graph:
    """Convert a `<root>` element: units become nodes, categories become edges, and terminals become anchors.

    Raises:
        DataError: An id is repeated or undefined, or a terminal is empty or does not match the text.
    """
    graph_id = passage.attrib["passageID"]
    attributes, extra, _ = _read_children(passage)
    stored_text, language = extra.pop("input", None), extra.pop("language", None)
    metadata = PassageMetadata(
        annotation_id=passage.get("annotationID", "0"), attributes=attributes, extra=extra
    )
    terminals = _read_terminals(passage)
    forms = [terminal.text for terminal in terminals.values()]
    text, spans = anchor_or_join_tokens(forms, options.texts.get(graph_id, stored_text))
    anchors = dict(zip(terminals, spans, strict=True))
    graph = Graph(graph_id, Flavor.ANCHORED, "ucca", 1.1, language=language, input=text)

    units = _index_layer(passage, "1")
    nodes, unit_metadata = _create_nodes(units)
    word_node_ids, unattached_ids = set(), set(terminals)
    for unit_id, unit in units.items():
        node = nodes.get(unit_id)
        for edge_element in unit.findall("edge"):
            child_id = edge_element.get("toID", "")
            terminal = terminals.get(child_id)
            if terminal is None and child_id not in units:
                raise DataError(f"unit {unit_id} has an edge to {child_id!r}, which does not exist")
            if node is None:
                continue
            if terminal is not None:
                node.anchors.append(anchors[child_id])
                unattached_ids.discard(child_id)
                if (terminal.type or infer_terminal_type(terminal.text)) != PUNCTUATION:
                    word_node_ids.add(node.id)
            elif child_id in nodes:
                _add_edges(graph, edge_element, node, nodes[child_id])
            else:
                options.losses["edges to linkage units"] += 1
    child_ids = {edge.target for edge in graph.edges if not edge.attributes}
    graph.nodes = list(nodes.values())
    graph.tops = [node.id for node in graph.nodes if node.id not in child_ids]

    inferred_types = infer_unit_types(
        graph, {node.id for node in graph.nodes if node.anchors} - word_node_ids
    )
    for unit_id, unit in units.items():
        if (node := nodes.get(unit_id)) is None:
            metadata.linkage.append(_read_linkage(unit, nodes, options.losses))
            continue
        node.anchors.sort()
        if (unit_type := unit.get("type")) != inferred_types[node.id]:
            unit_metadata.setdefault(unit_id, UnitMetadata()).type = unit_type
        if unit_id in unit_metadata:
            store_metadata(node, unit_metadata[unit_id])
    metadata.layers = _read_layer_metadata(passage, options.losses)
    if unattached_ids or any(
        terminal.type is not None
        or terminal.attributes
        or terminal.extra
        or terminal.text != text[span.start : span.end]
        for terminal, span in zip(terminals.values(), spans, strict=True)
    ):
        metadata.terminals = list(terminals.values())
    store_metadata(graph, metadata)
    return graph


def _index_layer(passage: Element, layer_id: str) -> dict[str, Element]:
    """Return the `<node>` elements of a layer by id."""
    elements: dict[str, Element] = {}
    for layer in passage.findall("layer"):
        if layer.get("layerID") == layer_id:
            for element in layer.findall("node"):
                if elements.setdefault(element.get("ID", ""), element) is not element:
                    raise DataError(f"the ID {element.get('ID')!r} is used twice")
    return elements


def _read_layer_metadata(passage: Element, dropped_counts: DroppedCounts) -> dict[str, ElementMetadata]:
    metadata = {}
    for layer in passage.findall("layer"):
        attributes, extra, _ = _read_children(layer)
        if (layer_id := layer.get("layerID", "")) not in ("0", "1"):
            dropped_counts["layers other than 0 and 1"] += 1
        elif attributes or extra:
            metadata[layer_id] = ElementMetadata(attributes=attributes, extra=extra)
    return metadata


def _read_terminals(passage: Element) -> dict[str, TerminalMetadata]:
    """Return the terminals by id, in text order, without the attributes that have their default value."""
    elements = _index_layer(passage, "0")
    terminals = {}
    # The ids are 0.1, 0.2 ... 0.10, in any order in the file; the second, stable sort is by length.
    for position, terminal_id in enumerate(sorted(sorted(elements), key=len), 1):
        element = elements[terminal_id]
        attributes, extra, _ = _read_children(element)
        if not (form := attributes.pop("text", "")):
            raise DataError(f"the terminal {terminal_id} has no text")
        if attributes.get("paragraph") == "1":
            del attributes["paragraph"]
        if attributes.get("paragraph_position") == str(position):
            del attributes["paragraph_position"]
        terminal_type = None if element.get("type") == infer_terminal_type(form) else element.get("type")
        terminals[terminal_id] = TerminalMetadata(
            text=form, type=terminal_type, attributes=attributes, extra=extra
        )
    return terminals


def _create_nodes(units: Mapping[str, Element]) -> tuple[dict[str, Node], dict[str, UnitMetadata]]:
    """Return, by unit id in document order, the node and any metadata of each unit other than linkage."""
    nodes: dict[str, Node] = {}
    implicit_nodes: list[Node] = []
    unit_metadata = {}
    for unit_id, unit in units.items():
        if unit.get("type") == LINKAGE_UNIT:
            continue
        node = nodes[unit_id] = Node(len(nodes) - len(implicit_nodes))
        attributes, extra, _ = _read_children(unit)
        if attributes and _pop_flag(attributes, "implicit"):
            node.properties, node.values = ["implicit"], [True]
            implicit_nodes.append(node)
        if attributes or extra:
            unit_metadata[unit_id] = UnitMetadata(attributes=attributes, extra=extra)
    # Implicit units get the highest ids, so that the other ids are the same in the reduced graph.
    for node_id, node in enumerate(implicit_nodes, len(nodes) - len(implicit_nodes)):
        node.id = node_id
    return nodes, unit_metadata


def _add_edges(graph: Graph, edge_element: Element, parent: Node, child: Node) -> None:
    """Add one edge to `graph` for each category of `edge_element`."""
    attributes, extra, categories = _read_children(edge_element)
    is_remote = bool(attributes) and _pop_flag(attributes, "remote")
    for label, category in (categories or _get_legacy_category(edge_element)).items():
        edge = Edge(parent.id, child.id, label or None)
        if is_remote:
            edge.attributes, edge.values = ["remote"], [True]
        if category or attributes or extra:
            store_metadata(edge, EdgeMetadata(category=category, attributes=attributes, extra=extra))
        graph.edges.append(edge)


def _read_linkage(unit: Element, nodes: Mapping[str, Node], dropped_counts: DroppedCounts) -> Linkage:
    attributes, extra, _ = _read_children(unit)
    linkage = Linkage(attributes=attributes, extra=extra)
    for edge_element in unit.findall("edge"):
        if child := nodes.get(edge_element.get("toID", "")):
            attributes, extra, categories = _read_children(edge_element)
            linkage.edges += (
                LinkageEdge(
                    label=label, target=child.id, category=category, attributes=attributes, extra=extra
                )
                for label, category in (categories or _get_legacy_category(edge_element)).items()
            )
        else:
            dropped_counts["linkage edges to terminals or other linkage units"] += 1
    return linkage


def _get_legacy_category(edge_element: Element) -> dict[str, _Attributes]:
    """Return the category of an edge in the older schema, which stores it in the attribute `type`."""
    return {edge_element.get("type", ""): {}}


def _read_children(element: Element) -> tuple[_Attributes, _Attributes, dict[str, _Attributes]]:
    """Return the XML attributes of the children: `<attributes>`, `<extra>`, and each `<category>` by tag."""
    attributes: _Attributes = {}
    extra: _Attributes = {}
    categories = {}
    for child in element:
        match child.tag:
            case "attributes":
                attributes |= child.attrib
            case "extra":
                extra |= child.attrib
            case "category":
                category = child.attrib.copy()
                categories[category.pop("tag", "")] = category
    return attributes, extra, categories


def _pop_flag(attributes: _Attributes, name: str) -> bool:
    return attributes.pop(name, "").lower() == "true"
