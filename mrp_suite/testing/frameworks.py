"""The contract check for frameworks."""

from collections.abc import Iterable
from random import Random

from mrp_suite import config
from mrp_suite.graph import Edge, Flavor, Graph
from mrp_suite.graph.algorithms import find_cycle
from mrp_suite.graph.editing import clear_anchors
from mrp_suite.graph.framework import Framework
from mrp_suite.graph.validation import find_constraint_violations
from mrp_suite.inference.postprocessing import postprocess_graph
from mrp_suite.scoring import evaluate
from mrp_suite.testing.assertions import (
    copy_graphs,
    encode_graphs,
    require,
    require_token_anchors,
    require_valid_graph,
)

_CORRUPTIONS_PER_GRAPH = 5


def check_framework(section: config.Section | str, graphs: Iterable[Graph]) -> None:
    """Check that `encode` meets the parsers' contract, and that `decode` inverts it and repairs any output.

    Args:
        section: The framework's registered name or config section.
        graphs: A few gold graphs, which must be valid.
    """
    framework: Framework = config.build("framework", section)
    name = section if isinstance(section, str) else section["type"]
    require(framework.name == name, f"`name` must be the registered name {name!r}, got {framework.name!r}")
    require(framework.flavor in Flavor, f"`flavor` must be 0, 1 or 2, got {framework.flavor!r}")
    gold_graphs = copy_graphs(graphs)
    for graph in gold_graphs:
        require_valid_graph(graph, framework, "a gold graph must be valid")
    input_graphs = copy_graphs(gold_graphs)
    examples, sentences = encode_graphs(section, input_graphs)
    require(input_graphs == gold_graphs, "`encode` must not modify its input graph")
    hard_constraints = framework.encoded_constraints.get_hard_constraints()
    rng = Random(0)
    for graph, (encoded_graph, tokens), sentence in zip(gold_graphs, examples, sentences, strict=True):
        require(not find_cycle(encoded_graph.edges), "an encoded graph must be acyclic", graph)
        require_token_anchors(encoded_graph, tokens, "encode")
        for violation in find_constraint_violations(encoded_graph, hard_constraints):
            message = f"the encoded graph violates `encoded_constraints`: {violation.message}"
            require(violation.is_warning, message, graph)
        if framework.flavor == Flavor.UNANCHORED:
            clear_anchors(graph)
        decoded_graph = postprocess_graph(framework, encoded_graph, sentence, is_gold=True)
        require_valid_graph(decoded_graph, framework, "a decoded graph must be valid")
        f1 = evaluate([graph], [decoded_graph]).f1
        require(f1 == 1, f"`decode` must invert `encode`, but F1 is {f1:.4f}", graph)
        for _ in range(_CORRUPTIONS_PER_GRAPH if encoded_graph.nodes else 0):
            repaired_graph = postprocess_graph(framework, _corrupt_graph(encoded_graph, rng), sentence)
            require_valid_graph(repaired_graph, framework, "`decode` must make any parser output valid")


def _corrupt_graph(graph: Graph, rng: Random) -> Graph:
    """Simulate parser errors: return a copy with random tops and labels, and dropped and spurious items."""
    graph = graph.copy()
    node_ids, labels = [node.id for node in graph.nodes], [node.label for node in graph.nodes]
    graph.tops = rng.choices(node_ids, k=rng.randrange(3))
    for node in graph.nodes:
        if rng.random() < 0.3:
            node.label = rng.choice([None, *labels])
        if rng.random() < 0.2:
            node.anchors = []
    spurious_edges = [
        Edge(rng.choice(node_ids), rng.choice(node_ids), edge.label) for edge in graph.edges[::3]
    ]
    graph.edges = [edge for edge in graph.edges if rng.random() < 0.7] + spurious_edges
    return graph
