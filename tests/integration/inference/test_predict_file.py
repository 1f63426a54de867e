"""`Predictor.predict_file`."""

import pytest

import mrp_suite
from mrp_suite import Graph
from mrp_suite.errors import DataError, UsageError
from mrp_suite.inference.engine import InferenceEngine
from support.error_injection import inject_error


@pytest.fixture(scope="module")
def predictor(quick_model):
    return mrp_suite.load(quick_model)


def test_output_equals_cli_output(mrp, predictor, quick_model, sentence_file, tmp_path):
    summary = predictor.predict_file(sentence_file, tmp_path / "out.mrp", frameworks="amr", language="en")
    assert (summary.graph_count, summary.failure_count) == (9, 0)
    expected = mrp("predict", quick_model, sentence_file, "--framework", "amr", "--language", "en").stdout
    assert (tmp_path / "out.mrp").read_text() == expected


def test_duplicate_inputs_are_parsed_once(predictor, tmp_path):
    first_input, second_input = Graph("a", input="Owls hoot."), Graph("b", input="Owls hoot.")
    mrp_suite.write([first_input, second_input, first_input], tmp_path / "in.mrp")
    predictor.predict_file(tmp_path / "in.mrp", tmp_path / "out.mrp", frameworks=["ucca"])
    assert [graph.id for graph in mrp_suite.read(tmp_path / "out.mrp")] == ["a", "b"]


def test_failures_are_counted_and_raised_on_request(predictor, tmp_path):
    summary = predictor.predict_file(["owl " * 1001, "Owls hoot."], tmp_path / "out.mrp", frameworks=["ucca"])
    assert (summary.graph_count, summary.failure_count) == (2, 1)
    with pytest.raises(DataError, match="1 of 2 graph"):
        summary.raise_for_failures()


def test_run_interrupted_in_cli_resumes_in_python(
    mrp, predictor, quick_model, sentence_file, tmp_path, monkeypatch
):
    arguments = ["predict", quick_model, sentence_file, "--batch-tokens", 2, "--language", "en"]
    expected = mrp(*arguments).stdout
    output_path = tmp_path / "out.mrp"

    def starts_with(sentence_id):
        return lambda chunk: chunk[0].sentence.id == sentence_id

    with monkeypatch.context() as patch:
        inject_error(patch, InferenceEngine, "predict_chunk", starts_with("5"), KeyboardInterrupt)
        mrp(*arguments, "-o", output_path, status=1)
    inject_error(
        monkeypatch, InferenceEngine, "predict_chunk", starts_with("1"), AssertionError("not resumed")
    )
    predictor.predict_file(sentence_file, output_path, batch_tokens=2, language="en", resume=True)
    assert output_path.read_text() == expected
    assert not (tmp_path / "out.mrp.partial").exists()


def test_companion_may_be_a_single_path(predictor, tmp_path):
    (tmp_path / "tags.conllu").write_text("# sent_id = 1\n1\tNew York" + "\t_" * 8 + "\n")
    output_path = tmp_path / "out.mrp"
    predictor.predict_file(["New York"], output_path, companion=tmp_path / "tags.conllu", frameworks=["ucca"])
    [graph] = mrp_suite.read(output_path)
    assert [anchor for node in graph.nodes for anchor in node.anchors] == [mrp_suite.Anchor(0, 8)]


def test_output_cannot_replace_input_or_model_file(predictor, quick_model, sentence_file):
    for output_path in (sentence_file, quick_model / "model.json"):
        original_content = output_path.read_bytes()
        with pytest.raises(UsageError, match="also an input"):
            predictor.predict_file(sentence_file, output_path, output_format="mrp")
        assert output_path.read_bytes() == original_content


@pytest.mark.parametrize("option", ["beam", "batch_tokens"])
def test_nonpositive_option_is_rejected(predictor, sentence_file, tmp_path, option):
    with pytest.raises(UsageError, match=f"{option} must be >= 1, got 0"):
        predictor.predict_file(sentence_file, tmp_path / "out.mrp", **{option: 0})
    assert list(tmp_path.iterdir()) == [sentence_file]
