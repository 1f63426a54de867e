"""Training the parsers that an experiment's recipes describe."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mrp_suite import config, formats
from mrp_suite.config import Section
from mrp_suite.crosslingual.config import ExperimentConfig, RecipeConfig
from mrp_suite.crosslingual.data import ExperimentData, read_coverage, read_graphs
from mrp_suite.crosslingual.parallel import filter_valid_graphs
from mrp_suite.crosslingual.workspace import Artifact, Workspace
from mrp_suite.errors import DataError
from mrp_suite.graph import Graph
from mrp_suite.inference.predictor import Predictor
from mrp_suite.runtime.devices import choose_device
from mrp_suite.storage.archive import load_model, write_json
from mrp_suite.storage.run_directory import METRICS_FILE
from mrp_suite.text.sentences import build_sentence

logger = logging.getLogger(__name__)


class TrainedParser(NamedTuple):
    """The result of a recipe for one language."""

    #: The run directory.
    model: Artifact
    #: The `Projection.coverage` of the training graphs.
    coverage: dict[str, float]
    #: Includes an equal fraction of a multilingual model's training time.
    training_seconds: float


class RecipeRunner:
    """Runs the recipes of one experiment with one seed. Up-to-date artifacts in `workspace` are reused."""

    def __init__(
        self, experiment: ExperimentConfig, workspace: Workspace, data: ExperimentData, seed: int
    ) -> None:
        self.experiment, self.workspace, self.data, self.seed = experiment, workspace, data, seed

    def train_source_parser(self) -> TrainedParser:
        """Train the parser of the source language."""
        splits, language = self.data.source_splits, self.data.source_language
        model = self._train_model("source", language, [language], splits["train"], splits["dev"], {})
        return TrainedParser(model, {}, _read_training_seconds(model))

    def train_parser(self, recipe_name: str, language: str) -> TrainedParser:
        """Train a recipe's parser for `language`. A recipe without a projector uses the source parser."""
        recipe = self.experiment.recipes[recipe_name]
        if recipe.projector is None:
            return self.train_source_parser()
        coverage = read_coverage(self._project_training_set(recipe, language))
        if not recipe.multilingual:
            model = self._train_on_projections(recipe_name, language, [language], recipe.training)
            return TrainedParser(model, coverage, _read_training_seconds(model))
        languages = list(self.experiment.languages)
        model = self._train_on_projections(recipe_name, "all", languages, recipe.training)
        training_seconds = _read_training_seconds(model) / len(languages)
        if recipe.fine_tuning is not None:
            model = self._train_on_projections(recipe_name, language, [language], recipe.fine_tuning, model)
            training_seconds += _read_training_seconds(model)
        return TrainedParser(model, coverage, training_seconds)

    def predict_graphs(self, model: Artifact, graphs: Sequence[Graph], language: str) -> list[Graph]:
        """Parse the sentences of `graphs`. Only their `id` and `input` are passed to `model`."""
        device = choose_device(self.experiment.build_training_config().trainer.device)
        inputs = (Graph(graph.id, input=graph.input) for graph in graphs)
        # All recipes parse the same sentences, so the encoder's vectors are cached.
        return Predictor(load_model(model.path).to(device), use_cache=True).parse(inputs, language=language)

    def _project_training_set(self, recipe: RecipeConfig, language: str) -> Artifact:
        """Recipes with the same projector share its output, which is in the first one's directory."""
        recipes = self.experiment.recipes
        first_name = next(name for name in recipes if recipes[name].projector == recipe.projector)
        train_set = self.data.source_splits["train"]
        return self.data.build_projection(first_name, language, train_set, recipe.projector or "")

    def _train_on_projections(
        self,
        recipe_name: str,
        run_name: str,
        languages: list[str],
        overrides: Section,
        initial_model: Artifact | None = None,
    ) -> Artifact:
        recipe, data = self.experiment.recipes[recipe_name], self.data
        # Fine-tuning uses only the projections of gold graphs.
        is_fine_tuning = initial_model is not None
        synthetic_sets = (
            [self._build_synthetic_set(recipe_name)] if recipe.synthetic and not is_fine_tuning else []
        )
        corpora = [self._project_training_set(recipe, language) for language in languages]
        corpora += [
            data.build_projection(recipe_name, language, corpus, recipe.projector or "")
            for language in languages
            for corpus in synthetic_sets
        ]
        model_languages = languages
        if recipe.with_source and not is_fine_tuning:
            source_sets = [data.source_splits["train"], *synthetic_sets]
            corpora += [self._align_source_set(recipe_name, corpus) for corpus in source_sets]
            model_languages = [*languages, data.source_language]
        train_set = self._concatenate_corpora(f"{recipe_name}/seed-{self.seed}/{run_name}.train.mrp", corpora)
        dev_set = self._concatenate_corpora(
            f"{recipe_name}/{run_name}.dev.mrp", [data.build_gold(language, "dev") for language in languages]
        )
        glossary = self._build_glossary(recipe_name, run_name, languages)
        optional_artifacts = {"initialize_from": initial_model, "model.glossary": glossary}
        dependencies = {key: artifact for key, artifact in optional_artifacts.items() if artifact}
        all_overrides = overrides, {"dataset_reader.aligner": "given"}
        return self._train_model(
            recipe_name, run_name, model_languages, train_set, dev_set, dependencies, *all_overrides
        )

    def _train_model(
        self,
        recipe_name: str,
        run_name: str,
        languages: list[str],
        train_set: Artifact,
        dev_set: Artifact,
        dependencies: dict[str, Artifact],
        *overrides: Section,
    ) -> Artifact:
        """`dependencies` maps further config keys to the artifacts whose paths they take."""
        [task_name] = self.experiment.build_training_config().model.tasks
        overrides += ({"random_seed": self.seed, f"model.tasks.{task_name}.languages": languages},)
        artifacts = {"train_data_path": train_set, "validation_data_path": dev_set, **dependencies}
        paths = {key: str(artifact.path.resolve()) for key, artifact in artifacts.items()}
        # The digest excludes `paths`, so that the workspace can be moved.
        inputs = [self.experiment.build_training_config(*overrides), artifacts]
        training_config = self.experiment.build_training_config(*overrides, paths)
        return self.workspace.build_model(
            f"{recipe_name}/seed-{self.seed}/{run_name}", inputs, training_config
        )

    def _build_synthetic_set(self, recipe_name: str) -> Artifact:
        """Parse evenly spaced unlabeled sentences with the source parser, and keep the valid graphs."""
        texts, model = list(self.data.unlabeled_texts.items()), self.train_source_parser().model
        count = min(self.experiment.recipes[recipe_name].synthetic or 0, len(texts))
        sample = [texts[index * len(texts) // count] for index in range(count)]

        def write_graphs(path: Path) -> None:
            logger.info(f"Parsing {count} unlabeled sentences to {path}")
            inputs = [Graph(id, input=text) for id, text in sample]
            graphs = filter_valid_graphs(self.predict_graphs(model, inputs, self.data.source_language))
            if not graphs:
                raise DataError(f"the source parser produced no valid graph for {count} unlabeled sentences")
            formats.write(graphs, path)

        name = f"{recipe_name}/synthetic-{self.seed}.mrp"
        return self.workspace.build_file(name, [model, sample], write_graphs)

    def _align_source_set(self, recipe_name: str, corpus: Artifact) -> Artifact:
        aligner = self.experiment.build_training_config().dataset_reader.aligner

        def write_graphs(path: Path) -> None:
            graphs = read_graphs(corpus)
            sentences = [build_sentence(graph, graph.language).tokens for graph in graphs]
            formats.write(config.build("aligner", aligner).align(graphs, sentences), path)

        name = f"{recipe_name}/{self.data.source_language}.{corpus.path.name}"
        return self.workspace.build_file(name, [corpus, aligner], write_graphs)

    def _build_glossary(self, recipe_name: str, run_name: str, languages: list[str]) -> Artifact | None:
        if (word_aligner := self.experiment.recipes[recipe_name].glossary) is None:
            return None
        glosses = {
            language: self.data.build_glosses(recipe_name, language, word_aligner) for language in languages
        }

        def write_glossary(path: Path) -> None:
            glossary = {language: json.loads(file.path.read_bytes()) for language, file in glosses.items()}
            write_json(path, glossary)

        return self.workspace.build_file(f"{recipe_name}/{run_name}.glossary.json", glosses, write_glossary)

    def _concatenate_corpora(self, name: str, corpora: list[Artifact]) -> Artifact:
        graphs = (graph for corpus in corpora for graph in read_graphs(corpus))
        return self.workspace.build_file(name, corpora, lambda path: formats.write(graphs, path))


def _read_training_seconds(model: Artifact) -> float:
    return float(json.loads((model.path / METRICS_FILE).read_bytes())["training_seconds"])
