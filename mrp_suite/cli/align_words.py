"""`mrp align-words`."""

from typing import Any, get_args

import click

from mrp_suite.cli import options
from mrp_suite.text.word_aligner import Direction
lazy from mrp_suite.text.file_word_alignment import align_sentence_pair_file


@click.command("align-words")
@click.argument("input_path", metavar="PAIRS.tsv")
@click.option(
    "--aligner",
    "aligner_name",
    default="iterated",
    metavar="NAME",
    help="contextual, fast-align, iterated or a plugin [iterated].",
)
@click.option("--encoder", metavar="NAME", help="A Hugging Face model or directory [the aligner's default].")
@click.option("--direction", type=click.Choice(get_args(Direction)), help="The alignment direction.")
@options.device
@options.output_path
def align_words(**parameters: Any) -> None:
    """Write a line of `i-j` links for each line `SENTENCE<tab>TRANSLATION` of PAIRS.tsv.

    Words are separated by spaces and indexed from 0. With gold links in a third column (`i-j` sure, `ipj`
    possible), precision, recall and alignment error rate go to standard error.
    """
    align_sentence_pair_file(**parameters)
