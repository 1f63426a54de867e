"""Train, run and score meaning representation parsers."""

from mrp_suite.errors import MrpError

# Lazy, so that a command imports only what it needs.
lazy from mrp_suite.api import evaluate, load, read, train, write
lazy from mrp_suite.formats import dumps, loads
lazy from mrp_suite.graph.model import Anchor, Edge, Graph, Node, get_failure_reason
lazy from mrp_suite.interop.native_objects import from_delphin, from_penman, to_delphin, to_penman
lazy from mrp_suite.interop.networkx_graphs import from_networkx, to_networkx
lazy from mrp_suite.interop.triples import from_triples, to_triples

__all__ = [
    "Anchor",
    "Edge",
    "Graph",
    "MrpError",
    "Node",
    "dumps",
    "evaluate",
    "from_delphin",
    "from_networkx",
    "from_penman",
    "from_triples",
    "get_failure_reason",
    "load",
    "loads",
    "read",
    "to_delphin",
    "to_networkx",
    "to_penman",
    "to_triples",
    "train",
    "write",
]


def __dir__() -> list[str]:
    return __all__
