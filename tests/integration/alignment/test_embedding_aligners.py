from itertools import count, islice

import numpy as np
import pytest
import torch
import transformers

from mrp_alignment.words import embedding
from mrp_suite import config
from mrp_suite.encoders.huggingface import HuggingFaceEncoder, HuggingFaceSettings
from mrp_suite.encoders.subwords import SubwordTokenizer
from mrp_suite.errors import ConfigError
from mrp_suite.graph import Token
from mrp_suite.text.word_aligner import select_links

PAIR = (["big", "cats", "doze"], ["Katzen", "ruhen"])


def build_aligner(name, encoder, **settings):
    section = {"type": name, "model_name": str(encoder), "precision": "float32", "device": "cpu"}
    return config.build("word_aligner", section | settings)


@pytest.fixture(scope="module", params=["contextual", "iterated"])
def aligner(request, tiny_encoder):
    return build_aligner(request.param, tiny_encoder)


def test_sentence_aligns_to_itself(aligner):
    words = ["big", "cats", "doze", "."]
    assert aligner.align([(words, words)])[0].links == [(0, 0), (1, 1), (2, 2), (3, 3)]
    assert aligner.align([(["a"], ["a"])])[0].links == [(0, 0)]


def test_scores_have_pair_shapes_and_input_order(aligner):
    long_sentence = ["a", "bc"] * 300
    pairs = [
        ([], ["a"]),
        (long_sentence, long_sentence[1:]),
        (["a"], []),
        (["\u200b", "New York"], ["\u200b"]),
        ([], []),
        PAIR,
    ]
    alignments = aligner.align(pairs)
    assert [alignment.scores.shape for alignment in alignments] == [
        (len(source), len(target)) for source, target in pairs
    ]
    assert all(np.isfinite(alignment.scores).all() for alignment in alignments)
    assert [alignments[index].links for index in (0, 2, 4)] == [[], [], []]
    np.testing.assert_allclose(alignments[-1].scores, aligner.align([PAIR])[0].scores, atol=1e-4)
    assert aligner.align([]) == []


def test_stream_reads_one_chunk_ahead(aligner, monkeypatch):
    monkeypatch.setattr(embedding, "WORDS_PER_CHUNK", 10)
    counter = count()
    assert len(list(islice(aligner.stream(PAIR for _ in counter), 3))) == 3
    assert next(counter) == 4


@pytest.mark.parametrize("layers", ["all", [0], [1, 2], [-1]])
def test_contextual_scores_are_cosines_of_word_vectors(tiny_encoder, layers):
    word_encoder = HuggingFaceEncoder(
        HuggingFaceSettings(model_name=str(tiny_encoder), layers=layers, precision="float32")
    )
    sentences = [[Token(word, 0, len(word), word) for word in side] for side in PAIR]
    source, target = (words.mean(1) for words in word_encoder(sentences))
    [alignment] = build_aligner("contextual", tiny_encoder, layers=layers).align([PAIR])
    expected = torch.cosine_similarity(source[:, None], target[None], dim=2)
    np.testing.assert_allclose(alignment.scores, expected, atol=1e-5)


@pytest.mark.parametrize("name", ["contextual", "iterated"])
def test_direction_selects_links_from_scores(tiny_encoder, name):
    [alignment] = build_aligner(name, tiny_encoder, direction="backward").align([PAIR])
    assert sorted(target for _, target in alignment.links) == [0, 1]
    assert alignment.links == select_links(alignment.scores, "backward")


def test_out_of_range_layer_is_rejected(tiny_encoder):
    with pytest.raises(ConfigError, match=r"word_aligner\.layers: .* has the layers 0 to 4"):
        build_aligner("iterated", tiny_encoder, layers=[5])


def test_only_contextual_aligner_keeps_space_tokens(tiny_encoder):
    vocabulary = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "▁", "猫", "睡", "▁我"]
    tokenizer = transformers.XLMRobertaTokenizer(vocab=[(subword, -1.0) for subword in vocabulary])
    subword_counts = {}
    for name in ("contextual", "iterated"):
        aligner = build_aligner(name, tiny_encoder)
        aligner.encoder._tokenizer = SubwordTokenizer.from_transformers(tokenizer)
        [subwords] = aligner.encoder.encode_sentences(
            [["我", "猫", "睡猫"]], keep_space_tokens=aligner.keep_space_tokens
        )
        subword_counts[name] = subwords.subword_counts.tolist()
    assert subword_counts == {"contextual": [1, 2, 3], "iterated": [1, 1, 2]}


def test_output_has_one_line_per_input_line(mrp, tiny_encoder, tmp_path):
    pairs, output = tmp_path / "pairs.tsv", tmp_path / "links.txt"
    pairs.write_text("big cats\tbig cats\t0-0 0-1 1p1\n\ndoze\tdoze\nalone\t\n")
    result = mrp("align-words", pairs, "--encoder", tiny_encoder, "--device", "cpu", "-o", output)
    assert output.read_text() == "0-0 1-1\n\n0-0\n\n"
    assert "2 of the pairs, such as line 2, have an empty side" in result.stderr
    assert "1 of 4 pairs: precision 100.0%, recall 50.0%, AER 25.0%" in result.stderr
