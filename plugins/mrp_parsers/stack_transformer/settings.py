"""The config section of the stack-Transformer."""

from mrp_parsers.common.token_features import TokenSettings
from mrp_suite.config import Count, Fraction, Settings


class StackTransformerSettings(Settings, frozen=True):
    """Hyperparameters of the stack-Transformer."""

    tokens: TokenSettings = TokenSettings(lemma_size=64, word_dropout=0.3)
    encoder_layers: Count = 1
    decoder_layers: Count = 2
    size: Count = 256
    feed_forward_size: Count = 512
    heads: Count = 4
    #: Whether one cross-attention head per layer attends only to the stack, and another only to the buffer.
    stack_and_buffer_heads: bool = True
    #: The number of earlier steps that the decoder attends to.
    history: Count = 64
    #: The embedding size of the actions among a state's features.
    feature_size: Count = 48
    dropout: Fraction = 0.25
    #: The dropout on the encoder's word vectors.
    input_dropout: Fraction = 0.4
    label_smoothing: Fraction = 0.05
    #: Whether the action scores use a lemma prior.
    lexicon: bool = True
    #: Whether to score arcs between all pairs of tokens, as an auxiliary loss and as decoder features.
    links: bool = True

    def __post_init__(self) -> None:
        if self.size % self.heads:
            raise ValueError(f"size ({self.size}) must be a multiple of heads ({self.heads})")
        if self.stack_and_buffer_heads and self.heads < 2:
            raise ValueError(f"stack_and_buffer_heads requires at least 2 heads, got heads={self.heads}")
