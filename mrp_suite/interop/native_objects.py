"""Conversion between graphs and the objects of Penman and PyDelphin.

Those objects cannot represent every field of a graph, so each carries its source graph in an attribute. The
inverse conversion applies the edits that were made to the object to that source graph.
"""

from copy import deepcopy
from itertools import count
from typing import Any, NamedTuple

from mrp_suite import registry
from mrp_suite.formats.base import ObjectConverter
from mrp_suite.graph import Graph
from mrp_suite.interop.fields import check_graph
from mrp_suite.interop.merging import merge_edits

_SOURCE_ATTRIBUTE = "mrp_source"


class _Source(NamedTuple):
    graph: Graph
    #: By variable of the object.
    node_ids: dict[str, int]


def to_penman(graph: Graph) -> Any:
    """Return `graph` as a `penman.Graph`, with its id and sentence as metadata."""
    return _convert_to_object(graph, "amr")


def from_penman(penman_graph: Any) -> Graph:
    """Invert `to_penman`, or convert any other `penman.Graph` or `penman.Tree`."""
    return _convert_from_object(penman_graph, "amr")


def to_delphin(graph: Graph) -> Any:
    """Return `graph`, whose nodes must have labels, as a `delphin.eds.EDS`."""
    return _convert_to_object(graph, "eds")


def from_delphin(structure: Any) -> Graph:
    """Invert `to_delphin`, or convert any other `delphin.eds.EDS` or `delphin.mrs.MRS`."""
    return _convert_from_object(structure, "eds")


def _convert_to_object(graph: Graph, format: str) -> Any:
    converter: ObjectConverter = registry.load("format", format)()
    native_object, node_ids = converter.convert_to_object(check_graph(graph))
    setattr(native_object, _SOURCE_ATTRIBUTE, _Source(deepcopy(graph), node_ids))
    return native_object


def _convert_from_object(native_object: Any, format: str) -> Graph:
    converter: ObjectConverter = registry.load("format", format)()
    graph, variables = converter.convert_from_object(native_object)
    source: _Source | None = getattr(native_object, _SOURCE_ATTRIBUTE, None)
    if source is None:
        return graph
    base, base_variables = converter.convert_from_object(converter.convert_to_object(source.graph)[0])
    _restore_node_ids(base, base_variables, source)
    _restore_node_ids(graph, variables, source)
    return merge_edits(source.graph, base, graph)


def _restore_node_ids(graph: Graph, variables: list[str], source: _Source) -> None:
    """Give each node of `graph` the id that its variable has in `source`, or an unused id."""
    unused_ids = count(max((node.id for node in source.graph.nodes), default=-1) + 1)
    ids = {
        node.id: source.node_ids[variable] if variable in source.node_ids else next(unused_ids)
        for node, variable in zip(graph.nodes, variables, strict=True)
    }
    graph.tops = [ids[top] for top in graph.tops]
    for node in graph.nodes:
        node.id = ids[node.id]
    for edge in graph.edges:
        edge.source, edge.target = ids[edge.source], ids[edge.target]
