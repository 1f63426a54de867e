"""Training and prediction with the stack-Transformer from the command line."""

import json

import penman
import pytest

import mrp_suite
from mrp_suite.graph.algorithms import find_connected_components
from support.parsers import TINY_STACK_TRANSFORMER_SETTINGS
from support.tiny_models import get_sample_path, write_config

PARSER_OVERRIDE = {"model.tasks.amr.parser": {"type": "stack-transformer", **TINY_STACK_TRANSFORMER_SETTINGS}}


def read_best_f1(run_directory):
    return json.loads((run_directory / "metrics.json").read_text())["best_validation_f1"]


@pytest.fixture(scope="module")
def model_directory(mrp, tiny_encoder, tmp_path_factory):
    """A model that was validated on its training graphs."""
    directory = tmp_path_factory.mktemp("stack")
    config = write_config(directory / "config.json", tiny_encoder, ["amr"], epochs=6, **PARSER_OVERRIDE)
    mrp("train", config, "-s", directory / "model", "--dev", get_sample_path("amr"))
    return directory / "model"


def test_training_fits_sample(model_directory):
    assert read_best_f1(model_directory) > 0.7


def test_saved_model_reproduces_validation_f1(mrp, model_directory, tmp_path):
    gold_path, output_path = get_sample_path("amr"), tmp_path / "out.mrp"
    mrp("predict", model_directory / "model.tar.gz", gold_path, "--beam", 1, "-o", output_path)
    result = mrp_suite.evaluate(mrp_suite.read(gold_path), mrp_suite.read(output_path))
    assert result.f1 == pytest.approx(read_best_f1(model_directory), abs=0.02)


def test_penman_output_has_alignments_only_with_flag(mrp, model_directory):
    command = ("predict", model_directory, "--text", "Cats chase cats.", "--beam", 3, "--to", "amr")
    unaligned, aligned = (penman.decode(mrp(*command, *flags).stdout) for flags in ([], ["--alignments"]))
    assert unaligned.triples == aligned.triples
    assert not penman.surface.alignments(unaligned)
    assert set(penman.surface.alignments(aligned)) >= set(aligned.instances())


def test_nonempty_inputs_yield_connected_graphs(model_directory):
    inputs = ["Birds sing.", "", "...", ["New York", "sleeps"], "dogs bark " * 100]
    graphs = mrp_suite.load(model_directory).parse(inputs)
    assert [len(find_connected_components(graph)) for graph in graphs] == [1, 0, 1, 1, 1]


def test_initialize_from_extends_action_vocabulary(mrp, tiny_encoder, model_directory, tmp_path):
    overrides = {
        "initialize_from": str(model_directory),
        "trainer.max_steps": 1,
        "trainer.optimizer.lr": 1e-9,
    }
    config = write_config(tmp_path / "config.json", tiny_encoder, ["amr"], **PARSER_OVERRIDE, **overrides)
    data_flags = ("--train", get_sample_path("amr", "dev"), "--dev", get_sample_path("amr"))
    result = mrp("train", config, "-s", tmp_path / "model", *data_flags)
    source_parser, new_parser = (
        mrp_suite.load(directory).model.tasks["amr"].parser
        for directory in (model_directory, tmp_path / "model")
    )
    assert set(new_parser.system.actions) > set(source_parser.system.actions)
    assert "Randomly initialized" not in result.stderr
    assert read_best_f1(tmp_path / "model") > read_best_f1(model_directory) - 0.1


def test_parser_works_as_multitask_head(mrp, tiny_encoder, tmp_path):
    shared = {"model.shared": {"type": "task_embedding", "layers": 1, "size": 16, "feedforward_size": 16}}
    config = write_config(
        tmp_path / "config.json", tiny_encoder, ["amr", "ucca"], epochs=1, **PARSER_OVERRIDE, **shared
    )
    mrp("train", config, "-s", tmp_path / "model")
    graphs = mrp_suite.load(tmp_path / "model").parse(["The kettle boiled."], beam=2)
    assert [graph.framework for graph in graphs if graph.nodes] == ["amr", "ucca"]
