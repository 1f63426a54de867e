"""The fields of graphs, nodes and edges as plain Python values."""

from collections.abc import Collection, Mapping
from copy import deepcopy
from typing import Any

import msgspec

from mrp_suite.errors import DataError, UsageError
from mrp_suite.graph import Anchor, Edge, Graph, Node
from mrp_suite.graph.structure import find_structure_errors


def check_graph(graph: Graph) -> Graph:
    """Return `graph` if it is structurally valid.

    Raises:
        UsageError: `graph` is not a `Graph`.
        DataError: It has a structural error, such as an edge to a missing node.
    """
    if not isinstance(graph, Graph):
        raise UsageError(f"expected one Graph, got {graph!r:.60}")
    if reason := next(find_structure_errors(graph), None):
        raise DataError(f"graph {graph.id}: {reason}")
    return graph


def export_fields(record: Graph | Node | Edge, excluded_names: Collection[str]) -> dict[str, Any]:
    """Return copies of the fields that are neither None nor empty lists, with anchors as `(start, end)`."""
    fields = {
        name: deepcopy(value)
        for name, value in msgspec.structs.asdict(record).items()
        if name not in excluded_names and value not in (None, [])
    }
    if "anchors" in fields:
        fields["anchors"] = _export_anchors(fields["anchors"])
    if "anchorings" in fields:
        fields["anchorings"] = tuple(map(_export_anchors, fields["anchorings"]))
    return fields


def _export_anchors(anchors: list[Anchor]) -> tuple[tuple[int, int], ...]:
    return tuple((anchor.start, anchor.end) for anchor in anchors)


def build_record[T: (Graph, Node, Edge)](record_type: type[T], fields: Mapping[str, Any]) -> T:
    """Invert `export_fields`. A field that `record_type` does not have is stored in `extra`.

    Raises:
        DataError: A field has the wrong type.
    """
    encoded_names = dict(
        zip(record_type.__struct_fields__, record_type.__struct_encode_fields__, strict=True)
    )
    values = {name: value for name, value in fields.items() if name in encoded_names}
    try:
        if unknown_fields := {name: value for name, value in fields.items() if name not in values}:
            values["extra"] = {**(values.get("extra") or {}), **unknown_fields}
        if "anchors" in values:
            values["anchors"] = _import_anchors(values["anchors"])
        if "anchorings" in values:
            values["anchorings"] = list(map(_import_anchors, values["anchorings"]))
        record = {encoded_names[name]: deepcopy(value) for name, value in values.items()}
        return msgspec.convert(record, record_type)
    except (TypeError, ValueError, msgspec.ValidationError) as error:
        raise DataError(f"invalid {record_type.__name__.lower()} {dict(fields)!r:.80}: {error}") from error


def _import_anchors(spans: Any) -> list[dict[str, int]]:
    return [{"from": start, "to": end} for start, end in spans]
