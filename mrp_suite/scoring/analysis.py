"""Error analysis: the errors that a metric reports for each pair, and their totals over a file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

_MAX_EXAMPLES = 5


class Finding(NamedTuple):
    """One error: its kind, and the gold and system values involved.

    >>> str(Finding("wrong_roles", "source", "arg1")), str(Finding("missing_concepts", "owl"))
    ('source -> arg1', 'owl')
    """

    kind: str
    gold: str | None = None
    system: str | None = None

    def __str__(self) -> str:
        return " -> ".join(value for value in (self.gold, self.system) if value is not None)


class ErrorSummary(NamedTuple):
    """The errors of one kind in a file."""

    #: The frequency of each finding.
    findings: Counter[Finding]
    #: The id and the first finding of each graph that has any, in the order of the gold file.
    graphs: list[tuple[str, Finding]]

    @property
    def errors(self) -> int:
        """The number of errors."""
        return self.findings.total()

    @property
    def sentences(self) -> int:
        """The number of graphs with at least one error."""
        return len(self.graphs)

    def to_dict(self) -> dict[str, Any]:
        """Return this kind's entry in the JSON report."""
        return {
            "errors": self.errors,
            "sentences": self.sentences,
            "frequent": [
                {"gold": finding.gold, "system": finding.system, "count": count}
                for finding, count in self.findings.most_common()
            ],
            "examples": [
                {"id": graph_id, "gold": finding.gold, "system": finding.system}
                for graph_id, finding in self.graphs[:_MAX_EXAMPLES]
            ],
        }


def summarize_findings(
    kinds: Sequence[str], findings_by_graph: Iterable[tuple[str, Sequence[Finding]]]
) -> dict[str, ErrorSummary]:
    """Return a summary for each of `kinds`, given each graph's id and findings."""
    summaries = {kind: ErrorSummary(Counter(), []) for kind in kinds}
    for graph_id, findings in findings_by_graph:
        first_by_kind: dict[str, Finding] = {}
        for finding in findings:
            summaries[finding.kind].findings[finding] += 1
            first_by_kind.setdefault(finding.kind, finding)
        for kind, finding in first_by_kind.items():
            summaries[kind].graphs.append((graph_id, finding))
    return summaries
