"""The config section of the graph-based parser."""

from mrp_parsers.common.token_features import TokenSettings
from mrp_suite.config import Count, Fraction, Settings


class GraphBasedSettings(Settings, frozen=True):
    """Hyperparameters of the graph-based parser."""

    tokens: TokenSettings = TokenSettings(lemma_size=64)
    input_size: Count = 256
    #: The BiLSTM over tokens, per direction.
    word_lstm_size: Count = 192
    word_lstm_layers: Count = 2
    #: The BiLSTM over nodes, per direction.
    node_lstm_size: Count = 128
    node_lstm_layers: Count = 1
    hidden_size: Count = 256
    #: The size of the vectors whose dot products score edges and anchors.
    pair_size: Count = 128
    #: The embedding size of node classes.
    symbol_size: Count = 64
    dropout: Fraction = 0.3
    #: The dropout on the encoder's word vectors.
    input_dropout: Fraction = 0.3
    #: The fraction of gold nodes whose class is hidden from the edge scorer, as predicted ones may be wrong.
    symbol_dropout: Fraction = 0.2
    label_smoothing: Fraction = 0.05
    #: An unlabeled, unanchored node is assigned to the token of its head child: the child whose edge label
    #: comes first in this list, or else the first child.
    head_labels: tuple[str, ...] = ()
    #: Whether edges are scored again after one round of message passing over the first scores.
    second_pass: bool = False
    #: Whether edge labels get a prior from the lemma of the source node, which helps with verb roles.
    edge_lexicon: bool = False
    #: Marks the training graphs whose `provenance` contains this text as following other annotation
    #: conventions than the parser's output should.
    other_conventions: str | None = None
    #: The minimum logit of a non-tree edge.
    edge_threshold: float = 0.0
    #: The minimum logit of an edge that joins two components, if the framework allows disconnected graphs.
    join_threshold: float = -2.5
