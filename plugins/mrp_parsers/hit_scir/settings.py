"""The config section of the HIT-SCIR parser."""

from typing import Annotated, Literal

from msgspec import Meta

from mrp_parsers.common.token_features import TokenSettings
from mrp_suite.config import Count, Fraction, Settings


class HitScirSettings(Settings, frozen=True):
    """Hyperparameters of the HIT-SCIR parser."""

    transitions: Literal["ucca", "eds"]
    tokens: TokenSettings = TokenSettings()
    #: The layer over the encoder's word vectors and the token embeddings.
    input_size: Count = 300
    #: The BiLSTM over tokens, per direction. With a fine-tuned encoder, 0 layers can suffice.
    lstm_size: Count = 200
    lstm_layers: Annotated[int, Meta(ge=0)] = 2
    #: The vector of a token or node on the stack.
    item_size: Count = 256
    #: The LSTMs over the stack, the deque, the buffer and the action history.
    stack_size: Count = 64
    stack_layers: Count = 1
    action_size: Count = 50
    mlp_size: Count = 256
    mlp_layers: Count = 2
    #: The dropout up to the BiLSTM's output, and after it.
    dropout: Fraction = 0.4
    state_dropout: Fraction = 0.2
    label_smoothing: Annotated[float, Meta(ge=0, lt=0.5)] = 0.0
