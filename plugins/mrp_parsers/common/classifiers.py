"""The base class of parsers with separate classifiers for transitions, labels, properties and attributes."""

from collections.abc import Sequence
from typing import Any

import msgspec
import torch
from torch import Tensor, nn

from mrp_parsers.common.labels import ClassifierType
from mrp_parsers.common.lemma_prior import LemmaPrior
from mrp_parsers.common.transition_parser import TransitionParser, compute_action_loss
from mrp_parsers.common.vocabulary import Vocabulary
from mrp_suite.neural.decoder import ScoredActions, pack_actions, select_top_actions, unpack_actions
from mrp_suite.neural.layers import Dropout, forward_with_row_padding
from mrp_suite.neural.parser import RowKeys


def _build_classifier(hidden_size: int, num_layers: int, output_size: int, dropout: float) -> nn.Sequential:
    """Build an MLP without its first linear layer, which all classifiers share."""
    classifier = nn.Sequential(nn.ReLU(), Dropout(dropout))
    for _ in range(num_layers - 1):
        classifier.extend([nn.Linear(hidden_size, hidden_size), nn.ReLU(), Dropout(dropout)])
    return classifier.append(nn.Linear(hidden_size, output_size))


class MultiClassifierParser[P](TransitionParser[P]):
    """One classifier per `ClassifierType`. Subclasses compute each state's hidden vector and lemma id."""

    @classmethod
    def merge_vocabularies(cls, source_vocabulary: Any, vocabulary: Any) -> Any:
        """Return the union of two serialized vocabularies."""
        source, new = msgspec.convert([source_vocabulary, vocabulary], list[Vocabulary])
        return msgspec.to_builtins(source.merge_with(new))

    def add_classifiers(
        self,
        vocabulary: Vocabulary,
        action_ranges: Sequence[range],
        hidden_size: int,
        num_layers: int,
        dropout: float,
    ) -> None:
        """Create the classifiers and their lemma priors.

        Args:
            vocabulary: Supplies the lemma counts.
            action_ranges: The actions of each `ClassifierType` that the transition system uses, in order.
            hidden_size: The size of a state's hidden vector and of the hidden layers.
            num_layers: The number of hidden layers, including the shared one.
            dropout: The dropout after each hidden layer.
        """
        self.action_ranges = dict(zip(ClassifierType, action_ranges, strict=False))
        self.classifiers, self.lemma_priors = nn.ModuleDict(), nn.ModuleDict()
        lemma_counts = {
            ClassifierType.LABEL: vocabulary.label_lemma_counts,
            ClassifierType.PROPERTY: vocabulary.property_lemma_counts,
        }
        for classifier_type, actions in self.action_ranges.items():
            if len(actions) > 1:
                name = classifier_type.name
                self.classifiers[name] = _build_classifier(hidden_size, num_layers, len(actions), dropout)
                if counts := lemma_counts.get(classifier_type):
                    action_names = self._get_action_names(classifier_type)
                    self.lemma_priors[name] = LemmaPrior(counts, vocabulary.tokens, action_names, hidden_size)

    def _get_action_names(self, classifier_type: ClassifierType) -> list[str]:
        return [self.system.describe(action) for action in self.action_ranges[classifier_type]]

    def get_row_keys(self) -> RowKeys:
        """Return the action name of each row of the classifiers' output layers."""
        row_keys = {}
        for name, classifier in self.classifiers.items():
            output_layer = f"classifiers.{name}.{len(list(classifier.children())) - 1}"
            for parameter in ("weight", "bias"):
                row_keys[f"{output_layer}.{parameter}"] = self._get_action_names(ClassifierType[name])
        return row_keys

    def compute_classifier_loss(
        self,
        classifier_type: ClassifierType,
        hidden: Tensor,
        lemma_ids: Tensor,
        packed_legal: bytes,
        targets: Tensor,
        label_smoothing: float,
    ) -> Tensor:
        """Compute the summed loss of the states that one classifier scores.

        Args:
            classifier_type: The classifier.
            hidden: (state_count, hidden_size).
            lemma_ids: (state_count,).
            packed_legal: The concatenated results of `pack_actions`.
            targets: The gold actions, relative to the classifier's first action, (state_count,).
            label_smoothing: The weight of the uniform distribution over legal actions.
        """
        legal_mask = unpack_actions(packed_legal, self.action_ranges[classifier_type], hidden.device)
        log_probs = self._compute_log_probs(classifier_type, hidden, lemma_ids, legal_mask, targets)
        return compute_action_loss(log_probs, legal_mask, targets, label_smoothing)

    def predict_top_actions(
        self,
        classifier_types: Sequence[ClassifierType],
        hidden: Tensor,
        lemma_ids: Tensor,
        legal_bitmasks: list[int],
        top_k: int,
    ) -> ScoredActions:
        """Return the `top_k` best legal actions of each state.

        Args:
            classifier_types: The classifier of each state.
            hidden: (state_count, hidden_size).
            lemma_ids: (state_count,).
            legal_bitmasks: The legal actions of each state.
            top_k: The maximum number of actions per state.
        """
        scored_actions: ScoredActions = [[] for _ in classifier_types]
        for classifier_type, actions in self.action_ranges.items():
            if indices := [index for index, other in enumerate(classifier_types) if other == classifier_type]:
                packed = b"".join(pack_actions(legal_bitmasks[index], actions) for index in indices)
                legal_mask = unpack_actions(packed, actions, hidden.device)
                rows = torch.tensor(indices, device=hidden.device)
                log_probs = self._compute_log_probs(
                    classifier_type, hidden[rows], lemma_ids[rows], legal_mask
                )
                top_actions = select_top_actions(log_probs, actions, top_k)
                for index, state_actions in zip(indices, top_actions, strict=True):
                    scored_actions[index] = state_actions
        return scored_actions

    def _compute_log_probs(
        self,
        classifier_type: ClassifierType,
        hidden: Tensor,
        lemma_ids: Tensor,
        legal_mask: Tensor,
        targets: Tensor | None = None,
    ) -> Tensor:
        logits = forward_with_row_padding(self.classifiers[classifier_type.name], hidden).float()
        if classifier_type.name in self.lemma_priors:
            logits = self.lemma_priors[classifier_type.name](logits, hidden.relu(), lemma_ids, targets)
        return logits.masked_fill(~legal_mask, -torch.inf).log_softmax(-1)
