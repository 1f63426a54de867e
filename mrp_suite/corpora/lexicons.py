"""Reading and writing lexicons, which are downloaded like corpora."""

from pathlib import Path

import msgspec

from mrp_suite import registry
from mrp_suite.errors import DataError, Location, format_suggestion
from mrp_suite.graph.lexicon import Lexicon
from mrp_suite.utils.files import open_text, write_text
lazy from mrp_suite.corpora.fetch import fetch_corpus, load_recipe

#: The file that the recipe of a lexicon builds.
LEXICON_FILE = "lexicon.json.gz"


def write_lexicon(lexicon: Lexicon, path: Path) -> None:
    """Write `lexicon` as JSON with sorted keys, compressed if `path` ends in `.gz`."""
    with write_text(path) as stream:
        stream.write(msgspec.json.encode(lexicon, order="deterministic").decode())


def load_lexicon(name_or_path: str) -> Lexicon:
    """Read a lexicon from a JSON file, or by the name of its recipe, which is fetched if it is not stored.

    Raises:
        DataError: There is no such lexicon, the fetch failed, or the file is malformed.
    """
    path = Path(name_or_path).expanduser()
    if not path.is_file():
        if name_or_path not in registry.list_names("recipe") or not _is_lexicon_recipe(name_or_path):
            names = filter(_is_lexicon_recipe, registry.list_names("recipe"))
            suggestion = format_suggestion(name_or_path, names)
            raise DataError(f"{name_or_path!r} is neither a file nor the name of a lexicon; {suggestion}")
        path = fetch_corpus(name_or_path) / LEXICON_FILE
    with open_text(path) as stream:
        try:
            return msgspec.json.decode(stream.read(), type=Lexicon)
        except msgspec.DecodeError as error:
            raise DataError(f"not a lexicon: {error}", Location(str(path))) from error


def _is_lexicon_recipe(name: str) -> bool:
    return LEXICON_FILE in load_recipe(name).digests
