"""`mrp data`."""

import click

lazy from mrp_suite.corpora.catalog import fetch_corpora, format_recipe, iter_recipes


@click.group("data")
def manage_corpora() -> None:
    """List and download open corpora. They are stored under $MRP_SUITE_DATA."""


@manage_corpora.command("list")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--urls", "urls_only", is_flag=True, help="Print only the upstream URLs, e.g. for a mirror.")
def list_corpora(names: tuple[str, ...], urls_only: bool) -> None:
    """Show each corpus with its size, terms and credit."""
    for name, recipe in iter_recipes(names):
        if urls_only:
            click.echo("\n".join(source.url for source in recipe.sources.values()))
        else:
            click.secho(name, bold=True)
            click.echo(format_recipe(name, recipe))


@manage_corpora.command("fetch")
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option(
    "--mirror",
    metavar="URL_OR_DIR",
    help="Read each upstream file from HOST/PATH below this base [$MRP_SUITE_MIRROR].",
)
@click.option("--no-check", is_flag=True, help="Store a corpus even if its digests or checksums differ.")
def download_corpora(names: tuple[str, ...], mirror: str | None, no_check: bool) -> None:
    """Download, convert, verify and store corpora, and print their directories.

    A corpus that is already stored is only verified.
    """
    for directory in fetch_corpora(names, mirror, check=not no_check):
        click.echo(directory)
