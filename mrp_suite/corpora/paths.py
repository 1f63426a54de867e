"""Resolution of data paths, including references of the form `corpus:NAME/SPLIT`."""

from pathlib import Path

from mrp_suite import registry
from mrp_suite.errors import DataError, format_suggestion
from mrp_suite.utils.directories import get_data_directory

# Most runs download nothing, and so do not import the HTTP client.
lazy from mrp_suite.corpora.fetch import fetch_corpus, load_recipe

CORPUS_PREFIX = "corpus:"
_SUFFIXES = (".mrp.gz", ".mrp", ".amr.gz", ".amr", ".tsv.gz", ".tsv", ".txt.gz", ".txt", ".gz")


def resolve_data_path(reference: str) -> Path:
    """Resolve a data path of a config to a local path.

    Args:
        reference: A path, or `corpus:NAME/SPLIT`. The corpus `sample` is bundled with the package. A corpus
            that has a recipe is fetched if it is not stored.

    Raises:
        DataError: The corpus or the split does not exist, or the fetch failed.
    """
    if not reference.startswith(CORPUS_PREFIX):
        return Path(reference).expanduser()
    relative_path = reference.removeprefix(CORPUS_PREFIX)
    corpus, _, split = relative_path.partition("/")
    directory = Path(__file__).parent if corpus == "sample" else get_data_directory()
    for suffix in _SUFFIXES:
        if (path := directory / f"{relative_path}{suffix}").is_file():
            return path
    if corpus in registry.list_names("recipe"):
        return _fetch_split(corpus, split)
    raise DataError(
        f"no corpus file {directory / relative_path}{{{','.join(_SUFFIXES)}}}, and `mrp data list` has no "
        f"{corpus}; set MRP_SUITE_DATA to the directory of your corpora, or pass --train and --dev"
    )


def _fetch_split(corpus: str, split: str) -> Path:
    file_names = {_remove_suffix(file_name): file_name for file_name in load_recipe(corpus).digests}
    if split not in file_names:
        raise DataError(f"the corpus {corpus} has no split {split!r}; {format_suggestion(split, file_names)}")
    if not (path := fetch_corpus(corpus) / file_names[split]).is_file():
        raise DataError(f"no corpus file {path}; rename {path.parent} to fetch the whole corpus again")
    return path


def _remove_suffix(file_name: str) -> str:
    stems = (file_name.removesuffix(suffix) for suffix in _SUFFIXES if file_name.endswith(suffix))
    return next(stems, file_name)
