"""`mrp compare`."""

from typing import Any

import click

from mrp_suite.cli.scoring_options import add_scoring_options
from mrp_suite.scoring.file_evaluation import compare_files
from mrp_suite.scoring.options import parse_metric_flags
from mrp_suite.scoring.workers import raise_gc_threshold


@click.command("compare")
@click.argument("gold_path", metavar="GOLD")
@click.argument("system_a_path", metavar="SYSTEM_A")
@click.argument("system_b_path", metavar="SYSTEM_B")
@add_scoring_options(supports_analysis=False)
def compare_systems(**parameters: Any) -> None:
    """Test whether SYSTEM_A and SYSTEM_B differ in F1 on GOLD, by resampling its sentences."""
    raise_gc_threshold()
    click.echo(compare_files(**parse_metric_flags(parameters)))
