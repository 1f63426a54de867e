"""Conversion between graphs and `(subject, relation, object)` triples."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from mrp_suite.errors import DataError
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.interop.fields import build_record, check_graph, export_fields

type Triple = tuple[Any, str, Any]

_GRAPH_SUBJECT = "graph"
_EDGE_PREFIX, _PROPERTY_PREFIX = ":", "@"


def to_triples(graph: Graph) -> list[Triple]:
    """Return the triples of the nodes, then of the edges, then of the header of `graph`.

    The subject is a node id, an edge's own triple, or `"graph"`. The relation is `:` and an edge label, `@`
    and the name of a property or attribute, or the name of a field. `extra` is a JSON string.

    >>> to_triples(Graph("1", tops=[0], nodes=[Node(0, "go-02", ["polarity"], ["-"])]))
    [(0, 'label', 'go-02'), (0, '@polarity', '-'), ('graph', 'id', '1'), ('graph', 'tops', (0,))]
    """
    triples: list[Triple] = []
    for node in check_graph(graph).nodes:
        triples.append((node.id, "label", node.label))
        triples += _iter_property_triples(node.id, node.properties, node.values)
        triples += _iter_field_triples(node.id, node, "id", "label", "properties", "values")
    for edge in graph.edges:
        triples.append(subject := (edge.source, _EDGE_PREFIX + (edge.label or ""), edge.target))
        if edge.label == "":
            triples.append((subject, "label", ""))
        triples += _iter_property_triples(subject, edge.attributes, edge.values)
        triples += _iter_field_triples(subject, edge, "source", "target", "label", "attributes", "values")
    return [*triples, *_iter_field_triples(_GRAPH_SUBJECT, graph, "nodes", "edges")]


def _iter_property_triples(subject: Any, names: list[str], values: list[Any]) -> Iterator[Triple]:
    return ((subject, _PROPERTY_PREFIX + name, value) for name, value in zip(names, values, strict=True))


def _iter_field_triples(subject: Any, record: Graph | Node | Edge, *excluded_names: str) -> Iterator[Triple]:
    for name, value in export_fields(record, excluded_names).items():
        if name == "extra":
            value = msgspec.json.encode(value).decode()
        yield subject, name, tuple(value) if isinstance(value, list) else value


def from_triples(triples: Iterable[Triple]) -> Graph:
    """Invert `to_triples`. A triple about an edge must follow the triple of that edge.

    Raises:
        DataError: A triple is malformed, or refers to a missing node or edge.
    """
    header: dict[str, Any] = {"id": "1"}
    nodes: dict[int, dict[str, Any]] = {}
    edges: list[dict[str, Any]] = []
    edges_by_triple: dict[Triple, dict[str, Any]] = {}
    for triple in triples:
        try:
            subject, relation, value = triple
            if relation.startswith(_EDGE_PREFIX):
                edges.append({"source": subject, "target": value, "label": relation[1:] or None})
                edges_by_triple[subject, relation, value] = edges[-1]
            elif isinstance(subject, tuple | list):
                _add_field(edges_by_triple[tuple(subject)], relation, value, "attributes")
            else:
                fields = header if subject == _GRAPH_SUBJECT else nodes.setdefault(subject, {"id": subject})
                _add_field(fields, relation, value, "properties")
        except KeyError:
            raise DataError(f"the triple {triple!r:.80} does not follow the triple of its edge") from None
        except (AttributeError, TypeError, ValueError, msgspec.DecodeError) as error:
            raise DataError(f"expected (subject, relation, object), got {triple!r:.80}: {error}") from error
    graph = build_record(Graph, header)
    graph.nodes = [build_record(Node, fields) for fields in nodes.values()]
    graph.edges = [build_record(Edge, fields) for fields in edges]
    return check_graph(graph)


def _add_field(fields: dict[str, Any], relation: str, value: Any, names_field: str) -> None:
    if relation.startswith(_PROPERTY_PREFIX):
        fields.setdefault(names_field, []).append(relation[1:])
        fields.setdefault("values", []).append(value)
    else:
        fields[relation] = msgspec.json.decode(value) if relation == "extra" else value
