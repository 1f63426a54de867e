"""Serialization of graphs into the bodies of responses."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import msgspec
from msgspec import Struct

from mrp_suite import formats
from mrp_suite.errors import DataError, UsageError
from mrp_suite.formats import mrp
from mrp_suite.formats.base import DroppedCounts
from mrp_suite.graph import Graph
from mrp_suite.graph.model import get_failure_reason
from mrp_suite.inference.engine import filter_by_confidence
from mrp_suite.visualization.html import serialize_graphs


class _ResponseBody(Struct, omit_defaults=True):
    """`schemas.ParseResponse`, with graphs that are already JSON."""

    graphs: list[msgspec.Raw | str | None]
    failures: list[dict[str, str | None]] = []
    warnings: list[str] = []


@cache
def check_format(format: str) -> None:
    """Raise `UsageError` unless graphs can be written in `format`."""
    try:
        formats.dumps([], format)
    except DataError:
        return  # the format requires at least one graph
    except UsageError as error:
        raise UsageError(f"format: {error}") from error


def encode_graphs(graphs: list[Graph], warnings: list[str], format: str, min_confidence: float) -> bytes:
    """Return the JSON of a `ParseResponse`. It lists a failure even if `min_confidence` omits its graph."""
    body = _ResponseBody([])
    dropped_counts: DroppedCounts = Counter()
    for graph in graphs:
        reason = get_failure_reason(graph)
        if filter_by_confidence([graph], min_confidence):
            try:
                body.graphs.append(_serialize_graph(graph, format, dropped_counts))
            except (DataError, UsageError) as error:
                body.graphs.append(None)
                reason = reason or str(error)
        if reason:
            body.failures.append({"id": graph.id, "framework": graph.framework, "reason": reason})
    body.warnings = [*warnings, *(f"Left out: {count} {name}" for name, count in dropped_counts.items())]
    return msgspec.json.encode(body)


def encode_views(graphs: Sequence[Graph], warnings: list[str]) -> bytes:
    """Lay out `graphs`, and return the JSON that the server's page displays."""
    return msgspec.json.encode({"views": serialize_graphs(graphs), "warnings": warnings})


def _serialize_graph(graph: Graph, format: str, dropped_counts: DroppedCounts) -> msgspec.Raw | str:
    return msgspec.Raw(mrp.dumps(graph)) if format == "mrp" else formats.dumps(graph, format, dropped_counts)
