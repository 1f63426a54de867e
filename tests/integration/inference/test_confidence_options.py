"""`--confidence` and `--min-confidence`, in the command and in Python."""

import shutil
from statistics import median

import pytest

import mrp_suite
from mrp_parsers.common.transition_parser import TransitionParser
from mrp_suite.errors import UsageError
from mrp_suite.graph.confidence import get_confidence
from mrp_suite.inference.calibration import predict_outcomes
from mrp_suite.neural.parser import Parser
from mrp_suite.scoring.calibration import compute_calibration_error
from support.tiny_models import get_sample_path


def test_min_confidence_keeps_the_confident_graphs(mrp, quick_model, sentence_file, tmp_path):
    mrp("predict", quick_model, sentence_file, "--confidence", "-o", tmp_path / "all.mrp")
    graphs = list(mrp_suite.read(tmp_path / "all.mrp"))
    assert all(get_confidence(node) is not None for graph in graphs for node in graph.nodes)
    threshold = median(map(get_confidence, graphs))
    expected = [graph for graph in graphs if get_confidence(graph) >= threshold]
    assert 0 < len(expected) < len(graphs)
    mrp("predict", quick_model, sentence_file, "--min-confidence", threshold, "-o", tmp_path / "kept.mrp")
    assert list(mrp_suite.read(tmp_path / "kept.mrp")) == expected
    kept_graphs = mrp_suite.load(quick_model).parse(
        sentence_file.read_text().splitlines(), min_confidence=threshold
    )
    assert [graph.nodes for graph in kept_graphs] == [graph.nodes for graph in expected]


def test_calibration_is_stored_and_reduces_the_error(mrp, quick_model, tmp_path):
    model_path, dev_path = shutil.copytree(quick_model, tmp_path / "run"), get_sample_path("ucca", "dev")
    mrp("calibrate", model_path, dev_path)
    before, after, archived = (
        predict_outcomes(mrp_suite.load(path), mrp_suite.read(dev_path))["ucca"]
        for path in (quick_model, model_path, model_path / "model.tar.gz")
    )
    assert after == archived
    assert [outcome.accuracy for outcome in after.graphs] == [outcome.accuracy for outcome in before.graphs]
    assert compute_calibration_error(after.nodes) < compute_calibration_error(before.nodes)
    assert compute_calibration_error(after.edges) < compute_calibration_error(before.edges)


def test_calibration_needs_gold_graphs_of_the_model(mrp, quick_model, sentence_file):
    for path in (get_sample_path("eds", "dev"), sentence_file):
        assert (
            "no gold graph of the model's frameworks" in mrp("calibrate", quick_model, path, status=1).output
        )


def test_empty_graph_has_zero_confidence(quick_model):
    assert set(map(get_confidence, mrp_suite.load(quick_model).parse([""], confidence=True))) == {0}


@pytest.mark.parametrize("value", [-0.1, 90, float("nan")])
def test_min_confidence_must_be_a_probability(quick_model, value):
    with pytest.raises(UsageError, match="min_confidence must be between 0 and 1"):
        mrp_suite.load(quick_model).parse(["Owls hoot."], min_confidence=value)


def test_parser_without_confidence_is_an_error(quick_model, monkeypatch):
    monkeypatch.setattr(TransitionParser, "decode_with_confidence", Parser.decode_with_confidence)
    with pytest.raises(UsageError, match="does not implement decode_with_confidence"):
        mrp_suite.load(quick_model).parse(["Owls hoot."], confidence=True)
