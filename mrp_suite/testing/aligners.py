"""Contract checks for concept aligners, word aligners and projectors."""

from collections.abc import Iterable, Sequence

from mrp_suite import config
from mrp_suite.graph import Graph
from mrp_suite.testing.assertions import copy_graphs, require, require_token_anchors, require_valid_structure
from mrp_suite.text.aligner import Aligner
from mrp_suite.text.projector import ParallelExample, Projector
from mrp_suite.text.sentences import build_sentence
from mrp_suite.text.word_aligner import SentencePair, WordAligner


def check_aligner(section: config.Section | str, graphs: Iterable[Graph]) -> None:
    """Check that an aligner anchors nodes to tokens deterministically, and changes nothing else.

    Args:
        section: The aligner's registered name or config section.
        graphs: A few graphs with input text.
    """
    aligner: Aligner = config.build("aligner", section)
    require(aligner.align([], []) == [], "`align` must return an empty list for no graphs")
    gold_graphs = [*copy_graphs(graphs), Graph("no nodes", input="Hello"), Graph("no words", input="")]
    input_graphs = copy_graphs(gold_graphs)
    sentences = [build_sentence(graph, graph.language).tokens for graph in gold_graphs]
    aligned_graphs = aligner.align(input_graphs, sentences)
    require(input_graphs == gold_graphs, "`align` must not modify its input graphs")
    require(len(aligned_graphs) == len(gold_graphs), "`align` must return one graph for each input graph")
    require(aligner.align(input_graphs, sentences) == aligned_graphs, "`align` must be deterministic")
    require(
        any(node.anchors for graph in aligned_graphs for node in graph.nodes),
        "`align` must anchor at least one node",
    )
    for gold_graph, aligned_graph, tokens in zip(gold_graphs, aligned_graphs, sentences, strict=True):
        require_token_anchors(aligned_graph, tokens, "align")
        require(
            all(len(node.anchorings) in (0, len(node.properties)) for node in aligned_graph.nodes),
            "`anchorings` must be empty or have the length of `properties`",
            gold_graph,
        )
        # Not `clear_anchors`, which would hide a change to the anchors of edges.
        for node in (*gold_graph.nodes, *aligned_graph.nodes):
            node.anchors, node.anchorings = [], []
        require(aligned_graph == gold_graph, "only `anchors` and `anchorings` may change", gold_graph)


def check_word_aligner(section: config.Section | str, pairs: Sequence[SentencePair]) -> None:
    """Check that a word aligner returns sorted, in-range links and a score matrix, for empty sentences too.

    Args:
        section: The word aligner's registered name or config section.
        pairs: A few pairs of source words and target words.
    """
    require(pairs, "the check needs at least one pair")
    aligner: WordAligner = config.build("word_aligner", section)
    pairs = [*pairs, ([], pairs[0][1]), (pairs[0][0], []), ([], [])]
    alignments = aligner.align(pairs)
    require(len(alignments) == len(pairs), "`align` must return one alignment for each pair")
    require(any(links for links, _ in alignments), "`align` must return at least one link")
    for position, ((source, target), (links, scores)) in enumerate(zip(pairs, alignments, strict=True), 1):
        expected_shape = (len(source), len(target))
        require(
            scores.shape == expected_shape,
            f"pair {position}: `scores` must have the shape {expected_shape}, got {tuple(scores.shape)}",
        )
        require(links == sorted(set(links)), f"pair {position}: `links` must be sorted and distinct")
        require(
            all(0 <= i < len(source) and 0 <= j < len(target) for i, j in links),
            f"pair {position}: a word index in `links` is out of range",
        )


def check_projector(
    section: config.Section | str, graphs: Iterable[Graph], translations: Sequence[str], language: str
) -> None:
    """Check that a projector returns well-formed graphs that are anchored to the translations' tokens.

    Args:
        section: The projector's registered name or config section.
        graphs: A few graphs with input text.
        translations: The translation of each graph's text.
        language: The language of `translations`.
    """
    projector: Projector = config.build("projector", section)
    gold_graphs = copy_graphs(graphs)
    examples = [
        ParallelExample(
            graph.copy(),
            build_sentence(graph, graph.language).tokens,
            build_sentence(Graph(graph.id, input=text), language),
        )
        for graph, text in zip(gold_graphs, translations, strict=True)
    ]
    projected_graphs, coverage = projector.project(examples)
    require(
        [example.graph for example in examples] == gold_graphs, "`project` must not modify its input graphs"
    )
    require(len(projected_graphs) == len(gold_graphs), "`project` must return one graph for each example")
    require(
        all(0 <= fraction <= 1 for fraction in coverage.values()),
        f"the values of `coverage` must be in [0, 1], got {coverage}",
    )
    for graph, (_, _, translation) in zip(projected_graphs, examples, strict=True):
        require(
            (graph.input, graph.language) == (translation.text, language),
            "`input` and `language` must be those of the translation",
            graph,
        )
        require_token_anchors(graph, translation.tokens, "project")
        require_valid_structure(graph)
