"""The parser plugin contract: one head of a model."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from torch import Tensor, nn

from mrp_suite.config import Settings
from mrp_suite.errors import UsageError
from mrp_suite.graph import Graph, Token

#: Maps the name of a parameter that has one row per vocabulary entry to a key for each row.
type RowKeys = Mapping[str, Sequence[Hashable]]


class Example(NamedTuple):
    """A graph as `Framework.encode` returns it, and the tokens of its sentence."""

    graph: Graph
    tokens: Sequence[Token]


class Parser[P](nn.Module, ABC):
    """The base class of parsers, which predict encoded graphs from word vectors.

    A parser is constructed as `cls(settings, encoded_constraints, vocabulary, input_size)`, where
    `input_size` is the size of a word vector. The trainer calls only `prepare`, `loss` and `decode`.
    `P` is the type of a prepared example.

    Attributes:
        uses_tags: Whether it was trained with part-of-speech tags, and so is less accurate without them.
    """

    settings_type: ClassVar[type[Settings]] = Settings
    uses_tags = False

    @classmethod
    @abstractmethod
    def build_vocabulary(cls, settings: Any, examples: Sequence[Example]) -> Any:
        """Return the JSON-serializable statistics of `examples` that determine the sizes of the layers."""

    @abstractmethod
    def prepare(self, example: Example) -> P:
        """Convert `example` to the arrays that `loss` takes. Called once for each example.

        Raises:
            OracleError: The parser cannot produce the graph.
        """

    @abstractmethod
    def loss(self, vectors: Tensor, batch: Sequence[P]) -> Tensor:
        """Compute the mean loss per token, as a scalar.

        Args:
            vectors: (batch_size, max_length, input_size), padded on the right. No sentence is empty.
            batch: The result of `prepare` for each sentence.
        """

    @abstractmethod
    def decode(self, vectors: Tensor, sentences: Sequence[Sequence[Token]], beam: int) -> list[Graph]:
        """Predict an encoded graph for each sentence.

        Args:
            vectors: (batch_size, max_length, input_size), padded on the right. No sentence is empty.
            sentences: The tokens of each sentence.
            beam: The beam size, which a parser without beam search ignores.
        """

    def decode_with_confidence(
        self, vectors: Tensor, sentences: Sequence[Sequence[Token]], beam: int
    ) -> list[Graph]:
        """Return the graphs of `decode`, with a probability on every node and edge.

        An implementation calls `set_confidence`, and optionally `set_property_confidence`, of
        `mrp_suite.graph.confidence`.

        Raises:
            UsageError: The parser does not override this method.
        """
        raise UsageError(
            f"the parser {type(self).__name__} does not support confidence: "
            "it does not implement decode_with_confidence"
        )

    @classmethod
    def merge_vocabularies(cls, source_vocabulary: Any, vocabulary: Any) -> Any:
        """Return the union of a trained model's vocabulary and a new one, for `initialize_from`.

        Raises:
            UsageError: The parser does not override this method.
        """
        raise UsageError(f"the parser {cls.__name__} does not support initialize_from")

    def get_row_keys(self) -> RowKeys:
        """Return the keys by which rows of embeddings and output layers are matched across vocabularies."""
        return {}

    def reconstruct_graph(self, example: Example) -> Graph:
        """Return the encoded graph that the parser's oracle builds for `example`.

        Raises:
            OracleError: The parser cannot produce the graph.
            UsageError: The parser does not override this method.
        """
        raise UsageError(f"the parser {type(self).__name__} has no oracle")
