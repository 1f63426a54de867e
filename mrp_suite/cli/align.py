"""`mrp align`."""

from typing import Any

import click

from mrp_suite.cli import options
lazy from mrp_suite.text.file_alignment import align_file


@click.command("align")
@click.argument("input_path", metavar="GRAPHS")
@click.option("--aligner", "aligner_name", metavar="NAME", help="rules, em, given or a plugin [combined].")
@click.option(
    "--given", "overlay_path", metavar="FILE", help="An MRP overlay whose alignments are kept and completed."
)
@click.option("--train", "train_paths", multiple=True, metavar="PATH", help="Additional training graphs.")
@click.option("--overlay", "as_overlay", is_flag=True, help="Write only the anchors, as an MRP overlay.")
@options.language
@options.companion_paths
@options.input_format
@options.output_format
@options.output_path
def align_nodes(**parameters: Any) -> None:
    """Align each node of the AMR or DRG graphs in GRAPHS to the tokens that express it."""
    align_file(**parameters)
