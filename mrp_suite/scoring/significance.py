"""Bootstrap confidence intervals and a paired permutation test. The sampling unit is the sentence."""

from collections.abc import Iterator
from typing import NamedTuple

# Importing NumPy takes longer than scoring a small file, which needs no intervals.
lazy import numpy as np
lazy from numpy.typing import NDArray

from mrp_suite.errors import DataError, UsageError
from mrp_suite.scoring.metric import ALL
from mrp_suite.scoring.result import Result, ScoredItem

#: The sufficient statistics of F1. The last axis holds `matched` and `gold + system`.
type F1Statistics = NDArray[np.float64]

DEFAULT_SAMPLE_COUNT = 10_000
_MAX_DRAWS_PER_BATCH = 1 << 20


class Interval(NamedTuple):
    """A point estimate with the limits of its confidence interval."""

    value: float
    low: float
    high: float


class Comparison(NamedTuple):
    """The F1 of two systems, and the significance of their difference."""

    a: Interval
    b: Interval
    #: The F1 of `b` minus that of `a`.
    difference: Interval
    #: Two-sided, under the null hypothesis that the systems are exchangeable.
    p_value: float


def confidence_interval(
    result: Result,
    *,
    macro: bool = False,
    level: float = 0.95,
    samples: int = DEFAULT_SAMPLE_COUNT,
    seed: int = 0,
) -> Interval:
    """Compute F1 with its percentile bootstrap interval, stratified by framework and language.

    Args:
        result: The scores of one system.
        macro: Use the macro average over frameworks and languages.
        level: The confidence level, between 0 and 1.
        samples: The number of bootstrap samples.
        seed: The random seed.

    Raises:
        UsageError: `level`, `samples` or `seed` is out of range.
    """
    _check_arguments(level, samples, seed)
    totals = _sample_bootstrap_totals(_collect_statistics(result), samples, np.random.default_rng(seed))
    return _build_interval(_get_f1(result, macro), _compute_f1(totals, macro)[:, 0], level)


def compare(
    a: Result,
    b: Result,
    *,
    macro: bool = False,
    level: float = 0.95,
    samples: int = DEFAULT_SAMPLE_COUNT,
    seed: int = 0,
) -> Comparison:
    """Compare two systems by paired bootstrap intervals and a paired permutation test.

    Args:
        a: The scores of the first system.
        b: The scores of the second system, with the same gold graphs and metric.
        macro: Use the macro average over frameworks and languages.
        level: The confidence level, between 0 and 1.
        samples: The number of bootstrap samples, and of permutations.
        seed: The random seed.

    Raises:
        DataError: The results differ in their gold graphs or metric.
        UsageError: `level`, `samples` or `seed` is out of range.
    """
    _check_arguments(level, samples, seed)
    if type(a.metric) is not type(b.metric) or {item.key for item in a.items} != {
        item.key for item in b.items
    }:
        raise DataError("results a and b must have the same gold graphs and metric")
    groups, rng = _collect_statistics(a, b), np.random.default_rng(seed)
    bootstrap_f1 = _compute_f1(_sample_bootstrap_totals(groups, samples, rng), macro)
    permuted_f1 = _compute_f1(_sample_permutation_totals(groups, samples, rng), macro)
    f1_a, f1_b = _get_f1(a, macro), _get_f1(b, macro)
    is_extreme = np.abs(permuted_f1[:, 1] - permuted_f1[:, 0]) >= abs(f1_b - f1_a) - 1e-12
    return Comparison(
        _build_interval(f1_a, bootstrap_f1[:, 0], level),
        _build_interval(f1_b, bootstrap_f1[:, 1], level),
        _build_interval(f1_b - f1_a, bootstrap_f1[:, 1] - bootstrap_f1[:, 0], level),
        (int(is_extreme.sum()) + 1) / (samples + 1),
    )


def _check_arguments(level: float, samples: int, seed: int) -> None:
    if not 0 < level < 1:
        raise UsageError(f"level must be between 0 and 1, got {level}")
    if samples < 1:
        raise UsageError(f"samples must be >= 1, got {samples}")
    if seed < 0:
        raise UsageError(f"seed must be >= 0, got {seed}")


def _get_f1(result: Result, macro: bool) -> float:
    return result.macro.f1 if macro else result.f1


def _collect_statistics(*results: Result) -> list[F1Statistics]:
    """Return an array of shape (item, system, 2) for each group, sorted so that file order cannot matter."""
    groups = []
    for group in results[0].groups:
        systems = [sorted(result.groups[group].items, key=lambda item: item.key[2:]) for result in results]
        statistics = [list(map(_get_item_statistics, items)) for items in systems]
        groups.append(np.array(statistics, np.float64).swapaxes(0, 1))
    return groups


def _get_item_statistics(item: ScoredItem) -> tuple[int, int]:
    gold, system, matched = item.score.counts[ALL]
    return matched, gold + system


def _iter_batch_shapes(sample_count: int, item_count: int) -> Iterator[tuple[int, int]]:
    batch_size = max(1, _MAX_DRAWS_PER_BATCH // item_count)
    return (
        (min(batch_size, sample_count - start), item_count) for start in range(0, sample_count, batch_size)
    )


def _sample_bootstrap_totals(
    groups: list[F1Statistics], sample_count: int, rng: np.random.Generator
) -> F1Statistics:
    """Sum items drawn with replacement. The result has shape (group, sample, system, 2)."""
    totals = []
    for items in groups:
        indices = (
            rng.integers(len(items), size=shape) for shape in _iter_batch_shapes(sample_count, len(items))
        )
        weights = (np.array([np.bincount(row, minlength=len(items)) for row in batch]) for batch in indices)
        totals.append(np.concatenate([np.tensordot(batch, items, 1) for batch in weights]))
    return np.array(totals)


def _sample_permutation_totals(
    groups: list[F1Statistics], sample_count: int, rng: np.random.Generator
) -> F1Statistics:
    """Sum items after swapping each between the systems with probability 0.5; (group, sample, system, 2)."""
    totals = []
    for items in groups:
        swap_deltas = items[:, ::-1] - items
        swap_masks = (rng.integers(2, size=shape) for shape in _iter_batch_shapes(sample_count, len(items)))
        deltas = np.concatenate([np.tensordot(batch, swap_deltas, 1) for batch in swap_masks])
        totals.append(items.sum(axis=0) + deltas)
    return np.array(totals)


def _compute_f1(totals: F1Statistics, macro: bool) -> NDArray[np.float64]:
    """Reduce totals of shape (group, sample, system, 2) to F1 of shape (sample, system)."""
    if not macro:
        totals = totals.sum(axis=0, keepdims=True)
    return np.asarray((2 * totals[..., 0] / np.maximum(totals[..., 1], 1)).mean(axis=0))


def _build_interval(value: float, sampled_values: NDArray[np.float64], level: float) -> Interval:
    low, high = np.quantile(sampled_values, [(1 - level) / 2, (1 + level) / 2]).tolist()
    return Interval(value, low, high)
