"""The graph-based parser on random word vectors."""

import pytest
import torch
from msgspec.structs import replace

import mrp_suite
from mrp_parsers.graph_based.assignment import assign_nodes_to_tokens
from mrp_parsers.graph_based.vocabulary import EDGE_COUNTS
from mrp_suite.config.loading import load_config
from mrp_suite.errors import ConfigError
from mrp_suite.inference.postprocessing import postprocess_graph
from mrp_suite.neural.model import Task, build_vocabulary
from mrp_suite.neural.parser import Example
from mrp_suite.training.oracle import reconstruct_file
from support.parsers import FRAMEWORKS, find_validation_errors, get_max_length, load_sample
from support.tiny_models import TINY_GRAPH_BASED_CONFIG, get_sample_path

INPUT_SIZE = 24


def load_task_config(framework):
    overrides = {f"model.tasks.{framework}.parser": TINY_GRAPH_BASED_CONFIG}
    return load_config(f"graph-based/{framework}", overrides).model.tasks[framework]


def build_untrained_task(framework):
    """Return a task, the sample corpus, its examples and random word vectors for them."""
    task_config, (corpus, examples) = load_task_config(framework), load_sample("graph-based", framework)
    torch.manual_seed(0)
    task = Task.build(framework, task_config, build_vocabulary(task_config, examples), INPUT_SIZE)
    return task, corpus, examples, torch.randn(len(examples), get_max_length(examples), INPUT_SIZE)


@torch.no_grad()
def predict_graphs(task, sentences, vectors):
    vectors = vectors[:, : get_max_length(sentences)]
    graphs = task.parser.eval().decode(vectors, [sentence.tokens for sentence in sentences], 1)
    return [postprocess_graph(task.framework, *pair) for pair in zip(graphs, sentences, strict=True)]


def fit_batch(task, examples, vectors):
    batch = list(map(task.parser.prepare, examples))
    optimizer = torch.optim.Adam(task.parser.parameters(), 0.02, fused=True)
    for _ in range(70):
        task.parser.eval().loss(vectors, batch).backward()
        optimizer.step()
        optimizer.zero_grad()


def test_unit_is_assigned_to_head_token_and_top_to_root_position():
    _, [(graph, tokens), *_] = load_sample("graph-based", "ucca")
    assert graph.input == "The kettle boiled."
    nodes = assign_nodes_to_tokens(graph, tokens, load_task_config("ucca").parser["head_labels"])
    assert [
        (node.token_position, node.node_class.is_anchored, node.node_class.role) for node in nodes[:6]
    ] == [
        (0, False, None),
        (1, True, "F"),
        (2, True, "C"),
        (2, False, "A"),
        (3, True, "P"),
        (3, False, "H"),
    ]


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_graph_indexing_is_lossless(framework):
    path = get_sample_path(framework)
    reconstructed = reconstruct_file(str(path), load_config(f"graph-based/{framework}"), None)
    assert mrp_suite.evaluate(mrp_suite.read(path), reconstructed).f1 == 1


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_untrained_parser_predicts_valid_graphs_independent_of_batch(framework):
    task, corpus, _, vectors = build_untrained_task(framework)
    graphs = predict_graphs(task, corpus.sentences, vectors)
    assert not [error for graph in graphs for error in find_validation_errors(graph, task.framework)]
    assert graphs[1:2] == predict_graphs(task, corpus.sentences[1:2], vectors[1:2])


@pytest.mark.slow
@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_parser_overfits_one_batch(framework):
    task, corpus, examples, vectors = build_untrained_task(framework)
    batch = slice(0, 14)
    vectors = vectors[batch, : get_max_length(examples[batch])]
    fit_batch(task, examples[batch], vectors)
    predicted = predict_graphs(task, corpus.sentences[batch], vectors)
    # F1 stays below 1 because the lemma prior is leave-one-out in training only.
    assert mrp_suite.evaluate(corpus.graphs[batch], predicted).f1 > 0.94


@pytest.mark.slow
def test_predictions_follow_conventions_of_unmarked_graphs():
    task_config, (corpus, examples) = load_task_config("ucca"), load_sample("graph-based", "ucca")
    task_config = replace(task_config, parser={**task_config.parser, "other_conventions": "release 1"})
    unmarked = examples[:6]
    marked = [
        Example(replace(graph.copy(), provenance="Bank, release 1"), tokens) for graph, tokens in unmarked
    ]
    for edge in (edge for graph, _ in marked for edge in graph.edges if edge.label == "A"):
        edge.label = "D"
    with pytest.raises(ConfigError, match="every training graph"):
        build_vocabulary(task_config, marked)
    mixed = unmarked + 2 * marked
    torch.manual_seed(0)
    task = Task.build("ucca", task_config, build_vocabulary(task_config, mixed), INPUT_SIZE)
    vectors = torch.randn(len(unmarked), get_max_length(unmarked), INPUT_SIZE)
    fit_batch(task, mixed, vectors.repeat(3, 1, 1))
    assert (
        mrp_suite.evaluate(corpus.graphs[:6], predict_graphs(task, corpus.sentences[:6], vectors)).f1 > 0.97
    )


def test_edge_lemma_counts_contain_verb_roles():
    _, examples = load_sample("graph-based", "drg")
    roles = build_vocabulary(load_task_config("drg"), examples)["lemma_counts"][EDGE_COUNTS]["boil"]
    assert set(roles) == {str(((label, ()),)) for label in (":Patient", ":Time")}


def test_batch_without_edges_has_positive_loss():
    task, _, [(graph, tokens), *_], vectors = build_untrained_task("amr")
    top_only = replace(graph, nodes=[node for node in graph.nodes if node.id in graph.tops], edges=[])
    assert task.parser.loss(vectors[:1, : len(tokens)], [task.parser.prepare(Example(top_only, tokens))]) > 0
