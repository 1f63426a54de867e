"""Options that several commands share. Each is named after the parameter that it passes."""

import click

lazy from mrp_suite.utils.languages import normalize_language_code


def _parse_language(_context: click.Context, _option: click.Parameter, code: str | None) -> str | None:
    return normalize_language_code(code)


output_path = click.option(
    "-o", "--output", "output_path", default="-", metavar="FILE", help="The output path [standard output]."
)
input_format = click.option("--from", "input_format", metavar="FORMAT", help="The input format [detected].")
output_format = click.option(
    "--to", "output_format", metavar="FORMAT", help="The output format [from the file name]."
)
language = click.option(
    "--language",
    metavar="CODE",
    callback=_parse_language,
    help="The language of inputs that specify none, e.g. eng.",
)
task_language = click.option(
    "--language",
    metavar="CODE",
    callback=_parse_language,
    help="The language of the graphs, e.g. eng; overrides the config.",
)
companion_paths = click.option(
    "--companion",
    "companion_paths",
    multiple=True,
    metavar="PATH",
    help="Tokens, lemmas and tags, as MRP or CoNLL-U; may be repeated.",
)
overrides = click.option(
    "-o",
    "--overrides",
    multiple=True,
    metavar="JSON",
    help='Overrides of the config, e.g. {"trainer.num_epochs": 3}.',
)
output_directory = click.option(
    "-s",
    "--serialization-dir",
    "output_directory",
    required=True,
    metavar="DIR",
    help="The output directory.",
)
device = click.option("--device", metavar="DEVICE", help="cpu, cuda, cuda:1, ... [a GPU if available].")
framework = click.option(
    "--framework", metavar="NAME", help="The framework of graphs that specify none, e.g. dm."
)
skip_invalid = click.option("--skip-invalid", is_flag=True, help="Report and skip malformed graphs.")
