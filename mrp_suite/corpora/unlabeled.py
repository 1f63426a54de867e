"""Corpora of unlabeled text for self-training, with one sentence per line."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from mrp_suite.corpora.recipe import Recipe, compute_sentence_key, read_text
from mrp_suite.corpora.sources import GitHubRepository
from mrp_suite.formats import DroppedCounts
from mrp_suite.utils.files import write_text

_AMALGUM = GitHubRepository("gucorpling/amalgum", "a2dbd33e757f75a61d68d22d1a29e840bdffa711")
_COMMON_VOICE = GitHubRepository("common-voice/common-voice", "bc2cc85e101dc70332aa1e55e89f547ab6874b05")
# In order of precedence for repeated sentences. The seventh genre, wikiHow, is non-commercial.
_GENRES = ("news", "interview", "voyage", "bio", "fiction", "academic")
_TEXT_COMMENT = "# text = "
_MIN_WORD_COUNT, _MAX_WORD_COUNT = 4, 60


class _TextRecipe(Recipe):
    def read_parts(self, source_directory: Path) -> Iterator[tuple[str, Iterable[str]]]:
        """Yield the name and the sentences of each part. By default, each source `PART.txt` is one."""
        for name in self.sources:
            if name.endswith(".txt"):
                yield name.removesuffix(".txt"), read_text(source_directory / name).splitlines()

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Write each part, without repeated sentences and those that are too short or too long."""
        seen_keys = {""}  # the key of a line without a letter or digit
        for part, sentences in self.read_parts(source_directory):
            with write_text(output_directory / f"{part}.txt.gz") as stream:
                for words in map(str.split, sentences):
                    if not _MIN_WORD_COUNT <= len(words) <= _MAX_WORD_COUNT:
                        dropped_counts[f"lines outside {_MIN_WORD_COUNT} to {_MAX_WORD_COUNT} words"] += 1
                    elif (key := compute_sentence_key(sentence := " ".join(words))) in seen_keys:
                        dropped_counts["lines that are repeated or have no letter or digit"] += 1
                    else:
                        seen_keys.add(key)
                        stream.write(f"{sentence}\n")


class EnglishTextRecipe(_TextRecipe):
    """Six genres of AMALGUM, which are tokenized, and Common Voice's contributed sentences."""

    size = "none; 133,898 sentences in amalgum-GENRE, 59,655 in commonvoice-sentence-collector"
    terms = "AMALGUM: CC BY or CC BY-SA by genre, fiction from Project Gutenberg; Common Voice: CC0"
    credit = "AMALGUM (Gessler et al. 2020); the contributors to Mozilla Common Voice"
    sources: ClassVar = {
        "amalgum": _AMALGUM.get_archive_source(*(f"amalgum/{genre}/dep/*.conllu" for genre in _GENRES)),
        "commonvoice-sentence-collector.txt": _COMMON_VOICE.get_file_source(
            "server/data/en/sentence-collector.txt"
        ),
    }
    digests: ClassVar = {
        "amalgum-academic.txt.gz": "8fa3b613e79a65278cde0e99008a11ed9bb21ced4a1d3c3fb4e1c6ec418d852a",
        "amalgum-bio.txt.gz": "89a6ea6103a83d9c3774d3a4dba339a4fa40671aa56229af8fd99e1d7381a058",
        "amalgum-fiction.txt.gz": "da46f66a56693b7672e470c6cbbed05cd8cc4a02d8ff7d9a52937c6d4ab82a03",
        "amalgum-interview.txt.gz": "95961a7baaad1755b055394f2b6925964c16fff7e5d9446a57a4cb387607b664",
        "amalgum-news.txt.gz": "74e3b3fcbe39a730aef62cf29343b863257b3e1b688756073d2913f5379d90ed",
        "amalgum-voyage.txt.gz": "f73292b0b84bf8f7f752fd89ba7716f7d8a99e208d5169d1932a87b43e1cb66a",
        "commonvoice-sentence-collector.txt.gz": (
            "aad2ec2e2a013ff039736970075332a48c09394a83d6cbe4aa8a9f1aa3ce6c0b"
        ),
    }

    def read_parts(self, source_directory: Path) -> Iterator[tuple[str, Iterable[str]]]:
        """Yield AMALGUM's genres and then Common Voice."""
        for genre in _GENRES:
            # Sorted as strings: on Windows, paths compare without case.
            paths = sorted((source_directory / "amalgum").glob(f"AMALGUM_{genre}_*"), key=str)
            yield f"amalgum-{genre}", _read_text_comments(paths)
        yield from super().read_parts(source_directory)


class GermanTextRecipe(_TextRecipe):
    """Common Voice's contributed sentences, and one of its samples of Wikipedia."""

    size = "none; 37,204 sentences in commonvoice-sentence-collector, 42,293 in commonvoice-wikipedia"
    terms = "CC0"
    credit = "The contributors to Mozilla Common Voice"
    sources: ClassVar = {
        "commonvoice-wikipedia.txt": _COMMON_VOICE.get_file_source(
            "server/data/de/wiki.de.rerun-2022-08.txt"
        ),
        "commonvoice-sentence-collector.txt": _COMMON_VOICE.get_file_source(
            "server/data/de/sentence-collector.txt"
        ),
    }
    digests: ClassVar = {
        "commonvoice-sentence-collector.txt.gz": (
            "fdf743e67e09af4e173829a64ffa01dda06814aae37509cb69c8e2547a8133d0"
        ),
        "commonvoice-wikipedia.txt.gz": "d694b3160ae5c492eed3e4583032dad33f78f1297bf319d91b3688792556d3f9",
    }


def _read_text_comments(conllu_paths: Iterable[Path]) -> Iterator[str]:
    """Yield the sentences of CoNLL-U files. The CoNLL-U reader would also parse their 3 million tokens."""
    for path in conllu_paths:
        for line in read_text(path).split("\n"):
            if line.startswith(_TEXT_COMMENT):
                yield line.removeprefix(_TEXT_COMMENT)
