"""`mrp convert`."""

from typing import Any

import click

from mrp_suite.cli import options
lazy from mrp_suite.formats.conversion import convert_file


@click.command("convert")
@click.argument("input_path", metavar="INPUT")
@click.argument("output_path", metavar="[OUTPUT]", default="-")
@options.input_format
@options.output_format
@click.option(
    "--text", "text_path", metavar="FILE", help="Sentences by id: `ID<tab>TEXT` lines, or any file of graphs."
)
@options.language
@options.framework
@click.option("--only-language", metavar="CODE", help="Convert only the graphs of this language.")
@click.option("--only-framework", metavar="NAME", help="Convert only the graphs of this framework.")
@click.option("--alignments", is_flag=True, help="Read the alignments in PENMAN or PMB files as anchors.")
@click.option(
    "--keep-all/--mrp-conventions",
    default=True,
    help="Keep all that the output format can store [default], or write the 2020 task's reduced form.",
)
@options.skip_invalid
def convert_graphs(**parameters: Any) -> None:
    """Convert graphs from one format to another, and report what is dropped.

    INPUT is a file, a directory or `-`. An OUTPUT that ends in a slash is a directory with a file per graph.
    """
    convert_file(**parameters)
