"""Prediction on running text, and the warnings about unsuitable text."""

import io
import json

import pytest

import mrp_suite
from support.running_text import RUNNING_TEXT, SENTENCES
from support.tiny_models import get_sample_path


def test_cli_and_python_split_identically(mrp, quick_model, tmp_path):
    (tmp_path / "in.txt").write_text(RUNNING_TEXT)
    expected = [(str(position), text) for position, text in enumerate(SENTENCES, 1)]
    flags = ["--split-sentences", "--framework", "ucca"]
    for source in ([tmp_path / "in.txt"], ["-"], ["--text", RUNNING_TEXT]):
        lines = mrp("predict", quick_model, *source, *flags, input=RUNNING_TEXT).stdout.splitlines()
        assert [(graph["id"], graph["input"]) for graph in map(json.loads, lines)] == expected
    predictor = mrp_suite.load(quick_model)
    for inputs in ([RUNNING_TEXT], io.StringIO(RUNNING_TEXT)):
        graphs = predictor.parse(inputs, split_sentences=True, frameworks=["ucca"])
        assert [(graph.id, graph.input) for graph in graphs] == expected
    assert "for plain text" in mrp("predict", quick_model, get_sample_path("ucca"), *flags, status=2).stderr
    assert "no sentence" in mrp("predict", quick_model, "--text", " ", *flags, status=1).stderr
    with pytest.raises(mrp_suite.MrpError, match="is for strings"):
        predictor.parse([["Owls", "hoot"]], split_sentences=True)


def test_running_text_without_split_sentences_logs_warning(mrp, quick_model, tmp_path, caplog):
    (tmp_path / "in.txt").write_text(RUNNING_TEXT)
    for source in ([tmp_path / "in.txt"], [tmp_path], ["-", "--from", "text"], ["--text", RUNNING_TEXT]):
        arguments = ["predict", quick_model, *source]
        assert mrp(*arguments, input=RUNNING_TEXT).stderr.count("use --split-sentences") == 1
        assert "Warning" not in mrp(*arguments, "--split-sentences", input=RUNNING_TEXT).stderr
    mrp_suite.write([mrp_suite.Graph("1", input=RUNNING_TEXT)], tmp_path / "in.mrp")
    assert "Warning" not in mrp("predict", quick_model, tmp_path / "in.mrp").stderr
    mrp_suite.load(quick_model).parse(io.StringIO(RUNNING_TEXT))
    assert "use split_sentences=True" in caplog.text


def test_text_in_another_language_logs_warning(mrp, quick_model, caplog):
    text = "Wir haben gestern lange auf den Zug gewartet."
    mrp_suite.load(quick_model).parse([text])
    assert "the model's language (eng)" in caplog.text
    assert "the model's language (eng)" in mrp("predict", quick_model, "--text", text).stderr
    assert "Warning" not in mrp("predict", quick_model, "--text", text, "--language", "eng").stderr
