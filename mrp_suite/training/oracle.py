"""The graphs that a parser's oracle reconstructs, whose score is an upper bound on the parser's."""

from collections.abc import Iterator

from mrp_suite.config.schema import Config, ReaderConfig, TaskConfig
from mrp_suite.graph import Graph
from mrp_suite.graph.model import mark_failed
from mrp_suite.inference.postprocessing import postprocess_graph
from mrp_suite.neural.model import Task, build_vocabulary
from mrp_suite.text.companion import Companion
from mrp_suite.text.sentences import get_length_violation
from mrp_suite.training.data import (
    Corpus,
    NoGraphsError,
    encode_corpus,
    filter_long_sentences,
    log_oracle_failures,
    read_corpus,
)
from mrp_suite.transitions.replay import OracleError


def reconstruct_file(path: str, config: Config, companion: Companion | None) -> Iterator[Graph]:
    """Yield the result of `reconstruct_corpus` for each task of `config` that has graphs in `path`.

    Raises:
        NoGraphsError: `path` has no graphs for any task.
    """
    errors = []
    for task_config in config.model.tasks.values():
        try:
            corpus = read_corpus(path, task_config, config.dataset_reader, companion)
        except NoGraphsError as error:
            errors.append(error)
        else:
            yield from reconstruct_corpus(corpus, task_config, config.dataset_reader)
    if len(errors) == len(config.model.tasks):
        raise errors[0]


def reconstruct_corpus(corpus: Corpus, task_config: TaskConfig, reader: ReaderConfig) -> Iterator[Graph]:
    """Yield each graph after encoding it, applying the oracle's actions and decoding the result.

    The graph is empty if the oracle fails. For a sentence that is too long, it is also marked as failed.
    """
    examples = encode_corpus(filter_long_sentences(corpus, "come out empty")[0], task_config, reader)
    task = Task.build("oracle", task_config, build_vocabulary(task_config, examples), input_size=1)
    failures, example_iterator = [], iter(examples)
    for sentence in corpus.sentences:
        encoded_graph, tokens = Graph(""), []
        if not (violation := get_length_violation(sentence)):
            example = next(example_iterator)
            try:
                encoded_graph, tokens = task.parser.reconstruct_graph(example), list(example.tokens)
            except OracleError as error:
                failures.append((sentence.id, str(error)))
        graph = postprocess_graph(
            task.framework, encoded_graph, sentence._replace(tokens=tokens), is_gold=True
        )
        if violation:
            mark_failed(graph, violation)
        yield graph
    log_oracle_failures(failures, len(examples), "come out empty")
