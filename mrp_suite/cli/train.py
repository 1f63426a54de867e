"""`mrp train`."""

import json
from pathlib import Path
from typing import Any

import click

from mrp_suite.cli import options
lazy from mrp_suite.training.launch import launch_training


def _parse_seeds(_context: click.Context, _option: click.Parameter, text: str | None) -> list[int]:
    try:
        return [] if text is None else [int(seed) for seed in text.split(",")]
    except ValueError as error:
        raise click.BadParameter(f"expected integers such as 1,2,3, got {text!r}") from error


@click.command("train")
@click.argument("config_name", metavar="CONFIG")
@options.output_directory
@click.option(
    "--train",
    "train_paths",
    multiple=True,
    metavar="PATH",
    help="Training graphs, instead of the config's; may be repeated.",
)
@click.option(
    "--dev",
    "dev_paths",
    multiple=True,
    metavar="PATH",
    help="Dev graphs, instead of the config's; may be repeated.",
)
@options.task_language
@options.companion_paths
@options.overrides
@options.skip_invalid
@click.option(
    "--seeds",
    metavar="N,N,...",
    callback=_parse_seeds,
    help="Train once with each seed, and report the mean and standard deviation.",
)
@click.option("-r", "--recover", is_flag=True, help="Resume from the directory's checkpoint.")
@click.option("-f", "--force", is_flag=True, help="Replace an earlier run in the directory.")
@click.option("--dry-run", is_flag=True, help="Validate the config and the data, and write nothing.")
def train_model(output_directory: str, **parameters: Any) -> None:
    """Train a parser, and print its metrics.

    CONFIG is a .jsonnet, .json or .yaml file, or a built-in name such as tupa/ucca-eng. It may also be a
    model, such as ucca-eng, to continue its training on --train and --dev.
    """
    metrics = launch_training(output_directory=Path(output_directory), **parameters)
    if metrics is not None:
        click.echo(json.dumps(metrics, indent=2, ensure_ascii=False))
