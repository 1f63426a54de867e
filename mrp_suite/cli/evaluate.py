"""`mrp evaluate`."""

from typing import Any

import click

from mrp_suite.cli.scoring_options import add_scoring_options
from mrp_suite.scoring.file_evaluation import evaluate_file, tabulate_files
from mrp_suite.scoring.options import parse_metric_flags
from mrp_suite.scoring.system_table import TABLE_FORMATS
from mrp_suite.scoring.workers import raise_gc_threshold


@click.command("evaluate")
@click.argument("gold_path", metavar="GOLD")
@click.argument("system_paths", metavar="SYSTEM...", nargs=-1, required=True)
@add_scoring_options(supports_analysis=True)
@click.option("--per-item", is_flag=True, help="Also print the score of each graph.")
@click.option("--errors", "errors_path", metavar="FILE", help="Write mappings, missing and surplus tuples.")
@click.option("--breakdown", is_flag=True, help="Add fine-grained scores, if the metric defines them.")
@click.option("--analysis", is_flag=True, help="Count the errors by type, if the metric defines types.")
@click.option("--bootstrap", is_flag=True, help="Add 95% confidence intervals.")
@click.option(
    "--table", "table_format", type=click.Choice(TABLE_FORMATS), help="Print one row for each system."
)
def evaluate_system(system_paths: tuple[str, ...], table_format: str | None, **parameters: Any) -> None:
    """Score the graphs of each SYSTEM against those of GOLD."""
    raise_gc_threshold()
    parameters = parse_metric_flags(parameters)
    if len(system_paths) > 1 or table_format:
        click.echo(tabulate_files(system_paths=system_paths, table_format=table_format, **parameters))
    else:
        click.echo(evaluate_file(system_path=system_paths[0], **parameters))
