"""The memory use of word splitters."""

from spacy.lang.en import English

from mrp_suite.text import word_splitters


def test_spacy_vocabulary_is_bounded(monkeypatch):
    pipelines, create_pipeline = [], English.from_config

    def record_pipeline():
        pipelines.append(create_pipeline())
        return pipelines[-1]

    monkeypatch.setattr(English, "from_config", record_pipeline)
    split_text = word_splitters.load_word_splitter.__wrapped__("spacy:en")
    max_lexemes = len(pipelines[0].vocab) + 50
    monkeypatch.setattr(word_splitters, "_SPACY_MAX_LEXEMES", max_lexemes)
    for index in range(100, 180):
        assert split_text(f"owl{index} can't") == [(0, 6), (7, 9), (9, 12)]
    assert len(pipelines) == 2 and len(pipelines[-1].vocab) <= max_lexemes
