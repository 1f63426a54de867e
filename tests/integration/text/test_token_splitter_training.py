"""Token splitting in trained models."""

import pytest

import mrp_suite
from support.tiny_models import write_config
from support.token_splitting import COMPOUND_GRAPHS


def train_model(mrp, encoder, directory, graphs, overrides):
    mrp_suite.write(graphs, corpus := directory / "corpus.mrp")
    config = write_config(directory / "run.json", encoder, epochs=1, **overrides)
    mrp("train", config, "-s", directory / "run", "--train", corpus, "--dev", corpus, "--language", "deu")
    return directory / "run" / "model.tar.gz"


@pytest.fixture(scope="module")
def model_path(mrp, tiny_encoder, tmp_path_factory):
    directory = tmp_path_factory.mktemp("token-splitting")
    return train_model(mrp, tiny_encoder, directory, COMPOUND_GRAPHS, {"model.token_cuts": True})


def predict_anchor_offsets(model_path, sentence):
    [graph] = mrp_suite.load(model_path).parse([sentence])
    return {
        offset for node in graph.nodes for anchor in node.anchors for offset in (anchor.start, anchor.end)
    }


def test_saved_model_splits_raw_text_but_not_pretokenized_input(model_path):
    assert predict_anchor_offsets(model_path, "Meeresgrund") == {0, 6, 11}
    assert predict_anchor_offsets(model_path, ["Meeresgrund"]) == {0, 11}


def test_initialize_from_keeps_splitter_weights(mrp, tiny_encoder, model_path, tmp_path):
    overrides = {"initialize_from": str(model_path)}
    fine_tuned_path = train_model(mrp, tiny_encoder, tmp_path, COMPOUND_GRAPHS[-1:], overrides)
    assert predict_anchor_offsets(fine_tuned_path, "Meeresgrund") == {0, 6, 11}
