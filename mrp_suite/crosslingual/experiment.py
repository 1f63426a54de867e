"""Training and evaluating a parser for every recipe, language and seed of an experiment."""

import logging
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from mrp_suite import formats, registry
from mrp_suite.crosslingual.config import ExperimentConfig, ScoreConfig
from mrp_suite.crosslingual.data import ExperimentData, read_graphs
from mrp_suite.crosslingual.recipes import RecipeRunner, TrainedParser
from mrp_suite.crosslingual.results import ResultRecord, ScoreRecord, format_results
from mrp_suite.crosslingual.workspace import Workspace
from mrp_suite.errors import ConfigError, format_suggestion
from mrp_suite.graph import Graph
from mrp_suite.scoring import evaluate
from mrp_suite.scoring.metric import ALL
from mrp_suite.storage.archive import write_json
from mrp_suite.utils.files import write_text
from mrp_suite.utils.locking import lock_directory

#: The recipe name under which the source-language parser is reported.
SOURCE_RECIPE = "source"

logger = logging.getLogger(__name__)


def run_experiment(
    experiment: ExperimentConfig, output_directory: Path, recipes: list[str], languages: list[str], test: bool
) -> str:
    """Build the missing or stale artifacts of an experiment, and evaluate its parsers.

    Args:
        experiment: The result of `load_experiment`.
        output_directory: The workspace, which also receives `results.json` and `results.md`.
        recipes: The names of the recipes to run.
        languages: The target languages to run.
        test: If true, evaluate on the test sets in addition to dev.

    Returns:
        The content of `results.md`.

    Raises:
        ConfigError: `test` is true, but `source.test` is not set.
        UsageError: `output_directory` is in use, or contains files of something other than an experiment.
    """
    if test and not experiment.source.test:
        raise ConfigError("source.test is not set, so there is no test set to score")
    with lock_directory(output_directory):
        return _run_recipes(experiment, Workspace(output_directory), recipes, languages, test)


def _run_recipes(
    experiment: ExperimentConfig, workspace: Workspace, recipes: list[str], languages: list[str], test: bool
) -> str:
    data = ExperimentData(experiment, workspace)
    for language in languages:
        data.build_gold(language, "dev")  # validates the translations before any training starts
    runs = [(SOURCE_RECIPE, data.source_language), *product(recipes, languages)]
    records: list[ResultRecord] = []
    for seed in experiment.seeds:
        runner = RecipeRunner(experiment, workspace, data, seed)
        for recipe, language in runs:
            logger.info(f"Recipe {recipe}, language {language}, seed {seed}")
            is_source = language == data.source_language
            parser = runner.train_source_parser() if is_source else runner.train_parser(recipe, language)
            records += _evaluate_parser(runner, parser, recipe, language, test)
            write_json(workspace.directory / "results.json", records)
            with write_text(workspace.directory / "results.md") as stream:
                stream.write(format_results(records))
    return format_results(records)


def _evaluate_parser(
    runner: RecipeRunner, parser: TrainedParser, recipe: str, language: str, test: bool
) -> Iterator[ResultRecord]:
    experiment = runner.experiment
    extra_test_sets = experiment.languages[language].tests if language in experiment.languages else {}
    for split in ["dev", "test", *extra_test_sets] if test else ["dev"]:
        gold, system = _predict_split(runner, parser, recipe, language, split)
        scores = {name: _compute_score(gold, system, score) for name, score in experiment.scores.items()}
        yield ResultRecord(
            recipe, language, split, runner.seed, scores, parser.coverage, parser.training_seconds
        )


def _predict_split(
    runner: RecipeRunner, parser: TrainedParser, recipe: str, language: str, split: str
) -> tuple[list[Graph], list[Graph]]:
    """Return the gold graphs and the system graphs of `split`."""
    gold = runner.data.build_gold(language, split)
    system = runner.workspace.build_file(
        f"{recipe}/seed-{runner.seed}/{language}.{split}.system.mrp",
        [parser.model, gold],
        lambda path: formats.write(runner.predict_graphs(parser.model, read_graphs(gold), language), path),
    )
    return read_graphs(gold), read_graphs(system)


def _compute_score(gold: list[Graph], system: list[Graph], score: ScoreConfig) -> ScoreRecord:
    # The parsers do no entity linking, so links are excluded wherever the metric can exclude them.
    options: dict[str, Any] = (
        {"no_wiki": True} if registry.load("metric", score.metric).has_option("no_wiki") else {}
    )
    if score.mask_names:
        options["mask_names"] = True
    result = evaluate(gold, system, score.metric, breakdown=bool(score.part), **options)
    counts_by_part = {name.rpartition(".")[2]: counts for name, counts in result.counts.items()}
    if (part := score.part or ALL) not in counts_by_part:
        suggestion = format_suggestion(part, counts_by_part)
        raise ConfigError(f"scores: {score.metric} has no part {part!r}; {suggestion}")
    counts = counts_by_part[part]
    return ScoreRecord(counts.f1, counts.gold, counts.system, counts.matched, is_part=bool(score.part))
