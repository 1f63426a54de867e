"""Predicting nodes and their properties."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mrp_parsers.common.lemma_prior import LemmaPrior
from mrp_parsers.common.token_features import UNKNOWN_ID
from mrp_parsers.graph_based.assignment import ROOT_POSITION
from mrp_parsers.graph_based.batch import NodeBatch, TokenBatch
from mrp_parsers.graph_based.settings import GraphBasedSettings
from mrp_parsers.graph_based.vocabulary import (
    FIRST_NODE_COUNTS,
    LATER_NODE_COUNTS,
    PROPERTY_COUNTS,
    Vocabulary,
)
from mrp_suite.neural.layers import Dropout, build_mlp, forward_with_row_padding

#: Higher slot indices share the last embedding.
SLOT_EMBEDDING_COUNT = 8
# Keeps the sum of the exponentials of property logits from overflowing.
_MAX_PROPERTY_LOGIT = 60.0


class NodeDecoder(nn.Module):
    """Generates the nodes of each token autoregressively, for all tokens in parallel."""

    #: (class_count,).
    is_anchored_class: Tensor

    def __init__(self, settings: GraphBasedSettings, vocabulary: Vocabulary, input_size: int) -> None:
        super().__init__()
        hidden_size, class_count = settings.hidden_size, len(vocabulary.node_classes)
        self.label_smoothing = settings.label_smoothing
        self.max_nodes_per_token = vocabulary.max_nodes_per_token
        self.token_projection = nn.Linear(input_size, hidden_size)
        self.class_embedding = nn.Embedding(class_count, settings.symbol_size)
        nn.init.normal_(self.class_embedding.weight, std=0.3)
        # A token's history is the embedding of its last node and the sum over all its nodes so far.
        self.history_projection = nn.Linear(2 * settings.symbol_size, hidden_size, bias=False)
        self.slot_bias = nn.Parameter(torch.zeros(SLOT_EMBEDDING_COUNT, hidden_size))
        self.mlp = nn.Sequential(
            nn.GELU(), Dropout(settings.dropout / 2), build_mlp(hidden_size, hidden_size, 1, settings.dropout)
        )
        self.continuation_classifier = nn.Linear(hidden_size, 1)
        self.node_classifier = nn.Linear(hidden_size, class_count)
        class_names = list(map(str, vocabulary.node_classes))
        self.lemma_priors = nn.ModuleList(
            LemmaPrior(vocabulary.lemma_counts[index], vocabulary.tokens, class_names, hidden_size)
            for index in (FIRST_NODE_COUNTS, LATER_NODE_COUNTS)
        )
        is_anchored = [node_class.is_anchored for node_class in vocabulary.node_classes]
        self.register_buffer("is_anchored_class", torch.tensor(is_anchored), persistent=False)

    def compute_loss(self, tokens: TokenBatch, nodes: NodeBatch) -> Tensor:
        """Compute the summed loss of the gold `nodes` with teacher forcing."""
        continuation_logits, state_rows, logits = self._score_nodes(tokens, nodes, nodes.class_ids)
        targets = torch.zeros_like(continuation_logits).index_fill_(0, state_rows, 1)
        state_mask = functional.pad(tokens.mask.flatten(), (0, len(state_rows)), value=True).float()
        continuation_loss = functional.binary_cross_entropy_with_logits(
            continuation_logits, targets, state_mask, reduction="sum"
        )
        return continuation_loss + functional.cross_entropy(
            logits, nodes.class_ids, reduction="sum", label_smoothing=self.label_smoothing
        )

    def compute_probabilities(self, tokens: TokenBatch, nodes: NodeBatch) -> tuple[Tensor, Tensor]:
        """Return the probability that each of `nodes` exists, and that of its class; both (node_count,)."""
        continuation_logits, state_rows, logits = self._score_nodes(tokens, nodes, None)
        class_probs = logits.softmax(1).gather(1, nodes.class_ids[:, None])[:, 0]
        return continuation_logits[state_rows].sigmoid(), class_probs

    def _score_nodes(
        self, tokens: TokenBatch, nodes: NodeBatch, gold_class_ids: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Score `nodes` with teacher forcing.

        There is one decoder state before the first node of each token, and one after each node.

        Returns:
            The continuation logit of each state, (state_count,); the index of the state that generates each
            node, (node_count,); and the class logits, (node_count, class_count).
        """
        position_count, seq_len = tokens.mask.numel(), tokens.mask.shape[1]
        rows = torch.arange(len(nodes.token_positions), device=nodes.token_positions.device)
        flat_indices = nodes.sentence_indices * seq_len + nodes.token_positions
        is_first = nodes.slot_indices == 0
        projected = forward_with_row_padding(self.token_projection, tokens.hidden.flatten(0, 1))
        embedded = self.class_embedding(nodes.class_ids)
        prefix_sums = embedded.cumsum(0)
        token_sums = prefix_sums - (prefix_sums - embedded)[rows - nodes.slot_indices]
        history = torch.cat([embedded, token_sums], -1)
        next_inputs = self._build_next_inputs(
            projected.index_select(0, flat_indices), history, nodes.slot_indices
        )
        # (position_count + node_count, hidden_size)
        hidden = forward_with_row_padding(self.mlp, torch.cat([projected + self.slot_bias[0], next_inputs]))
        # The row of `hidden` that generates each node.
        state_rows = torch.where(is_first, flat_indices, position_count + rows - 1)
        continuation_logits = forward_with_row_padding(self.continuation_classifier, hidden)[:, 0].float()
        lemma_ids = nodes.gather_tokens(tokens.lemma_ids)
        logits = self._score_classes(hidden.index_select(0, state_rows), lemma_ids, is_first, gold_class_ids)
        return continuation_logits, state_rows, logits

    def decode_nodes(self, tokens: TokenBatch) -> NodeBatch:
        """Generate nodes greedily. Every sentence gets at least one."""
        seq_len = tokens.mask.shape[1]
        projected, lemma_ids = self.token_projection(tokens.hidden.flatten(0, 1)), tokens.lemma_ids.flatten()
        hidden = self.mlp(projected + self.slot_bias[0])
        continuation_logits = self.continuation_classifier(hidden).view_as(tokens.mask)
        continuation_logits = continuation_logits.masked_fill(~tokens.mask, -torch.inf)
        if self.is_anchored_class.all():
            continuation_logits[:, ROOT_POSITION] = -torch.inf
        # The highest-scoring position of a sentence generates a node even if its logit is negative.
        has_node = (continuation_logits > 0).scatter(1, continuation_logits.argmax(1, keepdim=True), True)
        [flat_indices] = has_node.flatten().nonzero(as_tuple=True)
        hidden, step_outputs = hidden[flat_indices], []
        token_sums = hidden.new_zeros(len(flat_indices), self.class_embedding.embedding_dim)
        for slot_index in range(self.max_nodes_per_token):
            slot_indices = torch.full_like(flat_indices, slot_index)
            logits = self._score_classes(hidden, lemma_ids[flat_indices], slot_indices == 0)
            is_root = flat_indices % seq_len == ROOT_POSITION
            class_ids = logits.masked_fill(is_root[:, None] & self.is_anchored_class, -torch.inf).argmax(1)
            step_outputs.append(torch.stack([flat_indices, class_ids]))
            embedded = self.class_embedding(class_ids)
            token_sums = token_sums + embedded
            history = torch.cat([embedded, token_sums], -1)
            hidden = self.mlp(self._build_next_inputs(projected[flat_indices], history, slot_indices))
            [active] = (self.continuation_classifier(hidden)[:, 0] > 0).nonzero(as_tuple=True)
            flat_indices, hidden, token_sums = flat_indices[active], hidden[active], token_sums[active]
            if not len(flat_indices):
                break
        outputs = torch.cat(step_outputs, 1)  # (2, node_count)
        flat_indices, class_ids = outputs[:, outputs[0].argsort(stable=True)]
        return NodeBatch.from_positions(flat_indices // seq_len, flat_indices % seq_len, class_ids)

    def _build_next_inputs(self, projected_tokens: Tensor, history: Tensor, slot_indices: Tensor) -> Tensor:
        """Return the MLP inputs for the slots after `slot_indices`."""
        slot_bias = functional.embedding(
            (slot_indices + 1).clamp(max=SLOT_EMBEDDING_COUNT - 1), self.slot_bias
        )
        return projected_tokens + forward_with_row_padding(self.history_projection, history) + slot_bias

    def _score_classes(
        self, hidden: Tensor, lemma_ids: Tensor, is_first: Tensor, targets: Tensor | None = None
    ) -> Tensor:
        logits: Tensor = forward_with_row_padding(self.node_classifier, hidden).float()
        for lemma_prior, mask in zip(self.lemma_priors, (is_first, ~is_first), strict=True):
            logits = lemma_prior(logits, hidden, lemma_ids.where(mask, UNKNOWN_ID), targets)
        return logits


class PropertyClassifier(nn.Module):
    """Predicts at most one value per property name and node.

    One layer scores all (name, value) pairs. Each name has a softmax in which "no value" has logit 0.
    """

    #: (pair_count,): the id of each pair's name.
    name_ids: Tensor

    def __init__(self, settings: GraphBasedSettings, vocabulary: Vocabulary, input_size: int) -> None:
        super().__init__()
        name_to_id = {name: index for index, name in enumerate(dict(vocabulary.properties))}
        self.name_count = len(name_to_id)
        name_ids = [name_to_id[name] for name, _ in vocabulary.properties]
        self.register_buffer("name_ids", torch.tensor(name_ids), persistent=False)
        self.mlp = build_mlp(input_size, settings.hidden_size, 1, settings.dropout)
        self.output_layer = nn.Linear(settings.hidden_size, len(vocabulary.properties))
        nn.init.constant_(self.output_layer.bias, -4.0)
        output_names = ["=".join(pair) for pair in vocabulary.properties]
        self.lemma_prior = LemmaPrior(
            vocabulary.lemma_counts[PROPERTY_COUNTS], vocabulary.tokens, output_names, settings.hidden_size
        )

    def compute_loss(self, node_states: Tensor, lemma_ids: Tensor, gold_properties: Tensor) -> Tensor:
        """Compute the summed loss.

        Args:
            node_states: (node_count, input_size).
            lemma_ids: (node_count,).
            gold_properties: Node rows and property ids, (2, property_count).
        """
        rows, property_ids = gold_properties
        targets = property_ids.new_full((len(node_states), self.name_count), -1)
        targets.index_put_((rows, self.name_ids[property_ids]), property_ids)
        logits = self._score_properties(node_states, lemma_ids, targets)
        return self._compute_log_normalizers(logits).sum() - logits[rows, property_ids].sum()

    def compute_probabilities(self, node_states: Tensor, lemma_ids: Tensor, properties: Tensor) -> Tensor:
        """Return the probability of each of `properties`, (property_count,); see `compute_loss`."""
        rows, property_ids = properties
        logits = self._score_properties(node_states, lemma_ids, None)
        log_normalizers = self._compute_log_normalizers(logits)[rows, self.name_ids[property_ids]]
        return (logits[rows, property_ids] - log_normalizers).exp()

    def _compute_log_normalizers(self, logits: Tensor) -> Tensor:
        return (
            logits.new_zeros(len(logits), self.name_count).index_add(1, self.name_ids, logits.exp()).log1p()
        )

    def decode_properties(self, node_states: Tensor, lemma_ids: Tensor) -> Tensor:
        """Return the predicted properties, (2, property_count): node rows and property ids."""
        logits = self._score_properties(node_states, lemma_ids, None)
        rows, property_ids = (logits > 0).nonzero(as_tuple=True)
        # Sort by (node, name) and then by descending logit, and keep the first pair of each group.
        score_order = logits[rows, property_ids].argsort(descending=True, stable=True)
        group_ids = rows * self.name_count + self.name_ids[property_ids]
        group_ids, group_order = group_ids[score_order].sort(stable=True)
        best = score_order[group_order][group_ids.diff(prepend=group_ids.new_tensor([-1])) != 0]
        return torch.stack([rows[best], property_ids[best]])

    def _score_properties(self, node_states: Tensor, lemma_ids: Tensor, targets: Tensor | None) -> Tensor:
        hidden = forward_with_row_padding(self.mlp, node_states)
        raw_logits = forward_with_row_padding(self.output_layer, hidden).float()
        logits: Tensor = self.lemma_prior(raw_logits, hidden, lemma_ids, targets)
        return logits.clamp(max=_MAX_PROPERTY_LOGIT)
