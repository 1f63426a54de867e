"""`mrp project`."""

from typing import Any

import click

from mrp_suite.cli import options
lazy from mrp_suite.crosslingual.file_projection import project_file


@click.command("project")
@click.argument("input_path", metavar="GRAPHS")
@click.argument("translations_path", metavar="[TRANSLATIONS]", required=False)
@click.option("--language", required=True, metavar="CODE", help="The language of the translations, e.g. deu.")
@click.option("--translator", "translator_name", metavar="MODEL", help="A Hugging Face translation model.")
@click.option(
    "--projector",
    "projector_name",
    default="intersection-first",
    metavar="NAME",
    help="plain, direct, direct-first, intersection-first or a plugin [intersection-first].",
)
@click.option(
    "--word-aligner",
    "word_aligner_name",
    metavar="NAME",
    help="contextual, fast-align, iterated or a plugin [iterated].",
)
@click.option(
    "--slots",
    "slot_paths",
    nargs=2,
    metavar="SOURCE TARGET",
    help="Files of annotated slots, by which names are replaced.",
)
@click.option(
    "--settings",
    "overrides",
    multiple=True,
    metavar="JSON",
    help="""The projector's settings, e.g. '{"aligner": "given"}'.""",
)
@click.option(
    "--sound-only", "valid_only", is_flag=True, help="Drop graphs that are invalid or that a parser repaired."
)
@options.input_format
@options.output_format
@options.output_path
def project_graphs(**parameters: Any) -> None:
    """Project the AMR or DRG graphs in GRAPHS onto translations of their sentences.

    TRANSLATIONS has a line `ID<tab>TEXT` for each graph. The output is aligned to the translations' tokens;
    train on it with a config that keeps the alignments, such as stack-transformer/projected.
    """
    project_file(**parameters)
