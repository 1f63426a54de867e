"""The open corpora of the AMR Bank. They are stored in PENMAN, with their original layout."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar

from mrp_frameworks.amr.penman.syntax import parse_entries
from mrp_suite.corpora.recipe import SPLITS, Recipe, read_text
from mrp_suite.corpora.sources import GitHubRepository, Source
from mrp_suite.formats import DroppedCounts
from mrp_suite.utils.files import open_text, write_text

_REPOSITORY = GitHubRepository("flipz357/AMR-World", "e088f76b928661a6028632dc7b0a4a0c419ba08a")
_ENTRY_START = re.compile(r"^(?=# ::id )", re.MULTILINE)
#: Chapters 1 to 3, chapters 4 to 6, and the rest.
LITTLE_PRINCE_SPLITS = {"dev": slice(145), "test": slice(145, 288), "train": slice(288, None)}


def _get_release_source(name: str) -> Source:
    return _REPOSITORY.get_file_source(f"data/reference_amrs/{name}.txt")


class _AmrBankRecipe(Recipe):
    terms = "Public; none stated"
    credit = "The AMR Bank (LDC, SDL, University of Colorado, ISI)"


class LittlePrinceRecipe(_AmrBankRecipe):
    """The Little Prince, release 3.0 in the standard split, with the Chinese of release 1.6."""

    size = "1,274 train, 145 dev, 143 test; Chinese translations"
    sources: ClassVar = {
        "3.0.txt": _get_release_source("amr-bank-struct-v3.0"),
        "1.6.txt": _get_release_source("amr-bank-struct-v1.6"),
    }
    digests: ClassVar = {
        "train.amr": "82bf17f424503b9bd83ada55915a7e75a62e5d8d195e9eb82792813829d32477",
        "dev.amr": "745f8a4e0804cded2a5d31ef810ea4720ea73da4010b9ca7e20886d8db5871dc",
        "test.amr": "46d4ed3df40580519ddd0470bc176491b88983e64cb6c8997ee3975cbce8a197",
        "zho.tsv": "3d643241fe4f10731988d965b08ac5c19742bb9349f4a527a757470de179504b",
    }

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Write the three splits and `zho.tsv`."""
        entries = _read_entry_texts(source_directory / "3.0.txt")
        for split, indices in LITTLE_PRINCE_SPLITS.items():
            write_entries(entries[indices], output_directory / f"{split}.amr")
        with open_text(source_directory / "1.6.txt") as stream:
            headers = [entry.metadata for entry in parse_entries(stream, "1.6.txt")]
        translations = {header["id"]: header["zh"] for header in headers if {"id", "zh"} <= header.keys()}
        dropped_counts["sentences without a translation"] += len(headers) - len(translations)
        write_tsv(translations, output_directory / "zho.tsv")


class BioRecipe(_AmrBankRecipe):
    """Release 0.8 of the Bio AMR corpus, whose training set is truncated in the repository."""

    size = "838 train, 500 dev, 500 test"
    sources: ClassVar = {
        "train.txt": _get_release_source("amr-release-training-bio"),
        "dev.txt": _get_release_source("amr-release-dev-bio"),
        "test.txt": _get_release_source("amr-release-test-bio"),
    }
    digests: ClassVar = {
        "train.amr.gz": "b7af524271970ea41c02a46a5f80ae8595fa544abb8fec2ffd18e9915f8ae059",
        "dev.amr.gz": "604d399306ed4e20e7daa09e669d6676cdaf8282f3fffff3f591cae38bfa4a5d",
        "test.amr.gz": "f89d62617f7536c71ce2caf3bc0561392eed5d4a1534124a12b0b31717ab898c",
    }

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Write the three splits."""
        for split in SPLITS:
            entries = _read_entry_texts(source_directory / f"{split}.txt")
            # The training file is truncated at 1 MiB, in the middle of a graph.
            complete_entries = entries[:-1] if split == "train" else entries
            dropped_counts["truncated graphs"] += len(entries) - len(complete_entries)
            write_entries(complete_entries, output_directory / f"{split}.amr.gz")


def _read_entry_texts(path: Path) -> list[str]:
    """Return the text of each graph with its comments, without the header of the file."""
    return _ENTRY_START.split(read_text(path))[1:]


def write_entries(entry_texts: Iterable[str], path: Path) -> None:
    """Write graphs that are already PENMAN text, with a blank line after each."""
    with write_text(path) as stream:
        stream.writelines(f"{text.strip()}\n\n" for text in entry_texts)


def write_tsv(texts_by_id: Mapping[str, str], path: Path) -> None:
    """Write `ID<tab>TEXT` lines, with spaces in place of line breaks."""
    with write_text(path) as stream:
        stream.writelines(f"{key}\t{' '.join(text.splitlines())}\n" for key, text in texts_by_id.items())
