"""`decode_with_confidence` of every built-in parser, on random word vectors."""

import pytest
import torch

from mrp_suite.config.loading import load_config
from mrp_suite.graph.confidence import get_confidence
from mrp_suite.inference.postprocessing import postprocess_graph
from mrp_suite.neural.model import Task, build_vocabulary
from support.parsers import FRAMEWORKS, TINY_STACK_TRANSFORMER_SETTINGS, get_max_length, load_sample
from support.tiny_models import TINY_GRAPH_BASED_CONFIG, TINY_TUPA_CONFIG

PARSER_CONFIGS = {
    "graph-based": TINY_GRAPH_BASED_CONFIG,
    "tupa": TINY_TUPA_CONFIG,
    "stack-transformer": {"type": "stack-transformer", **TINY_STACK_TRANSFORMER_SETTINGS},
}
TRANSITION_CASES = [
    *(("tupa", framework) for framework in ("ucca", "eds", "amr")),
    ("hit-scir", "ucca"),
    ("hit-scir", "eds"),
    ("stack-transformer", "amr"),
]
INPUT_SIZE = 8


def build_task(parser_name, framework):
    section = PARSER_CONFIGS.get(parser_name)
    overrides = {f"model.tasks.{framework}.parser": section} if section else {}
    task_config = load_config(f"{parser_name}/{framework}", overrides).model.tasks[framework]
    corpus, examples = load_sample(parser_name, framework)
    torch.manual_seed(0)
    task = Task.build(framework, task_config, build_vocabulary(task_config, examples), INPUT_SIZE)
    task.parser.eval()
    return task, corpus.sentences, examples


@pytest.mark.parametrize(
    ("parser_name", "framework"), [*(("graph-based", name) for name in FRAMEWORKS), *TRANSITION_CASES]
)
@torch.no_grad()
def test_confidence_covers_all_elements_and_changes_nothing_else(parser_name, framework):
    task, sentences, _ = build_task(parser_name, framework)
    sentences = sorted(sentences, key=lambda sentence: len(sentence.tokens))[:2]
    vectors = torch.randn(2, get_max_length(sentences), INPUT_SIZE)
    arguments = vectors, [sentence.tokens for sentence in sentences], 2
    plain_graphs, graphs = task.parser.decode(*arguments), task.parser.decode_with_confidence(*arguments)
    for sentence, plain_graph, encoded_graph in zip(sentences, plain_graphs, graphs, strict=True):
        assert all(0 <= get_confidence(item) <= 1 for item in (*encoded_graph.nodes, *encoded_graph.edges))
        graph = postprocess_graph(task.framework, encoded_graph, sentence, confidence=True)
        assert 0 <= graph.extra.pop("confidence") < 1
        graph.extra = graph.extra or None
        for element in (*graph.nodes, *graph.edges):
            assert list(element.extra) == ["confidence"]
            assert 0 <= get_confidence(element) <= 1
            element.extra = None
        assert graph == postprocess_graph(task.framework, plain_graph, sentence)


@pytest.mark.parametrize(("parser_name", "framework"), TRANSITION_CASES)
def test_each_action_is_attributed_to_the_edge_that_it_adds(parser_name, framework, monkeypatch):
    task, _, examples = build_task(parser_name, framework)
    system, (gold, tokens) = task.parser.system, examples[0]
    # With all actions legal, none is forced, so each oracle action is a decision.
    state, actions = system.start(tokens), []
    for action in system.oracle(state, gold, tokens):
        system.apply(state, action)
        actions.append(action)
    monkeypatch.setattr(system, "legal", lambda state: 0b11)
    for label in {edge.label for edge in system.graph(state, tokens).edges}:
        decisions = [(action, -1.0 if label in system.describe(action) else 0.0) for action in actions]
        graph = system.graph(state, tokens, system.compute_probabilities(tokens, decisions))
        assert all(get_confidence(edge) < 0.37 for edge in graph.edges if edge.label == label)
    certain = system.compute_probabilities(tokens, [(action, 0.0) for action in actions])
    graph = system.graph(state, tokens, certain)
    assert {get_confidence(element) for element in (*graph.nodes, *graph.edges)} == {1}
