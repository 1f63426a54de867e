"""Scoring tops, edges and edge labels."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mrp_parsers.common.lemma_prior import LemmaPrior
from mrp_parsers.graph_based.batch import GoldBatch, NodeBatch
from mrp_parsers.graph_based.pairs import (
    POSITION_BUCKET_COUNT,
    PairProjection,
    bucketize_relative_positions,
    score_pairs,
)
from mrp_parsers.graph_based.settings import GraphBasedSettings
from mrp_parsers.graph_based.vocabulary import EDGE_COUNTS, EdgeLabelSet, Vocabulary
from mrp_suite.graph.constraints import Constraints
from mrp_suite.neural.layers import Dropout, forward_with_row_padding

# Few pairs are edges; starting near their log odds speeds up the first epochs.
_EDGE_LOGIT_OFFSET = -3.0


class EdgeScores(NamedTuple):
    """Unlabeled scores. Pair tensors are indexed [sentence, source, target], and masked logits are -inf."""

    top_logits: Tensor  # (batch_size, max_nodes)
    non_tree_logits: Tensor  # (batch_size, max_nodes, max_nodes)
    #: The log probability that the source is the target's parent; None if the framework has no tree.
    tree_log_probs: Tensor | None
    position_buckets: Tensor  # (batch_size, max_nodes, max_nodes)


def _has_tree_edge(label_set: EdgeLabelSet, non_tree_attribute: str | None) -> bool:
    return non_tree_attribute is not None and any(
        dict(attributes).get(non_tree_attribute) != "true" for _, attributes in label_set
    )


class MessagePassingLayer(nn.Module):
    """Updates each node from its probable parents, children and siblings, so that its edges can agree."""

    def __init__(self, input_size: int, message_size: int, dropout: float) -> None:
        super().__init__()
        self.message_mlp = nn.Sequential(nn.Linear(input_size, 3 * message_size), nn.GELU())
        self.update_mlp = nn.Sequential(
            nn.Linear(4 * message_size, 2 * message_size),
            nn.GELU(),
            Dropout(dropout),
            nn.Linear(2 * message_size, input_size),
        )

    def forward(self, node_states: Tensor, nodes: NodeBatch, edge_probs: Tensor) -> Tensor:
        """Update `node_states`, (node_count, input_size); `edge_probs` is indexed as in `EdgeScores`."""
        adjacency = edge_probs * (nodes.mask[:, :, None] & nodes.mask[:, None])
        outgoing = nodes.pad_nodes(forward_with_row_padding(self.message_mlp, node_states).float())
        to_self, to_children, to_parents = outgoing.chunk(3, -1)  # (batch_size, max_nodes, message_size)
        with torch.autocast(node_states.device.type, enabled=False):
            from_children = adjacency @ to_parents
            propagated = adjacency.mT @ torch.cat([to_children, from_children], -1)
        from_parents, from_siblings_and_self = propagated.chunk(2, -1)
        from_siblings = from_siblings_and_self - to_parents
        messages = nodes.unpad_nodes(torch.cat([to_self, from_parents, from_children, from_siblings], -1))
        return node_states + forward_with_row_padding(self.update_mlp, messages).to(node_states.dtype)


class EdgeScorer(nn.Module):
    """Scores tops, unlabeled edges between all pairs of nodes, and the labels of selected edges."""

    #: (label_set_count,): whether a label set contains a tree edge.
    is_tree_label: Tensor

    def __init__(
        self, settings: GraphBasedSettings, vocabulary: Vocabulary, constraints: Constraints, input_size: int
    ) -> None:
        super().__init__()
        hidden_size, pair_size, dropout = settings.hidden_size, settings.pair_size, settings.dropout
        label_sets = vocabulary.edge_label_sets
        self.constraints, self.label_smoothing = constraints, settings.label_smoothing
        edge_types = ["non_tree", "tree"] if constraints.tree_except else ["non_tree"]
        self.source_projections = nn.ModuleDict(
            {edge_type: PairProjection(input_size, pair_size, dropout) for edge_type in edge_types}
        )
        self.target_projections = nn.ModuleDict(
            {edge_type: PairProjection(input_size, pair_size, dropout) for edge_type in edge_types}
        )
        self.top_classifier = nn.Sequential(
            nn.Linear(input_size, pair_size), nn.GELU(), nn.Linear(pair_size, 1)
        )
        self.label_projection = nn.Linear(input_size, 2 * hidden_size)
        self.position_embedding = nn.Parameter(torch.zeros(POSITION_BUCKET_COUNT, hidden_size))
        self.dropout = Dropout(dropout)
        self.label_classifier = nn.Linear(2 * hidden_size, max(len(label_sets), 1))
        self.message_passing = (
            MessagePassingLayer(input_size, pair_size, dropout) if settings.second_pass else None
        )
        label_names = list(map(str, label_sets))
        self.lemma_prior = (
            LemmaPrior(vocabulary.lemma_counts[EDGE_COUNTS], vocabulary.tokens, label_names, 2 * hidden_size)
            if settings.edge_lexicon
            else None
        )
        is_tree_label = [_has_tree_edge(label_set, constraints.tree_except) for label_set in label_sets]
        self.register_buffer("is_tree_label", torch.tensor(is_tree_label or [False]), persistent=False)

    def forward(self, node_states: Tensor, nodes: NodeBatch) -> tuple[Tensor, list[EdgeScores]]:
        """Score tops and unlabeled edges from `node_states`, (node_count, input_size).

        Returns:
            The node states of the last pass, and the scores of each pass.
        """
        scores = self._score_edges(node_states, nodes)
        if self.message_passing is None:
            return node_states, [scores]
        tree_log_probs = scores.tree_log_probs
        edge_probs = scores.non_tree_logits.sigmoid() if tree_log_probs is None else tree_log_probs.exp()
        node_states = self.message_passing(node_states, nodes, edge_probs)
        return node_states, [scores, self._score_edges(node_states, nodes)]

    def _score_edges(self, node_states: Tensor, nodes: NodeBatch) -> EdgeScores:
        positions, slots = nodes.pad_nodes(nodes.token_positions), nodes.pad_nodes(nodes.slot_indices)
        buckets = bucketize_relative_positions(
            positions[:, :, None], positions[:, None], slots[:, None] - slots[:, :, None]
        )
        diagonal = torch.eye(nodes.mask.shape[1], dtype=torch.bool, device=nodes.mask.device)
        is_invalid = ~(nodes.mask[:, :, None] & nodes.mask[:, None]) | diagonal
        logits = {
            edge_type: score_pairs(
                nodes.pad_nodes(source_projection(node_states)),
                nodes.pad_nodes(self.target_projections[edge_type](node_states)),
                buckets,
            )
            for edge_type, source_projection in self.source_projections.items()
        }
        top_logits = forward_with_row_padding(self.top_classifier, node_states)[:, 0].float()
        top_logits = nodes.pad_nodes(top_logits).masked_fill(~nodes.mask, -torch.inf)
        # A finite mask value avoids NaN for a node without any possible parent.
        tree_log_probs = (
            logits["tree"].masked_fill(is_invalid, -1e4).log_softmax(1) if "tree" in logits else None
        )
        non_tree_logits = (logits["non_tree"] + _EDGE_LOGIT_OFFSET).masked_fill(is_invalid, -torch.inf)
        return EdgeScores(top_logits, non_tree_logits, tree_log_probs, buckets)

    def score_labels(
        self,
        node_states: Tensor,
        nodes: NodeBatch,
        lemma_ids: Tensor,
        position_buckets: Tensor,
        sources: Tensor,
        targets: Tensor,
        gold_labels: Tensor | None = None,
    ) -> Tensor:
        """Score the label sets of selected edges.

        Args:
            node_states: (node_count, input_size).
            nodes: The nodes of the batch.
            lemma_ids: (node_count,).
            position_buckets: (batch_size, max_nodes, max_nodes).
            sources: The source row of each edge, (edge_count,).
            targets: The target row of each edge, (edge_count,).
            gold_labels: In training, the label set ids, (edge_count,).

        Returns:
            Logits, (edge_count, label_set_count).
        """
        as_source, as_target = forward_with_row_padding(self.label_projection, node_states).chunk(2, -1)
        source_states, target_states = as_source.index_select(0, sources), as_target.index_select(0, targets)
        buckets = position_buckets[nodes.get_pair_indices(sources, targets)]
        summed = source_states + target_states + functional.embedding(buckets, self.position_embedding)
        hidden = torch.cat([functional.gelu(summed), source_states.tanh() * target_states], -1)
        logits: Tensor = forward_with_row_padding(self.label_classifier, self.dropout(hidden)).float()
        if self.lemma_prior is not None:
            # Leave out all edges of the same source node: an unseen sentence contributes none of them.
            held_out = None if gold_labels is None else gold_labels.where(sources[:, None] == sources, -1)
            logits = self.lemma_prior(logits, hidden, lemma_ids[sources], held_out)
        return logits

    def normalize_labels(self, logits: Tensor, is_tree_edge: Tensor) -> Tensor:
        """Convert the result of `score_labels` to log probabilities among the labels of each edge's type."""
        return logits.masked_fill(self.is_tree_label != is_tree_edge[:, None], -1e4).log_softmax(1)

    def compute_probabilities(
        self, node_states: Tensor, nodes: NodeBatch, lemma_ids: Tensor, scores: EdgeScores, edges: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the probability that each edge exists, and that of its label set; both (edge_count,).

        `node_states` and `scores` are those of the last pass, and `edges` is as in `GoldBatch`.
        """
        sources, targets, label_ids = edges
        is_tree_edge, pair_indices = self.is_tree_label[label_ids], nodes.get_pair_indices(sources, targets)
        arc_probs = scores.non_tree_logits[pair_indices].sigmoid()
        if scores.tree_log_probs is not None:
            arc_probs = scores.tree_log_probs[pair_indices].exp().where(is_tree_edge, arc_probs)
        logits = self.score_labels(node_states, nodes, lemma_ids, scores.position_buckets, sources, targets)
        return arc_probs, self.normalize_labels(logits, is_tree_edge).gather(1, label_ids[:, None])[
            :, 0
        ].exp()

    def compute_loss(self, node_states: Tensor, lemma_ids: Tensor, gold: GoldBatch) -> Tensor:
        """Compute the summed label loss plus the unlabeled loss, which is averaged over the passes."""
        nodes, (sources, targets, label_ids) = gold.nodes, gold.edges
        node_states, pass_scores = self(node_states, nodes)
        buckets = pass_scores[-1].position_buckets
        logits = self.score_labels(node_states, nodes, lemma_ids, buckets, sources, targets, label_ids)
        loss = functional.cross_entropy(
            logits, label_ids, reduction="sum", label_smoothing=self.label_smoothing
        )
        unlabeled_losses = [self._compute_unlabeled_loss(scores, gold) for scores in pass_scores]
        return loss + torch.stack(unlabeled_losses).mean()

    def _compute_unlabeled_loss(self, scores: EdgeScores, gold: GoldBatch) -> Tensor:
        nodes, (sources, targets, label_ids) = gold.nodes, gold.edges
        is_tree_edge, pair_indices = self.is_tree_label[label_ids], nodes.get_pair_indices(sources, targets)
        loss = functional.softplus(scores.non_tree_logits).sum()
        loss = loss - scores.non_tree_logits[pair_indices].masked_fill(is_tree_edge, 0).sum()
        if scores.tree_log_probs is not None:
            loss = loss - scores.tree_log_probs[pair_indices].masked_fill(~is_tree_edge, 0).sum()
        top_scores = scores.top_logits.log_softmax(1) if self.constraints.single_top else scores.top_logits
        loss = loss - nodes.unpad_nodes(top_scores)[gold.tops].sum()
        if not self.constraints.single_top:
            loss = loss + functional.softplus(top_scores).sum()
        return loss
