"""The transform contract."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from mrp_suite.graph.constraints import Constraints
from mrp_suite.graph.model import Graph, Token


class Transform(ABC):
    """A reversible conversion of a framework's graphs into graphs that are easier to predict."""

    @abstractmethod
    def encode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Apply the transform to `graph` in place."""

    @abstractmethod
    def decode(self, graph: Graph, tokens: Sequence[Token]) -> None:
        """Invert the transform in place. `graph` may be any output of a parser, not only that of `encode`."""

    def constrain(self, constraints: Constraints) -> Constraints:
        """Return the constraints on the output of `encode`, given the `constraints` on its input."""
        return constraints
