"""Scoring system graphs against gold graphs. Numba is imported only when a metric searches for a mapping."""

from mrp_suite.scoring.evaluation import evaluate
from mrp_suite.scoring.metric import Counts, Metric, PairScore
from mrp_suite.scoring.options import AnalysisOptions, OptionSpec, ScoreOptions
from mrp_suite.scoring.result import Result
from mrp_suite.scoring.significance import Comparison, Interval, compare, confidence_interval

__all__ = [
    "AnalysisOptions",
    "Comparison",
    "Counts",
    "Interval",
    "Metric",
    "OptionSpec",
    "PairScore",
    "Result",
    "ScoreOptions",
    "compare",
    "confidence_interval",
    "evaluate",
]
