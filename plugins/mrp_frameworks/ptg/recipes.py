"""The recipe of the open PTG corpus."""

from pathlib import Path
from typing import ClassVar

from msgspec.structs import replace

from mrp_suite.corpora.recipe import Recipe, write_split
from mrp_suite.corpora.sources import GitHubRepository
from mrp_suite.formats import DroppedCounts, ReadOptions, read

_REPOSITORY = GitHubRepository("ufal/perl-pmltq", "99c78a6854115ab8951bd63cef81f3cae3230267")
_PROVENANCE = "CzEng sample (automatic Treex analysis)"


class CzEngRecipe(Recipe):
    """The English side of a CzEng sample. Its trees are parser output, so it is only for smoke tests."""

    size = "483 train, 68 dev, 68 test; automatic analyses, not gold"
    terms = "Treat as non-commercial"
    credit = "ÚFAL, Charles University (CzEng, analysed by Treex)"
    sources: ClassVar = {
        name: _REPOSITORY.get_file_source(f"t/treebanks/treex_test/data/{name}")
        for name in ("f00001.treex.gz", "f00002.treex.gz", "f00003.treex.gz")
    }
    digests: ClassVar = {
        "train.mrp.gz": "64d1ee54002f679a85121f233ad8e988abeb1c730b85f647ce1c0181c3694e02",
        "dev.mrp.gz": "d8fa052d390039a6c3a6e2bc49a6b86d495a7a30023e39cce766bc8f46fcfc3e",
        "test.mrp.gz": "9fec428727370269f9c5519574180903cbdc0282318ded6ad9326bcc57ef4ca0",
    }

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Convert the English zones, and hold out 68 graphs each for dev and test."""
        all_graphs = list(read(source_directory, "treex", ReadOptions(losses=dropped_counts, keep_all=False)))
        graphs = [
            replace(graph, source="czeng", provenance=_PROVENANCE)
            for graph in all_graphs
            if graph.language == "eng"
        ]
        dropped_counts["graphs of the Czech side"] += len(all_graphs) - len(graphs)
        splits = {"train": graphs[:-136], "dev": graphs[-136:-68], "test": graphs[-68:]}
        for split, split_graphs in splits.items():
            write_split(split_graphs, output_directory / f"{split}.mrp.gz", "2020-06-01")
