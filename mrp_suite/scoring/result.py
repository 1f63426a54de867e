"""The aggregated scores of a file, and its JSON report."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
lazy from statistics import fmean

from mrp_suite.errors import UsageError
from mrp_suite.formats.base import DroppedCounts
from mrp_suite.scoring.analysis import ErrorSummary, summarize_findings
from mrp_suite.scoring.keys import GraphKey
from mrp_suite.scoring.metric import ALL, Counts, Metric, PairScore, sum_counts
from mrp_suite.scoring.pairing import PairingReport

#: A framework and a language.
type GroupKey = tuple[str | None, str | None]


class ScoredItem(NamedTuple):
    """One gold graph's key and score."""

    key: GraphKey
    score: PairScore
    #: Whether the system graph is missing or has no nodes, as in mtool's `null`.
    null: bool


class MacroAverage(NamedTuple):
    """The unweighted means of the scores of several groups."""

    precision: float
    recall: float
    f1: float


@dataclass(repr=False)
class Result:
    """The scores of all pairs, as returned by `evaluate`."""

    metric: Metric
    #: In the order of the gold file.
    items: Sequence[ScoredItem]
    unpaired: PairingReport = field(default_factory=PairingReport)
    #: The counts of what `Metric.normalize_graph` removed from the graphs of both sides.
    losses: DroppedCounts = field(default_factory=Counter)

    def __repr__(self) -> str:
        return f"Result(f1={self.f1:.4f}, pairs={len(self.items)}, proven={self.proven})"

    @cached_property
    def counts(self) -> dict[str, Counts]:
        """The total counts of each part."""
        parts = self.items[0].score.counts
        return {part: sum_counts(item.score.counts[part] for item in self.items) for part in parts}

    @property
    def precision(self) -> float:
        """The micro-averaged precision."""
        return self.counts[ALL].precision

    @property
    def recall(self) -> float:
        """The micro-averaged recall."""
        return self.counts[ALL].recall

    @property
    def f1(self) -> float:
        """The micro-averaged F1."""
        return self.counts[ALL].f1

    @property
    def proven(self) -> int:
        """The number of pairs whose score is proven optimal."""
        return sum(item.score.proven for item in self.items)

    @property
    def bound(self) -> Counts | None:
        """The upper bound on the counts under any mappings; None if the scorer gives no bounds."""
        gaps = [item.score.optimality_gap for item in self.items]
        return None if None in gaps else sum_counts([self.counts[ALL], Counts(0, 0, sum(filter(None, gaps)))])

    @cached_property
    def groups(self) -> dict[GroupKey, Result]:
        """The result of each framework and language, in alphabetical order."""
        items_by_group: dict[GroupKey, list[ScoredItem]] = defaultdict(list)
        for item in self.items:
            items_by_group[item.key.framework, item.key.language].append(item)
        sorted_groups = sorted(items_by_group, key=lambda group: [name or "" for name in group])
        return {group: Result(self.metric, items_by_group[group]) for group in sorted_groups}

    @property
    def macro(self) -> MacroAverage:
        """The means over `groups`, by which the shared task ranked its systems."""
        rows = [(group.precision, group.recall, group.f1) for group in self.groups.values()]
        return MacroAverage(*map(fmean, zip(*rows, strict=True)))

    def to_dict(self, per_item: bool = False) -> dict[str, Any]:
        """Return the JSON report: mtool's keys, the groups, their mean and the unpaired graphs.

        Args:
            per_item: Add the score of each pair under the key `scores`.
        """
        report = self._build_summary()
        if self.metric.definition:
            report["definition"] = self.metric.definition
        report["groups"] = [
            {"framework": framework, "language": language, **group._build_summary()}
            for (framework, language), group in self.groups.items()
        ]
        report["macro"] = dict(zip("prf", self.macro, strict=True))
        for name in ("missing", "extra", "repeated"):
            report[name] = list(map(_describe_key, getattr(self.unpaired, name)))
        report["different_sentences"] = self.unpaired.different_sentence_count
        report["unproven"] = [
            {**_describe_key(key), "bound": get_upper_bound(score)}
            for key, score, _ in self.items
            if not score.proven
        ]
        if self.metric.options.analysis:
            report["analysis"] = {kind: summary.to_dict() for kind, summary in self.analysis().items()}
        if per_item:
            report["scores"] = self._index_by_framework_and_id(self._build_item_report)
        return report

    def errors(self) -> dict[str, dict[str, Any]]:
        """Return the mapping and the missing and surplus tuples of each pair, by framework and id.

        Raises:
            UsageError: `evaluate` was called without `errors=True`.
        """
        if not self.metric.options.errors:
            raise UsageError("the result has no error lists; call evaluate with errors=True")
        return self._index_by_framework_and_id(lambda item: item.score.errors)

    def analysis(self) -> dict[str, ErrorSummary]:
        """Return the summary of each of the metric's error kinds.

        Raises:
            UsageError: `evaluate` was called without `analysis`.
        """
        if not self.metric.options.analysis:
            raise UsageError("the result has no error analysis; call evaluate with analysis=True")
        findings_by_graph = ((key.id, score.findings) for key, score, _ in self.items)
        return summarize_findings(self.metric.error_kinds(), findings_by_graph)

    def _build_summary(self) -> dict[str, Any]:
        summary = {
            "n": len(self.items),
            "null": sum(item.null for item in self.items),
            "exact": self.proven,
            **_nest_counts(self.counts),
            "bound": self.bound and self.bound.to_dict(),
        }
        self.metric.extend_report(summary, [item.score.counts for item in self.items])
        return summary

    def _build_item_report(self, item: ScoredItem) -> dict[str, Any]:
        report = {
            **_nest_counts(item.score.counts),
            "exact": item.score.proven,
            "bound": get_upper_bound(item.score),
            "language": item.key.language,
        }
        if self.metric.options.analysis:
            report["analysis"] = [finding._asdict() for finding in item.score.findings]
        self.metric.extend_report(report, [item.score.counts])
        return report

    def _index_by_framework_and_id(
        self, build_entry: Callable[[ScoredItem], Any]
    ) -> dict[str, dict[str, Any]]:
        """Return each item's entry by framework and id. Repeated ids get the suffixes `#2`, `#3`, etc."""
        entries_by_framework: dict[str, dict[str, Any]] = {}
        for item in self.items:
            entries = entries_by_framework.setdefault(item.key.framework or "none", {})
            unique_id, occurrence = item.key.id, 1
            while unique_id in entries:
                occurrence += 1
                unique_id = f"{item.key.id}#{occurrence}"
            entries[unique_id] = build_entry(item)
        return entries_by_framework


def get_upper_bound(score: PairScore) -> int | None:
    """Return the upper bound on the match count of a pair; None if the scorer gives no bounds."""
    return None if score.optimality_gap is None else score.counts[ALL].matched + score.optimality_gap


def _describe_key(key: GraphKey) -> dict[str, str | None]:
    return {"framework": key.framework, "language": key.language, "id": key.id}


def _nest_counts(counts_by_part: Mapping[str, Counts]) -> dict[str, Any]:
    report: dict[str, Any] = {}
    for part, counts in counts_by_part.items():
        prefix, _, name = part.rpartition(".")
        (report.setdefault(prefix, {}) if prefix else report)[name] = counts.to_dict()
    return report
