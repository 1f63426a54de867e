"""Out-of-vocabulary (OOV) rates of the words and node labels of one corpus with respect to another."""

import logging
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from typing import Any

from mrp_suite.graph import Graph
from mrp_suite.text.tokenizer import tokenize
from mrp_suite.utils.files import PathLike, get_display_name

#: A framework and a language.
type GroupKey = tuple[str | None, str | None]

logger = logging.getLogger(__name__)


class CorpusVocabulary:
    """The sentences and node labels of a corpus, by framework and language.

    Args:
        path: Identifies the corpus in warnings. It is not read.
        graphs: The initial graphs.
    """

    def __init__(self, path: PathLike, graphs: Iterable[Graph] = ()) -> None:
        self.file_name = get_display_name(path)
        self.sentence_counts: dict[GroupKey, Counter[str]] = defaultdict(Counter)
        self.label_counts: dict[GroupKey, Counter[str]] = defaultdict(Counter)
        self.missing_sentence_count = 0
        for graph in graphs:
            self.add_graph(graph)

    def add_graph(self, graph: Graph) -> None:
        """Count the sentence and the lowercased node labels of `graph`."""
        group = graph.framework, graph.language
        self.label_counts[group].update(node.label.lower() for node in graph.nodes if node.label)
        if graph.input and not graph.input.isspace():
            self.sentence_counts[group][graph.input] += 1
        else:
            self.missing_sentence_count += 1

    def count_words(self, group: GroupKey, default_language: str | None) -> Counter[str]:
        """Count the lowercased tokens of `group`, using `default_language` if the group has no language."""
        word_counts: Counter[str] = Counter()
        for sentence, count in self.sentence_counts.get(group, {}).items():
            for token in tokenize(sentence, group[1] or default_language):
                word_counts[token.form.lower()] += count
        return word_counts


def compute_oov_rates(
    corpus: CorpusVocabulary, reference: CorpusVocabulary
) -> dict[GroupKey, dict[str, Any]]:
    """Compute the OOV rates of `corpus` with respect to `reference`.

    Returns:
        For each group of `corpus`, the token rate, type rate and OOV items under the keys `words` and
        `node labels`. A key is omitted if either corpus has no such items.
    """
    # Both corpora must be tokenized alike, so one without a language uses the language of the other.
    languages = {language for vocabulary in (corpus, reference) for _, language in vocabulary.sentence_counts}
    default_language = next(iter(languages - {None})) if len(languages - {None}) == 1 else None
    if None in languages and not default_language:
        logger.warning("sentences without a language are split by general rules; set it with --language")
    for vocabulary in (corpus, reference):
        if missing_count := vocabulary.missing_sentence_count:
            logger.warning("%s: %d item(s) have no sentence to tokenize", vocabulary.file_name, missing_count)
    reference_words = {
        word for group in reference.sentence_counts for word in reference.count_words(group, default_language)
    }
    rates = {}
    for group, label_counts in corpus.label_counts.items():
        reference_labels = {
            label
            for (framework, _), labels in reference.label_counts.items()
            if framework == group[0] or None in (framework, group[0])
            for label in labels
        }
        comparisons = {
            "words": (corpus.count_words(group, default_language), reference_words),
            "node labels": (label_counts, reference_labels),
        }
        rates[group] = {name: _compute_rates(*pair) for name, pair in comparisons.items() if all(pair)}
    return rates


def _compute_rates(counts: Counter[str], vocabulary: Container[str]) -> dict[str, Any]:
    oov_counts = Counter({item: count for item, count in counts.items() if item not in vocabulary})
    totals = {"tokens": (counts.total(), oov_counts.total()), "types": (len(counts), len(oov_counts))}
    rates = {
        unit: {"total": total_count, "unknown": oov_count, "rate": oov_count / total_count}
        for unit, (total_count, oov_count) in totals.items()
    }
    return {**rates, "unknown": dict(oov_counts.most_common())}
