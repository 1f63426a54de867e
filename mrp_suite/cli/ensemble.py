"""`mrp ensemble`."""

from typing import Any

import click

from mrp_suite.cli import options
from mrp_suite.cli.scoring_options import pair_by
lazy from mrp_suite.ensemble import merge_files


@click.command("ensemble")
@click.argument("input_paths", metavar="SYSTEM SYSTEM...", nargs=-1, required=True)
@options.output_path
@pair_by
@options.input_format
@options.output_format
def merge_outputs(**parameters: Any) -> None:
    """Merge the graphs that several parsers gave for the same sentences, by majority vote."""
    merge_files(**parameters)
