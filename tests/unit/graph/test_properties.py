"""Invariants of formats and metrics, checked on seeded random graphs."""

from random import Random

import pytest
from msgspec.structs import replace

import mrp_suite
from mrp_suite import Anchor, Edge, Graph, Node
from mrp_suite.formats import ReadOptions
from mrp_suite.graph import Flavor
from mrp_suite.text.tokenizer import build_tokens_from_words
from support.frameworks import load_sample_examples, simulate_parser_output

WORDS = ("owl", "Straße", "北京", "it's", '"', "3/4", "a&b", "<x>", "(", "🦉", "e\u0301", "#", "_", "~1")
GRAPH_COUNT = 60


def generate_graph(random, graph_id, framework, get_label, is_tree=False):
    """Return a connected graph with one node per token, and few labels so that many nodes are equal."""
    text, tokens = build_tokens_from_words(random.choices(WORDS, k=random.randint(1, 9)), None)
    nodes = [Node(index, get_label(token), anchors=[token.anchor]) for index, token in enumerate(tokens)]
    order = random.sample(range(len(nodes)), len(nodes))
    pairs = {(random.choice(order[:index]), order[index]) for index in range(1, len(order))}
    if not is_tree and len(order) > 1:
        pairs |= {tuple(random.sample(order, 2)) for _ in range(random.randrange(4))}
    edges = [Edge(source, target, f"ARG{random.randrange(9)}") for source, target in sorted(pairs)]
    return Graph(str(graph_id), framework=framework, input=text, tops=order[:1], nodes=nodes, edges=edges)


def generate_mrp_graph(random, graph_id):
    graph = generate_graph(random, graph_id, "other", lambda _: random.choice(WORDS))
    for node in graph.nodes:
        node.properties = random.sample(WORDS, random.randrange(3))
        node.values = random.choices([*WORDS, True, 4], k=len(node.properties))
        node.anchors.append(Anchor(0, random.randint(0, len(graph.input))))
    return graph


def generate_amr_graph(random, graph_id):
    graph = generate_graph(random, graph_id, "amr", lambda _: random.choice(WORDS))
    nodes = [
        replace(node, anchors=[], properties=["op1"], values=[random.choice(WORDS)]) for node in graph.nodes
    ]
    return replace(graph, nodes=nodes)


def generate_eds_graph(random, graph_id):
    graph = generate_graph(
        random, graph_id, "eds", lambda _: random.choice(["_owl_n_1", "udef_q", "_see_v_1"])
    )
    for index, edge in enumerate(graph.edges):
        edge.label = f"ARG{index}"  # a node has each role once
    graph.nodes[0].properties, graph.nodes[0].values = ["CARG"], [random.choice(WORDS)]
    return graph


def generate_ucca_graph(random, graph_id):
    graph = generate_graph(random, graph_id, "ucca", lambda _: None, is_tree=True)
    unit_count = len(graph.nodes)
    graph.nodes += [Node(unit_count + node.id, anchors=node.anchors) for node in graph.nodes]
    for node in graph.nodes[:unit_count]:
        node.anchors = []
        graph.edges.append(Edge(node.id, unit_count + node.id, "C"))
    if unit_count > 1:
        source, target = random.sample(range(unit_count), 2)
        graph.edges.append(Edge(source, unit_count + target, "A", attributes=["remote"], values=[True]))
    return graph


def generate_bilexical_graph(random, graph_id, is_tree):
    graph = generate_graph(random, graph_id, None, lambda token: token.form, is_tree)
    return replace(graph, flavor=Flavor.BILEXICAL)


GRAPH_GENERATORS = {
    "mrp": generate_mrp_graph,
    "amr": generate_amr_graph,
    "eds": generate_eds_graph,
    "ucca": generate_ucca_graph,
    "conllu": lambda random, graph_id: generate_bilexical_graph(random, graph_id, is_tree=True),
    "sdp": lambda random, graph_id: generate_bilexical_graph(random, graph_id, is_tree=False),
}


@pytest.mark.parametrize("format", GRAPH_GENERATORS)
def test_read_write_format_round_trips(tmp_path, format):
    graphs = [GRAPH_GENERATORS[format](Random(seed), seed) for seed in range(GRAPH_COUNT)]
    mrp_suite.write(graphs, tmp_path / "graphs", format)
    options = ReadOptions({graph.id: graph.input for graph in graphs})
    for graph, restored in zip(graphs, mrp_suite.read(tmp_path / "graphs", format, options), strict=True):
        assert (restored.id, restored.input) == (graph.id, graph.input)
        assert mrp_suite.evaluate([replace(graph, framework=restored.framework)], [restored]).recall == 1, (
            graph
        )


@pytest.mark.parametrize(
    ("format", "metric"), [("mrp", "mrp"), ("amr", "mrp"), ("amr", "smatch"), ("ucca", "mrp")]
)
def test_score_of_random_graph_is_invariant_to_node_ids(format, metric):
    graphs = [GRAPH_GENERATORS[format](Random(seed), seed) for seed in range(GRAPH_COUNT)]
    random = Random(0)
    assert (
        mrp_suite.evaluate(graphs, [simulate_parser_output(graph, random) for graph in graphs], metric).f1
        == 1
    )


@pytest.mark.parametrize("framework", ["drg", "eds", "ptg"])
def test_score_of_sample_graph_is_invariant_to_node_ids(framework):
    graphs, random = [graph for graph, _ in load_sample_examples(framework)], Random(0)
    permuted_graphs = [simulate_parser_output(graph, random) for graph in graphs]
    assert (
        mrp_suite.evaluate(
            permuted_graphs, [simulate_parser_output(graph, random) for graph in permuted_graphs]
        ).f1
        == 1
    )
