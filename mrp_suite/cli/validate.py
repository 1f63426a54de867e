"""`mrp validate`."""

from typing import Any

import click

from mrp_suite.cli import options
lazy from mrp_suite.corpora.lexicons import load_lexicon
lazy from mrp_suite.formats.file_validation import validate_file


@click.command("validate")
@click.argument("path", metavar="FILE")
@options.input_format
@options.framework
@click.option("--strict", is_flag=True, help="Exit with status 1 on warnings too.")
@click.option(
    "--lexicon",
    "lexicon_names",
    metavar="NAME_OR_FILE",
    multiple=True,
    help="Also check labels and roles against this lexicon, which is fetched if necessary. Repeatable.",
)
def validate_graphs(lexicon_names: tuple[str, ...], **parameters: Any) -> None:
    """Check graphs against their framework's constraints, and list every violation with its line.

    The exit status is 1 if there is an error. A warning marks a graph that is unusual but valid.
    """
    lexicons = list(map(load_lexicon, lexicon_names))
    if not validate_file(print_line=click.echo, lexicons=lexicons, **parameters):
        raise click.exceptions.Exit(1)
