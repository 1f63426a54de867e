"""The confidence of predicted nodes, edges and graphs, and its propagation through transforms."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import log, prod, tanh

from msgspec import Struct

from mrp_suite.graph.algorithms import build_neighbor_map, group_edges_by_target, index_nodes_by_id
from mrp_suite.graph.model import Edge, Graph, Node

#: The key in the `extra` of a graph, node or edge, and the field in an MRP file.
CONFIDENCE_KEY = "confidence"
# The key in `Node.extra` of the probabilities by property name. `finalize_confidence` removes it.
_PROPERTIES_KEY = "property_confidence"
_DECIMAL_PLACES = 4
# Bounds the logit, so that the elements with probability 0 or 1 do not dominate a fit.
_LOGIT_EPSILON = 1e-3


def compute_logit(probability: float) -> float:
    """Return the smoothed log odds of `probability`, which are finite."""
    return log((probability + _LOGIT_EPSILON) / (1 - probability + _LOGIT_EPSILON))


class PlattScaling(Struct, frozen=True):
    """An affine function of a probability's logit."""

    slope: float
    bias: float

    def apply(self, probability: float) -> float:
        """Return the calibrated `probability`."""
        return (1 + tanh((self.slope * compute_logit(probability) + self.bias) / 2)) / 2


class Calibration(Struct, frozen=True):
    """Maps a model's probabilities for one framework to their accuracy on held-out data."""

    nodes: PlattScaling
    edges: PlattScaling


def get_confidence(element: Graph | Node | Edge) -> float | None:
    """Return the confidence of a graph, node or edge, or None if it has none."""
    return element.extra.get(CONFIDENCE_KEY) if element.extra else None


def set_confidence(element: Graph | Node | Edge, probability: float) -> None:
    """Store `probability` in `element.extra`."""
    element.extra = {**(element.extra or {}), CONFIDENCE_KEY: probability}


def set_property_confidence(node: Node, name: str, probability: float) -> None:
    """Store the probability of the property `name` of an encoded node, given that the node is correct."""
    extra = node.extra or {}
    node.extra = {**extra, _PROPERTIES_KEY: {**extra.get(_PROPERTIES_KEY, {}), name: probability}}


def _get_probability(element: Node | Edge) -> float:
    """Return the confidence, which is 0 for an element that repair added."""
    return get_confidence(element) or 0.0


def _get_property_probability(node: Node, name: str) -> float:
    probability: float = (node.extra or {}).get(_PROPERTIES_KEY, {}).get(name, 1.0)
    return probability


def finalize_confidence(graph: Graph, calibration: Calibration | None = None) -> None:
    """Fold property probabilities into their nodes, and apply `calibration` to all nodes and edges.

    The graph's confidence becomes their mean, or 0 if it is empty.
    """
    probabilities = []
    for node in graph.nodes:
        factors = (_get_property_probability(node, name) for name in node.properties)
        probabilities.append(_get_probability(node) * prod(factors))
        node.extra = {key: value for key, value in (node.extra or {}).items() if key != _PROPERTIES_KEY}
    probabilities += map(_get_probability, graph.edges)
    if calibration:
        scalings = [calibration.nodes] * len(graph.nodes) + [calibration.edges] * len(graph.edges)
        probabilities = list(map(PlattScaling.apply, scalings, probabilities, strict=True))
    elements: list[Node | Edge] = [*graph.nodes, *graph.edges]
    for element, probability in zip(elements, probabilities, strict=True):
        set_confidence(element, round(probability, _DECIMAL_PLACES))
    set_confidence(graph, round(sum(probabilities) / max(len(probabilities), 1), _DECIMAL_PLACES))


@contextmanager
def propagate_confidence(graph: Graph) -> Iterator[None]:
    """Give what the enclosed code adds to `graph` the confidence of the edge or property that it replaces.

    The correspondence is inferred by comparing the graph before and after, so that a transform needs no code
    for it. This does nothing unless `graph` itself has a confidence.
    """
    if get_confidence(graph) is None:
        yield
        return
    nodes, edges = graph.nodes[:], graph.edges[:]
    properties = [list(zip(node.properties, node.values, strict=True)) for node in nodes]
    yield
    _GraphDifference(graph, nodes, edges, properties).assign_confidence()


def _subtract_by_identity[T](elements: Iterable[T], others: Iterable[T]) -> list[T]:
    other_ids = set(map(id, others))
    return [element for element in elements if id(element) not in other_ids]


class _GraphDifference:
    """What one transform added to and removed from a graph."""

    def __init__(
        self,
        graph: Graph,
        old_nodes: list[Node],
        old_edges: list[Edge],
        old_properties: list[list[tuple[str, object]]],
    ) -> None:
        self.graph, self.nodes = graph, index_nodes_by_id(graph)
        self.added_nodes = _subtract_by_identity(graph.nodes, old_nodes)
        self.added_edges = _subtract_by_identity(graph.edges, old_edges)
        self.retained_edges = group_edges_by_target(_subtract_by_identity(graph.edges, self.added_edges))
        #: By the id of either endpoint.
        self.removed_edges: dict[int, list[Edge]] = defaultdict(list)
        for edge in _subtract_by_identity(old_edges, graph.edges):
            self.removed_edges[edge.source].append(edge)
            self.removed_edges[edge.target].append(edge)
        #: By node id: the text `name=value` and the probability of each removed property.
        self.removed_properties: dict[int, list[tuple[str, float]]] = defaultdict(list)
        self.added_properties: list[tuple[Node, str]] = []
        for node, pairs in zip(old_nodes, old_properties, strict=True):
            for name, value in pairs:
                if name not in node.properties:
                    probability = _get_probability(node) * _get_property_probability(node, name)
                    self.removed_properties[node.id].append((f"{name}={value}", probability))
            old_names = {name for name, _ in pairs}
            self.added_properties += [(node, name) for name in node.properties if name not in old_names]

    def assign_confidence(self) -> None:
        neighbors = build_neighbor_map(self.added_edges)
        for node in self.added_nodes:
            if get_confidence(node) is None:
                set_confidence(node, self._infer_node_probability(node, neighbors.get(node.id, ())))
        added_ids = {node.id for node in self.added_nodes}
        for edge in self.added_edges:
            if get_confidence(edge) is None:
                set_confidence(edge, self._infer_edge_probability(edge, added_ids))
        for node, name in self.added_properties:
            edges = [edge for edge in self.removed_edges[node.id] if edge.label == name]
            if edges and (node_probability := _get_probability(node)):
                probability = min(map(_get_probability, edges)) / node_probability
                set_property_confidence(node, name, min(probability, 1.0))

    def _infer_node_probability(self, node: Node, neighbor_ids: Iterable[int]) -> float:
        """Use the decision that `node` replaces, or else its least confident neighbor."""
        neighbor_ids = set(neighbor_ids)
        probability = self._find_replaced_decision(neighbor_ids, node.label)
        neighbors = (get_confidence(self.nodes[node_id]) for node_id in neighbor_ids)
        if probability is None:
            return min((value for value in neighbors if value is not None), default=0.0)
        return probability

    def _infer_edge_probability(self, edge: Edge, added_ids: set[int]) -> float:
        """Use the decision that `edge` replaces, or else the endpoints and edges that imply it."""
        endpoints = {edge.source, edge.target}
        if added_endpoints := endpoints & added_ids:
            return min(_get_probability(self.nodes[node_id]) for node_id in added_endpoints)
        if (probability := self._find_replaced_decision(endpoints, edge.label)) is not None:
            return probability
        factors = [_get_probability(self.nodes[node_id]) for node_id in endpoints]
        if incoming_edges := self.retained_edges.get(edge.target):
            factors.append(max(map(_get_probability, incoming_edges)))
        return min(factors)

    def _find_replaced_decision(self, node_ids: set[int], label: str | None) -> float | None:
        """Return the probability of a removed edge between `node_ids`, or of a removed property of one.

        Those that contain `label` have priority. Of several, the least probable counts.
        """
        decisions = [
            (edge.label or "", _get_probability(edge))
            for node_id in node_ids
            for edge in self.removed_edges[node_id]
            if edge.source in node_ids and edge.target in node_ids
        ]
        decisions += (decision for node_id in node_ids for decision in self.removed_properties[node_id])
        matches = [decision for decision in decisions if label and label in decision[0]]
        return min((probability for _, probability in matches or decisions), default=None)
