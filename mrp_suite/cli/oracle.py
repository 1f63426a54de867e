"""`mrp oracle`."""

from typing import Any

import click

from mrp_suite.cli import options
lazy from mrp_suite.training.launch import launch_oracle


@click.command("oracle")
@click.argument("config_name", metavar="CONFIG")
@click.argument("input_path", metavar="FILE")
@options.task_language
@options.companion_paths
@options.input_format
@options.output_format
@options.output_path
def run_oracle(**parameters: Any) -> None:
    """Write the graphs that the oracle of CONFIG's parser reconstructs from the gold graphs in FILE.

    Their score against FILE is an upper bound for the parser. Tokens are split at the boundaries of gold
    anchors, so that tokenization errors do not count. A sentence over the length limit gets an empty graph;
    the whole output is written, and the exit status is 1.
    """
    launch_oracle(**parameters)
