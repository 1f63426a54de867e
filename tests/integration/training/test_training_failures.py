"""Training and `mrp oracle` with sentences that are too long, and with a device that runs out of memory."""

import json

import pytest
import torch

import mrp_suite
from mrp_parsers.tupa.parser import TupaParser
from mrp_suite import Anchor, Edge, Graph, Node, get_failure_reason
from mrp_suite.config.loading import load_config
from mrp_suite.encoders.huggingface import HuggingFaceEncoder
from mrp_suite.runtime.distributed import SINGLE_PROCESS
from mrp_suite.training.gradients import GradientComputer
from mrp_suite.training.run import build_model_and_data
from mrp_suite.training.sampling import Batch
from support.error_injection import inject_error
from support.tiny_models import get_sample_path, write_config
from support.training import SMALL_CORPUS_FLAGS

OVERLONG_GRAPH = Graph(
    "long",
    1,
    "ucca",
    language="eng",
    input="owl " * 1001,
    tops=[0],
    nodes=[Node(0), Node(1, anchors=[Anchor(0, 3)])],
    edges=[Edge(0, 1, "A")],
)


@pytest.fixture
def corpus_path(tmp_path):
    """One graph whose sentence is too long, followed by eight ordinary ones."""
    path = tmp_path / "data.mrp"
    mrp_suite.write([OVERLONG_GRAPH, *mrp_suite.read(get_sample_path("ucca", "dev"))], path)
    return path


def test_training_reports_and_skips_overlong_sentence(train, corpus_path):
    result = train("run", "--train", corpus_path, "--dev", corpus_path, epochs=1)
    assert "1 of 9 graphs are too long, which training leaves out:\n  long: it has 1,001" in result.stderr
    assert "Sentence long gets an empty ucca graph" in result.stderr
    assert json.loads(result.stdout)["graphs_left_out"] == {"ucca": ["long"]}


def test_oracle_writes_whole_output_and_exits_with_1_on_overlong_sentence(mrp, corpus_path, tmp_path):
    result = mrp("oracle", "tupa/ucca", corpus_path, status=1)
    assert ["nodes" in json.loads(line) for line in result.stdout.splitlines()] == [False] + [True] * 8
    assert "Error: 1 of 9 graph(s) failed and are empty" in result.stderr
    mrp("oracle", "tupa/ucca", corpus_path, "-o", tmp_path / "out.mrp", status=1)
    reasons = list(map(get_failure_reason, mrp_suite.read(tmp_path / "out.mrp")))
    assert reasons == ["it has 1,001 tokens, and the limit is 1,000"] + [None] * 8


def test_oracle_keeps_existing_output_if_all_sentences_are_overlong(mrp, tmp_path):
    mrp_suite.write([OVERLONG_GRAPH], tmp_path / "in.mrp")
    (tmp_path / "out.mrp").write_text("previous output")
    mrp("oracle", "tupa/ucca", tmp_path / "in.mrp", "-o", tmp_path / "out.mrp", status=1)
    assert (tmp_path / "out.mrp").read_text() == "previous output"


@pytest.mark.parametrize("fine_tune", [False, True])
def test_out_of_memory_retries_with_smaller_batches(train, tmp_path, monkeypatch, fine_tune):
    monkeypatch.setenv("MRP_SUITE_CACHE", str(tmp_path / "cache"))
    inject_error(
        monkeypatch, HuggingFaceEncoder, "forward", lambda batch: len(batch) > 3, torch.OutOfMemoryError
    )
    inject_error(monkeypatch, TupaParser, "loss", lambda _, batch: len(batch) > 2, torch.OutOfMemoryError)
    result = train("run", *SMALL_CORPUS_FLAGS, epochs=1, **{"model.encoder.train_parameters": fine_tune})
    assert "ran out of memory; continuing with" in result.stderr
    assert json.loads(result.stdout)["training_epochs"] == 1
    inject_error(monkeypatch, TupaParser, "loss", lambda *_: True, torch.OutOfMemoryError)
    assert "smaller batches do not help" in train("other", *SMALL_CORPUS_FLAGS, status=1).stderr


def test_micro_batch_gradients_sum_to_batch_gradient(tmp_path, tiny_encoder, monkeypatch):
    overrides = {"model.encoder.train_parameters": True, "data_loader.batch_tokens": 500}
    config = load_config(str(write_config(tmp_path / "config.json", tiny_encoder, **overrides)))
    model, task_data, _ = build_model_and_data(config)
    computer = GradientComputer(config, model.eval(), task_data, SINGLE_PROCESS)  # without dropout

    def compute_loss_and_gradients():
        loss = computer.compute_gradients(Batch("ucca", list(range(12))), 0)
        parameters = model.named_parameters()
        return loss, {name: value.grad.clone() for name, value in parameters if value.grad is not None}

    expected = compute_loss_and_gradients()
    # The second attempt fails only after its first micro-batch has accumulated gradients.
    failure_schedule = [True, False, True]

    def should_fail(*_):
        return failure_schedule and failure_schedule.pop(0)

    inject_error(monkeypatch, TupaParser, "loss", should_fail, torch.OutOfMemoryError)
    torch.testing.assert_close(compute_loss_and_gradients(), expected, atol=1e-5, rtol=1e-4)
    assert not failure_schedule
