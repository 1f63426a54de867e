"""Feature extraction: a state as one row of integers, and the type of each column."""

from enum import Enum, auto

from msgspec.structs import astuple

from mrp_parsers.tupa.state import ROOT, Item, TupaState


class FeatureType(Enum):
    """Columns of one type share their embeddings. Member names are keys in saved weights."""

    TERMINAL = auto()
    #: A number that enters the network on a log scale.
    NUMBER = auto()
    #: A small number that is embedded, because its exact value matters.
    COUNT = auto()
    KIND = auto()
    GAP = auto()
    LABEL = auto()
    PROPERTY = auto()
    ATTRIBUTE = auto()
    EDGE_LABEL = auto()
    ACTION = auto()


ITEM_COLUMNS = [
    *[FeatureType.TERMINAL] * 3,
    FeatureType.KIND,
    FeatureType.GAP,
    FeatureType.LABEL,
    FeatureType.PROPERTY,
    FeatureType.ATTRIBUTE,
    *[FeatureType.EDGE_LABEL] * 4,
    *[FeatureType.NUMBER] * 5,
]
COLUMNS = [
    *ITEM_COLUMNS * 4,
    *[FeatureType.TERMINAL, FeatureType.KIND, FeatureType.LABEL] * 2,
    *[FeatureType.TERMINAL] * 3,
    *[FeatureType.EDGE_LABEL] * 6,
    *[FeatureType.ACTION] * 3,
    FeatureType.LABEL,
    *[FeatureType.COUNT] * 6,
    *[FeatureType.NUMBER] * 7,
    FeatureType.TERMINAL,
]
#: The source terminal of the stack's top, whose lemma the lemma priors use.
SOURCE_TERMINAL_COLUMN = len(COLUMNS) - 1

_PADDING_ITEM = Item()
_ITEM_COLUMN_COUNT = len(ITEM_COLUMNS)


def extract_features(state: TupaState) -> tuple[int, ...]:
    """Return one value per entry of `COLUMNS`.

    `s0` to `s3` are the top items of the stack, and `b0` and `b1` the first items of the buffer.
    """
    items, stack, buffer, arc_labels = state.items, state.stack, state.buffer, state.arc_labels
    stack_size, buffer_size = len(stack), len(buffer)
    s0_id = stack[-1]
    s1_id = stack[-2] if stack_size > 1 else -1
    s2_id = stack[-3] if stack_size > 2 else -1
    b0_id = buffer[-1] if buffer_size else -1
    s0 = items[s0_id]
    s1 = items[s1_id] if stack_size > 1 else _PADDING_ITEM
    s2 = items[s2_id] if stack_size > 2 else _PADDING_ITEM
    s3 = items[stack[-4]] if stack_size > 3 else _PADDING_ITEM
    b0 = items[b0_id] if buffer_size else _PADDING_ITEM
    b1 = items[buffer[-2]] if buffer_size > 1 else _PADDING_ITEM
    remaining_terminal_count = state.token_count - state.shifted_terminal_count
    return (
        *astuple(s0)[:_ITEM_COLUMN_COUNT],
        *astuple(s1)[:_ITEM_COLUMN_COUNT],
        *astuple(s2)[:_ITEM_COLUMN_COUNT],
        *astuple(b0)[:_ITEM_COLUMN_COUNT],
        *(s3.head_terminal, s3.kind, s3.label, b1.head_terminal, b1.kind, b1.label),
        state.shifted_terminal_count + 1 if remaining_terminal_count else 0,
        items[s0.last_child].head_terminal if s0.last_child else 0,
        items[s1.last_child].head_terminal if s1.last_child else 0,
        arc_labels.get((s0_id, s1_id), 0).bit_length(),
        arc_labels.get((s1_id, s0_id), 0).bit_length(),
        arc_labels.get((s0_id, s2_id), 0).bit_length(),
        arc_labels.get((s2_id, s0_id), 0).bit_length(),
        arc_labels.get((s0_id, b0_id), 0).bit_length(),
        arc_labels.get((b0_id, s0_id), 0).bit_length(),
        *state.history,
        state.last_label,
        *(s0.anchor_count, s0.parent_count, s0.child_count),
        *(s0.creation_rank, s1.creation_rank, b0.creation_rank),
        stack_size - 1,
        buffer_size - remaining_terminal_count,
        items[ROOT].child_count,
        abs(s0.head_terminal - s1.head_terminal) if s1.head_terminal else 0,
        abs(s0.head_terminal - s2.head_terminal) if s2.head_terminal else 0,
        max(state.shifted_terminal_count - s0.head_terminal, 0),
        # The percentage of items that are terminals.
        100 * state.token_count // len(items),
        s0.source_terminal,
    )
