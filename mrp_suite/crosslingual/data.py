"""The data of an experiment: source graphs, translations, projected graphs and glosses."""

import json
import logging
from functools import cached_property
from pathlib import Path
from typing import Any

from mrp_suite import config, formats
from mrp_suite.config import Section
from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.crosslingual.config import ExperimentConfig
from mrp_suite.crosslingual.parallel import (
    index_sentences,
    pair_with_translations,
    read_translation_lines,
    read_translations,
    translate_texts,
)
from mrp_suite.crosslingual.workspace import Artifact, Workspace
from mrp_suite.formats.io import read_texts
from mrp_suite.graph import Graph
from mrp_suite.graph.framework import find_framework
from mrp_suite.storage.archive import write_json
from mrp_suite.text.glossary import learn_glosses
from mrp_suite.text.projector import Projector, copy_graph_to_translation
from mrp_suite.text.tokenizer import tokenize

logger = logging.getLogger(__name__)


def read_graphs(corpus: Artifact) -> list[Graph]:
    """Read the graphs of an MRP file in the workspace."""
    return list(formats.read(corpus.path))


def read_coverage(projection: Artifact) -> dict[str, float]:
    """Read the `Projection.coverage` of a result of `ExperimentData.build_projection`."""
    return dict(json.loads(_get_coverage_path(projection.path).read_bytes()))


def _get_coverage_path(projection_path: Path) -> Path:
    return projection_path.with_suffix(".coverage.json")


class ExperimentData:
    """Builds the data artifacts of an experiment. The constructor copies the source splits to `workspace`."""

    def __init__(self, experiment: ExperimentConfig, workspace: Workspace) -> None:
        self.experiment, self.workspace = experiment, workspace
        self.source_language = experiment.source.language
        paths = {split: getattr(experiment.source, split) for split in ("train", "dev", "test")}
        self.source_splits = {split: self._import_split(split, path) for split, path in paths.items() if path}
        self._translations_by_path: dict[str, dict[str, str]] = {}

    def _import_split(self, split: str, input_path: str) -> Artifact:
        # Models are trained under MRP's conventions, so they are also evaluated under them.
        options = formats.ReadOptions(language=self.source_language)
        graphs = [
            find_framework(graph.framework).apply_mrp_conventions(graph)
            for graph in formats.read(resolve_data_path(input_path), None, options)
        ]
        # The digest excludes `time`, which may be the current date.
        inputs = [
            (graph.id, graph.language, graph.input, graph.tops, graph.nodes, graph.edges) for graph in graphs
        ]
        return self.workspace.build_file(
            f"data/{self.source_language}/{split}.mrp", inputs, lambda path: formats.write(graphs, path)
        )

    @cached_property
    def unlabeled_texts(self) -> dict[str, str]:
        """The unlabeled sentences by id, without duplicates and without the sentences of any split."""
        if not self.experiment.source.unlabelled:
            return {}
        graphs = (graph for split in self.source_splits.values() for graph in read_graphs(split))
        seen_keys = {_get_deduplication_key(graph.input or "") for graph in graphs}
        texts = {}
        for id, text in read_texts(resolve_data_path(self.experiment.source.unlabelled)).items():
            if (key := _get_deduplication_key(text)) and key not in seen_keys:
                seen_keys.add(key)
                texts[id] = text
        return texts

    def _get_translations(self, language: str, cache_name: str, texts: dict[str, str]) -> dict[str, str]:
        """Look up or generate translations of `texts` by id. Generated ones are stored as `cache_name`."""
        language_config = self.experiment.languages[language]
        if language_config.translations:
            return self._look_up_translations(language_config.translations, texts)
        translator = language_config.translator

        def write_translations(path: Path) -> None:
            write_json(path, translate_texts(translator or "", texts, self.source_language, language))

        name = f"data/{language}/{cache_name}.json"
        artifact = self.workspace.build_file(name, [translator, texts], write_translations)
        return dict(json.loads(artifact.path.read_bytes()))

    def _look_up_translations(self, path: str, texts: dict[str, str]) -> dict[str, str]:
        if path not in self._translations_by_path:
            self._translations_by_path[path] = read_translations(resolve_data_path(path))
        translations = self._translations_by_path[path]
        # If no id matches, return all translations, so that the error message can quote one of their ids.
        return {id: translations[id] for id in texts if id in translations} or translations

    def build_gold(self, language: str, split: str) -> Artifact:
        """Return the source graphs of `split`, unanchored, with their translations as `input`.

        Args:
            language: A target language. For the source language, the split is returned unchanged.
            split: `train`, `dev`, `test`, or a key of the language's `tests`.
        """
        if language == self.source_language:
            return self.source_splits[split]
        test_paths = self.experiment.languages[language].tests.get(split)
        source = self.source_splits["test" if test_paths else split]
        graphs = read_graphs(source)
        if isinstance(test_paths, list):
            translations = read_translation_lines(list(map(resolve_data_path, test_paths)), graphs)
        elif test_paths:
            translations = self._look_up_translations(test_paths, index_sentences(graphs))
        else:
            translations = self._get_translations(language, split, index_sentences(graphs))

        def write_graphs(path: Path) -> None:
            corpus = pair_with_translations(graphs, translations, language)
            formats.write((copy_graph_to_translation(graph, sentence) for graph, _, sentence in corpus), path)

        return self.workspace.build_file(f"data/{language}/{split}.mrp", [source, translations], write_graphs)

    def build_projection(
        self, recipe_name: str, language: str, source: Artifact, projector: Section | str
    ) -> Artifact:
        """Project the graphs of `source` onto their translations, in the directory of `recipe_name`."""
        graphs = read_graphs(source)
        translations = self._get_translations(language, source.path.stem, index_sentences(graphs))
        section: dict[str, Any] = {"type": projector} if isinstance(projector, str) else dict(projector)
        slot_paths = [self.experiment.source.slots, self.experiment.languages[language].slots]
        slot_texts = [read_texts(resolve_data_path(path)) for path in slot_paths if path]
        if all(slot_paths):
            section["slots"] = slot_paths

        def write_projection(path: Path) -> None:
            logger.info(f"Projecting {len(graphs)} graphs to {path}")
            plugin: Projector = config.build("projector", section)
            projection = plugin.project(pair_with_translations(graphs, translations, language))
            write_json(_get_coverage_path(path), projection.coverage)
            formats.write(projection.graphs, path)

        name = f"{recipe_name}/{language}.{source.path.stem}.mrp"
        return self.workspace.build_file(
            name, [source, translations, projector, slot_texts], write_projection
        )

    def build_glosses(self, recipe_name: str, language: str, word_aligner: Section | str) -> Artifact:
        """Learn the glosses of `language` from the translations of the training and unlabeled sentences."""
        pairs = []
        for cache_name, texts in (
            ("train", index_sentences(read_graphs(self.source_splits["train"]))),
            ("unlabelled", self.unlabeled_texts),
        ):
            translations = self._get_translations(language, cache_name, texts) if texts else {}
            pairs += [(text, translations[id]) for id, text in texts.items() if id in translations]

        def write_glosses(path: Path) -> None:
            logger.info(f"Learning glosses from {len(pairs)} sentence pairs to {path}")
            token_pairs = [
                (tokenize(source, self.source_language), tokenize(target, language))
                for source, target in pairs
            ]
            write_json(path, learn_glosses(token_pairs, config.build("word_aligner", word_aligner)))

        name = f"{recipe_name}/{language}.glosses.json"
        return self.workspace.build_file(name, [pairs, word_aligner], write_glosses)


def _get_deduplication_key(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
