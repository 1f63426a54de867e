"""Options that a metric declares, as keywords of `evaluate` and as command-line flags."""

from dataclasses import dataclass
from typing import Annotated

import pytest

from mrp_suite import Graph, evaluate, registry
from mrp_suite.errors import UsageError
from mrp_suite.scoring import AnalysisOptions, Counts, Metric, OptionSpec, PairScore, ScoreOptions
from mrp_suite.scoring.analysis import Finding
from mrp_suite.scoring.options import collect_metric_options, parse_metric_flags

GRAPHS = [Graph("1")]


@dataclass(frozen=True, kw_only=True)
class ConstantOptions(ScoreOptions):
    match_count: Annotated[int, OptionSpec("the match count of each pair", metavar="N")] = 1
    error_label: Annotated[str | None, OptionSpec("the label of each finding", requires_analysis=True)] = "x"


class ConstantMetric(Metric):
    headline = ("nodes",)
    options_type = ConstantOptions

    def score(self, gold, system):
        findings = [Finding("constant", self.options.error_label)]
        return PairScore({"nodes": Counts(4, 4, self.options.match_count)}, findings=findings)

    def error_kinds(self):
        return ["constant"]


@pytest.fixture(autouse=True)
def _register_metric(monkeypatch):
    load, list_names = registry.load, registry.list_names
    monkeypatch.setattr(
        registry, "load", lambda kind, name: ConstantMetric if name == "constant" else load(kind, name)
    )
    monkeypatch.setattr(
        registry, "list_names", lambda kind: [*list_names(kind), *["constant"] * (kind == "metric")]
    )


def test_declared_option_reaches_the_metric():
    assert evaluate(GRAPHS, GRAPHS, "constant").f1 == 0.25
    assert evaluate(GRAPHS, GRAPHS, "constant", match_count=2).f1 == 0.5
    assert ConstantMetric.has_option("match_count")
    assert not ConstantMetric.has_option("no_wiki")


def test_analysis_options_enable_the_analysis_and_reach_the_metric():
    result = evaluate(GRAPHS, GRAPHS, "constant", analysis=AnalysisOptions(error_label="y"))
    assert result.analysis()["constant"].findings == {Finding("constant", "y"): 1}


def test_option_of_another_metric_is_accepted_at_its_default():
    assert evaluate(GRAPHS, GRAPHS, "constant", mask_names=False, no_wiki=False).f1 == 0.25


@pytest.mark.parametrize(
    ("metric", "keywords", "message"),
    [
        ("mrp", {"match_count": 2}, "metric 'mrp' has no option 'match_count' .*option of 'constant'"),
        ("mrp", {"analysis": AnalysisOptions(synonym_model=None)}, "metric 'mrp' has no"),
        ("constant", {"match_cont": False}, "did you mean 'match_count'"),
        ("constant", {"error_label": "y"}, r"error_label \(--error-label\) requires analysis"),
        ("smatch", {"mask_names": True, "scorer": "mtool"}, "'mtool' does not support mask_names"),
    ],
)
def test_unsupported_option_is_a_usage_error(metric, keywords, message):
    with pytest.raises(UsageError, match=message):
        evaluate(GRAPHS, GRAPHS, metric, **keywords)


def test_options_are_described_and_parsed_as_flags():
    option = collect_metric_options()["match_count"]
    assert (option.flag, option.value_type, option.metavar) == ("--match-count", int, "N")
    assert option.help == "With constant: the match count of each pair [1]."
    arguments = {"match_count": None, "error_label": "none", "pair_by": None}
    assert parse_metric_flags(arguments) == {"error_label": None, "pair_by": None}
