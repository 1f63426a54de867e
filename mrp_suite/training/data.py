"""Reading a task's graphs, and encoding them as examples."""

import logging
from collections.abc import Iterable, Sequence
from itertools import compress, islice
from typing import NamedTuple

from mrp_suite import formats
from mrp_suite.config import build, resolve_plugin
from mrp_suite.config.schema import ReaderConfig, TaskConfig
from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.errors import DataError, Location
from mrp_suite.formats.base import log_skipped
from mrp_suite.graph import Flavor, Graph
from mrp_suite.graph.anchors import split_tokens_at_anchors
from mrp_suite.graph.framework import Framework
from mrp_suite.neural.parser import Example
from mrp_suite.text.companion import Companion
from mrp_suite.text.glossary import Glossary, apply_glossary
from mrp_suite.text.sentences import Sentence, build_bounded_sentence, get_length_violation
from mrp_suite.text.token_splitter import TokenSplitter
from mrp_suite.text.tokenizer_spec import TokenizerSpecs
from mrp_suite.utils.languages import is_same_language, normalize_language_code

logger = logging.getLogger(__name__)


class NoGraphsError(DataError):
    """A file has no graphs in a task's framework and languages."""


class Corpus(NamedTuple):
    """Graphs, and the tokenized sentence of each."""

    graphs: list[Graph]
    sentences: list[Sentence]

    def with_glossary(self, glossary: Glossary) -> Corpus:
        """Return a copy whose lemmas are replaced by their glosses."""
        return Corpus(self.graphs, [apply_glossary(sentence, glossary) for sentence in self.sentences])

    def with_split_tokens(self, token_splitter: TokenSplitter) -> Corpus:
        """Return a copy whose tokens are split by `token_splitter`."""
        return Corpus(self.graphs, list(map(token_splitter, self.sentences)))


def concatenate_corpora(corpora: Iterable[Corpus]) -> Corpus:
    """Return one corpus with the graphs and sentences of all `corpora`, in order."""
    result = Corpus([], [])
    for corpus in corpora:
        result.graphs.extend(corpus.graphs)
        result.sentences.extend(corpus.sentences)
    return result


def read_corpus(
    path: str,
    task: TaskConfig,
    reader: ReaderConfig,
    companion: Companion | None,
    limit: int | None = None,
    tokenizers: TokenizerSpecs | None = None,
) -> Corpus:
    """Read and tokenize the graphs in the task's framework and languages, and log the count of the others.

    Args:
        path: A file, a directory or a `corpus:` reference.
        task: Supplies the framework and the languages.
        reader: The `dataset_reader` section of the config.
        companion: Supplies the tokens instead of the tokenizer.
        limit: The maximum number of graphs.
        tokenizers: Overrides the default tokenizers, by language.

    Raises:
        NoGraphsError: No graph of the task has nodes.
        DataError: The file is malformed, or its graphs have no text.
    """
    framework: Framework = build("framework", task.framework)
    aligner_type, _ = resolve_plugin("aligner", reader.aligner)
    options = formats.ReadOptions(
        language=normalize_language_code(next(iter(task.languages), None)),
        alignments=aligner_type.reads_given_alignments,
        on_unreadable=log_skipped if reader.skip_invalid else None,
    )

    def matches_task(graph: Graph) -> bool:
        is_match = graph.framework in (None, framework.name) and (
            not task.languages or any(is_same_language(graph.language, code) for code in task.languages)
        )
        options.losses[f"graphs for {graph.framework} in {graph.language}"] += not is_match
        return is_match

    file = resolve_data_path(path)
    graphs = list(islice(filter(matches_task, formats.read(file, reader.format, options)), limit))
    graphs = [framework.apply_mrp_conventions(graph, options.losses) for graph in graphs]
    dropped_summary = ", ".join(f"{count} {description}" for description, count in (+options.losses).items())
    if not any(graph.nodes for graph in graphs):
        expected = " in ".join(filter(None, [framework.name, " or ".join(task.languages)]))
        message = f"has no graphs for {expected}" + (f", only {dropped_summary}" if dropped_summary else "")
        raise NoGraphsError(message, Location(str(file)))
    if dropped_summary:
        logger.info(f"{file}: dropped {dropped_summary}.")
    for graph in graphs:
        graph.framework = framework.name
    try:
        sentences = [build_bounded_sentence(graph, graph.language, companion, tokenizers) for graph in graphs]
    except DataError as error:
        raise DataError(str(error), Location(str(file))) from error
    if not any(sentence.tokens or get_length_violation(sentence) for sentence in sentences):
        raise DataError("the input text of every graph is empty", Location(str(file)))
    return Corpus(graphs, sentences)


def filter_long_sentences(corpus: Corpus, consequence: str, id_prefix: str = "") -> tuple[Corpus, list[str]]:
    """Remove the sentences that exceed the length limits, and log their ids.

    Args:
        corpus: The corpus to filter.
        consequence: Completes the warning "N graphs are too long, which ...".
        id_prefix: Precedes each id.

    Returns:
        The remaining corpus, and the ids of the removed graphs.

    Raises:
        DataError: Every sentence is too long.
    """
    violations = list(map(get_length_violation, corpus.sentences))
    failures = [
        (id_prefix + graph.id, violation)
        for graph, violation in zip(corpus.graphs, violations, strict=True)
        if violation
    ]
    if failures:
        summary = f"{len(failures)} of {len(violations)} graphs are too long, which {consequence}"
        logger.warning(f"{summary}:{_format_failures(failures)}")
    if all(violations):
        raise DataError("the sentence of every graph is too long")
    mask = [not violation for violation in violations]
    filtered = Corpus(list(compress(corpus.graphs, mask)), list(compress(corpus.sentences, mask)))
    return filtered, [graph_id for graph_id, _ in failures]


def needs_alignment(corpus: Corpus, task: TaskConfig) -> bool:
    """Return whether the aligner must anchor the corpus's nodes to tokens."""
    framework: Framework = build("framework", task.framework)
    return framework.flavor == Flavor.UNANCHORED or not any(
        node.anchors for graph in corpus.graphs for node in graph.nodes
    )


def encode_corpus(corpus: Corpus, task: TaskConfig, reader: ReaderConfig) -> list[Example]:
    """Apply the framework's transforms, after aligning the graphs or splitting tokens at their anchors."""
    framework: Framework = build("framework", task.framework)
    graphs, sentences = corpus.graphs, [sentence.tokens for sentence in corpus.sentences]
    if needs_alignment(corpus, task):
        graphs = build("aligner", reader.aligner).align(graphs, sentences)
    else:
        sentences = [
            split_tokens_at_anchors(
                tokens, (anchor for node in graph.nodes for anchor in node.anchors), graph.input or ""
            )
            for graph, tokens in zip(graphs, sentences, strict=True)
        ]
    return [
        Example(framework.encode(graph, tokens), tokens)
        for graph, tokens in zip(graphs, sentences, strict=True)
    ]


def log_oracle_failures(failures: Sequence[tuple[str, str]], graph_count: int, consequence: str) -> None:
    """Log the graphs that a parser's oracle cannot reconstruct, if there are any.

    Args:
        failures: The id of each such graph, and the reason.
        graph_count: The number of all graphs.
        consequence: Completes the warning "... of N graphs, which ...".
    """
    if failures:
        summary = (
            f"The oracle cannot reconstruct {len(failures)} of {graph_count} graphs, which {consequence}"
        )
        logger.warning(f"{summary}:{_format_failures(failures)}")


def _format_failures(failures: Sequence[tuple[str, str]]) -> str:
    return "".join(f"\n  {graph_id}: {reason}" for graph_id, reason in failures)
