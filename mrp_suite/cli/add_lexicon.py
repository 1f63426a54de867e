"""`mrp add-lexicon`."""

import click

lazy from mrp_suite.storage.lexicon_update import add_lexicon


@click.command("add-lexicon")
@click.argument("model_path", metavar="MODEL")
@click.argument("name_or_path", metavar="LEXICON")
def add_model_lexicon(model_path: str, name_or_path: str) -> None:
    """Add a lexicon to a trained model, in place, as if its config had named it.

    MODEL is a run directory or an archive. LEXICON is a name from `mrp data list`, or a JSON file.
    """
    add_lexicon(model_path, name_or_path)
