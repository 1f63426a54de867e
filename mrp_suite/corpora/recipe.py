"""The base class of recipe plugins, which build a corpus from its upstream files."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar

from mrp_suite import formats
from mrp_suite.corpora.sources import Source
from mrp_suite.formats import DroppedCounts
from mrp_suite.graph import Graph
from mrp_suite.utils.files import open_text

SPLITS = ("train", "dev", "test")
_NON_ALPHANUMERIC = re.compile(r"[^a-z0-9]+")


class Recipe:
    """A corpus that `mrp data fetch` can download, under the name with which it is registered.

    Attributes:
        size: The number of graphs in each split, as text for `mrp data list`.
        terms: The license or terms of use.
        credit: The authors of the corpus.
        sources: The files to download, by relative path. An archive is extracted to a flat directory.
        digests: The SHA-256 of the uncompressed content of each file that `build` writes; None if the
            file's source has a checksum instead.
    """

    size: ClassVar[str]
    terms: ClassVar[str]
    credit: ClassVar[str]
    sources: ClassVar[Mapping[str, Source]]
    digests: ClassVar[Mapping[str, str | None]]

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Convert the downloaded sources to the files of the corpus.

        Args:
            source_directory: Contains each of `sources` at its relative path.
            output_directory: Receives the files that `digests` lists.
            dropped_counts: Receives the counts of the items that the conversion drops.
        """
        raise NotImplementedError


def write_split(graphs: Iterable[Graph], path: Path, time: str) -> None:
    """Set `time` on each graph and write MRP. The writer's default, today, would change the digest."""
    graphs = list(graphs)
    for graph in graphs:
        graph.time = time
    formats.write(graphs, path, "mrp")


def compute_sentence_key(sentence: str) -> str:
    """Return the lowercased ASCII letters and digits of `sentence`, to deduplicate text in Latin script.

    >>> compute_sentence_key("It 's 5 o'clock !")
    'its5oclock'
    """
    return _NON_ALPHANUMERIC.sub("", sentence.lower())


def read_text(path: Path) -> str:
    """Read a whole UTF-8 file, which may be gzip-compressed."""
    with open_text(path) as stream:
        return stream.read()
