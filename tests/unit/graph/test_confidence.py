"""The propagation of confidence through the frameworks' transforms and repair."""

import pytest

from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.confidence import get_confidence, set_confidence, set_property_confidence
from mrp_suite.graph.framework import find_framework
from mrp_suite.inference.postprocessing import postprocess_graph
from mrp_suite.text.sentences import Sentence
from mrp_suite.text.tokenizer import build_tokens_from_words

TEXT, TOKENS = build_tokens_from_words(["Mia", "sleeps"], None)


def build_node(node_id, label, probability, properties=()):
    node = Node(node_id, label, anchors=[TOKENS[node_id % 2].anchor])
    set_confidence(node, probability)
    for name, value, property_probability in properties:
        node.properties.append(name)
        node.values.append(value)
        set_property_confidence(node, name, property_probability)
    return node


def build_edge(source, target, label, probability):
    return Edge(source, target, label, extra={"confidence": probability})


def decode_graph(framework, nodes, edges, top=0):
    encoded_graph, sentence = (
        Graph("", tops=[top], nodes=nodes, edges=edges),
        Sentence("1", "eng", TEXT, TOKENS),
    )
    return postprocess_graph(find_framework(framework), encoded_graph, sentence, confidence=True)


def index_by_label(elements):
    return {element.label: get_confidence(element) for element in elements}


def test_restored_quantifier_has_the_probability_of_its_property():
    properties = [("<quantifier>", "proper_q", 0.5), ("CARG", "Mia", 0.25)]
    graph = decode_graph("eds", [build_node(0, "named", 0.8, properties)], [])
    assert index_by_label(graph.nodes) == {"named": 0.2, "proper_q": 0.4}
    assert index_by_label(graph.edges) == {"BV": 0.4}
    assert get_confidence(graph) == pytest.approx(1 / 3, abs=1e-4)


def test_restored_role_node_has_the_probability_of_its_edge():
    nodes = [build_node(0, "female.n.02", 0.9), build_node(1, "sleep.v.01", 0.8), build_node(2, None, 1.0)]
    graph = decode_graph("drg", nodes, [build_edge(2, 1, "in", 0.7), build_edge(1, 0, ":Agent", 0.6)], top=2)
    assert index_by_label(graph.nodes)["Agent"] == 0.6
    assert [get_confidence(edge) for edge in graph.edges if edge.label is None] == [0.6, 0.6]
    assert sorted(get_confidence(edge) for edge in graph.edges if edge.label == "in") == [0.6, 0.7]


def test_constant_node_passes_its_probability_to_its_parent():
    nodes = [build_node(0, "sleep-01", 0.8), build_node(1, "<constant>-", 0.9)]
    graph = decode_graph("amr", nodes, [build_edge(0, 1, "polarity", 0.4)])
    assert index_by_label(graph.nodes) == {"sleep-01": 0.4}


def test_edge_added_by_repair_has_zero_confidence():
    graph = decode_graph("amr", [build_node(0, "person", 0.8), build_node(1, "sleep-01", 0.9)], [])
    assert list(map(get_confidence, graph.edges)) == [0]
