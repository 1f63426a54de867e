"""The base class of projectors, which anchor a sentence's graph in a translation of the sentence."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from mrp_suite.config import Settings
from mrp_suite.graph import Graph, Token
from mrp_suite.graph.editing import clear_anchors
from mrp_suite.graph.framework import find_framework
from mrp_suite.text.sentences import Sentence


class ParallelExample(NamedTuple):
    """A graph, the tokens of its source sentence, and a translation of that sentence."""

    graph: Graph
    tokens: Sequence[Token]
    translation: Sentence


class Projection(NamedTuple):
    """The result of `Projector.project`."""

    #: With the translation's `input` and `language`, and anchors as described in `Aligner.align`.
    graphs: list[Graph]
    #: The fraction of all nodes that each stage aligned, in stage order.
    coverage: dict[str, float]


class Projector(ABC):
    """Projects graphs onto translations."""

    settings_type: ClassVar[type[Settings]] = Settings
    #: If true, input graphs are read with the alignments in their files as anchors.
    reads_given_alignments = False

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def project(self, corpus: Sequence[ParallelExample]) -> Projection:
        """Return a projected graph for each example. The projector may also train on `corpus`."""


def copy_graph_to_translation(graph: Graph, translation: Sentence) -> Graph:
    """Return a copy of `graph` with the translation's text and language, and no anchors or token metadata."""
    graph = graph.copy()
    find_framework(graph.framework).remove_token_metadata(graph)
    graph.input, graph.language = translation.text, translation.language
    clear_anchors(graph)
    return graph
