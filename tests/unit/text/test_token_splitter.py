"""Token splitting learned from anchors."""

import unicodedata

from mrp_suite.graph import Graph
from mrp_suite.text.sentences import build_sentence
from mrp_suite.text.token_splitter import TokenSplitter, train_token_splitter
from support.token_splitting import COMPOUND_GRAPHS


def train_weights(graphs):
    return train_token_splitter((graph, build_sentence(graph, "deu")) for graph in graphs)


def split_tokens(text, language="deu"):
    splitter = TokenSplitter(train_weights(COMPOUND_GRAPHS))
    return splitter(build_sentence(Graph("1", input=text), language)).tokens


def test_only_unseen_compound_is_split():
    forms = [token.form for token in split_tokens("Die Meeresluft des Meeres ist warm")]
    assert forms == ["Die", "Meeres", "luft", "des", "Meeres", "ist", "warm"]


def test_nfd_input_gives_same_segments():
    tokens = split_tokens(unicodedata.normalize("NFD", "Die Südseeküste"))
    assert [(token.form, token.start, token.end) for token in tokens[1:]] == [
        ("Südsee", 4, 11),
        ("küste", 11, 17),
    ]


def test_other_language_is_not_split():
    assert len(split_tokens("Meeresgrund", "eng")) == 1


def test_corpus_without_splits_gives_no_weights():
    assert train_weights(COMPOUND_GRAPHS[-1:]) == {}
