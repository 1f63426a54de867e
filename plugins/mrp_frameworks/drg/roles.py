"""Transforms that encode role nodes as labeled edges, and constants as properties."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mrp_frameworks.drg.labels import (
    INVERSE_PREFIX,
    MEMBERSHIP_LABEL,
    ROLE_PREFIX,
    get_label_copy_policy,
    get_value_copy_policy,
    is_concept,
    is_constant,
    is_role,
    is_role_edge,
)
from mrp_suite.graph import Edge, Graph, Token
from mrp_suite.graph.algorithms import (
    build_neighbor_map,
    group_edges_by_source,
    group_edges_by_target,
    index_nodes_by_id,
)
from mrp_suite.graph.constraints import Constraints
from mrp_suite.graph.editing import add_node, add_property, pop_properties, remove_edges, remove_nodes
from mrp_suite.graph.framework import Transform
from mrp_suite.graph.transforms.copying import try_attach_constant

#: The suffix of the label of a role that is `in` the box of its second argument.
_TARGET_BOX_SUFFIX = "@target"


class RolesToEdges(Transform):
    """Replaces each role node by an edge: `carry.v.01 -> Agent -> male.n.02` becomes one edge `:Agent`."""

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        incoming, outgoing = group_edges_by_target(graph.edges), group_edges_by_source(graph.edges)
        roles = {node.id: node for node in graph.nodes if is_role(node)}
        collapsed_ids = set()
        for role in roles.values():
            argument_edges = [edge for edge in incoming[role.id] if edge.label != MEMBERSHIP_LABEL]
            if len(argument_edges) != 1 or len(outgoing[role.id]) != 1 or role.id in graph.tops:
                continue
            [in_edge], [out_edge] = argument_edges, outgoing[role.id]
            if in_edge.label or out_edge.label or in_edge.source in roles or out_edge.target in roles:
                continue
            boxes = _get_containing_boxes(incoming[role.id])
            if not boxes or boxes == _get_containing_boxes(incoming[out_edge.target]):
                label = f"{ROLE_PREFIX}{role.label}{_TARGET_BOX_SUFFIX if boxes else ''}"
                graph.edges.append(Edge(in_edge.source, out_edge.target, label))
                collapsed_ids.add(role.id)
        remove_nodes(graph, collapsed_ids)

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        nodes, incoming = index_nodes_by_id(graph), group_edges_by_target(graph.edges)
        role_edges = list(filter(is_role_edge, graph.edges))
        remove_edges(graph, role_edges)
        for edge in role_edges:
            label = (edge.label or "").removeprefix(ROLE_PREFIX)
            role = add_node(graph, label.removesuffix(_TARGET_BOX_SUFFIX), nodes[edge.source].anchors)
            graph.edges += [Edge(edge.source, role.id), Edge(role.id, edge.target)]
            if label.endswith(_TARGET_BOX_SUFFIX):
                boxes = _get_containing_boxes(incoming[edge.target])
                graph.edges += [Edge(box, role.id, MEMBERSHIP_LABEL) for box in boxes]

    def constrain(self, constraints: Constraints) -> Constraints:
        return replace(constraints, multigraph=True)


@dataclass(frozen=True)
class ConstantsToProperties(Transform):
    """Replaces a role edge between a concept and a constant by a property, such as `:TPR` = `"now"`.

    A DRG has one node for each distinct constant, so decoding can identify the node by its label.
    """

    #: These constants remain nodes if their head token differs from that of their concept.
    node_constants: tuple[str, ...] = ()

    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        nodes = index_nodes_by_id(graph)
        label_counts = Counter(node.label for node in graph.nodes)
        collapsed_edges, constant_ids = [], set()
        for edge in filter(is_role_edge, graph.edges):
            concept, constant, name = nodes[edge.source], nodes[edge.target], edge.label or ""
            if is_constant(concept):
                concept, constant, name = constant, concept, INVERSE_PREFIX + name
            value = constant.label
            is_collapsible = is_concept(concept) and is_constant(constant) and label_counts[value] == 1
            remains_node = value in self.node_constants and constant.anchors[:1] != concept.anchors[:1]
            if not is_collapsible or remains_node or name in concept.properties:
                continue
            label_policy, value_policy = get_label_copy_policy(concept, name), get_value_copy_policy(name)
            if try_attach_constant(concept, label_policy, value, value_policy, constant.anchors, tokens):
                add_property(concept, name, value)
                collapsed_edges.append(edge)
                constant_ids.add(constant.id)
        remove_edges(graph, collapsed_edges)
        _remove_isolated_nodes(graph, constant_ids)

    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        constant_ids = {node.label: node.id for node in graph.nodes if is_constant(node)}
        replacement_ids = {
            node.id: constant_ids[node.label]
            for node in graph.nodes
            if is_constant(node) and node.id != constant_ids[node.label]
        }
        for edge in graph.edges:
            edge.source = replacement_ids.get(edge.source, edge.source)
            edge.target = replacement_ids.get(edge.target, edge.target)
        remove_nodes(graph, set(replacement_ids))
        for concept in list(graph.nodes):
            for prefix in (ROLE_PREFIX, INVERSE_PREFIX + ROLE_PREFIX):
                for role, value in pop_properties(concept, prefix):
                    if (label := str(value)) not in constant_ids:
                        constant_ids[label] = add_node(graph, label, concept.anchors).id
                    source, target = concept.id, constant_ids[label]
                    if prefix != ROLE_PREFIX:
                        source, target = target, source
                    graph.edges.append(Edge(source, target, ROLE_PREFIX + role))
        # A constant is meaningful only as the argument of a role.
        _remove_isolated_nodes(graph, set(constant_ids.values()))

    def constrain(self, constraints: Constraints) -> Constraints:
        return constraints.relax_constraints("properties")


def _get_containing_boxes(incoming_edges: Sequence[Edge]) -> list[int]:
    return [edge.source for edge in incoming_edges if edge.label == MEMBERSHIP_LABEL]


def _remove_isolated_nodes(graph: Graph, node_ids: set[int]) -> None:
    """Remove those of `node_ids` that have no edge and are not tops."""
    remove_nodes(graph, node_ids - {*build_neighbor_map(graph.edges), *graph.tops})
