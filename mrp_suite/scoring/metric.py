"""The base class of metric plugins, and the score of one pair of graphs."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from mrp_suite.errors import DataError
from mrp_suite.formats.base import DroppedCounts
from mrp_suite.graph import Flavor, Graph
from mrp_suite.graph.framework import Framework
from mrp_suite.scoring.analysis import Finding
from mrp_suite.scoring.flavors import get_flavor
from mrp_suite.scoring.options import ScoreOptions, get_declared_options

#: The name of the part that holds a metric's overall score.
ALL = "all"


class Counts(NamedTuple):
    """The numbers of gold, system and matched tuples.

    >>> Counts(gold=4, system=1, matched=1).f1
    0.4
    """

    gold: int
    system: int
    matched: int

    @property
    def precision(self) -> float:
        """`matched / system`, or 0 if there are no system tuples."""
        return self.matched / self.system if self.system else 0.0

    @property
    def recall(self) -> float:
        """`matched / gold`, or 0 if there are no gold tuples."""
        return self.matched / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall, or 0 if nothing matches."""
        precision, recall = self.precision, self.recall
        return 2 * precision * recall / (precision + recall) if self.matched else 0.0

    def to_dict(self) -> dict[str, float]:
        """Return the counts and scores under mtool's keys `g`, `s`, `c`, `p`, `r` and `f`."""
        return dict(zip("gscprf", (*self, self.precision, self.recall, self.f1), strict=True))


def sum_counts(counts: Iterable[Counts]) -> Counts:
    """Return the element-wise sum of `counts`."""
    return Counts(*map(sum, zip((0, 0, 0), *counts, strict=True)))


class PairScore(NamedTuple):
    """The score of one system graph against its gold graph."""

    #: By part name, such as `edges`. A dot nests the name in JSON, as in `labeled.primary`.
    counts: dict[str, Counts]
    #: Whether every mapping behind the counts is proven optimal.
    proven: bool = True
    #: The upper bound on the matches of the part `all`, minus its match count; None if there is no bound.
    optimality_gap: int | None = 0
    #: If `options.errors` is set: the mapping, and the missing and surplus tuples of each part.
    errors: dict[str, Any] | None = None
    #: If `options.analysis` is set: the classified errors.
    findings: Sequence[Finding] = ()


class Metric:
    """The base class of metric plugins. A subclass sets `headline` and overrides `score`."""

    #: The parts whose sum is the part `all`.
    headline: ClassVar[tuple[str, ...]] = ()
    #: A sentence for reports, if the metric's name alone is ambiguous.
    definition: ClassVar[str] = ""
    #: The type of `options`. A subclass of `ScoreOptions` declares metric-specific options.
    options_type: ClassVar[type[ScoreOptions]] = ScoreOptions
    #: Whether `score` adds fine-grained parts when `options.breakdown` is set.
    has_breakdown: ClassVar[bool] = False
    #: The frameworks for which the metric is defined; empty for all.
    frameworks: ClassVar[tuple[str, ...]] = ()
    #: Whether nodes are identified by anchors, so that unanchored graphs cannot be scored.
    needs_anchors: ClassVar[bool] = False

    def __init__(self, options: ScoreOptions | None = None) -> None:
        self.options = options or self.options_type()

    @classmethod
    def has_option(cls, name: str) -> bool:
        """Return whether `options_type` declares the option `name`."""
        return name in get_declared_options(cls.options_type)

    def check_graph(self, graph: Graph) -> None:
        """Raise a `DataError` with the reason if the metric is not defined for `graph`."""
        if self.frameworks and graph.framework and graph.framework not in self.frameworks:
            raise DataError(f"it is defined only for {', '.join(self.frameworks)}")
        if self.needs_anchors and get_flavor(graph) == Flavor.UNANCHORED:
            raise DataError("it identifies nodes by their anchors, and the framework is unanchored")

    def normalize_graph(self, graph: Graph, framework: Framework, dropped_counts: DroppedCounts) -> Graph:
        """Return the format-independent form in which `graph` is scored.

        Args:
            graph: A gold or system graph, which must not be modified.
            framework: The framework of the pair.
            dropped_counts: Incremented for each item that is removed.
        """
        return reduce_graph(graph, framework, dropped_counts)

    def inspect_pairs(self, pairs: Iterator[tuple[Graph, Graph]]) -> Iterator[tuple[Graph, Graph]]:
        """Yield all (gold, system) pairs unchanged. Runs in the main process, for file-level warnings."""
        return pairs

    def score(self, gold: Graph, system: Graph) -> PairScore:
        """Score one pair, with the same parts for every pair. A missing system graph is an empty one."""
        raise NotImplementedError

    def error_kinds(self) -> Sequence[str]:
        """Return the kinds of `PairScore.findings`; empty if the metric has no error analysis."""
        return ()

    def revise_findings(self, findings: Collection[Finding]) -> Mapping[Finding, Finding]:
        """Return replacements for some of a file's `findings`. This runs once, so it may load a model."""
        return {}

    def extend_report(self, report: dict[str, Any], pairs: Sequence[Mapping[str, Counts]]) -> None:
        """Add metric-specific keys to `report`, the JSON object that summarizes the counts in `pairs`."""


def reduce_graph(graph: Graph, framework: Framework, dropped_counts: DroppedCounts | None = None) -> Graph:
    """Return `graph` under the conventions of the MRP shared task, and without word alignments."""
    return framework.remove_alignments(framework.apply_mrp_conventions(graph, dropped_counts), dropped_counts)


def build_error_entry(missing: Sequence[Any], surplus: Sequence[Any]) -> dict[str, Sequence[Any]]:
    """Return one part's entry in `PairScore.errors`, without empty lists."""
    return {name: items for name, items in (("missing", missing), ("surplus", surplus)) if items}
