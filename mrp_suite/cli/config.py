"""`mrp config`."""

import click

from mrp_suite.cli import options
lazy from mrp_suite.config.allennlp import import_config
lazy from mrp_suite.config.loading import dump_config, list_builtin_configs, load_config, read_config
lazy from mrp_suite.crosslingual.config import load_experiment
lazy from mrp_suite.formats.path_checks import check_not_overwriting
lazy from mrp_suite.utils.files import write_text


@click.group("config")
def manage_configs() -> None:
    """Show resolved configs, and import AllenNLP configs."""


@manage_configs.command("show")
@click.argument("config_name", metavar="[CONFIG]", required=False)
@options.overrides
def show_config(config_name: str | None, overrides: tuple[str, ...]) -> None:
    """Validate CONFIG and print it as JSON with all defaults; without CONFIG, list the built-in configs."""
    if not config_name:
        click.echo("\n".join(list_builtin_configs()))
    else:
        loader = load_experiment if "recipes" in read_config(config_name) else load_config
        click.echo(dump_config(loader(config_name, *overrides)))


@manage_configs.command("import")
@click.argument("input_path", metavar="FILE")
@options.output_path
def import_allennlp_config(input_path: str, output_path: str) -> None:
    """Convert FILE, a BERT config for UCCA or EDS of HIT-SCIR's 2019 release, to a config for `mrp train`.

    Set the environment variables that `allennlp train` needed. Each setting that is dropped or changed is
    reported on standard error.
    """
    check_not_overwriting(output_path, input_path)
    imported = import_config(input_path)
    with write_text(output_path) as stream:
        stream.write(dump_config(imported.config) + "\n")
    for action, reasons in (("Changed", imported.changed), ("Dropped", imported.dropped)):
        for key, reason in reasons.items():
            click.echo(f"{action} {key}: {reason}", err=True)
