"""The open DRG corpus."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from mrp_frameworks.drg.pmb.format import build_graph, read_raw_texts
from mrp_suite.corpora.recipe import SPLITS, Recipe, write_split
from mrp_suite.corpora.sources import GitHubRepository
from mrp_suite.errors import DataError, Location
from mrp_suite.formats import DroppedCounts, ReadOptions
from mrp_suite.formats.lines import read_blocks
from mrp_suite.graph import Graph

logger = logging.getLogger(__name__)

_REPOSITORY = GitHubRepository("RikVN/DRS_parsing", "190838f9adea2af616eb76156d2e66c8565a6c6e")


class EnglishPmbRecipe(Recipe):
    """The English gold documents of release 3.0.0 of the Parallel Meaning Bank."""

    size = "6,620 train, 885 dev, 898 test"
    terms = "MIT for the repository"
    credit = "Parallel Meaning Bank 3.0.0, University of Groningen"
    sources: ClassVar = {
        name: _REPOSITORY.get_file_source(f"data/pmb-3.0.0/gold/{name}")
        for split in SPLITS
        for name in (f"{split}.txt", f"{split}.txt.raw")
    }
    digests: ClassVar = {
        "train.mrp.gz": "3aba5ad092d7b631f44e2a29b4761cda6a696667c6c673ef1bfc5817ecd05da4",
        "dev.mrp.gz": "64d20bae8fee2c754c2d2ccf9e1f49de70b02c20e4bf6e408db14db9794a5ebe",
        "test.mrp.gz": "ff029a306865248eec0240a07664c22f89c8d155bb5edc301d1f3517c29b9b65",
    }

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Write the three splits."""
        for split in SPLITS:
            graphs = _read_documents(source_directory / f"{split}.txt", dropped_counts)
            write_split(graphs, output_directory / f"{split}.mrp.gz", "2020-06-16")


def _read_documents(path: Path, dropped_counts: DroppedCounts) -> Iterator[Graph]:
    """Yield the graph of each document; log, count and skip the ill-formed ones."""
    documents, (_, texts) = list(read_blocks(path, "%")), read_raw_texts(path)
    if len(documents) != len(texts):
        raise DataError(f"{len(texts)} texts for {len(documents)} documents", Location(path.name))
    options = ReadOptions(losses=dropped_counts, keep_all=False)
    for position, (document, text) in enumerate(zip(documents, texts, strict=True), 1):
        try:
            graph = build_graph(document, position, text, options)
        except DataError as error:
            logger.warning("%s, document %d: %s", path.name, position, error.cause)
            dropped_counts["ill-formed documents"] += 1
        else:
            graph.language, graph.provenance = "eng", "PMB (3.0.0)"
            yield graph
