"""Listing and fetching several corpora by name."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from mrp_suite import registry
from mrp_suite.corpora.fetch import fetch_corpus, find_mismatched_files, is_corpus_stored, load_recipe
from mrp_suite.corpora.recipe import Recipe
from mrp_suite.errors import PluginError
from mrp_suite.utils.directories import get_data_directory

logger = logging.getLogger(__name__)


def iter_recipes(names: Sequence[str]) -> Iterator[tuple[str, Recipe]]:
    """Yield the name and recipe of each corpus in `names`, or of all; log and skip those that are broken."""
    for name in names or registry.list_names("recipe"):
        try:
            recipe = load_recipe(name)
        except PluginError as error:
            logger.warning("%s", error)
        else:
            yield name, recipe


def format_recipe(name: str, recipe: Recipe) -> str:
    """Format a corpus's size, terms, credit and local directory as indented lines."""
    directory = get_data_directory() / name if is_corpus_stored(name) else "no"
    fields = {"graphs": recipe.size, "terms": recipe.terms, "credit": recipe.credit, "stored": directory}
    return "".join(f"  {label:<8}{value}\n" for label, value in fields.items())


def fetch_corpora(names: Sequence[str], mirror: str | None, check: bool) -> Iterator[Path]:
    """Call `fetch_corpus` for each of `names` and yield its directory; warn if stored files have changed."""
    recipes = {name: load_recipe(name) for name in names}  # an unknown name fails before any download
    for name, recipe in recipes.items():
        if is_corpus_stored(name):
            logger.info("%s is already stored", name)
        directory = fetch_corpus(name, mirror, check=check)
        if mismatched_files := find_mismatched_files(recipe, directory):
            logger.warning(
                "In %s, %s: missing or with an unexpected digest; rename the directory to fetch it again",
                directory,
                ", ".join(mismatched_files),
            )
        yield directory
