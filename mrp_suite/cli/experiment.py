"""`mrp experiment`."""

from pathlib import Path

import click

from mrp_suite.cli import options
lazy from mrp_suite.crosslingual.config import load_experiment, select_names
lazy from mrp_suite.crosslingual.experiment import run_experiment
lazy from mrp_suite.utils.languages import normalize_language_code


@click.command("experiment")
@click.argument("config_name", metavar="CONFIG")
@options.output_directory
@click.option("--recipe", "recipes", multiple=True, metavar="NAME", help="Only this recipe; may be repeated.")
@click.option(
    "--language", "languages", multiple=True, metavar="CODE", help="Only this language; may be repeated."
)
@click.option("--test", "score_test", is_flag=True, help="Score the test sets as well as dev.")
@options.overrides
def launch_experiment(
    config_name: str,
    output_directory: str,
    recipes: tuple[str, ...],
    languages: tuple[str, ...],
    score_test: bool,
    overrides: tuple[str, ...],
) -> None:
    """Project graphs to other languages, train a parser with each recipe, and print their scores.

    CONFIG is a file or a built-in name such as cross-lingual/amr-massive. Run it again to resume after an
    interruption or a change: only the steps that are missing or out of date are run.
    """
    config = load_experiment(config_name, *overrides)
    language_codes = tuple(normalize_language_code(code) or "" for code in languages)
    report = run_experiment(
        config,
        Path(output_directory),
        select_names(recipes, list(config.recipes), "recipe"),
        select_names(language_codes, list(config.languages), "language"),
        score_test,
    )
    click.echo(report, nl=False)
