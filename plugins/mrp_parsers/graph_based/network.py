"""The graph-based network: it encodes tokens, predicts nodes and anchors, and then properties and edges."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from mrp_parsers.common.token_features import TokenEmbedder, TokenVocabulary
from mrp_parsers.graph_based.batch import GoldBatch, NodeBatch, SentenceFeatures, TokenBatch
from mrp_parsers.graph_based.edges import EdgeScorer
from mrp_parsers.graph_based.nodes import SLOT_EMBEDDING_COUNT, NodeDecoder, PropertyClassifier
from mrp_parsers.graph_based.pairs import AnchorScorer
from mrp_parsers.graph_based.settings import GraphBasedSettings
from mrp_parsers.graph_based.vocabulary import Vocabulary
from mrp_suite.graph.constraints import Constraints
from mrp_suite.neural.layers import BiLSTM, Dropout, forward_with_row_padding

_SLOT_EMBEDDING_SIZE = 16


class NodeProbabilities(NamedTuple):
    """The probabilities of the decisions that created the nodes of a batch."""

    existence: Tensor  # (node_count,)
    classes: Tensor  # (node_count,)
    anchors: Tensor  # (node_count,)
    properties: Tensor  # (property_count,)


class NodePredictions(NamedTuple):
    """Predicted nodes, anchors and properties as in `GoldBatch`, and the inputs of the edge scorer."""

    nodes: NodeBatch
    anchors: Tensor  # (2, anchor_count)
    properties: Tensor  # (2, property_count)
    node_states: Tensor  # (node_count, state_size)
    lemma_ids: Tensor  # (node_count,)
    probabilities: NodeProbabilities | None = None


class SentenceEncoder(nn.Module):
    """A BiLSTM over the word vectors and token embeddings, with the root token prepended."""

    def __init__(self, settings: GraphBasedSettings, vocabulary: TokenVocabulary, input_size: int) -> None:
        super().__init__()
        self.token_embedder = TokenEmbedder(settings.tokens, vocabulary)
        self.input_projection = nn.Sequential(
            Dropout(settings.input_dropout), nn.Linear(input_size, settings.input_size)
        )
        token_size = settings.input_size + self.token_embedder.output_size
        self.root_embedding = nn.Parameter(torch.randn(token_size))
        # Added to the tokens of sentences with other conventions, so that it can explain their annotation.
        self.convention_embedding = (
            nn.Parameter(0.3 * torch.randn(token_size)) if settings.other_conventions else None
        )
        self.dropout = Dropout(settings.dropout)
        self.lstm = BiLSTM(token_size, settings.word_lstm_size, settings.word_lstm_layers, settings.dropout)
        self.output_size = self.lstm.output_size + token_size

    def forward(self, vectors: Tensor, features: Sequence[SentenceFeatures]) -> TokenBatch:
        """Encode a batch; `vectors` is (batch_size, seq_len - 1, input_size)."""
        embedded, lemma_ids = self.token_embedder([sentence.token_ids for sentence in features])
        projected = forward_with_row_padding(self.input_projection, vectors.flatten(0, 1))
        projected = projected.unflatten(0, vectors.shape[:2])
        inputs = torch.cat([projected, embedded.to(projected.dtype)], -1)
        inputs = torch.cat([self.root_embedding.to(inputs.dtype).expand(len(inputs), 1, -1), inputs], 1)
        inputs = self.dropout(inputs)  # (batch_size, seq_len, token_size)
        if self.convention_embedding is not None:
            indicators = inputs.new_tensor([sentence.has_other_conventions for sentence in features])
            inputs = inputs + indicators[:, None, None] * self.convention_embedding.to(inputs.dtype)
        lengths = torch.tensor([len(sentence.token_ids) + 1 for sentence in features], device=vectors.device)
        mask = torch.arange(inputs.shape[1], device=vectors.device) < lengths[:, None]
        # A skip connection around the LSTM, because labels depend mostly on the token itself.
        hidden = torch.cat([self.lstm(inputs, lengths).to(inputs.dtype), inputs], -1)
        return TokenBatch(hidden, nn.functional.pad(lemma_ids, (1, 0)), mask)


class GraphNetwork(nn.Module):
    """All trainable modules of the graph-based parser. `input_size` is the size of the word vectors."""

    def __init__(
        self, settings: GraphBasedSettings, vocabulary: Vocabulary, constraints: Constraints, input_size: int
    ) -> None:
        super().__init__()
        self.class_dropout, hidden_size = settings.symbol_dropout, settings.hidden_size
        self.sentence_encoder = SentenceEncoder(settings, vocabulary.tokens, input_size)
        self.node_decoder = NodeDecoder(settings, vocabulary, self.sentence_encoder.output_size)
        self.token_projection = nn.Linear(self.sentence_encoder.output_size, hidden_size)
        self.slot_embedding = nn.Embedding(2 * SLOT_EMBEDDING_COUNT, _SLOT_EMBEDDING_SIZE)
        node_size = hidden_size + settings.symbol_size + _SLOT_EMBEDDING_SIZE
        self.anchor_scorer = AnchorScorer(
            settings, vocabulary, constraints.partitions_tokens, node_size, hidden_size
        )
        self.anchor_projection = nn.Linear(hidden_size, hidden_size, bias=False)
        self.dropout = Dropout(settings.dropout / 2)
        self.node_lstm = BiLSTM(
            node_size, settings.node_lstm_size, settings.node_lstm_layers, settings.dropout
        )
        state_size = node_size + self.node_lstm.output_size
        self.property_classifier = (
            PropertyClassifier(settings, vocabulary, state_size) if vocabulary.properties else None
        )
        self.edge_scorer = EdgeScorer(settings, vocabulary, constraints, state_size)

    def compute_loss(self, vectors: Tensor, features: Sequence[SentenceFeatures], gold: GoldBatch) -> Tensor:
        """Compute the summed loss of nodes, anchors, properties and edges with teacher forcing."""
        tokens, nodes = self.sentence_encoder(vectors, features), gold.nodes
        loss = self.node_decoder.compute_loss(tokens, nodes)
        tokens, node_embeddings = self._embed_nodes(tokens, nodes)
        is_anchored = self.node_decoder.is_anchored_class[nodes.class_ids]
        anchor_logits = self.anchor_scorer(node_embeddings, is_anchored, tokens, nodes)
        loss = loss + self.anchor_scorer.compute_loss(anchor_logits, nodes, gold.anchors)
        node_states = self._contextualize_nodes(node_embeddings, tokens, nodes, gold.anchors)
        lemma_ids = nodes.gather_tokens(tokens.lemma_ids)
        if self.property_classifier is not None:
            loss = loss + self.property_classifier.compute_loss(node_states, lemma_ids, gold.properties)
        return loss + self.edge_scorer.compute_loss(node_states, lemma_ids, gold)

    def predict_nodes(
        self, vectors: Tensor, features: Sequence[SentenceFeatures], confidence: bool = False
    ) -> NodePredictions:
        """Predict nodes with their anchors and properties, and their probabilities if `confidence`."""
        encoded_tokens = self.sentence_encoder(vectors, features)
        nodes = self.node_decoder.decode_nodes(encoded_tokens)
        tokens, node_embeddings = self._embed_nodes(encoded_tokens, nodes)
        is_anchored = self.node_decoder.is_anchored_class[nodes.class_ids]
        anchor_logits = self.anchor_scorer(node_embeddings, is_anchored, tokens, nodes)
        anchors = self.anchor_scorer.decode_anchors(anchor_logits, is_anchored, nodes)
        node_states = self._contextualize_nodes(node_embeddings, tokens, nodes, anchors)
        lemma_ids = nodes.gather_tokens(tokens.lemma_ids)
        if self.property_classifier is None:
            properties = anchors.new_empty(2, 0)
        else:
            properties = self.property_classifier.decode_properties(node_states, lemma_ids)
        if not confidence:
            return NodePredictions(nodes, anchors, properties, node_states, lemma_ids)
        probabilities = NodeProbabilities(
            *self.node_decoder.compute_probabilities(encoded_tokens, nodes),
            self.anchor_scorer.compute_probabilities(anchor_logits, nodes, anchors),
            node_states.new_empty(0)
            if self.property_classifier is None
            else self.property_classifier.compute_probabilities(node_states, lemma_ids, properties),
        )
        return NodePredictions(nodes, anchors, properties, node_states, lemma_ids, probabilities)

    def _embed_nodes(self, tokens: TokenBatch, nodes: NodeBatch) -> tuple[TokenBatch, Tensor]:
        """Return the projected tokens, and each node's token, class and slot as (node_count, node_size)."""
        hidden = forward_with_row_padding(self.token_projection, tokens.hidden.flatten(0, 1))
        hidden = hidden.unflatten(0, tokens.mask.shape)
        classes = self.node_decoder.class_embedding(nodes.class_ids)
        if self.training:
            classes = classes * (torch.rand(len(classes), 1, device=classes.device) >= self.class_dropout)
        is_last = nodes.slot_indices.roll(-1) == 0
        slot_ids = nodes.slot_indices.clamp(max=SLOT_EMBEDDING_COUNT - 1) + SLOT_EMBEDDING_COUNT * is_last
        slots = self.slot_embedding(slot_ids)
        parts = [nodes.gather_tokens(hidden), classes.to(hidden.dtype), slots.to(hidden.dtype)]
        return tokens._replace(hidden=hidden), torch.cat(parts, -1)

    def _contextualize_nodes(
        self, node_embeddings: Tensor, tokens: TokenBatch, nodes: NodeBatch, anchors: Tensor
    ) -> Tensor:
        """Add each node's other anchored tokens and run the node BiLSTM: (node_count, state_size)."""
        rows, positions = anchors
        anchor_states = tokens.hidden[nodes.sentence_indices[rows], positions]
        projected = forward_with_row_padding(self.anchor_projection, anchor_states)
        projected = nn.functional.pad(projected, (0, node_embeddings.shape[1] - projected.shape[1]))
        inputs = self.dropout(node_embeddings.index_add(0, rows, projected))
        context = nodes.unpad_nodes(self.node_lstm(nodes.pad_nodes(inputs), nodes.mask.sum(1)))
        return torch.cat([inputs, context.to(inputs.dtype)], -1)
