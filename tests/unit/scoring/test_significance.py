import random
from itertools import product

import numpy as np
import pytest
from scipy.stats import bootstrap

from mrp_suite import Graph, MrpError, Node, evaluate
from mrp_suite.scoring import compare, confidence_interval


def generate_graphs(size, accuracy=1.0, seed=0):
    """Generate graphs of one to nine nodes, each labeled correctly with probability `accuracy`."""
    rng = random.Random(seed)
    return [
        Graph(
            str(index),
            nodes=[
                Node(node_id, str(node_id) if rng.random() < accuracy else "x")
                for node_id in range(1 + index % 9)
            ],
        )
        for index in range(size)
    ]


def get_f1_statistics(result):
    counts = np.array([item.score.counts["all"] for item in result.items])
    return 2 * counts[:, 2], counts[:, 0] + counts[:, 1]


def test_intervals_agree_with_scipy():
    a, b = (
        evaluate(generate_graphs(150), generate_graphs(150, accuracy, seed))
        for accuracy, seed in ((0.6, 1), (0.7, 2))
    )

    def compute_expected_interval(statistic, *columns):
        result = bootstrap(
            columns, statistic, paired=True, method="percentile", vectorized=True, random_state=0
        )
        return pytest.approx(tuple(result.confidence_interval), abs=0.003)

    def compute_f1(matched, size, axis):
        return matched.sum(axis) / size.sum(axis)

    def compute_f1_difference(*columns, axis):
        return compute_f1(*columns[2:], axis) - compute_f1(*columns[:2], axis)

    interval, difference = confidence_interval(a), compare(a, b).difference
    assert (interval.value, difference.value) == (a.f1, b.f1 - a.f1)
    assert interval[1:] == compute_expected_interval(compute_f1, *get_f1_statistics(a))
    assert difference[1:] == compute_expected_interval(
        compute_f1_difference, *get_f1_statistics(a), *get_f1_statistics(b)
    )


def test_p_value_matches_the_exhaustive_permutation_test():
    a, b = (
        evaluate(generate_graphs(10), generate_graphs(10, accuracy, seed))
        for accuracy, seed in ((0.4, 1), (0.7, 2))
    )
    differences = get_f1_statistics(b)[0] - get_f1_statistics(a)[0]
    exact_p_value = np.mean(
        [abs(differences @ signs) >= abs(differences.sum()) for signs in product((1, -1), repeat=10)]
    )
    assert 0.02 < exact_p_value < 0.9
    assert compare(a, b).p_value == pytest.approx(exact_p_value, abs=0.015)


def test_comparison_depends_on_the_seed_but_not_on_file_order():
    gold, first, second = generate_graphs(40), generate_graphs(40, 0.5, 1), generate_graphs(40, 0.6, 2)
    a, b = evaluate(gold, first), evaluate(gold, second)
    assert compare(a, b) == compare(evaluate(gold[::-1], first), b)
    assert compare(a, b) != compare(a, b, seed=1)


def test_incomparable_results_and_invalid_level_are_errors():
    gold = generate_graphs(5)
    result = evaluate(gold, gold)
    for other in (evaluate(gold[1:], gold[1:]), evaluate(gold, gold, "smatch")):
        with pytest.raises(MrpError, match="same gold graphs and metric"):
            compare(result, other)
    with pytest.raises(MrpError, match="level must be between 0 and 1, got 95"):
        confidence_interval(result, level=95)
