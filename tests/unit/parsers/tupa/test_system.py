"""TUPA's transition system and oracle."""

import random
from pathlib import Path

import pytest

import mrp_suite
from mrp_parsers.common.labels import LabelVocabulary
from mrp_parsers.tupa.features import COLUMNS, extract_features
from mrp_parsers.tupa.state import NO_GAP, PASS_GAP, SOURCE_GAP
from mrp_parsers.tupa.system import TupaSystem
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.constraints import Constraints
from mrp_suite.graph.framework import find_framework
from mrp_suite.inference.postprocessing import postprocess_graph
from mrp_suite.text.tokenizer import build_tokens_from_words
from mrp_suite.transitions.replay import OracleError, replay_oracle
from mrp_suite.transitions.system import iter_set_bits
from support.parsers import FRAMEWORKS, compute_oracle_f1, load_sample
from support.tiny_models import get_sample_path


def build_sample_system(framework):
    """Return a system for the framework's sample, the sample corpus and its examples."""
    corpus, examples = load_sample("tupa", framework)
    vocabulary = LabelVocabulary.from_graphs(graph for graph, _ in examples)
    return TupaSystem(vocabulary, find_framework(framework).encoded_constraints), corpus, examples


def run_oracle(graph, tokens, constraints):
    """Return a system for `graph`, and the final state of its oracle."""
    system = TupaSystem(LabelVocabulary.from_graphs([graph]), constraints)
    state = system.start(tokens)
    list(replay_oracle(system, state, graph, tokens))
    return system, state


def test_oracle_sequences_match_golden_file():
    system, _, examples = build_sample_system("ucca")
    lines = []
    for graph, tokens in examples:
        steps = replay_oracle(system, system.start(tokens), graph, tokens)
        action_names = [system.describe(action) for _, action in steps]
        if "SWAP" in action_names:
            lines.append(f"{graph.input}\t{' '.join(action_names)}")
    assert lines == (Path(__file__).parent / "ucca-oracle.txt").read_text().splitlines()


def test_discontinuous_unit_has_expected_head_height_and_gap_type():
    _, tokens = build_tokens_from_words(["gave", "it", "up"], "eng")
    nodes = [
        Node(0),
        Node(1),
        Node(2, anchors=[tokens[0].anchor, tokens[2].anchor]),
        Node(3, anchors=[tokens[1].anchor]),
    ]
    graph = Graph("a", tops=[0], nodes=nodes, edges=[Edge(0, 1, "P"), Edge(1, 2, "C"), Edge(0, 3, "A")])
    _, state = run_oracle(graph, tokens, find_framework("ucca").encoded_constraints)
    by_height = {item.height: item for item in state.items[4:] if item.first_terminal == 1}
    assert [by_height[height].gap_type for height in (1, 2, 3)] == [SOURCE_GAP, PASS_GAP, NO_GAP]
    assert [by_height[height].head_terminal for height in (1, 2, 3)] == [1, 1, 2]  # A sorts before P


@pytest.mark.parametrize("seed", range(30))
def test_oracle_reconstructs_random_dag(seed):
    rng = random.Random(seed)
    text, tokens = build_tokens_from_words(list("abcdef"), None)
    nodes = [
        Node(node_id, rng.choice([None, "x", "y"]), *rng.choice([([], []), (["p", "q"], [1, "1"])]))
        for node_id in range(9)
    ]
    for node in [nodes[-1], *rng.sample(nodes, 5)]:
        head_token, *other_tokens = rng.sample(tokens, rng.randint(1, 3))
        node.anchors = [head_token.anchor, *sorted(token.anchor for token in other_tokens)]
    pairs = {(rng.randrange(target), target) for target in range(1, 9) for _ in range(2)}
    edges = [
        Edge(*pair, label, None, *rng.choice([([], []), (["m"], [True])]))
        for pair in pairs
        for label in rng.sample("AB", rng.randint(1, 2))
    ]
    graph = Graph("a", input=text, tops=rng.sample(range(9), 2), nodes=nodes, edges=edges)
    system, state = run_oracle(graph, tokens, Constraints())
    reconstructed = system.graph(state, tokens)
    reconstructed.id, reconstructed.input = "a", text
    assert mrp_suite.evaluate([graph], [reconstructed]).f1 == 1


def test_oracle_rejects_unanchored_component():
    _, tokens = build_tokens_from_words(["a"], None)
    graph = Graph("a", nodes=[Node(0, anchors=[tokens[0].anchor]), Node(1, "isolated")])
    with pytest.raises(OracleError, match="cannot be reached"):
        run_oracle(graph, tokens, Constraints())


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_random_legal_actions_yield_valid_graphs(mrp, tmp_path, framework):
    system, corpus, _ = build_sample_system(framework)
    rng = random.Random(0)
    graphs = []
    for sentence in corpus.sentences[:15]:
        state = system.start(sentence.tokens)
        while not state.finished:
            assert len(extract_features(state)) == len(COLUMNS)
            actions = list(iter_set_bits(system.legal(state)))
            system.apply(state, rng.choice(rng.choice([actions, actions[:3]])))
        graphs.append(
            postprocess_graph(find_framework(framework), system.graph(state, sentence.tokens), sentence)
        )
    assert all(graph.nodes for graph in graphs)
    mrp_suite.write(graphs, tmp_path / "random.mrp")
    mrp("validate", tmp_path / "random.mrp")


def test_state_copy_is_independent():
    system, _, [(graph, tokens), *_] = build_sample_system("ucca")
    state = system.start(tokens)
    snapshots = [(state.copy(), extract_features(state)) for _ in replay_oracle(system, state, graph, tokens)]
    assert all(extract_features(clone) == expected for clone, expected in snapshots)


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_oracle_reconstructs_sample(mrp, tmp_path, framework):
    assert compute_oracle_f1(mrp, tmp_path, f"tupa/{framework}", get_sample_path(framework)) == 1
