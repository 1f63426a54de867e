import sys
import unicodedata

import pytest

from mrp_suite.errors import UsageError
from mrp_suite.graph import Anchor
from mrp_suite.graph.anchors import (
    covered_tokens,
    get_covering_span,
    get_token_anchors,
    split_tokens_at_anchors,
)
from mrp_suite.text.tokenizer import build_tokens_from_words, tokenize
from mrp_suite.text.tokenizer_spec import TokenizerSpec, choose_default_spec, choose_unrecorded_spec
from mrp_suite.text.word_splitters import load_word_splitter
from mrp_suite.utils.languages import get_language_subtag, normalize_language_code


def test_anchors_and_tokens_round_trip():
    text, tokens = build_tokens_from_words(["x-Year", "3 1/2", "up"], "eng")
    assert covered_tokens([Anchor(2, 8)], tokens) == [0, 1]
    assert covered_tokens([Anchor(6, 7)], tokens) == []
    span = get_covering_span(get_token_anchors([1, 2], tokens))
    assert text[span.start : span.end] == "3 1/2 up"


def test_tokens_are_split_at_anchors():
    text, tokens = build_tokens_from_words(["x-Year", "3 1/2"], "eng")
    segments = split_tokens_at_anchors(tokens, [Anchor(2, 8)], text)
    assert [(token.form, token.start) for token in segments] == [("x-", 0), ("Year", 2), ("3", 7), ("1/2", 9)]


@pytest.mark.parametrize(
    ("text", "language", "forms"),
    [
        ("Mia can't\tsleep.", "eng", ["Mia", "ca", "n't", "sleep", "."]),
        ("我爱北京。", "zho", ["我", "爱", "北京", "。"]),
        ("Kaixo, mundua!", "tlh", ["Kaixo", ",", "mundua", "!"]),
        (" \n", None, []),
    ],
)
def test_token_offsets_match_forms(text, language, forms):
    assert [text[token.start : token.end] for token in tokenize(text, language)] == forms


def test_nfd_input_gives_same_tokens():
    text = unicodedata.normalize("NFD", "Häuser brûlées 🙂.")
    tokens = tokenize(text, "deu")
    assert [token.form for token in tokens] == ["Häuser", "brûlées", "🙂", "."]
    assert tokens[0].lemma == "Haus"
    assert [text[token.start : token.end] for token in tokens[:2]] == text.split()[:2]


def test_malformed_language_code_is_rejected():
    with pytest.raises(UsageError, match="language code"):
        tokenize("a", "not a language")


@pytest.mark.parametrize(
    ("language", "package", "text", "forms"),
    [
        (
            "jpn",
            "sudachidict_core",
            "私は東京に行く。 ＯＫ",
            ["私", "は", "東京", "に", "行く", "。", "ＯＫ"],
        ),
        ("tha", "pythainlp", "ฉันรักแมว  มาก", ["ฉัน", "รัก", "แมว", "มาก"]),
        ("lao", "icu4py", "😀 ຂ້ອຍຮັກເຈົ້າ", ["😀", "ຂ້ອຍ", "ຮັກ", "ເຈົ້າ"]),
        ("khm", "icu4py", "ខ្ញុំស្រលាញ់អ្នក។", ["ខ្ញុំ", "ស្រលាញ់", "អ្នក", "។"]),
        ("yue", "rjieba", "你今日去唔去？", ["你", "今日", "去", "唔", "去", "？"]),
    ],
)
@pytest.mark.slow
def test_languages_without_spaces_are_segmented(language, package, text, forms):
    pytest.importorskip(package)
    assert [text[token.start : token.end] for token in tokenize(text, language)] == forms


def test_japanese_text_above_sudachi_byte_limit_is_segmented():
    pytest.importorskip("sudachidict_core")
    text = "東京に行く。" * 3000
    assert "".join(token.form for token in tokenize(text, "jpn")) == text


@pytest.mark.parametrize(
    ("language", "module", "package"),
    [
        ("jpn", "sudachipy", "sudachipy"),
        ("jpn", "sudachidict_core", "sudachidict-core"),
        ("tha", "pythainlp.tokenize", "pythainlp"),
        ("mya", "icu4py.breakers", "icu4py"),
    ],
)
def test_missing_package_is_reported(monkeypatch, language, module, package):
    monkeypatch.setitem(sys.modules, module, None)
    load_word_splitter.cache_clear()
    with pytest.raises(UsageError, match=f"pip install .*{package}"):
        tokenize("text", language)
    assert build_tokens_from_words(["given"], language)[0] == "given"


@pytest.mark.parametrize(
    ("language", "form", "lemma"),
    [
        ("tgl", "kumain", "kain"),
        ("fil", "kumain", "kain"),
        ("hrv", "kućama", "kuća"),
        ("bos", "kućama", "kuća"),
        ("srp", "кућама", "кућа"),
        ("nor", "husene", "hus"),
        ("arb", "الكتب", "كتاب"),
        ("tlh", "Qapla", "Qapla"),
    ],
)
@pytest.mark.slow
def test_lemmas_are_found_for_every_language_code(language, form, lemma):
    assert normalize_language_code(language) == language
    assert [token.lemma for token in tokenize(form, language)] == [lemma]


@pytest.mark.parametrize(
    ("language", "default", "unrecorded"),
    [
        ("eng", ("spacy:en", "en"), ("spacy:en", "en")),
        ("zho", ("jieba", None), ("jieba", None)),
        ("kor", ("spacy:xx", None), ("spacy:xx", None)),
        ("vie", ("spacy:xx", None), ("spacy:xx", None)),
        ("jpn", ("sudachi", None), ("spacy:xx", None)),
        ("yue", ("jieba", None), ("spacy:xx", None)),
        ("tgl", ("spacy:tl", "tl"), ("spacy:xx", None)),
        ("hrv", ("spacy:hr", "hbs"), ("spacy:hr", None)),
        ("nor", ("spacy:nb", "nb"), ("spacy:xx", None)),
        ("pes", ("spacy:fa", "fa"), ("spacy:xx", None)),
        (None, ("spacy:xx", None), ("spacy:xx", None)),
    ],
)
def test_default_and_unrecorded_tokenizer_specs(language, default, unrecorded):
    assert choose_default_spec(get_language_subtag(language)) == TokenizerSpec(*default)
    assert choose_unrecorded_spec(get_language_subtag(language)) == TokenizerSpec(*unrecorded)
