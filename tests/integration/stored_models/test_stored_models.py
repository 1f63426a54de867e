"""A saved model with every parser in each format version, and edge-case inputs for each parser.

`format-N.tar.gz` has that format version, and `format-N.mrp` is its output when it was saved. For a new
version, run this file with `PYTHONPATH=tests` to add a pair. Never regenerate a released version's.
"""

import shutil
import tempfile
from pathlib import Path

import pytest

import mrp_suite
from mrp_suite import Graph
from mrp_suite.config.loading import load_config
from mrp_suite.graph.framework import Framework, find_framework
from mrp_suite.graph.validation import validate_graph
from mrp_suite.storage.archive import ARCHIVE_FILE
from mrp_suite.storage.migrations import FORMAT_VERSION
from mrp_suite.training.run import train
from support.tiny_models import TINY_GRAPH_BASED_CONFIG, TINY_TUPA_CONFIG, save_tiny_encoder, write_config

DIRECTORY = Path(__file__).parent
FRAMEWORKS = ("amr", "drg", "eds", "ptg", "ucca")
TEXTS = ["The girl opened a box.", "Lena didn't laugh.", "Two owls sleep in the old barn."]


@pytest.fixture(scope="module", params=range(1, FORMAT_VERSION + 1))
def version(request):
    return request.param


@pytest.fixture(scope="module")
def predictor(version):
    return mrp_suite.load(DIRECTORY / f"format-{version}.tar.gz", "cpu")


def test_output_equals_stored_output(predictor, version, monkeypatch):
    # The fixtures record what the parsers predict, before any rule corrects it.
    monkeypatch.setattr(Framework, "enforce_rules", lambda *arguments: None)
    result = mrp_suite.evaluate(mrp_suite.read(DIRECTORY / f"format-{version}.mrp"), predictor.parse(TEXTS))
    # Another CPU may round a close decision the other way.
    assert len(result.groups) == len(FRAMEWORKS) and min(group.f1 for group in result.groups.values()) > 0.9


def test_model_contains_every_parser(predictor):
    parser_types = {task.parser["type"] for task in predictor.model.settings.tasks.values()}
    assert parser_types == {"graph-based", "hit-scir", "stack-transformer", "tupa"}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_edge_case_sentences_get_valid_graphs(predictor, framework):
    texts = [
        "Birds sing.",
        "",
        "...",
        "Rest is imperative.",
        "3 1/2 \u200b x-Year-to-date",
        "我爱北京",
        "owl " * 600,
    ]
    inputs = [Graph(str(index), input=text) for index, text in enumerate(texts)]
    graphs = predictor.parse(inputs, frameworks=[framework])
    assert [(graph.input, bool(graph.nodes)) for graph in graphs] == [(text, bool(text)) for text in texts]
    for graph in filter(lambda graph: graph.nodes, graphs):
        assert all(violation.is_warning for violation in validate_graph(graph, find_framework(framework)))


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_pretokenized_input_is_not_split(predictor, framework):
    [graph] = predictor.parse([["New York", "can't", "sleep"]], frameworks=[framework], alignments=True)
    anchors = [anchor for node in graph.nodes for anchor in node.anchors]
    offsets = {offset for anchor in anchors for offset in (anchor.start, anchor.end)}
    assert offsets and offsets <= {0, 8, 9, 14, 15, 20}


def write_current_fixture():
    """Train and store the model and the output for `FORMAT_VERSION`."""
    tokens = {"tokens": TINY_TUPA_CONFIG["tokens"]}
    parsers = {
        "amr": {"type": "stack-transformer", "heads": 3, "feature_size": 4, **tokens}
        | dict.fromkeys(["size", "feed_forward_size"], 12),
        "drg": TINY_GRAPH_BASED_CONFIG,
        "eds": {"type": "hit-scir", "transitions": "eds", "lstm_layers": 1, **tokens}
        | dict.fromkeys(["input_size", "lstm_size", "item_size", "stack_size", "mlp_size"], 8),
        "ptg": TINY_TUPA_CONFIG | dict.fromkeys(["input_size", "lstm_size", "mlp_size"], 8),
        "ucca": TINY_GRAPH_BASED_CONFIG,
    }
    overrides = {
        "model.tasks": {name: {"framework": name, "parser": parser} for name, parser in parsers.items()},
        "model.shared": {"type": "task_embedding", "layers": 1, "heads": 2, "size": 4, "feedforward_size": 4},
        "trainer.compact_archive": True,
    }
    archive_path = DIRECTORY / f"format-{FORMAT_VERSION}.tar.gz"
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        encoder = save_tiny_encoder(directory / "tiny-bert")
        config_path = write_config(directory / "config.json", encoder, FRAMEWORKS, 6, **overrides)
        train(load_config(str(config_path)), directory / "run")
        shutil.copy(directory / "run" / ARCHIVE_FILE, archive_path)
    mrp_suite.write(mrp_suite.load(archive_path).parse(TEXTS), DIRECTORY / f"format-{FORMAT_VERSION}.mrp")


if __name__ == "__main__":
    write_current_fixture()
