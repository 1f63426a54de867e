"""Files written by the release with model format 1, one for each stored feature. Never regenerate them.

Each `format-1-NAME.mrp` is what that release parsed from `sentences.txt` with `format-1-NAME.tar.gz`.
"""

import json
import os
import shutil
import tarfile
from pathlib import Path
from unittest import mock

import pytest
import torch

import mrp_suite
from mrp_suite.storage.archive import load_model
from mrp_suite.storage.migrations import FORMAT_VERSION
from mrp_suite.storage.tensors import read_header
from mrp_suite.training.optimizer import Optimizer

DIRECTORY = Path(__file__).parent
SENTENCES = DIRECTORY / "sentences.txt"


def assert_expected_graphs(system_path, name):
    expected = list(mrp_suite.read(DIRECTORY / f"format-1-{name}.mrp"))
    actual = list(mrp_suite.read(system_path))
    assert [(graph.id, graph.framework) for graph in actual] == [
        (graph.id, graph.framework) for graph in expected
    ]
    # Another CPU may round a close decision the other way.
    assert min(group.f1 for group in mrp_suite.evaluate(expected, actual).groups.values()) > 0.97


@pytest.mark.parametrize("name", ["task-embedding", "task-specific", "fine-tuned", "token-cuts", "glossary"])
def test_model_parses_as_in_the_release(mrp, tmp_path, name):
    mrp("predict", DIRECTORY / f"format-1-{name}.tar.gz", SENTENCES, "-o", tmp_path / "out.mrp")
    assert_expected_graphs(tmp_path / "out.mrp", name)


def test_stored_token_cuts_split_tokens():
    [graph] = mrp_suite.load(DIRECTORY / "format-1-token-cuts.tar.gz", "cpu").parse(["Lena unlocked it."])
    spans = {graph.input[anchor.start : anchor.end] for node in graph.nodes for anchor in node.anchors}
    assert {"un", "locked"} <= spans


def test_stored_glossary_is_loaded():
    model = mrp_suite.load(DIRECTORY / "format-1-glossary.tar.gz", "cpu").model
    assert model.glossary["eng"]["dog"] == "hound"


@pytest.fixture
def checkpoint_directory(tmp_path, monkeypatch):
    """The run, on a PENMAN file and with EMA and checkpoint averaging, interrupted in epoch 5 of 6."""
    with tarfile.open(DIRECTORY / "format-1-checkpoint.tar.gz") as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_checkpoint_recovers_as_in_the_release(mrp, checkpoint_directory):
    assert "after 4 epochs and 2 batches" in mrp("train", "config.json", "-s", "run", "--recover").stderr
    expected = json.loads((DIRECTORY / "format-1-checkpoint.json").read_text())
    metrics = json.loads(Path("run/metrics.json").read_text())
    losses = [epoch["training_loss"] for epoch in metrics["history"]]
    assert losses == pytest.approx(expected["training_loss"], rel=1e-3)
    assert metrics["average"]["epochs"] == expected["averaged_epochs"]
    mrp("predict", "run", SENTENCES, "-o", "out.mrp")
    assert_expected_graphs("out.mrp", "checkpoint")


def test_checkpoint_recovers_if_unmodified_files_give_other_examples(mrp, checkpoint_directory):
    """A backdated edit has the effect of a change in a framework's encoding."""
    corpus = checkpoint_directory / "amr.amr"
    corpus.write_text(corpus.read_text().replace(":ARG1 (k / kettle)", ":ARG4 (k / kettle)"))
    checkpoint_mtime = Path("run/checkpoint.safetensors").stat().st_mtime
    arguments = ["train", "config.json", "-s", "run", "--recover"]
    os.utime(corpus, (checkpoint_mtime + 1,) * 2)
    assert "data has changed" in mrp(*arguments, status=1).stderr
    os.utime(corpus, (checkpoint_mtime - 1,) * 2)
    result = mrp(*arguments)
    assert "encoded some of these graphs differently" in result.stderr and "after 4 epochs" in result.stderr
    assert json.loads(result.stdout)["graphs_left_out"] == {"amr": ["train-01"]}
    arguments += ["-o", '{"trainer.num_epochs": 7}']
    assert json.loads(mrp(*arguments).stdout)["training_epochs"] == 7
    corpus.write_text(corpus.read_text().replace(":ARG4", ":ARG3"))
    os.utime(corpus, (checkpoint_mtime - 1,) * 2)
    assert "data has changed" in mrp(*arguments, status=1).stderr


def test_partial_output_resumes(mrp, tmp_path):
    shutil.copy(DIRECTORY / "format-1-task-specific.mrp.partial", tmp_path / "out.mrp.partial")
    model = DIRECTORY / "format-1-task-specific.tar.gz"
    result = mrp("predict", model, SENTENCES, "--batch-tokens", 2, "-o", tmp_path / "out.mrp", "--resume")
    assert "after the 10 graph(s)" in result.stderr
    assert_expected_graphs(tmp_path / "out.mrp", "task-specific")
    assert not (tmp_path / "out.mrp.partial").exists()


def test_recovered_run_without_new_epoch_loads_with_version_1_weights(mrp, checkpoint_directory):
    """Recovery rewrites `model.json` as version 2, while the best epoch's weights keep version 1."""
    expected = mrp("predict", "run", SENTENCES).stdout
    with mock.patch.object(Optimizer, "step", side_effect=KeyboardInterrupt):
        mrp("train", "config.json", "-s", "run", "--recover", status=1)
    assert json.loads(Path("run/model.json").read_text())["format_version"] == FORMAT_VERSION
    assert read_header(Path("run/weights.safetensors")).format_version == 1
    assert mrp("predict", "run", SENTENCES).stdout == expected


def test_version_1_model_initializes_training(mrp, checkpoint_directory):
    overrides = {"initialize_from": "run", "trainer.num_epochs": 1, "trainer.optimizer.lr": 1e-12}
    result = mrp("train", "config.json", "-s", "transferred", "-o", json.dumps(overrides))
    assert "Randomly initialized" not in result.stderr
    source, target = (load_model(name).state_dict() for name in ("run", "transferred"))
    torch.testing.assert_close(target, source)
