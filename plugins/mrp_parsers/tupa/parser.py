"""The TUPA parser plugin."""

from array import array
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
import torch
from msgspec import Meta
from torch import Tensor
from torch.nn import functional

from mrp_parsers.common.classifiers import MultiClassifierParser
from mrp_parsers.common.labels import ClassifierType
from mrp_parsers.common.token_features import TokenEmbedder, TokenSettings
from mrp_parsers.common.vocabulary import Vocabulary
from mrp_parsers.tupa.features import COLUMNS, SOURCE_TERMINAL_COLUMN, extract_features
from mrp_parsers.tupa.network import PrecomputedTables, StateEncoder
from mrp_parsers.tupa.state import TupaState
from mrp_parsers.tupa.system import TupaSystem
from mrp_suite.config import Count, Fraction, Settings
from mrp_suite.graph import Token
from mrp_suite.graph.constraints import Constraints
from mrp_suite.neural.decoder import Policy, ScoredActions, pack_actions
from mrp_suite.neural.layers import BiLSTM, Dropout, build_mlp
from mrp_suite.neural.parser import Example, RowKeys
from mrp_suite.transitions.replay import replay_oracle
from mrp_suite.transitions.system import is_forced


class TupaSettings(Settings, frozen=True):
    """Hyperparameters of TUPA."""

    tokens: TokenSettings = TokenSettings()
    #: The MLP before the BiLSTM.
    input_size: Count = 300
    input_layers: Count = 1
    #: Per direction.
    lstm_size: Count = 200
    lstm_layers: Count = 2
    #: The embedding size of the state's categorical features.
    feature_size: Count = 32
    mlp_size: Count = 256
    mlp_layers: Count = 2
    dropout: Fraction = 0.4
    mlp_dropout: Fraction = 0.2
    label_smoothing: Annotated[float, Meta(ge=0, lt=0.5)] = 0.0
    #: Whether the label and property classifiers use a lemma prior.
    lexicon: bool = True


class OracleSteps(NamedTuple):
    """The unforced oracle steps of one sentence that one classifier scores."""

    features: np.ndarray  # (state_count, len(COLUMNS))
    packed_legal: bytes
    targets: np.ndarray  # (state_count,)


class PreparedExample(NamedTuple):
    """The inputs and targets of one training sentence."""

    token_ids: np.ndarray  # (token_count, feature_count)
    steps: dict[ClassifierType, OracleSteps]


class TupaParser(MultiClassifierParser[PreparedExample]):
    """A BiLSTM over the tokens, and one MLP per classifier over the features of each state."""

    settings_type = TupaSettings
    system: TupaSystem

    @classmethod
    def build_vocabulary(cls, settings: TupaSettings, examples: Sequence[Example]) -> Any:
        """Build the serialized `Vocabulary`."""
        return msgspec.to_builtins(Vocabulary.from_examples(examples, settings.lexicon))

    def __init__(
        self, settings: TupaSettings, constraints: Constraints, vocabulary: Any, input_size: int
    ) -> None:
        super().__init__()
        self.vocabulary = msgspec.convert(vocabulary, Vocabulary)
        self.label_smoothing = settings.label_smoothing
        self.uses_tags = self.vocabulary.tokens.has_tags
        self.system = TupaSystem(self.vocabulary.labels, constraints)
        self.token_embedder = TokenEmbedder(settings.tokens, self.vocabulary.tokens)
        self.dropout = Dropout(settings.dropout)
        token_size, actions = input_size + self.token_embedder.output_size, self.system.actions
        self.input_mlp = build_mlp(token_size, settings.input_size, settings.input_layers, settings.dropout)
        self.lstm = BiLSTM(settings.input_size, settings.lstm_size, settings.lstm_layers, settings.dropout)
        self.state_encoder = StateEncoder(
            actions, self.lstm.output_size, settings.feature_size, settings.mlp_size
        )
        self.add_classifiers(
            self.vocabulary, actions.ranges, settings.mlp_size, settings.mlp_layers, settings.mlp_dropout
        )

    def get_row_keys(self) -> RowKeys:
        """Return the vocabulary entry of each row of the embeddings and output layers."""
        return {
            **super().get_row_keys(),
            **self.token_embedder.get_row_keys("token_embedder"),
            **self.state_encoder.get_row_keys("state_encoder"),
        }

    def prepare(self, example: Example) -> PreparedExample:
        """Run the oracle and extract the features of each unforced step.

        Raises:
            OracleError: If the oracle cannot build the graph.
        """
        state = self.system.start(example.tokens)
        buffers = {
            classifier_type: (array("i"), bytearray(), array("i")) for classifier_type in ClassifierType
        }
        for legal, action in replay_oracle(self.system, state, *example):
            if not is_forced(legal):
                features, packed_legal, targets = buffers[state.classifier_type]
                action_range = self.action_ranges[state.classifier_type]
                features.extend(extract_features(state))
                packed_legal += pack_actions(legal, action_range)
                targets.append(action - action_range.start)
        steps = {}
        for classifier_type, (features, packed_legal, targets) in buffers.items():
            if targets:
                table = np.asarray(features).reshape(-1, len(COLUMNS))
                table = table.astype(np.min_scalar_type(table.max()))
                steps[classifier_type] = OracleSteps(table, bytes(packed_legal), np.asarray(targets))
        return PreparedExample(self.vocabulary.tokens.encode_tokens(example.tokens), steps)

    def loss(self, vectors: Tensor, batch: Sequence[PreparedExample]) -> Tensor:
        """Compute the mean loss per token; `vectors` is (batch_size, seq_len, input_size)."""
        tables, lemma_ids = self._encode_sentences(vectors, [example.token_ids for example in batch])
        to_tensor = partial(torch.as_tensor, dtype=torch.long, device=vectors.device)
        # For each classifier, the steps of each sentence that has any, by sentence index.
        groups = [
            {index: example.steps[key] for index, example in enumerate(batch) if key in example.steps}
            for key in ClassifierType
        ]
        all_steps = [item for group in groups for item in group.items()]
        if not all_steps:
            return tables.terminals.sum() * 0
        sentence_indices = to_tensor(
            np.concatenate([np.full(len(steps.targets), index) for index, steps in all_steps])
        )
        features = to_tensor(np.concatenate([steps.features for _, steps in all_steps], dtype=np.int64))
        hidden = self.state_encoder(tables, sentence_indices, features)
        state_lemma_ids = lemma_ids[sentence_indices, features[:, SOURCE_TERMINAL_COLUMN]]
        sizes = [sum(len(steps.targets) for steps in group.values()) for group in groups]
        total_loss = vectors.new_zeros((), dtype=torch.float)
        for classifier_type, group, group_hidden, group_lemma_ids in zip(
            ClassifierType, groups, hidden.split(sizes), state_lemma_ids.split(sizes), strict=True
        ):
            if group:
                targets = to_tensor(np.concatenate([steps.targets for steps in group.values()]))
                packed_legal = b"".join(steps.packed_legal for steps in group.values())
                total_loss = total_loss + self.compute_classifier_loss(
                    classifier_type,
                    group_hidden,
                    group_lemma_ids,
                    packed_legal,
                    targets,
                    self.label_smoothing,
                )
        return total_loss / sum(len(example.token_ids) for example in batch)

    def build_policy(self, vectors: Tensor, sentences: Sequence[Sequence[Token]]) -> Policy[Any]:
        """Encode a batch, and return the function that scores its states."""
        token_ids = [self.vocabulary.tokens.encode_tokens(tokens) for tokens in sentences]
        tables, lemma_ids = self._encode_sentences(vectors, token_ids)
        return partial(self._score_states, tables, lemma_ids)

    def _encode_sentences(
        self, vectors: Tensor, token_ids: Sequence[np.ndarray]
    ) -> tuple[PrecomputedTables, Tensor]:
        """Run the BiLSTM, and return its tables and the terminals' lemma ids, (batch_size, seq_len + 1)."""
        embedded, lemma_ids = self.token_embedder(token_ids)
        lengths = torch.tensor(list(map(len, token_ids)), device=vectors.device)
        inputs = self.input_mlp(self.dropout(torch.cat([vectors, embedded], -1)))
        tables = self.state_encoder.precompute_tables(self.lstm(inputs, lengths))
        return tables, functional.pad(lemma_ids, (1, 0))

    def _score_states(
        self,
        tables: PrecomputedTables,
        lemma_ids: Tensor,
        sentence_indices: list[int],
        states: list[TupaState],
        legal_bitmasks: list[int],
        top_k: int,
    ) -> ScoredActions:
        flat_features = array("q")
        for state in states:
            flat_features.extend(extract_features(state))
        features = (
            torch.frombuffer(flat_features, dtype=torch.long).view(len(states), -1).to(lemma_ids.device)
        )
        indices = torch.tensor(sentence_indices, device=lemma_ids.device)
        hidden = self.state_encoder(tables, indices, features)
        state_lemma_ids = lemma_ids[indices, features[:, SOURCE_TERMINAL_COLUMN]]
        classifier_types = [state.classifier_type for state in states]
        return self.predict_top_actions(classifier_types, hidden, state_lemma_ids, legal_bitmasks, top_k)
