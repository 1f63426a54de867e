"""The confidence of the nodes, properties and edges that the graph-based parser predicts."""

from collections.abc import Sequence

from mrp_parsers.graph_based.batch import GoldBatch
from mrp_parsers.graph_based.edges import EdgeScores
from mrp_parsers.graph_based.network import GraphNetwork, NodePredictions
from mrp_parsers.graph_based.vocabulary import IndexedGraph, Vocabulary
from mrp_suite.graph import Graph
from mrp_suite.graph.confidence import set_confidence, set_property_confidence


def annotate_graphs(
    graphs: Sequence[Graph],
    indexed_graphs: Sequence[IndexedGraph],
    predictions: NodePredictions,
    scores: EdgeScores,
    network: GraphNetwork,
    vocabulary: Vocabulary,
) -> None:
    """Set the confidence of the nodes, properties and edges of a batch, in place.

    Args:
        graphs: The encoded graphs.
        indexed_graphs: The same graphs as vocabulary indices.
        predictions: Their nodes, with probabilities and with the node states of the last edge-scoring pass.
        scores: The edge scores of that pass.
        network: The network that predicted them.
        vocabulary: The vocabulary of `indexed_graphs`.
    """
    assert predictions.probabilities
    existence, classes, anchors, properties = predictions.probabilities
    nodes = [node for graph in graphs for node in graph.nodes]
    for node, probability in zip(nodes, (existence * classes * anchors).tolist(), strict=True):
        set_confidence(node, probability)
    for row, property_id, probability in zip(
        *predictions.properties.tolist(), properties.tolist(), strict=True
    ):
        set_property_confidence(nodes[row], vocabulary.properties[property_id][0], probability)

    edge_table = GoldBatch.from_graphs(indexed_graphs, existence.device).edges
    if not edge_table.numel():
        return
    arcs, labels = network.edge_scorer.compute_probabilities(
        predictions.node_states, predictions.nodes, predictions.lemma_ids, scores, edge_table
    )
    sources, targets, label_set_ids = edge_table
    edge_probs = existence[sources] * existence[targets] * arcs * labels
    edges = (edge for graph in graphs for edge in graph.edges)
    for label_set_id, probability in zip(label_set_ids.tolist(), edge_probs.tolist(), strict=True):
        for _ in vocabulary.edge_label_sets[label_set_id]:
            set_confidence(next(edges), probability)
