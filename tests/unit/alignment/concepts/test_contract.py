"""The guarantees that every built-in concept aligner gives for any graph."""

import random

import pytest

from mrp_suite import config
from mrp_suite.errors import ConfigError
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.text.tokenizer import build_tokens_from_words, tokenize
from support.alignment import align_graphs, read_sample

pytestmark = pytest.mark.parametrize("aligner", ["rules", "em", "combined"])

LABELS = [None, "", "-", '""', "name", "person", "you", "ever", "most", "cat", "look-up-05", "date-entity"]
LABELS += ["time.n.08", '"now"', '"?"', "Time", "Name", "Of", "male.n.02", "see.v.01", "3", "3:00", "猫"]
ROLES = [None, "in", "name", "ARG0", "polarity", "NEGATION", "PRESUPPOSITION"]
WORDS = ["cat", "cats", "looked", "up", "not", "is", "'s", "in", "-", "...", "3", "three", "猫", "\u200b"]


def assert_aligned(graph, tokens):
    spans = {token.anchor for token in tokens}
    for node in graph.nodes:
        assert node.anchors
        assert len(node.anchorings) == len(node.properties)
        for anchors in (node.anchors, *node.anchorings):
            assert set(anchors) <= spans
            assert len(set(anchors)) == len(anchors)
            assert anchors[1:] == sorted(anchors[1:])


@pytest.mark.parametrize("framework", ["amr", "drg", "eds"])
def test_every_node_is_aligned_and_input_is_not_modified(aligner, framework):
    graphs = read_sample(framework)
    aligned = align_graphs(graphs, aligner)
    assert graphs == read_sample(framework)
    assert aligned == align_graphs(graphs, aligner)
    for graph, original in zip(aligned, graphs, strict=True):
        assert_aligned(graph, tokenize(graph.input, graph.language))
        assert graph.edges == original.edges


@pytest.mark.slow
def test_random_cyclic_and_disconnected_graphs_are_aligned(aligner):
    rng = random.Random(0)
    graphs, sentences = [], []
    for graph_index in range(600):
        text, tokens = build_tokens_from_words(rng.choices(WORDS, k=rng.randint(1, 7)), None)
        node_count = rng.randint(1, 8)
        nodes = [Node(10 * index, rng.choice(LABELS)) for index in range(node_count)]
        for node in rng.sample(nodes, node_count // 3):
            node.properties, node.values = [rng.choice(["op1", "polarity"])], [rng.choice(["-", 3, ""])]
        edges = [
            Edge(
                rng.choice(nodes).id,
                rng.choice(nodes).id,
                rng.choice(ROLES),
                rng.choice([None, "ARG0"]),
            )
            for _ in range(rng.randint(0, 12))
        ]
        framework = rng.choice(["amr", "drg", None])
        graphs.append(Graph(str(graph_index), framework=framework, input=text, nodes=nodes, edges=edges))
        sentences.append(tokens)
    for graph, tokens in zip(
        config.build("aligner", aligner).align(graphs, sentences), sentences, strict=True
    ):
        assert_aligned(graph, tokens)


def test_empty_corpus_graph_and_sentence_are_unchanged(aligner):
    assert align_graphs([], aligner) == []
    for graph in (
        Graph("1", input="Hello"),
        Graph("2", framework="drg", input="", nodes=[Node(0, "cat.n.01")]),
    ):
        assert align_graphs([graph], aligner) == [graph]


def test_invalid_settings_are_rejected(aligner):
    with pytest.raises(ConfigError, match="iterations"):
        config.build("aligner", {"type": aligner, "iterations": 0})
