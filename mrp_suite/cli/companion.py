"""`mrp companion`."""

from typing import Any

import click

from mrp_suite.cli import options
lazy from mrp_suite.text.file_annotation import annotate_file


@click.command("companion")
@click.argument("input_path", metavar="INPUT")
@options.output_path
@options.input_format
@options.output_format
@options.language
@click.option(
    "--tagger", "tagger_name", metavar="NAME", help="Add tags with udpipe, stanza, spacy or a plugin."
)
@click.option(
    "--model", "model_path", metavar="PATH", help="The tagger's model: a file, directory or spaCy package."
)
def build_companion(**parameters: Any) -> None:
    """Annotate raw text with tokens, lemmas and tags, in MRP or CoNLL-U format.

    INPUT is plain text with one sentence per line, or graphs in any format, whose ids are kept.
    """
    annotate_file(**parameters)
