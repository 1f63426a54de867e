"""HIT-SCIR's transition systems and oracles."""

import random
from pathlib import Path

import pytest

import mrp_suite
from mrp_parsers.common.labels import LabelVocabulary
from mrp_parsers.hit_scir.parser import TRANSITION_SYSTEMS
from mrp_parsers.hit_scir.system import ITEM_SLOT_COUNT, STATE_FEATURE_COUNT
from mrp_suite.errors import ConfigError
from mrp_suite.graph import Anchor, Edge, Graph, Node
from mrp_suite.graph.algorithms import find_cycle
from mrp_suite.graph.framework import find_framework
from mrp_suite.inference.postprocessing import postprocess_graph
from mrp_suite.text.tokenizer import build_tokens_from_words
from mrp_suite.transitions.replay import OracleError, replay_oracle
from mrp_suite.transitions.system import iter_set_bits
from support.parsers import find_validation_errors, load_sample


def build_system(framework, graphs):
    constraints = find_framework(framework).encoded_constraints
    return TRANSITION_SYSTEMS[framework](LabelVocabulary.from_graphs(graphs), constraints)


def run_oracle(framework, graph, tokens):
    """Return the reconstructed graph and the names of the oracle's actions."""
    system = build_system(framework, [graph])
    state = system.start(tokens)
    action_names = [system.describe(action) for _, action in replay_oracle(system, state, graph, tokens)]
    reconstructed = system.graph(state, tokens)
    reconstructed.id, reconstructed.input = graph.id, graph.input
    return reconstructed, action_names


@pytest.mark.parametrize("framework", TRANSITION_SYSTEMS)
def test_oracle_sequences_match_golden_file(framework):
    _, examples = load_sample("hit-scir", framework)
    sequences = [(graph.input, run_oracle(framework, graph, tokens)[1]) for graph, tokens in examples]
    lines = [f"{text}\t{' '.join(actions)}" for text, actions in sequences if {"SWAP", "PASS"} & {*actions}]
    assert lines == (Path(__file__).parent / f"{framework}-oracle.txt").read_text().splitlines()


@pytest.mark.parametrize("seed", range(40))
def test_ucca_oracle_reconstructs_random_tree_with_remote_edges(seed):
    rng = random.Random(seed)
    text, tokens = build_tokens_from_words(list("abcdefghijkl"), None)
    nodes = list(map(Node, range(9)))
    for index, token in enumerate(rng.sample(tokens, len(tokens))):
        nodes[index if index < len(nodes) else rng.randrange(len(nodes))].anchors.append(token.anchor)
    roots, edges = list(range(len(nodes))), []
    while len(roots) > 1:
        rng.shuffle(roots)
        if rng.random() < 0.8:
            roots.insert(0, len(nodes))
            nodes.append(Node(len(nodes)))
        for _ in range(min(rng.randint(1, 3), len(roots) - 1)):
            child = roots.pop()
            edges += [Edge(roots[0], child, label) for label in rng.sample("APC", rng.choice([1, 1, 2]))]
    for _ in range(4):
        remote_edge = Edge(*rng.sample(range(len(nodes)), 2), "A", attributes=["remote"], values=[True])
        existing_pairs = {(edge.source, edge.target) for edge in edges}
        is_new = (remote_edge.source, remote_edge.target) not in existing_pairs
        if is_new and not find_cycle([*edges, remote_edge]):
            edges.append(remote_edge)
    graph = Graph("a", input=text, tops=roots, nodes=nodes, edges=edges)
    assert mrp_suite.evaluate([graph], [run_oracle("ucca", graph, tokens)[0]]).f1 == 1


@pytest.mark.parametrize("seed", range(20))
def test_eds_oracle_reconstructs_random_dag_over_nested_spans(seed):
    rng = random.Random(seed)
    text, tokens = build_tokens_from_words(list("abcdef"), None)
    spans = [(0, 5), (0, 2), (1, 2), (3, 5), (3, 4), *((index, index) for index in range(6))]
    nodes = []
    for node_id, span in enumerate(rng.choices(spans, k=10)):
        names, values = rng.choice([([], []), (["p", "q"], [1, "1"]), (["p", "p"], ["x", "y"])])
        anchors = sorted({tokens[index].anchor for index in span})
        nodes.append(Node(node_id, rng.choice("xyz"), names, values, anchors=anchors))
    pairs = sorted({(rng.randrange(target), target) for target in range(1, 10) for _ in range(2)})
    edges = [Edge(*pair, label) for pair in pairs for label in rng.sample(["ARG1", "BV"], rng.randint(1, 2))]
    graph = Graph("a", input=text, tops=rng.sample(range(10), 2), nodes=nodes, edges=edges)
    assert mrp_suite.evaluate([graph], [run_oracle("eds", graph, tokens)[0]]).f1 == 1


def test_partial_token_anchor_expands_to_whole_token():
    text, tokens = build_tokens_from_words(["x-Year-to-date", "3 1/2"], "eng")
    nodes = [Node(0, "compound", anchors=[Anchor(2, 16)]), Node(1, "fraction", anchors=[Anchor(17, 20)])]
    graph, _ = run_oracle("eds", Graph("a", input=text, nodes=nodes), tokens)
    assert [node.anchors for node in graph.nodes] == [[Anchor(0, 14), Anchor(15, 20)], [Anchor(15, 20)]]


def test_crossing_span_extends_to_end_of_later_span():
    _, tokens = build_tokens_from_words(list("abc"), None)
    a, b, c = (token.anchor for token in tokens)
    nodes = [Node(0, "x", anchors=[a, b]), Node(1, "y", anchors=[b, c])]
    graph, _ = run_oracle("eds", Graph("a", nodes=nodes), tokens)
    assert [node.anchors for node in graph.nodes] == [[a, c], [b, c]]


def test_only_oracle_may_exceed_unary_chain_limit():
    _, tokens = build_tokens_from_words(["Go"], "eng")
    nodes = [*map(Node, range(4)), Node(4, anchors=[tokens[0].anchor])]
    graph = Graph("a", tops=[0], nodes=nodes, edges=[Edge(source, source + 1, "C") for source in range(4)])
    system = build_system("ucca", [graph])
    state = system.start(tokens)
    steps = replay_oracle(system, state, graph, tokens)
    legal = [system.legal(state) >> action & 1 for _, action in steps if system.describe(action) == "NODE(C)"]
    assert legal == [1, 1, 1, 0]


def test_oracle_omits_implicit_unit():
    _, tokens = build_tokens_from_words(["Go"], "eng")
    nodes = [Node(0), Node(1, anchors=[tokens[0].anchor]), Node(2, properties=["implicit"], values=[True])]
    graph = Graph("a", tops=[0], nodes=nodes, edges=[Edge(0, 1, "P"), Edge(0, 2, "A")])
    assert [edge.label for edge in run_oracle("ucca", graph, tokens)[0].edges] == ["P"]


@pytest.mark.parametrize(
    ("framework", "token_indices", "pairs", "message"),
    [
        ("ucca", [None, 0, 0], [(0, 1), (0, 2)], "share a token"),
        ("ucca", [None, None, 0], [(0, 2), (1, 2)], "two primary parents"),
        ("eds", [0, None], [(0, 1)], "node 1 has no tokens"),
    ],
)
def test_oracle_rejects_unreachable_graph(framework, token_indices, pairs, message):
    _, tokens = build_tokens_from_words(["a"], None)
    nodes = [
        Node(node_id, "x", anchors=[] if index is None else [tokens[index].anchor])
        for node_id, index in enumerate(token_indices)
    ]
    with pytest.raises(OracleError, match=message):
        run_oracle(framework, Graph("a", nodes=nodes, edges=[Edge(*pair, "A") for pair in pairs]), tokens)


@pytest.mark.parametrize("name", TRANSITION_SYSTEMS)
def test_system_rejects_incompatible_framework(name):
    with pytest.raises(ConfigError, match=f"'{name}' requires a framework"):
        TRANSITION_SYSTEMS[name](LabelVocabulary.from_graphs([]), find_framework("drg").encoded_constraints)


@pytest.mark.parametrize("name", TRANSITION_SYSTEMS)
@pytest.mark.parametrize("preferred_actions", [slice(None), slice(3), slice(-1, None), slice(1, 3)])
def test_random_legal_actions_yield_valid_graphs(name, preferred_actions):
    corpus, examples = load_sample("hit-scir", name)
    system, framework = build_system(name, [graph for graph, _ in examples]), find_framework(name)
    rng = random.Random(0)
    for sentence in corpus.sentences[:12]:
        state = system.start(sentence.tokens)
        while not state.finished:
            item_ids, features = system.extract_features(state)
            assert (len(item_ids), len(features)) == (ITEM_SLOT_COUNT, STATE_FEATURE_COUNT)
            assert min(features) >= 0
            actions = list(iter_set_bits(system.legal(state)))
            assert set(actions) <= set(system.actions.ranges[state.classifier_type])
            system.apply(state, rng.choice(actions[preferred_actions] or actions))
        graph = postprocess_graph(framework, system.graph(state, sentence.tokens), sentence)
        assert find_validation_errors(graph, framework) == []


@pytest.mark.parametrize("framework", TRANSITION_SYSTEMS)
def test_state_copy_is_independent(framework):
    _, examples = load_sample("hit-scir", framework)
    graph, tokens = max(examples, key=lambda example: len(example.graph.edges))
    system = build_system(framework, [graph])
    state = system.start(tokens)

    def take_snapshot(state):
        return system.extract_features(state), system.legal(state), state.items[:], state.history.entries[:]

    snapshots = [(state.copy(), take_snapshot(state)) for _ in replay_oracle(system, state, graph, tokens)]
    assert all(take_snapshot(clone) == expected for clone, expected in snapshots)
