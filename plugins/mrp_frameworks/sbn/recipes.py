"""The SBN corpora: the standard splits of release 5.0.0 of the Parallel Meaning Bank."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from mrp_suite.corpora.recipe import Recipe, read_text
from mrp_suite.corpora.sources import GitHubRepository, Source
from mrp_suite.formats import DroppedCounts
from mrp_suite.utils.files import write_text

_REPOSITORY = GitHubRepository(
    "LastDance500/Parallel-Meaning-Bank-5", "60ad482182276b96d34b9489c51d7d9d238dff16"
)
_UPSTREAM_NAMES = {
    "train": "train/gold",
    "dev": "dev/standard",
    "test": "test/standard",
    "long": "test/long",
    "silver": "train/silver",
}


def _list_sources(language: str, digests: Mapping[str, str]) -> dict[str, Source]:
    """Return the upstream file, by split name, of each file in `digests`."""
    return {
        split: _REPOSITORY.get_file_source(f"data/pmb-5.0.0/split/{language}/{upstream_name}.sbn")
        for split, upstream_name in _UPSTREAM_NAMES.items()
        if f"{split}.sbn.gz" in digests
    }


class _SbnRecipe(Recipe):
    terms = "none stated in the repository"
    credit = "Parallel Meaning Bank 5.0.0, University of Groningen"

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Compress each split without conversion, so that ill-formed documents keep their positions."""
        for split in self.sources:
            with write_text(output_directory / f"{split}.sbn.gz") as stream:
                stream.write(read_text(source_directory / split))


class EnglishSbnRecipe(_SbnRecipe):
    """The English gold documents, and a test set of long texts."""

    size = "9,057 train, 1,132 dev, 1,132 test, 138 long"
    digests: ClassVar = {
        "train.sbn.gz": "ac3fd09295289ef3cd7c8dd99aede493677feff7b3225fabc7fa68ec3fecdebb",
        "dev.sbn.gz": "2afa73f29752884b4e0fd7a68b1ec288ef5a3409d977ce89e642bb292beab428",
        "test.sbn.gz": "9dfb1f92b8b2fb91e75459ed1274c1487fb04466fcd070a5796a890e2d1d1450",
        "long.sbn.gz": "1ba5b624f92343a03633d1cfc42d743e93499befd9e640634584752f5d41a880",
    }
    sources: ClassVar = _list_sources("en", digests)


class GermanSbnRecipe(_SbnRecipe):
    """The German gold documents, and the silver training set."""

    size = "1,206 train, 900 dev, 900 test, 6,862 silver"
    digests: ClassVar = {
        "train.sbn.gz": "39f8b8c75d76f0a88369b1236f99907a793a082fd41ed89c4753acb0812b0d76",
        "dev.sbn.gz": "3d9cec73f5120451a20c06247799748133fc2b1e2392a6fd38f5d93098e92a74",
        "test.sbn.gz": "75c80ae8bfebcc656a3eb4cf774f8640a0ff707500e9e4e90fbdb64bf5860976",
        "silver.sbn.gz": "8fc321f2cc0e61f68655657562babc3feb2292a71f31af5519515ab1a9319c96",
    }
    sources: ClassVar = _list_sources("de", digests)


class ItalianSbnRecipe(_SbnRecipe):
    """The Italian gold documents, and the silver training set."""

    size = "745 train, 555 dev, 555 test, 4,316 silver"
    digests: ClassVar = {
        "train.sbn.gz": "e077966bc99b912919b0b929f1e54290615fc0978efad239f552f361921c69a5",
        "dev.sbn.gz": "449bc860b67bedb15f47903cb171d743ea56bc3d4f6d5eac7fb8a7393b0c7fb9",
        "test.sbn.gz": "977a4e54bc9345e70a8aa25e6118c0a0fc48967d1bc262af5a9e50268692810f",
        "silver.sbn.gz": "4ca4906c5b1dec617e289a6776494b7a434091df1932862f23ea92937fd34d9d",
    }
    sources: ClassVar = _list_sources("it", digests)


class DutchSbnRecipe(_SbnRecipe):
    """The Dutch gold documents, and the silver training set."""

    size = "586 train, 435 dev, 435 test, 1,646 silver"
    digests: ClassVar = {
        "train.sbn.gz": "76b2a6c0b2fa19e495271d7e466792183c8f7a4a61286a4882747778a60677ed",
        "dev.sbn.gz": "8d96b0199bf74300e950193834de25e9f248cfcdd4355a197200f92a038f8e06",
        "test.sbn.gz": "f89d428efb4dc85d3fcfd0a4cf98e5ee87ad18302b5777d235bf167b7f48df0c",
        "silver.sbn.gz": "376593c4d061181cd83a0e57f5490b89f2532ef72bef6e8ea838ee5936c5116e",
    }
    sources: ClassVar = _list_sources("nl", digests)
