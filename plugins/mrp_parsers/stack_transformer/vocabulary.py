"""The stack-Transformer's vocabulary."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from mrp_parsers.common.lemma_prior import LemmaCounts, Occurrence, count_by_lemma, merge_lemma_counts
from mrp_parsers.common.token_features import TokenVocabulary
from mrp_parsers.stack_transformer.actions import UNLABELED_ACTIONS, Action, ActionType
from mrp_parsers.stack_transformer.features import DecisionType, get_decision_type
from mrp_parsers.stack_transformer.oracle import iter_oracle_actions
from mrp_parsers.stack_transformer.system import StackTransformerSystem
from mrp_suite.graph.constraints import Constraints
from mrp_suite.neural.parser import Example
from mrp_suite.transitions.replay import OracleError


class Vocabulary(Struct):
    """Output actions, input token features, and the counts for the lemma priors."""

    actions: list[Action]
    tokens: TokenVocabulary
    #: For each `DecisionType`, the counts of the actions at each lemma; for EDGES, only DEPENDENT actions.
    lemma_counts: list[LemmaCounts]

    @classmethod
    def from_examples(cls, examples: Sequence[Example], count_lemmas: bool) -> Vocabulary:
        """Build the vocabulary of training examples. The lemma counts are empty unless `count_lemmas`."""
        derivations = []
        for graph, tokens in examples:
            with suppress(OracleError):  # `prepare` raises the same error, and the trainer reports it
                derivations.append((list(iter_oracle_actions(graph, tokens)), tokens))
        oracle_actions = [action for derivation, _ in derivations for action in derivation]
        actions = list(dict.fromkeys([*UNLABELED_ACTIONS, *oracle_actions]))
        system = StackTransformerSystem(actions, Constraints())
        occurrences: list[list[Occurrence]] = [[] for _ in DecisionType]
        for derivation, tokens in derivations if count_lemmas else ():
            state = system.start(tokens)
            for action in derivation:
                decision_type = get_decision_type(state)
                is_counted = decision_type is not DecisionType.EDGES or action.type is ActionType.DEPENDENT
                if is_counted and not state.is_buffer_empty:
                    occurrences[decision_type].append((tokens[state.span_last].lemma, str(action), 1))
                system.apply(state, system.action_to_id[action])
        token_vocabulary = TokenVocabulary.from_sentences([tokens for _, tokens in examples])
        return cls(actions, token_vocabulary, list(map(count_by_lemma, occurrences)))

    def merge_with(self, other: Vocabulary) -> Vocabulary:
        """Return the union of both vocabularies."""
        return Vocabulary(
            list(dict.fromkeys(self.actions + other.actions)),
            self.tokens.merge_with(other.tokens),
            list(map(merge_lemma_counts, self.lemma_counts, other.lemma_counts, strict=False)),
        )
