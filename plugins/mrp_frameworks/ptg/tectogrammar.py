"""Conversion of a tectogrammatical tree (t-tree) in PML, the Prague Markup Language, to a graph."""

from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from mrp_suite.errors import DataError
from mrp_suite.graph import Anchor, Edge, Graph, Node

#: The key in a node's `extra` for the attributes of a t-node that the shared task's graphs omit.
EXTRA_KEY = "treex"
_PROPERTY_PATHS = {
    "sentmod": "sentmod",
    "factmod": "gram/factmod",
    "diatgram": "gram/diatgram",
    "typgroup": "gram/typgroup",
    "sempos": "gram/sempos",
    "frame": "val_frame.rf",
    "tfa": "tfa",
}
# Attributes that labels, anchors, edges and the order of nodes represent.
_STRUCTURAL_ATTRIBUTES = frozenset({
    "a", "bridging", "children", "coref_gram.rf", "coref_text", "coref_text.rf", "functor", "is_member",
    "ord", "subfunctor", "t_lemma",
})  # fmt: skip
_COORDINATION_FUNCTORS = frozenset(
    {"ADVS", "APPS", "CONFR", "CONJ", "CONTRA", "CSQ", "DISJ", "GRAD", "OPER", "REAS"}
)


def get_list_items(element: Element | None) -> list[Element]:
    """Return the items of a PML list. PML omits the `<LM>` wrapper if there is only one."""
    if element is None:
        return []
    return element.findall("LM") or ([element] if len(element) or (element.text or "").strip() else [])


def build_parent_map(root: Element) -> dict[Element, Element]:
    """Map each descendant of `root` to its parent, with the keys sorted by `<ord>`.

    Raises:
        DataError: A descendant has no numeric `<ord>`.
    """
    pairs, stack = [], [root]
    while stack:
        parent = stack.pop()
        children = get_list_items(parent.find("children"))
        pairs += [(child, parent) for child in children]
        stack += children
    try:
        return dict(sorted(pairs, key=lambda pair: float(pair[0].findtext("ord", ""))))
    except ValueError as error:
        raise DataError("a node has a missing or non-numeric <ord>") from error


def add_tree(graph: Graph, root: Element, word_anchors: Mapping[str, Anchor]) -> None:
    """Add the nodes and edges of a t-tree to `graph`, with coreference and effective-parent edges.

    Args:
        graph: An empty graph.
        root: The root of the t-tree, which becomes node 0 and the top.
        word_anchors: The span of each node of the analytical tree, by its PML id.
    """
    parents = build_parent_map(root)
    node_ids = {element: index for index, element in enumerate([root, *parents])}
    node_ids_by_pml_id = {element.get("id"): node_id for element, node_id in node_ids.items()}
    graph.tops, graph.nodes = [0], [Node(0)]
    for element, parent in parents.items():
        node = _build_node(element, node_ids[element], word_anchors)
        graph.nodes.append(node)
        label = ".".join(filter(None, map(element.findtext, ("functor", "subfunctor")))) or None
        flag = "member" if _is_member(element) else None
        graph.edges.append(_build_edge(node_ids[parent], node.id, label, flag))
        for effective_parent in _find_effective_parents(element, parents):
            graph.edges.append(_build_edge(node_ids[effective_parent], node.id, label, "effective"))
        # The node of an elided word refers to a word in another sentence.
        external_references = [
            [name, target] for name, target in _get_word_references(element) if target not in word_anchors
        ]
        for relation, target in _iter_coreference_links(element):
            if target in node_ids_by_pml_id:
                graph.edges.append(Edge(node.id, node_ids_by_pml_id[target], relation))
            else:
                external_references.append([relation, target])
        extra = {"id": element.get("id"), **_get_extra_attributes(element), "references": external_references}
        node.extra = {EXTRA_KEY: {name: value for name, value in extra.items() if value}}


def _build_node(element: Element, node_id: int, word_anchors: Mapping[str, Anchor]) -> Node:
    properties = {name: _get_value(element.find(path)) for name, path in _PROPERTY_PATHS.items()}
    properties["sempos"] = properties["sempos"] or element.findtext("formeme", "").partition(":")[0]
    properties = {name: value for name, value in properties.items() if value}
    anchors = {word_anchors[target] for _, target in _get_word_references(element) if target in word_anchors}
    label = element.findtext("t_lemma")
    return Node(node_id, label, list(properties), list(properties.values()), anchors=sorted(anchors))


def _get_word_references(element: Element) -> list[tuple[str, str]]:
    return [
        (name, _get_value(item))
        for name in ("lex.rf", "aux.rf")
        for item in get_list_items(element.find(f"a/{name}"))
    ]


def _get_extra_attributes(element: Element, prefix: str = "") -> dict[str, Any]:
    """Return the attributes that the graph does not represent, by paths such as `gram/tense`."""
    attributes: dict[str, Any] = {}
    for child in element:
        path = prefix + child.tag
        if path in _STRUCTURAL_ATTRIBUTES or path in _PROPERTY_PATHS.values():
            continue
        if items := child.findall("LM"):
            attributes[path] = [_get_extra_attributes(item, f"{path}/") or _get_value(item) for item in items]
        elif len(child) and child.find("AM") is None:
            attributes |= _get_extra_attributes(child, f"{path}/")
        else:
            attributes[path] = _get_value(child)
    return attributes


def _get_value(element: Element | None) -> str:
    """Return the text of `element`, with PML alternatives (`<AM>`) joined by `|`."""
    if element is None:
        return ""
    return "|".join((item.text or "").strip() for item in element.findall("AM") or [element])


def _build_edge(source: int, target: int, label: str | None, flag: str | None) -> Edge:
    return Edge(source, target, label, attributes=[flag] if flag else [], values=[True] if flag else [])


def _iter_coreference_links(element: Element) -> Iterator[tuple[str, str]]:
    """Yield the edge label and the target's PML id of each coreference and bridging link."""
    for link_type in ("gram", "text"):
        for item in get_list_items(element.find(f"coref_{link_type}.rf")):
            yield f"coref.{link_type}", _get_value(item)
    for item in get_list_items(element.find("coref_text")):
        yield "coref.text", _get_value(item.find("target_node.rf"))
    for item in get_list_items(element.find("bridging")):
        yield f"bridging.{item.findtext('type', '')}", _get_value(item.find("target_node.rf"))


def _is_member(element: Element) -> bool:
    return element.findtext("is_member") == "1"


def _is_coordination(element: Element) -> bool:
    return element.findtext("functor") in _COORDINATION_FUNCTORS


def _find_effective_parents(element: Element, parents: Mapping[Element, Element]) -> list[Element]:
    """Return the heads of `element`, other than its parent, when coordination nodes are bypassed."""
    if _is_coordination(element):
        return []
    ancestor = element
    while _is_member(ancestor) and parents[ancestor] in parents:
        ancestor = parents[ancestor]
    return [head for head in _get_conjuncts(parents[ancestor]) if head not in (parents[element], element)]


def _get_conjuncts(element: Element) -> list[Element]:
    if not _is_coordination(element):
        return [element]
    children = get_list_items(element.find("children"))
    return [conjunct for child in children if _is_member(child) for conjunct in _get_conjuncts(child)]
