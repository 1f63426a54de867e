"""The Smatch of the PMB 5 benchmark: a macro average over documents, with an exact search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated, Any

from mrp_frameworks.sbn.vocabulary import FRAMEWORK_NAME
from mrp_suite.graph import Graph
from mrp_suite.scoring.mapped import score_mapped
from mrp_suite.scoring.metric import ALL, Counts, Metric, PairScore, sum_counts
from mrp_suite.scoring.options import OptionSpec, ScoreOptions
from mrp_suite.scoring.tuples import ScoringTuple

# Lazy: the command line imports this module for its options.
lazy from mrp_frameworks.sbn.repair import count_defects
lazy from mrp_frameworks.sbn.triples import TRIPLE_KINDS, extract_triples

#: The fixed-point scale of a document's F1 in the part `all`. Every document has this gold and system count,
#: so the F1 of any sum of documents, as in a bootstrap sample, is their mean F1.
DOCUMENT_WEIGHT = 1_000_000
_TRIPLES = "triples"


@dataclass(frozen=True, kw_only=True)
class SbnOptions(ScoreOptions):
    """The options of `SbnMetric`."""

    official: Annotated[
        bool,
        OptionSpec("compare only the first word of a name, and labels by depth, as the official scorer does"),
    ] = False


class SbnMetric(Metric):
    """The mean of the documents' Smatch F1, in which an ill-formed document scores 0."""

    headline = (ALL,)
    definition = (
        f"`all` is the mean of the documents' F1: each counts {DOCUMENT_WEIGHT:,}, of which its F1 is the "
        "matched fraction, and 0 if it is ill-formed. The other parts count triples."
    )
    frameworks = (FRAMEWORK_NAME,)
    options_type = SbnOptions
    options: SbnOptions

    def score(self, gold: Graph, system: Graph) -> PairScore:
        """Count the matching triples of each kind, their sum `triples`, and its F1 as the part `all`."""
        triples = self._extract_triples(gold), self._extract_triples(system)
        score = score_mapped((gold, system), triples, TRIPLE_KINDS, self.options)
        total = sum_counts(score.counts.values())
        scaled_f1 = _scale_f1(total)
        scaled_bound = _scale_f1(total._replace(matched=total.matched + (score.optimality_gap or 0)))
        counts = {**score.counts, _TRIPLES: total, ALL: Counts(DOCUMENT_WEIGHT, DOCUMENT_WEIGHT, scaled_f1)}
        return score._replace(counts=counts, optimality_gap=scaled_bound - scaled_f1)

    def extend_report(self, report: dict[str, Any], pairs: Sequence[Mapping[str, Counts]]) -> None:
        """Add the documents' mean precision, recall and F1, and the number of ill-formed system documents."""
        totals = [counts[_TRIPLES] for counts in pairs]
        report["p"] = fmean(total.precision for total in totals)
        report["r"] = fmean(total.recall for total in totals)
        report["f"] = report[ALL]["f"]
        report["ill_formed"] = sum(bool(total.gold and not total.system) for total in totals)

    def _extract_triples(self, graph: Graph) -> dict[ScoringTuple, None]:
        return {} if count_defects(graph) else extract_triples(graph, self.options.official)


def _scale_f1(counts: Counts) -> int:
    return round(counts.f1 * DOCUMENT_WEIGHT)
