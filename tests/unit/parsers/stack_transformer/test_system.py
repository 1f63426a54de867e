"""The stack-Transformer's transition system and oracle."""

import random

import penman
import pytest

import mrp_suite
from mrp_parsers.stack_transformer.features import (
    ACTION_COLUMN_COUNT,
    BUCKET_COUNT,
    COUNT_COLUMN_COUNT,
    TOKEN_COLUMN_COUNT,
    extract_features,
)
from mrp_parsers.stack_transformer.oracle import iter_oracle_actions
from mrp_parsers.stack_transformer.system import StackTransformerSystem
from mrp_parsers.stack_transformer.vocabulary import Vocabulary
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.algorithms import find_connected_components
from mrp_suite.graph.constraints import Constraints
from mrp_suite.graph.framework import find_framework
from mrp_suite.graph.transforms.placeholders import Placeholders
from mrp_suite.inference.postprocessing import postprocess_graph
from mrp_suite.neural.parser import Example
from mrp_suite.text.tokenizer import build_tokens_from_words
from mrp_suite.transitions.replay import OracleError, replay_oracle
from mrp_suite.transitions.system import iter_set_bits
from support.parsers import compute_oracle_smatch, load_sample
from support.tiny_models import get_sample_path

AMR = find_framework("amr")


def build_example(text, nodes, edges, top=0, language="eng"):
    """Build an example from nodes of the form (label, token indices, *properties)."""
    text, tokens = build_tokens_from_words(text.split(), language)
    graph = Graph("a", input=text, tops=[top], edges=[Edge(*edge) for edge in edges])
    for node_id, (label, token_indices, *properties) in enumerate(nodes):
        names, values = [name for name, _ in properties], [value for _, value in properties]
        anchors = [tokens[index].anchor for index in token_indices]
        graph.nodes.append(Node(node_id, label, names, values, anchors=anchors))
    return Example(graph, tokens)


def build_system(*examples, constraints=AMR.encoded_constraints):
    return StackTransformerSystem(Vocabulary.from_examples(examples, count_lemmas=False).actions, constraints)


def check_oracle(example, constraints=AMR.encoded_constraints):
    """Assert that the oracle reconstructs the graph, and return its action names."""
    system = build_system(example, constraints=constraints)
    state = system.start(example.tokens)
    action_names = [system.describe(action) for _, action in replay_oracle(system, state, *example)]
    actual, expected = system.graph(state, example.tokens), example.graph.copy()
    actual.id, actual.input = expected.id, expected.input
    for graph in (actual, expected):
        Placeholders().decode(graph, example.tokens)
        for node in graph.nodes:
            node.anchors = []
    assert state.finished
    assert mrp_suite.evaluate([expected], [actual]).f1 == 1
    return " ".join(action_names)


def test_reentrancy_uses_swap():
    nodes = [("{lemma.lower}-01", [1]), ("{lemma.lower}", [0]), ("go-02", [3], ("polarity", "-"))]
    edges = [(0, 1, "ARG0"), (0, 2, "ARG1"), (2, 1, "ARG0")]
    assert check_oracle(build_example("boys want not go", nodes, edges)) == (
        "COPY_LEMMA SHIFT REDUCE COPY_SENSE01 LA(ARG0) SHIFT REDUCE REDUCE "
        'PRED(go-02) DEPENDENT(polarity, "-") RA(ARG1) SWAP LA(ARG0) REDUCE SHIFT REDUCE REDUCE CLOSE'
    )


@pytest.mark.parametrize(("text", "language"), [("New York", "eng"), ("Nueva York", "spa"), ("纽 约", "zho")])
def test_name_is_one_entity_in_any_language(text, language):
    example = build_example(text, [("city", [0, 1], ("<name>", "{forms/ }"))], [], language=language)
    assert check_oracle(example) == 'MERGE ENTITY(city :<name> "{forms/ }") SHIFT REDUCE CLOSE'


def test_nodes_of_one_token_form_entity_unless_inner_node_has_external_edge():
    nodes = [("person", [0]), ("{lemma.lower[:-2]}-01", [0]), ("math", [1])]
    actions = check_oracle(build_example("teacher", nodes[:2], [(1, 0, "ARG0")]))
    assert actions.startswith("ENTITY(person :ARG0-of ({lemma.lower[:-2]}-01)) SHIFT")
    actions = check_oracle(build_example("teacher math", nodes, [(1, 0, "ARG0"), (1, 2, "ARG1")]))
    assert actions.startswith("PRED({lemma.lower[:-2]}-01) SHIFT PRED(person) RA(ARG0) SHIFT")


def test_discontiguous_tokens_are_not_merged():
    nodes = [("{lemmas.lower/-}-07", [0, 2]), ("{lemma.lower}", [1])]
    example = build_example("turn it off", nodes, [(0, 1, "ARG1")])
    assert check_oracle(example).startswith("PRED(turn-off-07) SHIFT REDUCE COPY_LEMMA RA(ARG1)")


def test_unaligned_leaf_is_dependent_of_its_parent():
    example = build_example("please go", [("go-02", [1]), ("you", [])], [(0, 1, "ARG0")])
    assert check_oracle(example) == "REDUCE PRED(go-02) DEPENDENT(ARG0, you) SHIFT REDUCE CLOSE"


@pytest.mark.parametrize("seed", range(60))
def test_oracle_reconstructs_random_graph_with_random_alignment(seed):
    rng = random.Random(seed)
    labels, properties = [None, "x", "{lemma}", "{forms/ }"], [("p", 1), ("p", "1"), ("q", "{form}")]
    nodes = [
        (
            rng.choice(labels),
            rng.sample(range(4), rng.randrange(3)),
            *rng.sample(properties, rng.randrange(3)),
        )
        for _ in range(9)
    ]
    pairs = {tuple(rng.sample(range(9), 2)) for _ in range(rng.randrange(14))}
    edges = [(*pair, label) for pair in sorted(pairs) for label in rng.sample("AB", rng.choice([1, 1, 2]))]
    check_oracle(build_example("a b c d", nodes, edges, top=rng.randrange(9)), Constraints())


def test_oracle_rejects_multiple_tops():
    graph, tokens = build_example("a b", [("a", [0]), ("b", [1])], [])
    graph.tops = [0, 1]
    with pytest.raises(OracleError, match="2 tops"):
        list(iter_oracle_actions(graph, tokens))


def test_oracle_error_names_out_of_vocabulary_action():
    training_example, unseen_example = (build_example("a", [(label, [0])], []) for label in ("cat", "dog"))
    system = build_system(training_example)
    with pytest.raises(OracleError, match=r"PRED\(dog\)"):
        list(replay_oracle(system, system.start(unseen_example.tokens), *unseen_example))


def test_reduce_is_illegal_if_it_disconnects_graph():
    example = build_example("dogs bark", [("bark-01", [1]), ("dog", [0])], [(0, 1, "ARG0")])
    system = build_system(example)
    for legal, action in replay_oracle(system, system.start(example.tokens), *example):
        if system.describe(action) == "LA(ARG0)":
            legal_names = set(map(system.describe, iter_set_bits(legal)))
    assert legal_names == {"LA(ARG0)", "SHIFT"}


def test_random_legal_actions_yield_connected_amr(mrp, tmp_path):
    corpus, examples = load_sample("stack-transformer", "amr")
    system, rng, graphs = build_system(*examples), random.Random(0), []
    for sentence in corpus.sentences[:40]:
        state = system.start(sentence.tokens)
        while not state.finished:
            row, actions = extract_features(state).row, list(iter_set_bits(system.legal(state)))
            assert len(row) == TOKEN_COLUMN_COUNT + ACTION_COLUMN_COUNT + COUNT_COLUMN_COUNT
            assert min(row) >= 0 and max(row[-COUNT_COLUMN_COUNT:]) < BUCKET_COUNT
            system.apply(state, rng.choice(rng.choice([actions, actions[:2]])))
        graphs.append(postprocess_graph(AMR, system.graph(state, sentence.tokens), sentence))
    assert all(len(find_connected_components(graph)) == 1 for graph in graphs)
    for name in ("random.mrp", "random.amr"):
        mrp_suite.write(graphs, tmp_path / name)
    mrp("validate", tmp_path / "random.mrp")
    penman_graphs = penman.load(tmp_path / "random.amr")
    assert [len(graph.instances()) for graph in penman_graphs] == [len(graph.nodes) for graph in graphs]


def test_state_copy_is_independent():
    _, examples = load_sample("stack-transformer", "amr")
    system, example = build_system(*examples), max(examples, key=lambda example: len(example.graph.edges))
    state = system.start(example.tokens)
    snapshots = [(state.copy(), repr(state)) for _ in replay_oracle(system, state, *example)]
    assert all(repr(clone) == expected for clone, expected in snapshots)


def test_oracle_reconstructs_sample(mrp, tmp_path):
    assert compute_oracle_smatch(mrp, tmp_path, "stack-transformer/amr", get_sample_path("amr")) == 1
