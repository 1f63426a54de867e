"""Repair of any graph so that it can be written as a well-formed SBN document."""

from collections import Counter, defaultdict

from mrp_frameworks.sbn.syntax import is_constant
from mrp_frameworks.sbn.vocabulary import (
    BOX_LABEL,
    BOX_OPERATORS,
    CONCEPT_PATTERN,
    DEFAULT_CONCEPT,
    MEMBER_LABEL,
    NORMAL_ROLES,
    RELATIONS,
    ROLES,
    build_edge,
    is_box,
    is_clause_head,
)
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.algorithms import build_neighbor_map, find_cycle, find_reachable_nodes
from mrp_suite.graph.editing import add_node, add_property

#: The number of repaired defects, by a plural description.
type DefectCounts = Counter[str]

_INVERSE_ROLES = NORMAL_ROLES | {normal: inverted for inverted, normal in NORMAL_ROLES.items()}


def count_defects(graph: Graph) -> DefectCounts:
    """Return what `repair_document` would change in `graph`; empty if it is well-formed."""
    return repair_document(graph.copy())


def repair_document(graph: Graph) -> DefectCounts:
    """Make a structurally valid graph well-formed, in place. Of two conflicting edges, the first remains."""
    defects: DefectCounts = Counter()
    _repair_top(graph, defects)
    for node in graph.nodes:
        if not is_box(node) and (label := _sanitize_concept(node.label or "")) != node.label:
            node.label = label
            defects["labels that are not concepts"] += 1
        _repair_constants(node, defects)
    _remove_invalid_edges(graph, defects)
    _add_missing_memberships(graph, defects)
    if find_cycle(graph.edges):
        _break_cycles(graph, defects)
    return +defects


def _repair_top(graph: Graph, defects: DefectCounts) -> None:
    box_ids = [node.id for node in graph.nodes if is_box(node)]
    if len(graph.tops) != 1 or graph.tops[0] not in box_ids:
        nested_ids = {edge.target for edge in graph.edges if edge.label in BOX_OPERATORS}
        candidates = [top for top in graph.tops if top in box_ids] or sorted(set(box_ids) - nested_ids)
        graph.tops = candidates[:1] or [add_node(graph, BOX_LABEL).id]
        defects["graphs whose top is not one box"] += 1
    if len(graph.nodes) == 1:
        graph.edges.append(Edge(graph.tops[0], add_node(graph, DEFAULT_CONCEPT).id, MEMBER_LABEL))
        defects[f"graphs without a concept, which get {DEFAULT_CONCEPT}"] += 1


def _sanitize_concept(label: str) -> str:
    label = "_".join(label.split())
    if label.startswith("%%%"):  # it would start a comment line
        label = label.lstrip("%")
    if not label:
        return DEFAULT_CONCEPT
    return label if CONCEPT_PATTERN.fullmatch(label) else f"{label}.n.01"


def _sanitize_constant(text: str) -> str | None:
    """Return `text` if it is a constant, else a name with its words; None if it has no words."""
    if is_constant(text):
        return text
    words = text.replace('"', " ").split()
    words = [word.lower().replace(".", "_") if is_clause_head(word) else word for word in words]
    name = '"' + " ".join(words).replace(" % ", "% ") + '"'
    return name if words and is_constant(name) else None


def _repair_constants(node: Node, defects: DefectCounts) -> None:
    pairs = list(zip(node.properties, node.values, strict=True))
    node.properties, node.values = [], []
    for role, value in pairs:
        constant = _sanitize_constant(str(value)) if role in RELATIONS and not is_box(node) else None
        defects["invalid constants"] += constant != str(value)
        if constant:
            add_property(node, role, constant)
    if len(node.properties) != len(pairs):
        node.anchorings = []


def _remove_invalid_edges(graph: Graph, defects: DefectCounts) -> None:
    box_ids = {node.id for node in graph.nodes if is_box(node)}
    # The notation gives each node one parent box at most, and the top none.
    attached_ids = set(graph.tops)
    valid_edges = []
    for edge in graph.edges:
        if edge.source in box_ids:
            is_valid = edge.label in BOX_OPERATORS if edge.target in box_ids else edge.label == MEMBER_LABEL
            if is_valid := is_valid and edge.target not in attached_ids and edge.source != edge.target:
                attached_ids.add(edge.target)
        else:
            is_valid = edge.label in (ROLES if edge.target in box_ids else RELATIONS)
        if is_valid:
            valid_edges.append(edge)
    defects["edges that SBN cannot express"] += len(graph.edges) - len(valid_edges)
    graph.edges = valid_edges


def _add_missing_memberships(graph: Graph, defects: DefectCounts) -> None:
    """Add each concept that has no box to the box of the nearest concept in the graph, or else to the top."""
    box_by_concept = {edge.target: edge.source for edge in graph.edges if edge.label == MEMBER_LABEL}
    neighbors = build_neighbor_map(edge for edge in graph.edges if edge.label in RELATIONS)
    for node in graph.nodes:
        if not is_box(node) and node.id not in box_by_concept:
            reachable_ids = find_reachable_nodes(node.id, neighbors)
            box_ids = (box_by_concept[node_id] for node_id in reachable_ids if node_id in box_by_concept)
            graph.edges.append(Edge(next(box_ids, graph.tops[0]), node.id, MEMBER_LABEL))
            defects["concepts without a box"] += 1


def _break_cycles(graph: Graph, defects: DefectCounts) -> None:
    """Invert or remove each edge that closes a cycle. Memberships are added first, and so always remain."""
    box_ids = {node.id for node in graph.nodes if is_box(node)}
    successors: defaultdict[int, list[int]] = defaultdict(list)
    edges = []
    # An invertible edge comes last, because inverting it loses nothing.
    for edge in sorted(graph.edges, key=lambda edge: (edge.label in RELATIONS, edge.label in _INVERSE_ROLES)):
        if edge.source in find_reachable_nodes(edge.target, successors):
            defects["edges that close a cycle"] += 1
            if edge.label not in _INVERSE_ROLES or edge.target in box_ids or edge.source == edge.target:
                continue
            edge = build_edge(edge.target, edge.source, _INVERSE_ROLES[edge.label])
        successors[edge.source].append(edge.target)
        edges.append(edge)
    graph.edges = edges
