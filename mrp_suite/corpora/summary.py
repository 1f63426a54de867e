"""Summary statistics of a corpus file, for each framework and language."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from mrp_suite.corpora.vocabulary import CorpusVocabulary, GroupKey, compute_oov_rates
from mrp_suite.errors import DataError, Location
from mrp_suite.formats import ReadOptions, read
from mrp_suite.formats.base import log_skipped
from mrp_suite.formats.path_checks import check_single_stdin
from mrp_suite.graph.statistics import GraphStatistics
from mrp_suite.utils.files import get_display_name

#: The statistics of one framework and language, as JSON values.
type GroupSummary = dict[str, Any]


def summarize_corpus(
    path: str,
    *,
    input_format: str | None = None,
    reference_path: str | None = None,
    language: str | None = None,
    skip_invalid: bool = False,
) -> list[GroupSummary]:
    """Compute the sizes, shapes and label inventories of each framework and language in a corpus.

    Args:
        path: A file, a directory or `-`.
        input_format: The format of `path`; detected by default.
        reference_path: If set, add the out-of-vocabulary rates relative to this corpus.
        language: The language of graphs that specify none.
        skip_invalid: If true, log and skip malformed graphs.

    Raises:
        DataError: If the corpus is empty, or has nothing to compare with the reference.
    """
    check_single_stdin(path, reference_path)
    group_statistics: dict[GroupKey, GraphStatistics] = defaultdict(GraphStatistics)
    vocabulary = CorpusVocabulary(path)
    read_options = ReadOptions(language=language, on_unreadable=log_skipped if skip_invalid else None)
    for graph in read(path, input_format, read_options):
        group_statistics[graph.framework, graph.language].add_graph(graph)
        if reference_path:
            vocabulary.add_graph(graph)
    if not group_statistics:
        raise DataError("there is no graph to describe", Location(get_display_name(path)))
    summaries: list[GroupSummary] = [
        {"framework": framework, "language": group_language, **statistics.to_dict()}
        for (framework, group_language), statistics in group_statistics.items()
    ]
    if reference_path:
        reference_vocabulary = CorpusVocabulary(reference_path, read(reference_path, None, read_options))
        oov_rates = compute_oov_rates(vocabulary, reference_vocabulary)
        if not any(oov_rates.values()):
            raise DataError(f"{path} and {reference_path} have neither sentences nor node labels to compare")
        for summary, group_key in zip(summaries, group_statistics, strict=True):
            summary["out_of_vocabulary"] = oov_rates[group_key]
    return summaries


def format_summaries(summaries: Iterable[GroupSummary], max_items: int) -> str:
    """Format `summaries` as text tables that list the `max_items` most frequent items of each inventory."""
    return "\n\n".join("\n".join(_format_summary(summary, max_items)) for summary in summaries)


def _format_summary(summary: GroupSummary, max_items: int) -> Iterator[str]:
    language = f" ({summary['language']})" if summary["language"] else ""
    yield f"{summary['framework'] or 'no framework'}{language}: {summary['graphs']:,} graph(s)"
    if summary["sizes"]["nodes"]["total"] or "out_of_vocabulary" not in summary:
        yield from _format_graph_statistics(summary, max_items)
    if oov_rates := summary.get("out_of_vocabulary"):
        yield from _format_oov_rates(oov_rates, max_items)


def _format_graph_statistics(summary: GroupSummary, max_items: int) -> Iterator[str]:
    yield f"\n{'':16}{'total':>10}{'mean':>8}{'max':>6}"
    for name, size in summary["sizes"].items():
        yield f"{name:16}{size['total']:10,}{size['mean']:8.1f}{size['max']:6}"
    yield f"\n{'':16}{'graphs':>10}{'share':>8}"
    for name, shape in summary["shapes"].items():
        yield f"{name:16}{shape['graphs']:10,}{shape['share']:8.1%}"
    yield f"\n{'':16}{'distinct':>10}  most frequent"
    for name, counts in summary["inventories"].items():
        yield f"{name:16}{len(counts):10,}  {_format_most_frequent(counts, max_items)}".rstrip()


def _format_oov_rates(oov_rates: dict[str, Any], max_items: int) -> Iterator[str]:
    yield f"\n{'out of vocabulary':20}{'total':>10}{'unknown':>10}{'rate':>8}  most frequent"
    for name, rates in oov_rates.items():
        for unit, examples in (("tokens", _format_most_frequent(rates["unknown"], max_items)), ("types", "")):
            row, title = rates[unit], f"{name}, {unit}"
            yield f"{title:20}{row['total']:10,}{row['unknown']:10,}{row['rate']:8.1%}  {examples}".rstrip()


def _format_most_frequent(counts: dict[str, int], max_items: int) -> str:
    return ", ".join(f"{item} ({count:,})" for item, count in islice(counts.items(), max_items))
