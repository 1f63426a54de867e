from itertools import permutations

import numpy as np
import pytest

from mrp_suite import config
from mrp_suite.text.word_aligner import select_links

TRANSLATIONS = {"cat": "gato", "dog": "perro", "sun": "sol", "sea": "mar", "salt": "sal", "milk": "leche"}
MONOTONIC_PAIRS = [(words, [TRANSLATIONS[word] for word in words]) for words in permutations(TRANSLATIONS, 3)]


def align_pairs(pairs, **settings):
    return config.build("word_aligner", {"type": "fast-align", **settings}).align(pairs)


@pytest.mark.parametrize("direction", ["forward", "backward", "intersection", "maximum"])
def test_translation_table_overrides_diagonal_prior(direction):
    pairs = [([], ["gato"]), (["Cat", "sun"], ["sol", "GATO"]), (["cat"], []), *MONOTONIC_PAIRS]
    alignments = align_pairs(pairs, direction=direction, iterations=10)
    assert [alignment.links for alignment in alignments[:4]] == [
        [],
        [(0, 1), (1, 0)],
        [],
        [(0, 0), (1, 1), (2, 2)],
    ]
    assert [alignment.scores.shape for alignment in alignments[:3]] == [(0, 1), (2, 2), (1, 0)]


def test_diagonal_prior_breaks_ties():
    assert align_pairs([(["a"] * 600, ["b"] * 600)], null=0)[0].links == [
        (index, index) for index in range(600)
    ]


def test_untranslated_word_has_no_link():
    pairs = [([word, "please"], [translation]) for word, translation in TRANSLATIONS.items()]
    assert align_pairs(pairs, null=0.3, iterations=20)[0].links == [(0, 0)]
    assert align_pairs(pairs, null=0)[0].links == [(0, 0), (1, 0)]


def test_empty_corpus_and_sentences_have_no_links():
    assert align_pairs([]) == []
    assert [alignment.links for alignment in align_pairs([([], []), (["a"], [])], direction="maximum")] == [
        [],
        [],
    ]


def test_select_links_in_each_direction():
    scores = np.array([[0.9, 0.8], [0.7, 0.1], [0.2, 0.3]])
    assert select_links(scores, "forward") == [(0, 0), (1, 0), (2, 1)]
    assert select_links(scores, "backward") == [(0, 0), (0, 1)]
    assert select_links(scores, "intersection") == [(0, 0)]
    assert select_links(scores, "maximum") == [(0, 0), (1, 0), (2, 1)]
