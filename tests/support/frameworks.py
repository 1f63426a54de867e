"""Example graphs and graph comparisons for the framework tests."""

from collections import defaultdict
from functools import cache
from importlib.resources import files
from pathlib import Path
from random import Random

from msgspec.structs import replace

from mrp_suite import config
from mrp_suite.formats import read
from mrp_suite.graph import Edge, Flavor, Graph, Node
from mrp_suite.graph.algorithms import find_cycle
from mrp_suite.graph.anchors import split_tokens_at_anchors
from mrp_suite.graph.framework import find_framework
from mrp_suite.graph.validation import find_constraint_violations, validate_graph
from mrp_suite.scoring import evaluate
from mrp_suite.scoring.tuples import extract_tuples
from mrp_suite.text.tokenizer import build_tokens_from_words, tokenize

FRAMEWORKS = ("amr", "drg", "eds", "ptg", "ucca")
FIXTURE_DIRECTORY = Path(__file__).parent / "framework_fixtures"


def prepare_examples(graphs):
    """Return (graph, tokens) pairs as training prepares them: anchored or aligned."""
    sentences = [
        split_tokens_at_anchors(
            tokenize(graph.input, graph.language or "eng"),
            [anchor for node in graph.nodes for anchor in node.anchors],
            graph.input,
        )
        for graph in graphs
    ]
    if graphs[0].flavor == Flavor.UNANCHORED:
        graphs = config.build("aligner", "combined").align(graphs, sentences)
    return list(zip(graphs, sentences, strict=True))


@cache
def load_sample_examples(framework_name):
    """Return the (graph, tokens) pairs of the bundled training sample."""
    return prepare_examples(list(read(files("mrp_suite.corpora") / "sample" / framework_name / "train.mrp")))


def build_example(framework_name, text, nodes, edges, tops=(0,)):
    """Return a graph and its tokens.

    A node is (label, token indices[, properties]), and an edge is (source, target, label, *flags).
    """
    text, tokens = build_tokens_from_words(text.split(), "eng")
    graph = Graph("1", find_framework(framework_name).flavor, framework_name, input=text, tops=list(tops))
    for node_id, (label, indices, *optional_fields) in enumerate(nodes):
        properties = optional_fields[0] if optional_fields else {}
        anchors = [tokens[index].anchor for index in indices]
        graph.nodes.append(Node(node_id, label, list(properties), list(properties.values()), anchors=anchors))
    for source, target, label, *flags in edges:
        graph.edges.append(Edge(source, target, label, attributes=flags, values=[True] * len(flags)))
    return graph, tokens


def get_validation_errors(graph):
    """Return the messages of the violations that are not warnings."""
    violations = validate_graph(graph, find_framework(graph.framework))
    return [violation.message for violation in violations if not violation.is_warning]


def strip_anchors(graph):
    """Return a copy of `graph` whose nodes have no anchors."""
    return replace(graph, nodes=[replace(node, anchors=[], anchorings=[]) for node in graph.nodes])


def strip_alignments(graph):
    """Return `graph` as it is scored: without anchors if its flavor is unanchored."""
    return strip_anchors(graph) if graph.flavor == Flavor.UNANCHORED else graph


def compute_fingerprint(graph):
    """Return a Weisfeiler-Lehman hash, which ignores ids and order but, unlike the metric, not case."""
    tuples = extract_tuples(strip_alignments(graph))
    colors = [(node.label, frozenset(map(str, node.values))) for node in graph.nodes]
    for _ in range(3):
        neighbor_hashes = defaultdict(list)
        for source, target, content in tuples:
            neighbor_hashes[source].append(hash(("to", colors[target], content)))
            neighbor_hashes[target].append(hash(("from", colors[source], content)))
        colors = [hash((color, *sorted(neighbor_hashes[index]))) for index, color in enumerate(colors)]
    return sorted(colors)


def simulate_parser_output(graph, random):
    """Return `graph` with only the fields that a parser predicts, with permuted ids and in random order."""

    def permute_items(items):
        return random.sample(items, len(items))

    ids = dict(zip((node.id for node in graph.nodes), permute_items(range(len(graph.nodes))), strict=True))
    nodes = []
    for node in permute_items(graph.nodes):
        pairs = permute_items(list(zip(node.properties, node.values, strict=True)))
        names, values = [name for name, _ in pairs], [value for _, value in pairs]
        nodes.append(Node(ids[node.id], node.label, names, values, anchors=node.anchors))
    edges = [
        Edge(ids[edge.source], ids[edge.target], edge.label, attributes=edge.attributes, values=edge.values)
        for edge in permute_items(graph.edges)
    ]
    return replace(graph, tops=[ids[top] for top in graph.tops], nodes=nodes, edges=edges)


def assert_round_trips(examples):
    """Assert that each encoded graph satisfies the parser contract and decodes to the original graph."""
    random, decoded_graphs = Random(0), []
    framework = find_framework(examples[0][0].framework)
    hard_constraints = framework.encoded_constraints.get_hard_constraints()
    examples = [(framework.apply_mrp_conventions(graph), tokens) for graph, tokens in examples]
    for graph, tokens in examples:
        original = graph.copy()
        encoded = framework.encode(graph, tokens)
        assert graph == original, graph.id
        assert not find_cycle(encoded.edges), graph.id
        assert not list(find_constraint_violations(encoded, hard_constraints)), graph.id
        for node in encoded.nodes:
            assert set(node.anchors) <= {token.anchor for token in tokens}, graph.id
            assert node.anchors[1:] == sorted(set(node.anchors[1:]) - set(node.anchors[:1])), graph.id
        decoded = framework.decode(simulate_parser_output(encoded, random), tokens)
        assert compute_fingerprint(decoded) == compute_fingerprint(graph), graph.id
        assert get_validation_errors(graph) == get_validation_errors(decoded) == [], graph.id
        decoded_graphs.append(strip_alignments(decoded))
    assert evaluate([strip_alignments(graph) for graph, _ in examples], decoded_graphs).f1 == 1
