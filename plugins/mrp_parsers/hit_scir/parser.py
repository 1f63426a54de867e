"""The HIT-SCIR parser plugin."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

import msgspec
import numpy as np
import torch
from torch import Tensor

from mrp_parsers.common.classifiers import MultiClassifierParser
from mrp_parsers.common.vocabulary import Vocabulary
from mrp_parsers.hit_scir.batch import PreparedExample, collate_examples, prepare_example
from mrp_parsers.hit_scir.eds.system import EdsSystem
from mrp_parsers.hit_scir.network import IncrementalEncoder, StateEncoder
from mrp_parsers.hit_scir.settings import HitScirSettings
from mrp_parsers.hit_scir.state import HitScirState
from mrp_parsers.hit_scir.system import HitScirSystem
from mrp_parsers.hit_scir.trace import Trace
from mrp_parsers.hit_scir.ucca.oracle import find_explicit_units
from mrp_parsers.hit_scir.ucca.system import UccaSystem
from mrp_suite.graph import Token
from mrp_suite.graph.constraints import Constraints
from mrp_suite.neural.decoder import Policy, ScoredActions
from mrp_suite.neural.parser import Example, RowKeys

TRANSITION_SYSTEMS: dict[str, type[HitScirSystem[Any]]] = {"ucca": UccaSystem, "eds": EdsSystem}

logger = logging.getLogger(__name__)


class HitScirParser(MultiClassifierParser[PreparedExample]):
    """Stack LSTMs over the stack, deque, buffer and action history, and one MLP per classifier."""

    settings_type = HitScirSettings
    system: HitScirSystem[Any]

    @classmethod
    def build_vocabulary(cls, settings: HitScirSettings, examples: Sequence[Example]) -> Any:
        """Build the serialized `Vocabulary`, and warn about implicit UCCA units."""
        graphs = [graph for graph, _ in examples if settings.transitions == "ucca"]
        if count := sum(len(graph.nodes) - len(find_explicit_units(graph)) for graph in graphs):
            logger.warning(f"Skipping {count} implicit units: no transition builds a unit without tokens.")
        return msgspec.to_builtins(Vocabulary.from_examples(examples))

    def __init__(
        self, settings: HitScirSettings, constraints: Constraints, vocabulary: Any, input_size: int
    ) -> None:
        super().__init__()
        self.vocabulary = msgspec.convert(vocabulary, Vocabulary)
        self.label_smoothing, self.uses_tags = settings.label_smoothing, self.vocabulary.tokens.has_tags
        self.system = TRANSITION_SYSTEMS[settings.transitions](self.vocabulary.labels, constraints)
        actions = self.system.actions
        self.network = StateEncoder(settings, actions, self.vocabulary.tokens, input_size)
        self.add_classifiers(
            self.vocabulary, actions.ranges, settings.mlp_size, settings.mlp_layers, settings.state_dropout
        )

    def get_row_keys(self) -> RowKeys:
        """Return the vocabulary entry of each row of the embeddings and output layers."""
        return {**super().get_row_keys(), **self.network.get_row_keys("network")}

    def prepare(self, example: Example) -> PreparedExample:
        """Record the oracle's trace.

        Raises:
            OracleError: If the oracle cannot build the graph.
        """
        return prepare_example(self.system, example, self.vocabulary.tokens.encode_tokens(example.tokens))

    def loss(self, vectors: Tensor, batch: Sequence[PreparedExample]) -> Tensor:
        """Compute the mean loss per token; `vectors` is (batch_size, seq_len, input_size)."""
        to_tensor = partial(torch.as_tensor, dtype=torch.long, device=vectors.device)
        encoder_output = self.network.encode_sentences(vectors, [example.token_ids for example in batch])
        collated = collate_examples(batch, self.system.actions.ranges)
        if not len(collated.targets):
            return encoder_output.token_table.sum() * 0
        trace = self.network.encode_trace(encoder_output, collated.trace)
        hidden, lemma_ids = self.network(
            encoder_output, trace, to_tensor(collated.sentence_indices), to_tensor(collated.state_rows)
        )
        groups = (
            tensor.split(collated.state_counts) for tensor in (hidden, lemma_ids, to_tensor(collated.targets))
        )
        losses = []
        for classifier_type, group_hidden, group_lemma_ids, actions in zip(
            self.action_ranges, *groups, strict=True
        ):
            if len(actions):
                packed_legal = b"".join(example.packed_legal[classifier_type] for example in batch)
                targets = actions - self.action_ranges[classifier_type].start
                loss = self.compute_classifier_loss(
                    classifier_type,
                    group_hidden,
                    group_lemma_ids,
                    packed_legal,
                    targets,
                    self.label_smoothing,
                )
                losses.append(loss)
        return torch.stack(losses).sum() / encoder_output.lengths.sum()

    def build_policy(self, vectors: Tensor, sentences: Sequence[Sequence[Token]]) -> Policy[Any]:
        """Encode a batch, and return the function that scores its states."""
        token_ids = [self.vocabulary.tokens.encode_tokens(tokens) for tokens in sentences]
        encoder = IncrementalEncoder(self.network, self.network.encode_sentences(vectors, token_ids))
        return partial(self._score_states, Trace(self.system), encoder)

    def _score_states(
        self,
        trace: Trace,
        encoder: IncrementalEncoder,
        sentence_indices: list[int],
        states: list[HitScirState],
        legal_bitmasks: list[int],
        top_k: int,
    ) -> ScoredActions:
        to_tensor = partial(torch.as_tensor, device=encoder.action_embeddings.device)
        state_rows = to_tensor(np.array(list(map(trace.record_state, states, sentence_indices, strict=True))))
        encoding = encoder.encode_delta(trace.drain_delta())
        hidden, lemma_ids = self.network(
            encoder.encoder_output, encoding, to_tensor(sentence_indices), state_rows
        )
        classifier_types = [state.classifier_type for state in states]
        return self.predict_top_actions(classifier_types, hidden, lemma_ids, legal_bitmasks, top_k)
