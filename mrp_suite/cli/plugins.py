"""`mrp plugins`."""

import click

from mrp_suite import registry
from mrp_suite.errors import PluginError


@click.command("plugins")
@click.argument("kind", required=False, type=click.Choice(registry.PLUGIN_KINDS))
def list_plugins(kind: str | None) -> None:
    """List the plugins, or those of one kind. A plugin that fails to load is listed with its error."""
    for plugin_kind in [kind] if kind else registry.PLUGIN_KINDS:
        for name in registry.list_names(plugin_kind):
            click.echo(f"{plugin_kind:<13} {name:<18} {_describe_plugin(plugin_kind, name)}")


def _describe_plugin(kind: str, name: str) -> str:
    try:
        registry.load(kind, name)
    except PluginError as error:
        return f"ERROR: {error}"
    return registry.get_import_path(kind, name)
