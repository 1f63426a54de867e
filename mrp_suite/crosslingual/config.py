"""The schema and validation of experiment configs."""

from copy import deepcopy
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from mrp_suite.config import Count, Section, Settings, parse_settings, resolve_plugin
from mrp_suite.config.loading import apply_overrides, read_config, resolve_config
from mrp_suite.config.schema import Config
from mrp_suite.errors import ConfigError, format_suggestion
from mrp_suite.utils.languages import normalize_language_code

#: A key that is also used as a file or directory name.
PathSafeName = Annotated[str, Meta(pattern=r"^[\w-]+$")]


class SourceCorpusConfig(Settings, frozen=True):
    """The annotated corpus in the source language."""

    train: str
    dev: str
    test: str | None = None
    language: str = "eng"
    #: Unannotated text for synthetic graphs and glossaries. Sentences of the three splits are excluded.
    unlabelled: str | None = None
    #: The slot file of the source sentences.
    slots: str | None = None


class LanguageConfig(Settings, frozen=True):
    """The translations into one target language."""

    #: A file of `ID<tab>TEXT` lines for all splits and the unlabeled text.
    translations: str | None = None
    #: A translation model, as an alternative to `translations`.
    translator: str | None = None
    #: The slot file of the translations.
    slots: str | None = None
    #: Additional translations of the test set, such as `human`: a file of `ID<tab>TEXT` lines, or a list of
    #: plain text files whose lines are parallel to the graphs.
    tests: dict[PathSafeName, str | list[str]] = {}  # noqa: RUF012

    def __post_init__(self) -> None:
        if (self.translations is None) == (self.translator is None):
            raise ValueError("set exactly one of translations and translator")
        if reserved := sorted(self.tests.keys() & {"train", "dev", "test"}):
            raise ValueError(
                f"tests: {reserved[0]!r} is the name of a split; choose another, such as 'human'"
            )


class RecipeConfig(Settings, frozen=True):
    """A method of obtaining a parser for the target languages."""

    #: If None, the source parser is evaluated zero-shot.
    projector: Section | str | None = None
    #: Overrides of the training config.
    training: Section = {}  # noqa: RUF012
    #: Train one model on all languages.
    multilingual: bool = False
    #: Overrides for fine-tuning the multilingual model on each language. If None, it is not fine-tuned.
    fine_tuning: Section | None = None
    #: Also train on the source graphs.
    with_source: bool = False
    #: Add the source parser's graphs for up to this many unlabeled sentences.
    synthetic: Count | None = None
    #: The word aligner with which a glossary is learned from the training and unlabeled text.
    glossary: Section | str | None = None

    def __post_init__(self) -> None:
        if self.projector is None and (keys := [key for key in self.__struct_fields__ if getattr(self, key)]):
            raise ValueError(f"{keys[0]} requires a projector: a recipe without one trains nothing")
        if self.fine_tuning is not None and not self.multilingual:
            raise ValueError("fine_tuning starts from a multilingual model; set multilingual to true")


class ScoreConfig(Settings, frozen=True):
    """A score that is reported for every parser."""

    metric: str = "smatch"
    mask_names: bool = False
    #: A part of the metric's breakdown, such as `negations`, which is reported with its counts.
    part: str | None = None


class ExperimentConfig(Settings, frozen=True):
    """The top level of an experiment config."""

    #: A training config with one task. Its data paths are ignored.
    training: Section
    source: SourceCorpusConfig
    languages: Annotated[dict[PathSafeName, LanguageConfig], Meta(min_length=1)]
    recipes: Annotated[dict[PathSafeName, RecipeConfig], Meta(min_length=1)]
    scores: Annotated[dict[str, ScoreConfig], Meta(min_length=1)]
    seeds: Annotated[tuple[int, ...], Meta(min_length=1)] = (1,)

    def build_training_config(self, *overrides: Section) -> Config:
        """Return the resolved `training` section with `overrides` applied in order."""
        return resolve_config(deepcopy(self.training), *overrides)


def load_experiment(name: str, *overrides: str | Section) -> ExperimentConfig:
    """Load an experiment config and validate everything that does not require the data.

    Args:
        name: A file path, or the name of a built-in config.
        *overrides: Sections or JSON strings, applied in order.

    Raises:
        ConfigError: The config is invalid.
    """
    raw_config = apply_overrides(read_config(name), *overrides)
    if "recipes" not in raw_config:
        raise ConfigError(f"{name} has no recipes; for an experiment config, see cross-lingual/amr-massive")
    if not raw_config.get("languages"):
        raise ConfigError(
            """languages is empty; add one, as in -o '{"languages.deu.translations": "deu.tsv"}'"""
        )
    experiment = parse_settings(ExperimentConfig, raw_config)
    source = replace(experiment.source, language=normalize_language_code(experiment.source.language) or "")
    languages = {normalize_language_code(code) or "": value for code, value in experiment.languages.items()}
    if source.language in languages:
        raise ConfigError(f"languages: {source.language} is the source language")
    for key, recipe in experiment.recipes.items():
        tasks = experiment.build_training_config(recipe.training, recipe.fine_tuning or {}).model.tasks
        if len(tasks) != 1:
            raise ConfigError(f"training.model.tasks must have exactly one task, got {len(tasks)}")
        if recipe.projector:
            resolve_plugin("projector", recipe.projector, f"recipes.{key}.projector")
        if recipe.glossary:
            resolve_plugin("word_aligner", recipe.glossary, f"recipes.{key}.glossary")
        if recipe.synthetic and not source.unlabelled:
            raise ConfigError(f"recipes.{key}.synthetic requires source.unlabelled, the text to parse")
    return replace(experiment, source=source, languages=languages)


def select_names(requested: tuple[str, ...], available: list[str], kind: str) -> list[str]:
    """Return the `requested` names in the order of `available`, or all names if none is requested.

    Raises:
        ConfigError: A requested name is not available. `kind` is the noun in the message, such as `recipe`.
    """
    for name in requested:
        if name not in available:
            raise ConfigError(f"the experiment has no {kind} {name!r}; {format_suggestion(name, available)}")
    return [name for name in available if name in requested or not requested]
