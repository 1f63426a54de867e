"""MASSIVE-AMR, with the parallel utterances of MASSIVE."""

from operator import attrgetter
from pathlib import Path
from typing import ClassVar, Literal

import msgspec

from mrp_frameworks.amr.recipes import write_entries, write_tsv
from mrp_suite.corpora.recipe import SPLITS, Recipe, read_text
from mrp_suite.corpora.sources import GitHubRepository, Source
from mrp_suite.errors import DataError, Location
from mrp_suite.formats import DroppedCounts

_REPOSITORY = GitHubRepository("amazon-science/MASSIVE-AMR", "c78c48e86d1bb6e05c8162cd6c14b04132f74f38")
_LOCALES = {"eng": "en-US", "deu": "de-DE", "ita": "it-IT", "spa": "es-ES", "zho": "zh-CN"}


class _Utterance(msgspec.Struct):
    id: int
    text: str = msgspec.field(name="utt")
    text_with_slots: str = msgspec.field(name="annot_utt")


class _AnnotatedUtterance(_Utterance):
    partition: Literal["train", "dev", "test"]
    raw_amr: str


class MassiveRecipe(Recipe):
    """`LANGUAGE.tsv.gz` has all utterances; `LANGUAGE.slots.tsv.gz` marks the slots of those with a graph."""

    size = "1,183 train, 214 dev, 288 test; 16,521 utterances in each of eng, deu, ita, spa and zho"
    terms = "CC BY-NC 4.0; translations CC BY 4.0"
    credit = (
        "Regan, Wein, Baker and Monti (2024); translations from Amazon's MASSIVE (FitzGerald et al. 2022)"
    )
    sources: ClassVar = {
        "graphs.jsonl": _REPOSITORY.get_file_source("data/massive_amr.jsonl"),
        "massive": Source(
            "https://amazon-massive-nlu-dataset.s3.amazonaws.com/amazon-massive-dataset-1.1.tar.gz",
            members=tuple(f"data/{locale}.jsonl" for locale in _LOCALES.values()),
            # The checksum that other users of the archive publish; see docs/data.md.
            sha256="4cba5faa11c71437928e17cb1b9b3d8b8e727e7ea363a3a9a8045e19c0491577",
        ),
    }
    digests: ClassVar = {
        "train.amr": "96b92428c91ea7f5ac05392de93681f6b73977a37ced3adcaac0cd6f76f90b71",
        "dev.amr": "c368f4e683a3a52494b901a419fa47c26eba0e344399dc0aa946c4815ba3bdc5",
        "test.amr": "0346b475e1bd40c1711ad7f47ea1a1d53609481f2621aa4b570ea34795f36309",
        **{f"{language}{suffix}.tsv.gz": None for language in _LOCALES for suffix in ("", ".slots")},
    }

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Write the three splits, and two tables of utterances for each language."""
        records = read_annotated_utterances(source_directory / "graphs.jsonl")
        for split in SPLITS:
            entry_texts = (
                f"# ::id {record.id}\n# ::snt {record.text}\n{record.raw_amr}"
                for record in records
                if record.partition == split
            )
            write_entries(entry_texts, output_directory / f"{split}.amr")
        annotated_ids = {record.id for record in records}
        for language, locale in _LOCALES.items():
            rows = _read_records(source_directory / "massive" / f"{locale}.jsonl", _Utterance)
            rows.sort(key=attrgetter("id"))
            write_tsv({str(row.id): row.text for row in rows}, output_directory / f"{language}.tsv.gz")
            slot_texts = {str(row.id): row.text_with_slots for row in rows if row.id in annotated_ids}
            write_tsv(slot_texts, output_directory / f"{language}.slots.tsv.gz")
            missing_count = len(annotated_ids) - len(slot_texts)
            dropped_counts[f"translations into {language} of sentences with a graph"] += missing_count


def read_annotated_utterances(path: Path) -> list[_AnnotatedUtterance]:
    """Read the utterances of MASSIVE-AMR with their graphs and splits."""
    return _read_records(path, _AnnotatedUtterance)


def _read_records[Record: _Utterance](path: Path, record_type: type[Record]) -> list[Record]:
    try:
        # The ids are quoted integers, which a strict decoder rejects.
        return msgspec.json.Decoder(record_type, strict=False).decode_lines(read_text(path))
    except msgspec.DecodeError as error:
        raise DataError(f"not the JSON lines of MASSIVE: {error}", Location(path.name)) from error
