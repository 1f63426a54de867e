"""`mrp show`."""

from typing import Any

import click

from mrp_suite.cli import options, scoring_options
lazy from mrp_suite.visualization.file_rendering import render_file


@click.command("show")
@click.argument("input_path", metavar="FILE")
@click.option(
    "--gold",
    "gold_path",
    metavar="FILE",
    help="Highlight missing and surplus items, and sort the lowest scores first.",
)
@scoring_options.pair_by
@click.option("--id", "graph_ids", multiple=True, metavar="ID", help="Draw only this graph; may be repeated.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Draw only the first, or worst, N.")
@click.option("--aligner", "aligner_name", metavar="NAME", help="Align unanchored nodes, e.g. with rules.")
@options.language
@options.input_format
@click.option(
    "--to",
    "output_format",
    type=click.Choice(["dot", "svg", "pdf", "tikz", "html"]),
    help="The output format [from the file name, or dot].",
)
@click.option("--captions/--no-captions", default=True, help="Write the id and sentence above each graph.")
@options.skip_invalid
@options.output_path
def show_graphs(**parameters: Any) -> None:
    """Draw the graphs of FILE as DOT, SVG, PDF or TikZ, or as one searchable HTML page."""
    render_file(**parameters)
