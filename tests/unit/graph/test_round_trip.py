"""Encoded graphs satisfy the parser contract, and decoding inverts encoding."""

from random import Random

import pytest

from mrp_suite.formats import read
from support.frameworks import (
    FIXTURE_DIRECTORY,
    FRAMEWORKS,
    assert_round_trips,
    load_sample_examples,
    prepare_examples,
    strip_anchors,
)


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_sample_graphs_round_trip(name):
    assert_round_trips(load_sample_examples(name))


@pytest.mark.parametrize("file_name", ["ptg-multigraph.mrp", "amr-chinese.mrp"])
def test_fixture_graphs_round_trip(file_name):
    assert_round_trips(prepare_examples(list(read(FIXTURE_DIRECTORY / file_name))))


@pytest.mark.parametrize("name", ["amr", "drg"])
def test_round_trip_without_alignments_or_tokens(name):
    assert_round_trips([(strip_anchors(graph), tokens) for graph, tokens in load_sample_examples(name)])
    assert_round_trips([(strip_anchors(graph), []) for graph, _ in load_sample_examples(name)])


@pytest.mark.parametrize("name", ["amr", "drg"])
def test_round_trip_with_random_alignments(name):
    random, examples = Random(1), []
    for graph, tokens in load_sample_examples(name):
        anchors, graph = [token.anchor for token in tokens], graph.copy()
        for node in graph.nodes:
            node.anchors = random.choices(anchors, k=random.randrange(4))
            node.anchorings = [random.choices(anchors, k=random.randrange(3)) for _ in node.properties]
        examples.append((graph, tokens))
    assert_round_trips(examples)
