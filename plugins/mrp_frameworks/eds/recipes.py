"""The recipes of the open EDS corpora."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from mrp_suite.corpora.recipe import Recipe, write_split
from mrp_suite.corpora.sources import GitHubRepository, Source
from mrp_suite.formats import DroppedCounts, ReadOptions, read
from mrp_suite.graph import Graph

ERG_REPOSITORY = GitHubRepository("delph-in/erg", "f017ef8e9237bf7261bd12f605c4fab3d363cc9b")
_TIMESTAMP = "2025-05-20"
_PROFILES = {
    "train": (
        "csli", "ecoc", "ecos", "esd", "fracas", "hike", "mrs", "rtc000", "rtc001", "sh-spec", "trec", "vm31",
        *(f"ws{section}" for section in range(201, 212)),
    ),
    "dev": ("ecpa", "ws212"),
    "test": ("ecpr", "vm32", "ws213"),
}  # fmt: skip
# Dev and test are subsampled to every third and every second graph, to make scoring fast.
_STRIDES = {"dev": 3, "test": 2}
_EXTRA_PROFILES = {
    "train": ("bcs", "scm", "vm6", "vm13", "tg", "ps", "wlb03", "wnb03"),
    "cb": ("cb",),
    "ws214": ("ws214",),
}


def _get_profile_sources(profile_groups: Iterable[Sequence[str]]) -> dict[str, Source]:
    return {
        f"{profile}/{table}": ERG_REPOSITORY.get_file_source(f"tsdb/gold/{profile}/{table}")
        for profiles in profile_groups
        for profile in profiles
        for table in ("relations", "item.gz", "parse.gz", "result.gz")
    }


class RedwoodsRecipe(Recipe):
    """Profiles of the Redwoods treebank for ERG 2025, without the WSJ. Sentences are deduplicated."""

    size = "18,323 train, 644 dev, 1,256 test"
    terms = "MIT for the repository"
    credit = "LinGO Redwoods (Dan Flickinger)"
    sources: ClassVar = _get_profile_sources(_PROFILES.values())
    digests: ClassVar = {
        "train.mrp.gz": "3a0ae0ff40bd3709c58405ac6d77f404f6fd1d54d1c98630e4d4c7a4227adf5b",
        "dev.mrp.gz": "dce6e2600461e1d6be89c145340632e2d05c7be31be4bc549ca5f767d5ce3fdb",
        "test.mrp.gz": "be739292c444e7fcc7c6abf7c7404cfd32df42b7052989c867421f9ec8f9d306",
    }

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Convert the profiles of each split, and subsample dev and test."""
        for split, graphs in _read_splits(source_directory, _PROFILES, set(), dropped_counts):
            write_split(graphs, output_directory / f"{split}.mrp.gz", _TIMESTAMP)


class ExtraRedwoodsRecipe(RedwoodsRecipe):
    """Eight more profiles for training and two out-of-domain test sets, less the sentences of `eds-eng`."""

    size = "14,333 train; for testing, 719 cb and 561 ws214"
    sources: ClassVar = _get_profile_sources([*_PROFILES.values(), *_EXTRA_PROFILES.values()])
    digests: ClassVar = {
        "train.mrp.gz": "6ec4f323b88d388cdd473ece37a34ad684722e185c0cb676f96410817df57024",
        "cb.mrp.gz": "5fed47e156bd72874a9aebbb3b1481672c4fa265476d94ceeb00eb61f944b6cd",
        "ws214.mrp.gz": "f1e7177c1ddadfdbab207f0a9afd2e799d6e032cce62c88be715d4f3721df955",
    }

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Convert the profiles of `eds-eng` to find its sentences, and then write the three parts."""
        base_splits = _read_splits(source_directory, _PROFILES, set(), Counter())
        seen_sentences = {graph.input for _, graphs in base_splits for graph in graphs}
        for part, graphs in _read_splits(source_directory, _EXTRA_PROFILES, seen_sentences, dropped_counts):
            write_split(graphs, output_directory / f"{part}.mrp.gz", _TIMESTAMP)


def _read_splits(
    source_directory: Path,
    profiles_by_split: Mapping[str, Sequence[str]],
    seen_sentences: set[str | None],
    dropped_counts: DroppedCounts,
) -> Iterator[tuple[str, list[Graph]]]:
    """Yield each split with its graphs, deduplicated against `seen_sentences` and then subsampled."""
    for split, profiles in profiles_by_split.items():
        graphs = [
            graph
            for name in profiles
            for graph in _read_unique_graphs(source_directory / name, seen_sentences, dropped_counts)
        ]
        sampled_graphs = graphs[:: _STRIDES.get(split, 1)]
        dropped_counts["graphs not sampled for dev and test"] += len(graphs) - len(sampled_graphs)
        yield split, sampled_graphs


def _read_unique_graphs(
    profile_directory: Path, seen_sentences: set[str | None], dropped_counts: DroppedCounts
) -> Iterator[Graph]:
    options = ReadOptions(language="eng", losses=dropped_counts, keep_all=False)
    for graph in read(profile_directory, "tsdb", options):
        # The items of a Wikipedia article are numbered in tens, and the first is its title.
        if profile_directory.name.startswith("ws") and graph.id.endswith("00010"):
            dropped_counts["titles of Wikipedia articles"] += 1
        elif graph.input in seen_sentences:
            dropped_counts["repeated sentences"] += 1
        else:
            seen_sentences.add(graph.input)
            graph.provenance = "Redwoods, ERG 2025"
            yield graph
