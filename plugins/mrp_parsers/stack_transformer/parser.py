"""The stack-Transformer parser plugin."""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor

from mrp_parsers.common.transition_parser import TransitionParser, compute_action_loss
from mrp_parsers.stack_transformer.arc_scorer import compute_arc_loss
from mrp_parsers.stack_transformer.features import StateBatch, StateFeatures, extract_features
from mrp_parsers.stack_transformer.network import EncoderOutput, StackTransformerNetwork
from mrp_parsers.stack_transformer.settings import StackTransformerSettings
from mrp_parsers.stack_transformer.state import NONE, StackTransformerState
from mrp_parsers.stack_transformer.system import StackTransformerSystem
from mrp_parsers.stack_transformer.vocabulary import Vocabulary
from mrp_suite.graph import Token
from mrp_suite.graph.constraints import Constraints
from mrp_suite.neural.decoder import Policy, ScoredActions, select_top_actions
from mrp_suite.neural.parser import Example, RowKeys
from mrp_suite.neural.transformer import KeyValueCache
from mrp_suite.transitions.replay import replay_oracle
from mrp_suite.transitions.system import is_forced

# Batches are padded to a multiple of this, because in bfloat16 a CPU compiles a kernel for every new shape.
STATE_COUNT_MULTIPLE = 32


class PreparedExample(NamedTuple):
    """The inputs and targets of one training sentence. It contains only the unforced steps."""

    token_ids: np.ndarray  # (token_count, feature_count)
    states: list[StateFeatures]
    legal_bitmasks: list[int]
    targets: list[int]
    #: The token positions of the endpoints of each arc, and (0, position of the top).
    token_arcs: list[tuple[int, int]]


class CachedPolicy:
    """Runs one decoder step per call. Every state must be a successor of a state of the previous call."""

    def __init__(self, network: StackTransformerNetwork, encoder_output: EncoderOutput) -> None:
        self.network, self.encoder_output = network, encoder_output
        self.caches: list[KeyValueCache] = []

    def __call__(
        self,
        sentence_indices: list[int],
        states: list[StackTransformerState],
        legal_bitmasks: list[int],
        top_k: int,
    ) -> ScoredActions:
        """Return the `top_k` best legal actions of each state, and update its `cache_row`."""
        network, encoder_output = self.network, self.encoder_output
        sequences = [[extract_features(state)] for state in states]
        batch = StateBatch.from_sequences(encoder_output.token_mask, sentence_indices, sequences)
        cache_rows = torch.tensor([state.cache_row for state in states], device=batch.features.device)
        past = [cache.select_rows(cache_rows) for cache in self.caches]
        hidden, self.caches = network.run_decoder(encoder_output, batch, past)
        for row, state in enumerate(states):
            state.cache_row = row
        legal_mask = encoder_output.build_legal_mask(legal_bitmasks)
        log_probs = network.compute_log_probs(encoder_output, batch, hidden, legal_mask)
        return select_top_actions(log_probs, range(log_probs.shape[1]), top_k)


class StackTransformerParser(TransitionParser[PreparedExample]):
    """Trains on all oracle steps in one pass, and decodes step by step with a key-value cache."""

    settings_type = StackTransformerSettings
    system: StackTransformerSystem

    @classmethod
    def build_vocabulary(cls, settings: StackTransformerSettings, examples: Sequence[Example]) -> Any:
        """Build the serialized `Vocabulary`."""
        return msgspec.to_builtins(Vocabulary.from_examples(examples, settings.lexicon))

    @classmethod
    def merge_vocabularies(cls, source_vocabulary: Any, vocabulary: Any) -> Any:
        """Return the union of two serialized vocabularies."""
        source, new = msgspec.convert([source_vocabulary, vocabulary], list[Vocabulary])
        return msgspec.to_builtins(source.merge_with(new))

    def __init__(
        self, settings: StackTransformerSettings, constraints: Constraints, vocabulary: Any, input_size: int
    ) -> None:
        super().__init__()
        self.vocabulary = msgspec.convert(vocabulary, Vocabulary)
        self.label_smoothing = settings.label_smoothing
        self.uses_tags = self.vocabulary.tokens.has_tags
        self.system = StackTransformerSystem(self.vocabulary.actions, constraints)
        self.network = StackTransformerNetwork(settings, self.vocabulary, input_size)
        # Bitmasks have one bit per action, and a corpus has few distinct ones, so interning saves memory.
        self._interned_bitmasks: dict[int, int] = {}

    def get_row_keys(self) -> RowKeys:
        """Return the vocabulary entry of each row of the embeddings."""
        return self.network.get_row_keys("network")

    def prepare(self, example: Example) -> PreparedExample:
        """Run the oracle and extract the features of each unforced step.

        Raises:
            OracleError: If the oracle cannot build the graph.
        """
        prepared = PreparedExample(self.vocabulary.tokens.encode_tokens(example.tokens), [], [], [], [])
        state = self.system.start(example.tokens)
        for legal, action in replay_oracle(self.system, state, *example):
            if not is_forced(legal):
                row, stack_tokens, buffer_tokens = extract_features(state)
                prepared.states.append(StateFeatures(array("i", row), stack_tokens, buffer_tokens))
                prepared.legal_bitmasks.append(self._interned_bitmasks.setdefault(legal, legal))
                prepared.targets.append(action)
        positions = [item.last_token + 1 for item in state.items]
        prepared.token_arcs.append((0, positions[state.stack[-1]]))
        prepared.token_arcs.extend(
            (positions[source], positions[target]) for _, source, target in state.arcs if target != NONE
        )
        return prepared

    def loss(self, vectors: Tensor, batch: Sequence[PreparedExample]) -> Tensor:
        """Compute the mean loss per token; `vectors` is (batch_size, seq_len, input_size)."""
        network = self.network
        encoder_output = network.run_encoder(vectors, [example.token_ids for example in batch])
        sequences = [example.states for example in batch]
        states = StateBatch.from_sequences(
            encoder_output.token_mask, range(len(batch)), sequences, STATE_COUNT_MULTIPLE
        )
        hidden, _ = network.run_decoder(encoder_output, states, None)
        targets = torch.tensor(
            [action for example in batch for action in example.targets], device=vectors.device
        )
        legal_mask = encoder_output.build_legal_mask(
            [legal for example in batch for legal in example.legal_bitmasks]
        )
        log_probs = network.compute_log_probs(encoder_output, states, hidden, legal_mask, targets)
        total_loss = compute_action_loss(log_probs, legal_mask, targets, self.label_smoothing)
        if network.arc_scorer is not None:
            gold_arcs = [example.token_arcs for example in batch]
            total_loss = total_loss + compute_arc_loss(encoder_output.arc_logits, gold_arcs)
        return total_loss / sum(len(example.token_ids) for example in batch)

    def build_policy(self, vectors: Tensor, sentences: Sequence[Sequence[Token]]) -> Policy[Any]:
        """Encode a batch, and return the function that scores its states."""
        token_ids = [self.vocabulary.tokens.encode_tokens(tokens) for tokens in sentences]
        return CachedPolicy(self.network, self.network.run_encoder(vectors, token_ids))
