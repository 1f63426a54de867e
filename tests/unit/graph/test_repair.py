"""Decoding turns any parser output into a valid graph."""

from collections import Counter
from random import Random

import pytest

import mrp_suite
from mrp_frameworks.amr.penman.writer import format_graph
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.algorithms import build_successor_map, find_reachable_nodes
from mrp_suite.graph.framework import find_framework
from mrp_suite.graph.repair import repair_graph, was_repaired
from mrp_suite.graph.transforms.placeholders import has_placeholder
from support.frameworks import FRAMEWORKS, build_example, get_validation_errors, load_sample_examples


def generate_parser_outputs(name, count):
    """Yield unconstrained random graphs that recombine the labels and properties of encoded graphs."""
    random, framework = Random(name), find_framework(name)
    encoded = [framework.encode(graph, tokens) for graph, tokens in load_sample_examples(name)]
    nodes = [node for graph in encoded for node in graph.nodes]
    edges = [edge for graph in encoded for edge in graph.edges]
    # Sample distinct values uniformly, so that rare ones co-occur.
    labels = [None, *dict.fromkeys(node.label for node in nodes)]
    properties = list(
        dict.fromkeys(pair for node in nodes for pair in zip(node.properties, node.values, strict=True))
    )
    edge_types = list(dict.fromkeys((edge.label, *edge.attributes) for edge in edges))
    edge_types += [(None,), ("A<turned>", "remote")]
    for graph_index in range(count):
        gold, tokens = random.choice(load_sample_examples(name))
        graph = Graph(str(graph_index), input=gold.input)
        ids = range(random.randrange(12))
        for node_id in ids:
            pairs = random.choices(properties, k=random.randrange(3)) if properties else []
            anchors = [token.anchor for token in random.choices(tokens, k=random.randrange(3))]
            label = random.choice([random.choice(labels), random.choice(nodes).label])
            names, values = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
            graph.nodes.append(Node(node_id, label, names, values, anchors=anchors))
        for label, *flags in random.choices(edge_types, k=random.randrange(2 * len(ids) + 1)):
            graph.edges.append(Edge(*random.choices(ids, k=2), label, None, flags, [True] * len(flags)))
        graph.tops = random.choices(ids, k=random.randrange(3)) if ids else []
        yield graph, tokens


@pytest.mark.slow
@pytest.mark.parametrize("name", FRAMEWORKS)
def test_random_output_decodes_to_a_valid_graph(name):
    framework = find_framework(name)
    for output, tokens in generate_parser_outputs(name, 600):
        graph = framework.decode(output, tokens)
        assert graph.nodes, output
        assert get_validation_errors(graph) == [], output
        texts = [text for node in graph.nodes for text in (node.label or "", *node.properties, *node.values)]
        texts += [edge.label or "" for edge in graph.edges]
        assert not [text for text in texts if has_placeholder(text) or "<" in text], output
        if framework.constraints.partitions_tokens:
            anchors = sorted(anchor for node in graph.nodes for anchor in node.anchors)
            assert anchors == [token.anchor for token in tokens]


def test_decoded_random_amr_is_rooted_and_serializes_losslessly():
    for output, tokens in generate_parser_outputs("amr", 300):
        graph, dropped_counts = find_framework("amr").decode(output, tokens), Counter()
        assert len(find_reachable_nodes(graph.tops[0], build_successor_map(graph.edges))) == len(graph.nodes)
        format_graph(graph, dropped_counts)
        assert not +dropped_counts


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_repair_does_not_modify_valid_graphs(name):
    framework = find_framework(name)
    for graph, tokens in load_sample_examples(name):
        encoded = framework.encode(graph, tokens)
        repair_graph(
            repaired := encoded.copy(),
            tokens,
            framework.encoded_constraints.get_hard_constraints(),
            framework.fallbacks,
        )
        assert repaired == encoded


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_empty_sentence_decodes_to_valid_empty_graph(name):
    graph = find_framework(name).decode(Graph("1", input=""), [])
    assert (graph.nodes, graph.framework, get_validation_errors(graph)) == ([], name, [])


def decode_tops_and_edges(name, *arguments, **options):
    graph = find_framework(name).decode(*build_example(name, *arguments, **options))
    return graph.tops, {(edge.source, edge.target, edge.label, *edge.attributes) for edge in graph.edges}


def test_uncovered_token_attaches_to_lowest_enclosing_unit():
    nodes = [(None, []), (None, []), (None, [0]), (None, [2]), (None, [3])]
    edges = [(0, 1, "A"), (1, 2, "E"), (1, 3, "C"), (0, 4, "P")]
    assert decode_tops_and_edges("ucca", "big , dogs bark .", nodes, edges) == (
        [0],
        {*edges, (1, 5, "U"), (0, 6, "U")},
    )


def test_second_parent_becomes_remote_and_only_parent_becomes_primary():
    nodes = [(None, []), (None, []), (None, [0]), (None, [1])]
    edges = [(0, 1, "H"), (0, 2, "A"), (1, 2, "A"), (1, 3, "P", "remote")]
    expected = {(0, 1, "H"), (0, 2, "A"), (1, 2, "A", "remote"), (1, 3, "P")}
    assert decode_tops_and_edges("ucca", "dogs bark", nodes, edges, tops=[]) == ([0], expected)


def test_disconnected_amr_component_attaches_to_nearest_node():
    nodes = [("see-01", [0]), ("dog", [2]), ("cat", [3])]
    assert decode_tops_and_edges("amr", "see the dog cat", nodes, [(0, 1, "ARG0")])[1] == {
        (0, 1, "ARG0"),
        (1, 2, "ARG1"),
    }


def test_eds_node_gets_fallback_label_and_neighbor_anchor():
    graph, tokens = build_example("eds", "Dogs", [(None, [0]), ("udef_q", []), ("lost", [])], [(1, 0, "BV")])
    nodes = find_framework("eds").decode(graph, tokens).nodes
    assert [(node.label, node.anchors) for node in nodes] == [
        ("_dog_n_unknown", [tokens[0].anchor]),
        ("udef_q", [tokens[0].anchor]),
    ]


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_valid_graphs_are_not_marked_as_repaired(name):
    framework = find_framework(name)
    decoded = [
        framework.decode(framework.encode(graph, tokens), tokens)
        for graph, tokens in load_sample_examples(name)
    ]
    assert not any(map(was_repaired, decoded))


@pytest.mark.parametrize("file_name", ["graphs.mrp", "graphs.amr"])
def test_repaired_flag_is_preserved_by_write_and_read(tmp_path, file_name):
    nodes = [("see-01", [0]), ("dog", [1])]
    outputs = [build_example("amr", "see dogs", nodes, edges) for edges in ([], [(0, 1, "ARG1")])]
    mrp_suite.write([find_framework("amr").decode(*output) for output in outputs], tmp_path / file_name)
    assert [was_repaired(graph) for graph in mrp_suite.read(tmp_path / file_name)] == [True, False]
