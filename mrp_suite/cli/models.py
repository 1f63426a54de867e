"""`mrp models`."""

import click

from mrp_suite.scoring.tables import align_columns
from mrp_suite.storage.bundled import list_bundled_models, read_bundled_card, read_bundled_settings
from mrp_suite.storage.cards import get_plugin_name


@click.command("models")
@click.argument("name", required=False, type=click.Choice(list(list_bundled_models())))
def list_models(name: str | None) -> None:
    """List the models that come with the package, or print one's card: its data, terms and scores."""
    archives = list_bundled_models()
    if name:
        click.echo(read_bundled_card(archives[name]), nl=False)
        return
    rows = [["name", "framework", "languages", "encoder", "MB"]]
    for model_name, path in archives.items():
        settings = read_bundled_settings(path)
        encoder_name, size = settings.encoder["model_name"], f"{path.stat().st_size / 1e6:.1f}"
        rows += [
            [model_name, get_plugin_name(task.framework), " ".join(task.languages), encoder_name, size]
            for task in settings.tasks.values()
        ]
    click.echo(align_columns(rows, left_aligned_count=4))
