import numpy as np

from mrp_alignment.words.iterated import IteratedSettings, compute_link_scores
from mrp_alignment.words.subwords import SubwordVectors


def align_letters(source, target, **overrides):
    """Return the links between sentences in which each letter is a subword with a one-hot vector."""

    def build_vectors(sentence):
        words = sentence.split()
        letters = [ord(letter) - ord("a") for letter in "".join(words)]
        return SubwordVectors(np.eye(26)[letters], np.cumsum([0, *map(len, words[:-1])]))

    settings = IteratedSettings(**overrides)
    return np.argwhere(
        compute_link_scores(build_vectors(source), build_vectors(target), settings) > settings.threshold
    ).tolist()


def test_compound_links_to_parts_and_untranslated_word_is_unlinked():
    assert align_letters("a b x c", "c ab y") == [[0, 1], [1, 1], [3, 0]]


def test_neighbors_disambiguate_repeated_words():
    source, target = "t a b c d e f t", "t f e d c b a t"
    repeated = [link for link in align_letters(source, target) if link[0] in (0, 7)]
    assert repeated == [[0, 7], [7, 0]]
    assert [0, 0] in align_letters(source, target, iterations=1)
