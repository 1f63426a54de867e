"""The training and dev corpora of all tasks of a config."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from mrp_suite.config.schema import Config, CorpusConfig, DataPaths, ReaderConfig, TaskConfig, list_corpora
from mrp_suite.errors import ConfigError
from mrp_suite.neural.parser import Example
from mrp_suite.text.companion import Companion
from mrp_suite.text.glossary import Glossary
from mrp_suite.text.tokenizer_spec import TokenizerSpecs
from mrp_suite.training.data import (
    Corpus,
    NoGraphsError,
    concatenate_corpora,
    encode_corpus,
    filter_long_sentences,
    needs_alignment,
    read_corpus,
)

logger = logging.getLogger(__name__)


@dataclass
class TrainingCorpus:
    """One training corpus of a task."""

    #: The graphs and sentences that `examples` are made from.
    source: Corpus
    weight: float
    #: Precedes graph ids in reports. It names the path if the task has several corpora, as ids may collide.
    id_prefix: str
    too_long_ids: list[str]
    examples: list[Example] = field(default_factory=list)


class TaskCorpora(NamedTuple):
    """The training corpora of a task, and its concatenated dev corpora."""

    #: The task's config, with its languages filled in.
    config: TaskConfig
    training: list[TrainingCorpus]
    dev: Corpus


class _CorpusReader:
    """Reads the corpora of one config key. Tasks that share a list each take the paths that they can use."""

    def __init__(
        self,
        reader: ReaderConfig,
        companion: Companion | None,
        glossary: Glossary,
        tokenizers: TokenizerSpecs | None,
        limit: int | None = None,
    ) -> None:
        self._reader, self._companion, self._glossary, self._limit = reader, companion, glossary, limit
        self._tokenizers = tokenizers
        self._used_paths: set[str] = set()
        self._errors: dict[str, NoGraphsError] = {}

    def read_path(self, path: str, task: TaskConfig) -> Corpus:
        """Read the graphs of `task` in `path`, with the glossary applied."""
        corpus = read_corpus(path, task, self._reader, self._companion, self._limit, self._tokenizers)
        return corpus.with_glossary(self._glossary)

    def read_task(
        self, entries: Sequence[CorpusConfig], task: TaskConfig, is_shared: bool
    ) -> list[tuple[CorpusConfig, Corpus]]:
        """Read the entries that have graphs for `task`. Only if `is_shared` may some of them have none."""
        corpora = []
        for entry in entries:
            try:
                corpora.append((entry, self.read_path(entry.path, task)))
                self._used_paths.add(entry.path)
            except NoGraphsError as error:
                if not is_shared:
                    raise
                self._errors[entry.path] = error
        if not corpora:
            raise self._errors[entries[0].path]
        return corpora

    def check_all_paths_used(self) -> None:
        """Raise `NoGraphsError` if a path had graphs for no task."""
        for path, error in self._errors.items():
            if path not in self._used_paths:
                raise error


def read_task_corpora(
    config: Config, companion: Companion | None, glossary: Glossary, tokenizers: TokenizerSpecs | None = None
) -> dict[str, TaskCorpora]:
    """Read each task's corpora, and encode the training graphs as examples.

    Args:
        config: The resolved config.
        companion: Supplies the tokens instead of the tokenizer.
        glossary: The glosses that replace lemmas.
        tokenizers: Overrides the default tokenizers, by language.

    Returns:
        The corpora by task name.

    Raises:
        ConfigError: A task has no training path or no dev path.
        NoGraphsError: A task gets no graphs, or a path has graphs for none of the tasks that name it.
    """
    reader = config.dataset_reader
    train_reader = _CorpusReader(reader, companion, glossary, tokenizers, reader.max_instances)
    dev_reader = _CorpusReader(reader, companion, glossary, tokenizers)
    train_paths, dev_paths = config.train_data_path, config.validation_data_path
    tasks = {}
    for name, task in config.model.tasks.items():
        train_entries = _require_corpora(train_paths, name, "train_data_path", "--train")
        dev_entries = _require_corpora(dev_paths, name, "validation_data_path", "--dev")
        corpora = train_reader.read_task(train_entries, task, not isinstance(train_paths, dict))
        if not task.languages:
            task = replace(task, languages=_infer_languages(name, [corpus for _, corpus in corpora]))
            # A corpus that names no language is tokenized in the task's first, as the dev corpora are.
            for index, (entry, corpus) in enumerate(corpora):
                if task.languages and not any(graph.language for graph in corpus.graphs):
                    corpora[index] = entry, train_reader.read_path(entry.path, task)
        dev = dev_reader.read_task(dev_entries, task, not isinstance(dev_paths, dict))
        training = []
        for entry, corpus in corpora:
            id_prefix = f"{entry.path}:" if len(corpora) > 1 else ""
            source, too_long_ids = filter_long_sentences(corpus, "training leaves out", id_prefix)
            training.append(TrainingCorpus(source, entry.weight, id_prefix, too_long_ids))
        tasks[name] = TaskCorpora(task, training, concatenate_corpora(corpus for _, corpus in dev))
    train_reader.check_all_paths_used()
    dev_reader.check_all_paths_used()
    for task_corpora in tasks.values():
        _encode_examples(task_corpora, reader)
    return tasks


def _require_corpora(paths: DataPaths | None, task: str, key: str, flag: str) -> list[CorpusConfig]:
    if not (entries := list_corpora(paths, task)):
        raise ConfigError(f"the task {task!r} has no {key}; set it in the config or pass {flag}")
    return entries


def _infer_languages(task: str, corpora: Sequence[Corpus]) -> list[str]:
    graphs = (graph for corpus in corpora for graph in corpus.graphs)
    if not (languages := list(dict.fromkeys(graph.language for graph in graphs if graph.language))):
        logger.warning(
            f"The graphs of the task {task!r} have no language, so generic rules tokenize their text "
            "and words get no lemmas. Set one with --language."
        )
    return languages


def _encode_examples(task: TaskCorpora, reader: ReaderConfig) -> None:
    """Fill in `examples`. Unanchored corpora are aligned together, as an aligner learns from its input."""
    groups: dict[bool, list[TrainingCorpus]] = {}
    for corpus in task.training:
        groups.setdefault(needs_alignment(corpus.source, task.config), []).append(corpus)
    for group in groups.values():
        examples = iter(
            encode_corpus(concatenate_corpora(corpus.source for corpus in group), task.config, reader)
        )
        for corpus in group:
            corpus.examples = list(islice(examples, len(corpus.source.graphs)))
