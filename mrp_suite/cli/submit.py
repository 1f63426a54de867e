"""`mrp submit`."""

from typing import Any

import click

from mrp_suite.cli import options
lazy from mrp_suite.submissions.packaging import package_submission


@click.command("submit")
@click.argument("input_path", metavar="INPUT")
@click.argument("system_paths", metavar="SYSTEM...", nargs=-1, required=True)
@click.option("--partial", "allow_missing", is_flag=True, help="Allow inputs and targets without a graph.")
@click.option(
    "--model", "model_paths", multiple=True, metavar="MODEL", help="A model for the README; may be repeated."
)
@click.option(
    "--framework",
    "frameworks",
    multiple=True,
    metavar="NAME",
    help="A target of inputs that specify none; may be repeated.",
)
@options.language
@click.option(
    "-o", "--output", "output_path", required=True, metavar="FILE.zip", help="The archive to write."
)
def build_submission(**parameters: Any) -> None:
    """Validate the SYSTEM outputs against the task's INPUT, and package them as one archive.

    Nothing is written if a graph is invalid, is duplicated, or differs from the input in its id, framework,
    language or text.
    """
    package_submission(print_line=click.echo, **parameters)
