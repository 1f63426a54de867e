"""A saved model keeps the tokenizer with which it was trained."""

import json
import shutil

import pytest

import mrp_suite
from mrp_suite.inference.requests import build_chunks, build_requests
from mrp_suite.storage.archive import DESCRIPTION_FILE
from mrp_suite.text import tokenizer_spec
from support.training import SMALL_CORPUS_FLAGS


@pytest.fixture
def load_modified_model(quick_model, tmp_path):
    """Load the model with another language and `tokenizers` field; None removes the field."""

    def load_model(language, tokenizers, **settings):
        directory = shutil.copytree(quick_model, tmp_path / "model")
        description = json.loads((directory / DESCRIPTION_FILE).read_text())
        for task in description["model"]["tasks"].values():
            task["languages"] = [language]
        description["model"] |= settings
        del description["tokenizers"]
        description |= {"tokenizers": tokenizers} if tokenizers else {}
        (directory / DESCRIPTION_FILE).write_text(json.dumps(description))
        return mrp_suite.load(directory)

    return load_model


def get_tokens(predictor, item, language=None):
    model = predictor.model
    requests = build_requests([item], list(model.tasks.values()), language, None, model.tokenizers)
    [[request]] = build_chunks(requests, model, 100)
    return [(token.form, token.lemma) for token in request.sentence.tokens]


def test_training_records_the_tokenizer(quick_model):
    recorded = json.loads((quick_model / DESCRIPTION_FILE).read_text())["tokenizers"]
    assert recorded == {"eng": {"splitter": "spacy:en", "lemma_dictionary": "en"}}


def test_recorded_tokenizer_overrides_the_default(load_modified_model):
    predictor = load_modified_model("eng", {"eng": {"splitter": "spacy:xx"}})
    assert get_tokens(predictor, "Owls can't") == [("Owls", "Owls"), ("can't", "can't")]
    assert get_tokens(predictor, ["Owls"], "en") == [("Owls", "Owls")]
    assert get_tokens(predictor, "kućama", "hrv") == [("kućama", "kuća")]


@pytest.mark.parametrize(
    ("language", "word"), [("jpn", "私は東京に行く"), ("hrv", "kućama"), ("tgl", "kumain")]
)
def test_model_without_a_record_keeps_its_tokens(load_modified_model, language, word):
    assert get_tokens(load_modified_model(language, None), word) == [(word, word)]


def test_tagalog_glossary_and_split_weights_stored_under_fil_still_apply(load_modified_model):
    settings = {"glossary": {"fil": {"a": "owl"}}, "token_cuts": {"fil": {"": 1.0}}}
    predictor = load_modified_model("tgl", None, **settings)
    assert get_tokens(predictor, "a bc") == [("a", "owl"), ("b", "b"), ("c", "c")]


def test_unknown_splitter_is_reported(load_modified_model):
    predictor = load_modified_model("eng", {"eng": {"splitter": "future"}})
    with pytest.raises(mrp_suite.MrpError, match="'future' is unknown"):
        predictor.parse(["Owls hoot."])


def test_recovered_run_keeps_its_tokenizer(train, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(tokenizer_spec._SEGMENTERS, "en", "spacy:xx")
        patch.setattr(tokenizer_spec, "SUPPORTED_LANGUAGES", ())
        tokenizer_spec.choose_default_spec.cache_clear()
        try:
            train("run", *SMALL_CORPUS_FLAGS, epochs=1)
        finally:
            tokenizer_spec.choose_default_spec.cache_clear()
    train("run", *SMALL_CORPUS_FLAGS, "--recover", epochs=2)
    assert get_tokens(mrp_suite.load(tmp_path / "run"), "Owls") == [("Owls", "Owls")]
