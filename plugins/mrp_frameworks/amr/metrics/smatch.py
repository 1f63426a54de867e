"""Smatch (Cai and Knight 2013), with an exact search."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from mrp_suite.errors import DataError, UsageError
from mrp_suite.formats.base import DroppedCounts
from mrp_suite.graph import Graph
from mrp_suite.graph.framework import Framework
from mrp_suite.scoring.analysis import Finding
from mrp_suite.scoring.flavors import get_framework
from mrp_suite.scoring.mapped import score_mapped
from mrp_suite.scoring.metric import ALL, Counts, Metric, PairScore, sum_counts
from mrp_suite.scoring.options import OptionSpec, ScoreOptions

# Lazy: the command line imports this module for its options, and `synonyms` imports torch.
lazy from mrp_frameworks.amr.metrics.breakdown import score_breakdown
lazy from mrp_frameworks.amr.metrics.error_analysis import (
    ERROR_KINDS,
    NEAR_SYNONYMS,
    WRONG_CONCEPTS,
    analyze_errors,
)
lazy from mrp_frameworks.amr.metrics.masking import mask_names
lazy from mrp_frameworks.amr.metrics.synonyms import compute_similarities
lazy from mrp_frameworks.amr.metrics.triples import extract_triples

_TRIPLE_KINDS = ("tops", "labels", "properties", "edges")
_AMR_FRAMEWORKS = ("amr", "umr")

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class SmatchOptions(ScoreOptions):
    """The options of `SmatchMetric`; each `OptionSpec` is a keyword of `evaluate` and a flag."""

    no_wiki: Annotated[bool, OptionSpec("ignore :wiki links", is_preprocessing=True)] = False
    mask_names: Annotated[bool, OptionSpec("ignore the strings of names")] = False
    synonym_model: Annotated[
        str | None,
        OptionSpec(
            "the encoder with which --analysis finds near-synonyms, or none",
            metavar="NAME",
            requires_analysis=True,
        ),
    ] = "sentence-transformers/all-MiniLM-L6-v2"
    synonym_threshold: Annotated[
        float,
        OptionSpec(
            "the minimum cosine similarity of near-synonyms", metavar="COSINE", requires_analysis=True
        ),
    ] = 0.5

    def __post_init__(self) -> None:
        if not -1 <= self.synonym_threshold <= 1:
            raise UsageError(f"synonym_threshold must be a cosine in [-1, 1], got {self.synonym_threshold}")


class SmatchMetric(Metric):
    """F1 over the top, concepts, constants and relations, under the best mapping of variables."""

    headline = _TRIPLE_KINDS
    has_breakdown = True
    options_type = SmatchOptions
    options: SmatchOptions

    def check_graph(self, graph: Graph) -> None:
        """Raise `DataError` if `graph` is not an AMR and an option that requires AMR is set."""
        if graph.framework and graph.framework not in _AMR_FRAMEWORKS:
            for option in ("breakdown", "analysis", "mask_names"):
                if getattr(self.options, option):
                    raise DataError(
                        f"--{option.replace('_', '-')} is defined only for AMR's concepts and roles"
                    )

    def normalize_graph(self, graph: Graph, framework: Framework, dropped_counts: DroppedCounts) -> Graph:
        """Apply the MRP conventions, except that an AMR keeps its `:wiki` links unless `no_wiki` is set."""
        if framework.name and framework.name not in _AMR_FRAMEWORKS:
            return super().normalize_graph(graph, framework, dropped_counts)
        # Of the items that the MRP conventions remove from an AMR, Smatch counts only the links.
        return (
            get_framework("amr").apply_mrp_conventions(graph, dropped_counts)
            if self.options.no_wiki
            else graph
        )

    def inspect_pairs(self, pairs: Iterator[tuple[Graph, Graph]]) -> Iterator[tuple[Graph, Graph]]:
        """Yield `pairs` unchanged, and log a warning if only one side has `:wiki` links."""
        gold_has_links = system_has_links = False
        for gold, system in pairs:
            gold_has_links = gold_has_links or _has_wiki_links(gold)
            system_has_links = system_has_links or _has_wiki_links(system)
            yield gold, system
        if gold_has_links != system_has_links:
            logger.warning(
                "only the %s graphs have :wiki links, and each counts as an error; --no-wiki disregards them",
                "gold" if gold_has_links else "system",
            )

    def score(self, gold: Graph, system: Graph) -> PairScore:
        """Count the matching triples, with the breakdown and the error analysis if they are requested."""
        options = self.options
        graphs = (mask_names(gold), mask_names(system)) if options.mask_names else (gold, system)
        triples = extract_triples(graphs[0]), extract_triples(graphs[1])
        search_options = replace(options, errors=True) if options.analysis else options
        score = score_mapped(graphs, triples, _TRIPLE_KINDS, search_options)
        if options.analysis and score.errors:
            # Masking preserves node indices, so the unmasked names can be searched for foreign words.
            findings = analyze_errors((gold, system), triples, score.errors["correspondences"])
            score = score._replace(findings=findings, errors=score.errors if options.errors else None)
        if not options.breakdown:
            return score
        breakdown = score_breakdown(graphs, options)
        counts = {**score.counts, ALL: sum_counts(score.counts.values()), **breakdown.counts}
        return score._replace(counts=counts, proven=score.proven and breakdown.proven)

    def error_kinds(self) -> Sequence[str]:
        """Return the kinds of findings. Near-synonyms are one of them only if there is a synonym model."""
        has_synonym_model = self.options.analysis and self.options.synonym_model
        return [kind for kind in ERROR_KINDS if has_synonym_model or kind != NEAR_SYNONYMS]

    def revise_findings(self, findings: Collection[Finding]) -> Mapping[Finding, Finding]:
        """Reclassify as near-synonyms the wrong concepts whose similarity reaches `synonym_threshold`."""
        options = self.options
        if not options.analysis or not options.synonym_model:
            return {}
        candidates = [finding for finding in findings if finding.kind == WRONG_CONCEPTS]
        concept_pairs = [(str(finding.gold), str(finding.system)) for finding in candidates]
        similarities = compute_similarities(concept_pairs, options.synonym_model)
        return {
            finding: finding._replace(kind=NEAR_SYNONYMS)
            for finding, similarity in zip(candidates, similarities, strict=True)
            if similarity >= options.synonym_threshold
        }

    def extend_report(self, report: dict[str, Any], pairs: Sequence[Mapping[str, Counts]]) -> None:
        """Copy the overall counts to the top level of `report`, where mtool has them."""
        report.update(report[ALL])


def _has_wiki_links(graph: Graph) -> bool:
    return any("wiki" in node.properties for node in graph.nodes)
