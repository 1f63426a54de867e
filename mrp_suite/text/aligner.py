"""The base class of concept aligners."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from msgspec.structs import replace

from mrp_suite.config import Settings
from mrp_suite.graph import Flavor, Graph, Node, Token


class Aligner(ABC):
    """Aligns the nodes of unanchored graphs to tokens."""

    settings_type: ClassVar[type[Settings]] = Settings
    #: If true, input graphs are read with the alignments in their files as anchors.
    reads_given_alignments: ClassVar[bool] = False

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def align(self, graphs: Sequence[Graph], sentences: Sequence[Sequence[Token]]) -> list[Graph]:
        """Align a whole corpus, on which the aligner may also train.

        Args:
            graphs: The graphs, which are not modified.
            sentences: The tokens of each graph.

        Returns:
            Copies of `graphs` with `anchors` on nodes and `anchorings` on properties. Each anchor is one
            token: the head token first, then the others in text order. `anchorings` is parallel to
            `properties`, with an empty list for an unaligned constant.
        """


def build_overlay(graph: Graph) -> Graph:
    """Return the anchors of `graph` as an MRP overlay, which refers to nodes by id."""
    nodes = [
        Node(node.id, properties=node.properties, anchorings=node.anchorings, anchors=node.anchors)
        for node in graph.nodes
    ]
    return replace(graph, flavor=Flavor.ANCHORED.value, framework="alignment", tops=[], nodes=nodes, edges=[])
