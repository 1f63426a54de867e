"""Training and prediction with the graph-based parser from the command line."""

import json

import mrp_suite
from support.parsers import FRAMEWORKS
from support.tiny_models import TINY_GRAPH_BASED_CONFIG, write_config


def test_multitask_model_initializes_another_and_predicts_all_frameworks(mrp, tiny_encoder, tmp_path):
    tasks = {name: {"framework": name, "parser": TINY_GRAPH_BASED_CONFIG} for name in FRAMEWORKS}
    config = write_config(tmp_path / "config.json", tiny_encoder, FRAMEWORKS, 1, **{"model.tasks": tasks})
    mrp("train", config, "-s", tmp_path / "first", "-o", '{"dataset_reader.max_instances": 10}')
    overrides = json.dumps({"initialize_from": str(tmp_path / "first"), "trainer.max_steps": 5})
    assert (
        "Randomly initialized" not in mrp("train", config, "-s", tmp_path / "second", "-o", overrides).stderr
    )
    graphs = mrp_suite.load(tmp_path / "second").parse(["Birds sing.", "", "...", "word " * 140])
    assert [(graph.framework, bool(graph.nodes)) for graph in graphs] == [
        (name, has_nodes) for has_nodes in (True, False, True, True) for name in sorted(FRAMEWORKS)
    ]
