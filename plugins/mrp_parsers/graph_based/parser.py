"""The graph-based parser plugin."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import torch
from torch import Tensor

from mrp_parsers.graph_based.batch import GoldBatch, NodeBatch, SentenceFeatures
from mrp_parsers.graph_based.confidence import annotate_graphs
from mrp_parsers.graph_based.decoding import EdgeDecoder
from mrp_parsers.graph_based.edges import EdgeScores
from mrp_parsers.graph_based.network import GraphNetwork
from mrp_parsers.graph_based.settings import GraphBasedSettings
from mrp_parsers.graph_based.vocabulary import GraphIndexer, IndexedGraph, Vocabulary
from mrp_suite.errors import ConfigError
from mrp_suite.graph import Graph, Token
from mrp_suite.graph.constraints import Constraints
from mrp_suite.neural.parser import Example, Parser, RowKeys
from mrp_suite.runtime.batching import batch_by_token_count
from mrp_suite.transitions.replay import OracleError

#: The number of label sets that are tried per edge, in case the best violates a uniqueness constraint.
LABEL_CANDIDATE_COUNT = 3
_CPU_BATCH_TOKENS = 600


class PreparedExample(NamedTuple):
    """The inputs and targets of one training sentence."""

    features: SentenceFeatures
    graph: IndexedGraph


def _has_other_conventions(graph: Graph, other_conventions: str | None) -> bool:
    return bool(other_conventions and other_conventions in (graph.provenance or ""))


class GraphBasedParser(Parser[PreparedExample]):
    """Predicts the nodes at each token, and then scores all pairs of nodes."""

    settings_type = GraphBasedSettings

    @classmethod
    def build_vocabulary(cls, settings: GraphBasedSettings, examples: Sequence[Example]) -> Any:
        """Build the serialized `Vocabulary`.

        Raises:
            ConfigError: If all examples match `settings.other_conventions`.
        """
        if all(_has_other_conventions(graph, settings.other_conventions) for graph, _ in examples):
            raise ConfigError(
                f"other_conventions: every training graph has {settings.other_conventions!r} in its "
                "provenance; at least one graph must follow the target conventions"
            )
        return msgspec.to_builtins(Vocabulary.from_examples(examples, settings))

    @classmethod
    def merge_vocabularies(cls, source_vocabulary: Any, vocabulary: Any) -> Any:
        """Return the union of two serialized vocabularies."""
        source, new = msgspec.convert([source_vocabulary, vocabulary], list[Vocabulary])
        return msgspec.to_builtins(source.merge_with(new))

    def __init__(
        self, settings: GraphBasedSettings, constraints: Constraints, vocabulary: Any, input_size: int
    ) -> None:
        super().__init__()
        self.vocabulary = msgspec.convert(vocabulary, Vocabulary)
        self.uses_tags, self.other_conventions = self.vocabulary.tokens.has_tags, settings.other_conventions
        self.indexer = GraphIndexer(self.vocabulary, settings.head_labels)
        self.edge_decoder = EdgeDecoder(settings, self.vocabulary.edge_label_sets, constraints)
        self.network = GraphNetwork(settings, self.vocabulary, constraints, input_size)

    def get_row_keys(self) -> RowKeys:
        """Return the vocabulary entry of each row of the embeddings and output layers."""
        vocabulary, token_embedder = self.vocabulary, self.network.sentence_encoder.token_embedder
        output_layers: RowKeys = {
            "node_decoder.node_classifier": vocabulary.node_classes,
            "property_classifier.output_layer": vocabulary.properties,
            "edge_scorer.label_classifier": vocabulary.edge_label_sets,
        }
        return {
            **token_embedder.get_row_keys("network.sentence_encoder.token_embedder"),
            "network.node_decoder.class_embedding.weight": vocabulary.node_classes,
            **{
                f"network.{layer}.{parameter}": keys
                for layer, keys in output_layers.items()
                for parameter in ("weight", "bias")
            },
        }

    def prepare(self, example: Example) -> PreparedExample:
        """Index the tokens and the graph of `example`.

        Raises:
            OracleError: If the graph has a self-loop.
        """
        for edge in example.graph.edges:
            if edge.source == edge.target:
                raise OracleError(f"node {edge.source} has a self-loop")
        features = SentenceFeatures(
            self.vocabulary.tokens.encode_tokens(example.tokens),
            _has_other_conventions(example.graph, self.other_conventions),
        )
        return PreparedExample(features, self.indexer.encode_graph(*example))

    def reconstruct_graph(self, example: Example) -> Graph:
        """Return the encoded graph that the training targets of `example` represent."""
        return self.indexer.decode_graph(self.prepare(example).graph, example.tokens)

    def loss(self, vectors: Tensor, batch: Sequence[PreparedExample]) -> Tensor:
        """Compute the mean loss per token; `vectors` is (batch_size, seq_len, input_size)."""
        gold = GoldBatch.from_graphs([example.graph for example in batch], vectors.device)
        total_loss = self.network.compute_loss(vectors, [example.features for example in batch], gold)
        return total_loss / sum(len(example.features.token_ids) for example in batch)

    def decode(self, vectors: Tensor, sentences: Sequence[Sequence[Token]], beam: int) -> list[Graph]:
        """Predict an encoded graph for each sentence. There is no search, so `beam` is ignored."""
        return self._decode_sentences(vectors, sentences, confidence=False)

    def decode_with_confidence(
        self, vectors: Tensor, sentences: Sequence[Sequence[Token]], beam: int
    ) -> list[Graph]:
        """Return the graphs of `decode`, with a probability on every node, property and edge."""
        return self._decode_sentences(vectors, sentences, confidence=True)

    def _decode_sentences(
        self, vectors: Tensor, sentences: Sequence[Sequence[Token]], confidence: bool
    ) -> list[Graph]:
        # Decoding has few sequential steps, so on a CPU small batches with little padding are fastest.
        max_tokens = _CPU_BATCH_TOKENS if vectors.is_cpu else sys.maxsize
        lengths, graphs = list(map(len, sentences)), dict[int, Graph]()
        for indices in batch_by_token_count(lengths, max_tokens):
            batch_vectors = vectors[indices, : max(lengths[index] for index in indices)]
            batch_graphs = self._decode_batch(
                batch_vectors, [sentences[index] for index in indices], confidence
            )
            graphs.update(zip(indices, batch_graphs, strict=True))
        return [graphs[index] for index in range(len(sentences))]

    def _decode_batch(
        self, vectors: Tensor, sentences: Sequence[Sequence[Token]], confidence: bool
    ) -> list[Graph]:
        features = [SentenceFeatures(self.vocabulary.tokens.encode_tokens(tokens)) for tokens in sentences]
        predictions = self.network.predict_nodes(vectors, features, confidence)
        nodes, anchors, properties, node_states, lemma_ids, _ = predictions
        graphs = [IndexedGraph([], [], [], [], [], []) for _ in sentences]
        table = torch.stack([nodes.sentence_indices, nodes.token_positions, nodes.class_ids], 1)
        for sentence_index, token_position, class_id in table.tolist():
            graphs[sentence_index].token_positions.append(token_position)
            graphs[sentence_index].class_ids.append(class_id)
        for field, (rows, values) in (("anchors", anchors), ("properties", properties)):
            table = torch.stack([nodes.sentence_indices[rows], nodes.local_indices[rows], values], 1)
            for sentence_index, node_index, value in table.tolist():
                getattr(graphs[sentence_index], field).append((node_index, value))
        node_states, [*_, scores] = self.network.edge_scorer(node_states, nodes)
        self._add_tops_and_edges(graphs, nodes, node_states, lemma_ids, scores)
        encoded_graphs = [self.indexer.decode_graph(*pair) for pair in zip(graphs, sentences, strict=True)]
        if confidence:
            predictions = predictions._replace(node_states=node_states)
            annotate_graphs(encoded_graphs, graphs, predictions, scores, self.network, self.vocabulary)
        return encoded_graphs

    def _add_tops_and_edges(
        self,
        graphs: list[IndexedGraph],
        nodes: NodeBatch,
        node_states: Tensor,
        lemma_ids: Tensor,
        scores: EdgeScores,
    ) -> None:
        scorer, decoder = self.network.edge_scorer, self.edge_decoder
        top_logits, non_tree_logits = scores.top_logits.cpu().numpy(), scores.non_tree_logits.cpu().numpy()
        tree_log_probs = None if scores.tree_log_probs is None else scores.tree_log_probs.cpu().numpy()
        arcs_by_graph, batch_arcs, offset = [], [], 0
        for index, graph in enumerate(graphs):
            size = len(graph.token_positions)
            graph.tops.extend(decoder.decode_tops(top_logits[index, :size]))
            arcs = decoder.decode_arcs(
                non_tree_logits[index, :size, :size],
                None if tree_log_probs is None else tree_log_probs[index, :size, :size],
                int(top_logits[index].argmax()),
            )
            arcs_by_graph.append(arcs)
            batch_arcs += [(offset + arc.source, offset + arc.target, arc.is_tree_edge) for arc in arcs]
            offset += size
        if not batch_arcs or not self.vocabulary.edge_label_sets:
            return
        sources, targets, is_tree_edge = torch.tensor(batch_arcs, device=node_states.device).T
        logits = scorer.score_labels(node_states, nodes, lemma_ids, scores.position_buckets, sources, targets)
        log_probs = scorer.normalize_labels(logits, is_tree_edge)
        best = log_probs.topk(min(LABEL_CANDIDATE_COUNT, log_probs.shape[1]))
        candidates, label_log_probs, offset = best.indices.tolist(), best.values[:, 0].tolist(), 0
        for graph, arcs in zip(graphs, arcs_by_graph, strict=True):
            rows = slice(offset, offset := offset + len(arcs))
            graph.edges.extend(decoder.assign_labels(arcs, candidates[rows], label_log_probs[rows]))
