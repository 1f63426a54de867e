"""Conversion between graphs and the objects of the Penman library."""

import penman
from msgspec.structs import replace

from mrp_frameworks.amr.penman.markers import MarkerFormatter
from mrp_frameworks.amr.penman.metadata import SOURCE_KEY, list_fields
from mrp_frameworks.amr.penman.reader import iter_variables
from mrp_frameworks.amr.penman.writer import TreeBuilder, format_graph
from mrp_suite.errors import DataError, UsageError
from mrp_suite.formats import DroppedCounts, ReadOptions, loads
from mrp_suite.graph import Graph


def convert_to_penman(graph: Graph) -> tuple[penman.Graph, dict[str, int]]:
    """Return a `penman.Graph`, and the node id of each of its variables."""
    # The layout of the source text has other variables than `TreeBuilder`.
    graph = replace(
        graph, extra={key: value for key, value in (graph.extra or {}).items() if key != SOURCE_KEY}
    )
    dropped_counts = DroppedCounts()
    builder = TreeBuilder(
        graph, MarkerFormatter(graph, dict(list_fields(graph)), dropped_counts), dropped_counts
    )
    if graph.nodes:
        builder.build_tree()
    node_ids = {variable: node_id for node_id, variable in builder.variables.items()}
    return penman.decode(format_graph(graph, dropped_counts)), node_ids


def convert_from_penman(source: penman.Graph | penman.Tree) -> tuple[Graph, list[str]]:
    """Return the graph of `source`, with its alignment markers as anchors, and the variable of each node.

    Raises:
        UsageError: `source` has another type.
        DataError: `source` is disconnected or malformed.
    """
    if not isinstance(source, penman.Graph | penman.Tree):
        raise UsageError(f"expected a penman.Graph or Tree, got {type(source).__name__}; `loads` reads text")
    try:
        tree = penman.configure(source) if isinstance(source, penman.Graph) else source
    except penman.PenmanError as error:
        raise DataError(f"cannot lay out the penman.Graph as a tree: {error}") from error
    [graph] = loads(penman.format(tree), "amr", ReadOptions(alignments=True))
    return graph, list(iter_variables(tree.node)) if graph.nodes else []
