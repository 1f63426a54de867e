"""Prediction with sentences that fail or are too long, and with a device that runs out of memory."""

import json

import pytest
import torch

import mrp_suite
from mrp_frameworks.amr.framework import Amr
from mrp_parsers.tupa.parser import TupaParser
from mrp_suite import Graph, get_failure_reason
from mrp_suite.encoders.huggingface import HuggingFaceEncoder
from support.error_injection import inject_error

OVERLONG_TEXT = "owl " * 1001


def contains_seven(sentences):
    return any(token.form == "7" for tokens in sentences for token in tokens)


def is_decoding_seven(_vectors, sentences, _beam):
    return contains_seven(sentences)


@pytest.mark.parametrize(
    ("target_class", "method_name", "predicate", "error", "failed_indices"),
    [
        (HuggingFaceEncoder, "forward", contains_seven, ValueError("injected"), [14, 15]),
        (TupaParser, "decode", is_decoding_seven, IndexError("injected"), [14, 15]),
        (TupaParser, "decode", is_decoding_seven, torch.OutOfMemoryError, [14, 15]),
        (Amr, "decode", lambda _, tokens: contains_seven([tokens]), KeyError("injected"), [14]),
    ],
)
def test_sentence_failure_does_not_fail_batch(
    mrp, quick_model, sentence_file, monkeypatch, target_class, method_name, predicate, error, failed_indices
):
    expected_lines = mrp("predict", quick_model, sentence_file).stdout.splitlines()
    inject_error(monkeypatch, target_class, method_name, predicate, error)
    result = mrp("predict", quick_model, sentence_file, status=1)
    lines = result.stdout.splitlines()
    assert [index for index, line in enumerate(expected_lines) if lines[index] != line] == failed_indices
    assert all("nodes" not in json.loads(lines[index]) for index in failed_indices)
    assert "Sentence 8 gets an empty amr graph: " in result.stderr
    assert [index for index, line in enumerate(lines) if "failure" in json.loads(line)] == failed_indices
    assert f"Error: {len(failed_indices)} of 18 graph(s) failed and are empty" in result.stderr
    assert "continuing with" not in result.stderr


def test_sentences_over_the_length_limits_fail(quick_model, caplog):
    texts = [OVERLONG_TEXT, "Owls hoot.", "(" * 20_001]
    graphs = mrp_suite.load(quick_model).parse(texts, frameworks=["ucca"])
    assert [graph.input for graph in graphs] == texts
    assert [bool(graph.nodes) for graph in graphs] == [False, True, False]
    assert "1,001 tokens, and the limit is 1,000" in caplog.text
    assert "20,001 characters, and the limit is 20,000" in caplog.text
    assert "2 graph(s) failed" in caplog.text
    assert list(map(get_failure_reason, graphs)) == [
        "it has 1,001 tokens, and the limit is 1,000",
        None,
        "it has 20,001 characters, and the limit is 20,000",
    ]


def test_empty_input_is_not_a_failure(mrp, quick_model):
    graphs = mrp_suite.load(quick_model).parse(["", " "])
    assert list(map(get_failure_reason, graphs)) == [None] * 4
    assert "Made 2 graph(s)." in mrp("predict", quick_model, "--text", "").stderr


@pytest.mark.parametrize(
    ("output_name", "flags"),
    [
        ("out.mrp", ["--framework", "amr"]),
        ("out.amr", ["--framework", "amr"]),
        ("out/", ["--framework", "ucca", "--to", "ucca"]),
    ],
)
def test_output_is_complete_and_status_is_1(mrp, quick_model, tmp_path, output_name, flags):
    text_flags = ["--text", OVERLONG_TEXT, "--text", "Owls hoot.", "--text", OVERLONG_TEXT]
    result = mrp("predict", quick_model, *text_flags, *flags, "-o", f"{tmp_path}/{output_name}", status=1)
    assert "2 of 3 graph(s) failed" in result.stderr
    graphs = mrp_suite.read(tmp_path / output_name)
    assert [bool(graph.edges or graph.tops) for graph in graphs] == [False, True, False]
    assert list(tmp_path.iterdir()) == [tmp_path / output_name]


def test_duplicate_failing_input_is_counted_once(mrp, quick_model, tmp_path):
    input_path, output_path = tmp_path / "in.mrp", tmp_path / "out.mrp"
    failing_input = Graph("a", input=OVERLONG_TEXT)
    mrp_suite.write([failing_input, Graph("b", input="Owls hoot."), failing_input], input_path)
    result = mrp("predict", quick_model, input_path, "--framework", "ucca", "-o", output_path, status=1)
    assert "1 of 2 graph(s) failed" in result.stderr
    assert [graph.id for graph in mrp_suite.read(output_path) if get_failure_reason(graph)] == ["a"]


def test_existing_output_is_kept_if_all_sentences_fail(mrp, quick_model, tmp_path):
    output_path = tmp_path / "out.mrp"
    arguments = ["predict", quick_model, "--framework", "amr", "--text", OVERLONG_TEXT, "-o", output_path]
    mrp(*arguments, status=1)
    assert [graph.nodes for graph in mrp_suite.read(output_path)] == [[]]
    output_path.write_text("previous output")
    assert "no sentence could be parsed" in mrp(*arguments, status=1).stderr
    assert output_path.read_text() == "previous output"
    assert list(tmp_path.iterdir()) == [output_path]


def test_failure_before_interruption_sets_status_after_resume(
    mrp, quick_model, sentence_file, tmp_path, monkeypatch
):
    sentence_file.write_text(f"{OVERLONG_TEXT}\n{sentence_file.read_text()}")
    arguments = ["predict", quick_model, sentence_file, "--batch-tokens", 2, "-o", tmp_path / "out.mrp"]
    with monkeypatch.context() as patch:
        inject_error(patch, HuggingFaceEncoder, "forward", contains_seven, KeyboardInterrupt)
        mrp(*arguments, status=1)
    assert not (tmp_path / "out.mrp").exists()
    assert "2 of 20 graph(s) failed" in mrp(*arguments, "--resume", status=1).stderr
    reasons = map(get_failure_reason, mrp_suite.read(tmp_path / "out.mrp"))
    assert list(map(bool, reasons)) == [True] * 2 + [False] * 18
    assert not (tmp_path / "out.mrp.partial").exists()


def test_out_of_memory_retries_with_smaller_batches(mrp, quick_model, sentence_file, monkeypatch):
    expected = mrp("predict", quick_model, sentence_file).stdout
    inject_error(
        monkeypatch, HuggingFaceEncoder, "forward", lambda batch: len(batch) > 7, torch.OutOfMemoryError
    )
    inject_error(
        monkeypatch, TupaParser, "decode", lambda _, batch, __: len(batch) > 2, torch.OutOfMemoryError
    )
    result = mrp("predict", quick_model, sentence_file)
    assert result.stdout == expected
    assert result.stderr.count("ran out of memory; continuing with") == 2
