"""Feature extraction from states, and the collation of state features into tensors.

Token positions count from 1. Position 0 is a null token, which every attention head can attend to.
"""

from bisect import bisect_left
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mrp_parsers.stack_transformer.state import NONE, Item, StackTransformerState
from mrp_suite.neural.decoder import pack_actions, unpack_actions
from mrp_suite.neural.transformer import SequencePacking

#: A feature row consists of token positions, action ids plus one, and bucketed counts; 0 means none.
TOKEN_COLUMN_COUNT, ACTION_COLUMN_COUNT, COUNT_COLUMN_COUNT = 6, 10, 13
#: The first token columns: the last token of the buffer's front span, and of the top two stack items.
BUFFER_FRONT_COLUMN, STACK_TOP_COLUMN, STACK_SECOND_COLUMN = range(3)
#: The first count column, which holds the `DecisionType`.
DECISION_TYPE_COLUMN = TOKEN_COLUMN_COUNT + ACTION_COLUMN_COUNT

_COUNT_BOUNDARIES = (0, 1, 2, 3, 4, 6, 9, 14, 22)
#: The exclusive upper bound of the values in count columns.
BUCKET_COUNT = len(_COUNT_BOUNDARIES) + 1
_PADDING_ITEM = Item(NONE, NONE, NONE, NONE)


class StateFeatures(NamedTuple):
    """The features of one state. A token with several nodes can be both on the stack and in the buffer."""

    row: Sequence[int]
    #: Bitmasks of token indices.
    stack_tokens: int
    buffer_tokens: int


class DecisionType(IntEnum):
    """What the parser decides next for the token at the front of the buffer."""

    FIRST_NODE = 0
    LATER_NODE = 1
    EDGES = 2


def get_decision_type(state: StackTransformerState) -> DecisionType:
    """Return the type of the next decision in `state`."""
    if state.current_item != NONE:
        return DecisionType.EDGES
    return DecisionType.LATER_NODE if state.span_item_count else DecisionType.FIRST_NODE


def extract_features(state: StackTransformerState) -> StateFeatures:
    """Return the features of `state`."""
    items = state.items
    top, second, third = ([items[item_id] for item_id in state.stack[:-4:-1]] + [_PADDING_ITEM] * 3)[:3]
    current = _PADDING_ITEM if state.current_item == NONE else items[state.current_item]
    span_last, span_first, next_token = (
        index if index < state.token_count else NONE
        for index in (state.span_last, state.span_first, state.span_last + 1)
    )
    tokens = (span_last, top.last_token, second.last_token, third.last_token, span_first, next_token)
    actions = (
        *state.history,
        *(current.action, current.last_parent_action, current.last_child_action),
        *(top.action, top.last_parent_action, top.last_child_action),
        *(second.action, second.last_parent_action),
    )
    counts = (
        state.span_last - top.last_token,
        state.span_last - state.span_first,
        state.token_count - state.span_last,
        *(len(state.stack), len(state.swapped_items), state.arc_actions.bit_count(), state.span_item_count),
        *(current.parent_count, current.child_count, top.parent_count, top.child_count),
    )
    connectivity = (current.component_id == top.component_id) + 2 * (top.component_id == second.component_id)
    buckets = (bisect_left(_COUNT_BOUNDARIES, count) for count in counts)
    row = [*(value + 1 for value in (*tokens, *actions)), get_decision_type(state), connectivity, *buckets]
    stack_tokens, buffer_tokens = 0, (1 << state.token_count) - (1 << state.span_first)
    for item_id in state.stack:
        stack_tokens |= items[item_id].token_bitmask
    for item_id in state.swapped_items:
        buffer_tokens |= items[item_id].token_bitmask
    return StateFeatures(row, stack_tokens, buffer_tokens)


class StateBatch(NamedTuple):
    """Several sequences of consecutive states, packed into rows."""

    sequence_sentence_indices: Tensor  # (sequence_count,)
    sentence_indices: Tensor  # (state_count,)
    features: Tensor  # (state_count, column_count)
    stack_mask: Tensor  # (state_count, seq_len)
    buffer_mask: Tensor  # (state_count, seq_len)
    packing: SequencePacking

    @classmethod
    def from_sequences(
        cls,
        token_mask: Tensor,
        sentence_indices: Sequence[int],
        sequences: Sequence[Sequence[StateFeatures]],
        pad_to_multiple_of: int = 1,
    ) -> StateBatch:
        """Collate state features.

        Args:
            token_mask: (batch_size, seq_len), including the null token.
            sentence_indices: The sentence of each sequence.
            sequences: The features of each sequence's states.
            pad_to_multiple_of: The last state is repeated until the state count is a multiple of this.
        """
        device, positions = token_mask.device, range(token_mask.shape[1])
        states = [state for sequence in sequences for state in sequence]
        states += states[-1:] * (-len(states) % pad_to_multiple_of)
        rows, stack_bitmasks, buffer_bitmasks = zip(*states, strict=True)

        def build_mask(bitmasks: Sequence[int]) -> Tensor:
            packed = b"".join(pack_actions(bitmask << 1 | 1, positions) for bitmask in bitmasks)
            return unpack_actions(packed, positions, device)

        lengths = torch.tensor(list(map(len, sequences)), device=device)
        packing = SequencePacking.from_lengths(lengths, len(states))
        sequence_sentence_indices = torch.tensor(sentence_indices, device=device)
        return cls(
            sequence_sentence_indices,
            sequence_sentence_indices[packing.flat_indices // packing.row_indices.shape[1]],
            torch.from_numpy(np.array(rows, np.int64)).to(device),
            build_mask(stack_bitmasks),
            build_mask(buffer_bitmasks),
            packing,
        )
