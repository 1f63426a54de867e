from collections import defaultdict
from itertools import permutations

import numpy as np
import pytest

from mrp_alignment.ibm import Bitext, TranslationModel, run_em
from mrp_suite.graph import Edge, Graph, Node
from support.alignment import align_graphs, format_alignments

SOURCES = [["the", "house"], [], ["the", "old", "book"], ["a", "book"], ["a"]]
TARGETS = [["das", "Haus"], ["ja"], ["das", "Buch"], ["ein", "Buch", "ja"], []]


def run_reference_ibm1(sources, targets, null_probability, iterations):
    table = defaultdict(lambda: 1.0)
    for _ in range(iterations + 1):
        counts, totals, matrices = defaultdict(float), defaultdict(float), []
        for source, target in zip(sources, targets, strict=True):
            matrices.append(np.zeros((len(source), len(target))))
            for column, word in enumerate(target):
                joint = [
                    (1 - null_probability) / len(source) * table[source_word, word] for source_word in source
                ]
                joint = np.array([*joint, null_probability * table[None, word]])
                matrices[-1][:, column] = joint[:-1] / joint.sum()
                for source_word, posterior in zip([*source, None], joint / joint.sum(), strict=True):
                    counts[source_word, word] += posterior
                    totals[source_word] += posterior
        table = {pair: count / totals[pair[0]] for pair, count in counts.items()}
    return matrices


@pytest.mark.parametrize("reverse", [False, True])
def test_vectorized_em_matches_reference_implementation(reverse):
    bitext = Bitext(SOURCES, TARGETS)
    model = TranslationModel(bitext, np.ones(len(bitext.type_pair_ids)), 0.2, reverse=reverse)
    expected = run_reference_ibm1(*((TARGETS, SOURCES) if reverse else (SOURCES, TARGETS)), 0.2, 4)
    for actual_matrix, expected_matrix in zip(
        bitext.iter_matrices(run_em([model], 4, smoothing=0)), expected, strict=True
    ):
        np.testing.assert_allclose(actual_matrix, expected_matrix.T if reverse else expected_matrix)


def test_diagonal_prior_disambiguates_repeated_words():
    bitext = Bitext([["a", "a"]], [["x", "x"]])
    source, target = bitext.source, bitext.target
    prior = np.exp(
        -4 * abs(source.positions / source.sentence_lengths - target.positions / target.sentence_lengths)
    )
    (links,) = bitext.iter_matrices(run_em([TranslationModel(bitext, prior, 0.08)], 3))
    assert links.argmax(axis=0).tolist() == [0, 1]


@pytest.mark.parametrize("aligner", ["em", "combined"])
def test_em_learns_tokens_without_lexical_similarity(aligner):
    nouns = {"dog": "koira", "cat": "kissa", "bird": "lintu", "horse": "hevonen"}
    verbs = {"see-01": "näkee", "hear-01": "kuulee"}
    graphs = [
        Graph(
            f"{verb} {agent} {patient}",
            framework="amr",
            language="fin",
            input=f"{nouns[agent]} {verbs[verb]} {nouns[patient]} .",
            nodes=[Node(0, verb), Node(1, agent), Node(2, patient)],
            edges=[Edge(0, 1, "ARG0"), Edge(0, 2, "ARG1")],
        )
        for verb in verbs
        for agent, patient in permutations(nouns, 2)
    ]
    for graph in align_graphs(graphs, aligner):
        assert format_alignments(graph) == [
            f"{node.label}={(nouns | verbs)[node.label]}" for node in graph.nodes
        ]
