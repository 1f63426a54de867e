"""`mrp stats`."""

import json
from typing import Any

import click

from mrp_suite.cli import options
lazy from mrp_suite.corpora.summary import format_summaries, summarize_corpus


@click.command("stats")
@click.argument("path", metavar="FILE")
@options.input_format
@click.option(
    "--top",
    "max_items",
    type=click.IntRange(min=0),
    default=10,
    metavar="N",
    help="The number of items to list for each inventory [10].",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the complete inventories.")
@click.option(
    "--against",
    "reference_path",
    metavar="OTHER",
    help="Add the out-of-vocabulary rates of words and node labels relative to OTHER.",
)
@options.skip_invalid
@options.language
def print_statistics(max_items: int, as_json: bool, **parameters: Any) -> None:
    """Print a corpus's sizes, shapes and label inventories, for each framework and language."""
    summaries = summarize_corpus(**parameters)
    if as_json:
        click.echo(json.dumps(summaries, indent=2, ensure_ascii=False))
    else:
        click.echo(format_summaries(summaries, max_items))
