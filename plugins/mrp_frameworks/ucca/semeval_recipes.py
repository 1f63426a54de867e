"""The UCCA corpora of SemEval-2019 Task 1. Their splits are rebuilt from the organizers' sentence counts."""

import io
import tarfile
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import ClassVar

from mrp_frameworks.ucca.recipes import REPOSITORY_PREFIX, TIMESTAMP, read_passages
from mrp_suite.corpora.recipe import Recipe, write_split
from mrp_suite.corpora.sources import GitHubRepository, Source
from mrp_suite.errors import DataError
from mrp_suite.formats import DroppedCounts, ReadOptions


def _get_sources(repository_name: str, commit: str) -> dict[str, Source]:
    return {"xml": GitHubRepository(REPOSITORY_PREFIX + repository_name, commit).get_archive_source("*.xml")}


class _SemEvalRecipe(Recipe):
    terms = "CC BY-SA 3.0"
    credit = "Hebrew University of Jerusalem (Hershcovich et al. 2019)"
    language: ClassVar[str]
    provenance: ClassVar[str]
    #: The sentence count of each split. The splits are consecutive ranges of the numerically sorted ids.
    split_sizes: ClassVar[Mapping[str, int]]

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Write the splits, and for dev and test also the upstream XML, which the official scorer reads."""
        xml_directory = source_directory / "xml"
        options = ReadOptions(language=self.language, losses=dropped_counts, keep_all=False)
        graphs = read_passages(xml_directory, options, self.provenance)
        if len(graphs) != (expected_count := sum(self.split_sizes.values())):
            raise DataError(f"the archive has {len(graphs)} sentences; expected {expected_count}")
        remaining_ids = iter(sorted(graphs, key=int))
        for split, size in self.split_sizes.items():
            # Within a split, sentences are in the order of their file names.
            split_ids = sorted(islice(remaining_ids, size))
            write_split(map(graphs.pop, split_ids), output_directory / f"{split}.mrp.gz", TIMESTAMP)
            if split != "train":
                paths = [xml_directory / f"{graph_id}.xml" for graph_id in split_ids]
                _write_archive(paths, split, output_directory / f"{split}.xml.tar.xz")


class EnglishWikiRecipe(_SemEvalRecipe):
    """Release 1.2.2 of English Wikipedia."""

    size = "4,113 train, 514 dev, 515 test"
    language, provenance = "eng", "UCCA_English-Wiki v1.2.2"
    split_sizes: ClassVar = {"train": 4113, "dev": 514, "test": 515}
    sources: ClassVar = _get_sources("English-Wiki", "2a4a3c93d9d620b5bfaf45981187905aa8b3b86f")
    digests: ClassVar = {
        "train.mrp.gz": "a7bb218f3fa1bcb0e1101d43c37929c0b83ab09b9830dbe03b0072f9d2e25cb6",
        "dev.mrp.gz": "c2d5d7b2e3a331522216407fff712682bc90afe6f9df64f200e3bce276ed8f69",
        "test.mrp.gz": "6d402c183f91460bcfcc09d16133702c1643d6e311000df77bdb69c52fb8041e",
        "dev.xml.tar.xz": "5da4c73e70ae281f4f5e6d0a998b617835f44ecfb23e3a81e423529514952a31",
        "test.xml.tar.xz": "3349b7146a906da9a318216266b2a2f380856c51b493f70b3432b957f35a60eb",
    }


class EnglishVerneRecipe(_SemEvalRecipe):
    """The English translation of Twenty Thousand Leagues Under the Sea: the out-of-domain test set."""

    size = "492 test"
    language, provenance = "eng", "UCCA_English-20K v1.2.1"
    split_sizes: ClassVar = {"test": 492}
    sources: ClassVar = _get_sources("English-20K", "79597b8e86e50cefaba1ebc9f603e53b967879dd")
    digests: ClassVar = {
        "test.mrp.gz": "0b03f9aa59c502e33a7a1a5232863db8a3fe358de79b5a549a7b5b5d5e1544e7",
        "test.xml.tar.xz": "f8ff2bd8751ebb0fe68356765d16c2c40e1cc95454eda960f8fd966fd0cf6048",
    }


class GermanVerneRecipe(_SemEvalRecipe):
    """The German translation of Twenty Thousand Leagues Under the Sea."""

    size = "5,211 train, 651 dev, 652 test"
    language, provenance = "deu", "UCCA_German-20K v1.0.1"
    split_sizes: ClassVar = {"train": 5211, "dev": 651, "test": 652}
    sources: ClassVar = _get_sources("German-20K", "e5be7d7589ba98a32deda99cb8e78e69f02ff77f")
    digests: ClassVar = {
        "train.mrp.gz": "57923010acba374216bd1616fc34766ba1609f4982810010ba6b9250a2fc3325",
        "dev.mrp.gz": "8ebffebe9912577661f67e35f0505e805efd7cbaaf5833ffd0d2acef9050a463",
        "test.mrp.gz": "a40d4be5fad1c7df3d5b52e6221bfe7bfe50544330e677de5e4fe1be2d911543",
        "dev.xml.tar.xz": "4caf77f7b025b75038ffca3bafa9304379cb53c94bf266c0a310f63a629c5752",
        "test.xml.tar.xz": "3cfe4375c63ddfec31e654219bb18bf60df19a533f2cb4a2ca5a3bdc1d81b244",
    }


class FrenchVerneRecipe(_SemEvalRecipe):
    """The first five chapters of the French original. Train is the task's trial set."""

    size = "15 train, 238 dev, 239 test"
    language, provenance = "fra", "UCCA_French-20K v1.2.1"
    split_sizes: ClassVar = {"train": 15, "dev": 238, "test": 239}
    sources: ClassVar = _get_sources("French-20K", "d167257f2e7e43f3662a16a23cd4decdf0216b83")
    digests: ClassVar = {
        "train.mrp.gz": "fa94abaadbeb734b0aca9b4c36b4a9059e39b897fd017292e3a69f735c21513a",
        "dev.mrp.gz": "2dbc857ced74f72c64182caf22792cb6877b2033922c9eec9c8b91dd294c8e36",
        "test.mrp.gz": "59606dba65dc2a1cc6220d6dd3d6e7c4be0f0d174cbcb0b75512d76b45ea8be7",
        "dev.xml.tar.xz": "b86c8f01184cfa8140885214cc812feab14c7238314d6b1687fc8ec9b64f10e2",
        "test.xml.tar.xz": "f236f86cbc0265bdd3486c4462452b45427f0ec1e5041b1647bac355d0de5dd8",
    }


def _write_archive(paths: Iterable[Path], top_directory: str, archive_path: Path) -> None:
    """Write `paths` to a tar archive without timestamps or owners, which would change its digest."""
    with tarfile.open(archive_path, "w:xz", format=tarfile.USTAR_FORMAT, preset=1) as archive:
        for path in paths:
            member, content = tarfile.TarInfo(f"{top_directory}/{path.name}"), path.read_bytes()
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
