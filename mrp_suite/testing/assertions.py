"""Assertions and input preparation that the contract checks share."""

from collections.abc import Iterable, Sequence

from mrp_suite.config import Section
from mrp_suite.config.schema import ReaderConfig, TaskConfig
from mrp_suite.graph import Graph, Node, Token
from mrp_suite.graph.framework import Framework
from mrp_suite.graph.structure import find_structure_errors
from mrp_suite.graph.validation import validate_graph
from mrp_suite.neural.parser import Example
from mrp_suite.text.sentences import Sentence, build_sentence
from mrp_suite.training.data import Corpus, encode_corpus


def require(condition: object, message: str, graph: Graph | None = None) -> None:
    """Raise `AssertionError`, naming `graph`, if `condition` is false; unlike `assert`, also under `-O`."""
    if not condition:
        raise AssertionError(message if graph is None else f"graph {graph.id}: {message}")


def require_valid_structure(graph: Graph) -> None:
    """Require that `graph` has no structural error, such as an edge to a missing node."""
    for message in find_structure_errors(graph):
        require(False, message, graph)


def require_valid_graph(graph: Graph, framework: Framework, message: str) -> None:
    """Require that `graph` satisfies the hard constraints of `framework`."""
    errors = [violation.message for violation in validate_graph(graph, framework) if not violation.is_warning]
    require(not errors, f"{message}, but {'; '.join(errors)}", graph)


def require_token_anchors(graph: Graph, tokens: Sequence[Token], method_name: str) -> None:
    """Require that each anchor that `method_name` set is one of `tokens`, with the head token first."""
    token_anchors = {token.anchor for token in tokens}

    def has_token_anchors(node: Node) -> bool:
        return all(
            set(anchors) <= token_anchors and anchors[1:] == sorted(set(anchors[1:]) - set(anchors[:1]))
            for anchors in (node.anchors, *node.anchorings)
        )

    require(
        all(map(has_token_anchors, graph.nodes)),
        f"each anchor from `{method_name}` must be one token: the head token, then the others in text order",
        graph,
    )


def copy_graphs(graphs: Iterable[Graph]) -> list[Graph]:
    """Copy `graphs`, and require that one has nodes; a check would otherwise pass vacuously."""
    copies = [graph.copy() for graph in graphs]
    require(any(graph.nodes for graph in copies), "the check needs at least one graph with nodes")
    return copies


def encode_graphs(framework: Section | str, graphs: list[Graph]) -> tuple[list[Example], list[Sentence]]:
    """Return the training example of each graph, and its sentence after token splitting."""
    sentences = [build_sentence(graph, graph.language) for graph in graphs]
    examples = encode_corpus(Corpus(graphs, sentences), TaskConfig(framework, {}), ReaderConfig())
    return examples, [
        sentence._replace(tokens=list(example.tokens))
        for sentence, example in zip(sentences, examples, strict=True)
    ]
