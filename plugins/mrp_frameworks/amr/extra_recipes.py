"""AMR corpora from outside the AMR Bank: QALD-9, further gold graphs, and parser output (silver graphs).

Each is deduplicated against those before it in this module, and against all dev and test sets.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

import msgspec

from mrp_frameworks.amr.deduplication import Deduplicator, Example, read_examples
from mrp_frameworks.amr.massive import MassiveRecipe, read_annotated_utterances
from mrp_frameworks.amr.penman.blocks import Block
from mrp_frameworks.amr.recipes import LITTLE_PRINCE_SPLITS, BioRecipe, LittlePrinceRecipe, write_entries
from mrp_suite.corpora.recipe import SPLITS, Recipe, read_text
from mrp_suite.corpora.sources import GitHubRepository
from mrp_suite.errors import DataError, Location
from mrp_suite.formats import DroppedCounts

_QALD = GitHubRepository("IBM/AMR-annotations", "5f1f224f208ce0f2ed2c5487699cde5c5e2139ea")
_WISER = GitHubRepository("emorynlp/wiser", "bea0996b2379a7208891dd67762258a516a7cea0")
_SCOUT = GitHubRepository("USArmyResearchLab/ARL-SCOUT", "fce9bb423379cc399d2631029f1ad843d85477e0")
_TEMPQA = GitHubRepository("IBM/tempqa-wd", "fa17fdbf0cd8435bfd69c8bae0448de37320901c")
_GOPHI = GitHubRepository("rali-udem/gophi", "f73cd5c1d8bf78ae2ad218d9395d374b0c8def46")
_BAMBOO = GitHubRepository("flipz357/bamboo-amr-benchmark", "df6943cb2aececd4784611fd9bf34b277646bafe")
_ARGUMENTS = GitHubRepository("Heidelberg-NLP/amr-argument-sim", "ff57654e2ef7406f6bf3c8fa91bd9fc99f7dd9f3")

# The silver corpora are sentence pairs, with one file for each side.
_SIDES = ("src", "tgt")
_ARGUMENT_FILES = {"arguments": "amr", "conclusions": "amr.concl"}
# The part for each source of the STS benchmark. `MSRpar` is a sample of MSRP, and `deft-*` is LDC text.
_STS_SOURCES = {
    "sts-captions": {"MSRvid", "images", "track5.en-en"},
    "sts-headlines": {"headlines"},
    "sts-stackexchange": {"answers-forums", "answer-answer"},
}

#: The name of a part, the prefix of its ids, and its examples.
type _Part = tuple[str, str, list[Example]]


class _DeduplicatedRecipe(Recipe):
    #: The recipes whose sentences take precedence, in order. `sources` must include theirs.
    predecessors: ClassVar[tuple[type[_DeduplicatedRecipe], ...]] = ()

    def read_parts(self, source_directory: Path, dropped_counts: DroppedCounts) -> Iterator[_Part]:
        """Yield the parts in order of precedence."""
        raise NotImplementedError

    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Write one file for each part."""
        deduplicator = Deduplicator(_read_held_out_sentences(source_directory))
        for predecessor in self.predecessors:
            for _, id_prefix, examples in predecessor().read_parts(source_directory, Counter()):
                deduplicator.select_entries(examples, id_prefix, Counter())
        for part, id_prefix, examples in self.read_parts(source_directory, dropped_counts):
            entry_texts = deduplicator.select_entries(examples, id_prefix, dropped_counts)
            write_entries(entry_texts, output_directory / f"{part}.amr.gz")


class QaldRecipe(_DeduplicatedRecipe):
    """The questions of QALD-9."""

    size = "394 train, 150 test"
    terms = "Apache 2.0"
    credit = "IBM Research"
    sources: ClassVar = {
        "held-out/little-prince.txt": LittlePrinceRecipe.sources["3.0.txt"],
        "held-out/bio-dev.txt": BioRecipe.sources["dev.txt"],
        "held-out/bio-test.txt": BioRecipe.sources["test.txt"],
        "held-out/massive.jsonl": MassiveRecipe.sources["graphs.jsonl"],
        "qald/train.txt": _QALD.get_file_source("qald-9-amr/qald-9-amr-train.txt"),
        "qald/test.txt": _QALD.get_file_source("qald-9-amr/qald-9-amr-test.txt"),
    }
    digests: ClassVar = {
        "train.amr.gz": "31e1d17829cb64c89a67bb1cf9148127177bad7dc3e4d2e8c36edbe01ea2f550",
        "test.amr.gz": "3da170e21ff2bc08d13937d12a8284fe1a7aabf0cacaf2abc697f9c147452320",
    }

    def read_parts(self, source_directory: Path, dropped_counts: DroppedCounts) -> Iterator[_Part]:
        """Yield test before train, so that train loses the questions that are in both."""
        for split in ("test", "train"):
            yield split, f"amr-qald9.{split}", read_examples(source_directory / f"qald/{split}.txt")


class _Question(msgspec.Struct, rename="upper"):
    id: str
    text: str
    amr: str


class ExtraGoldRecipe(_DeduplicatedRecipe):
    """Four small corpora of gold graphs, for training."""

    size = "997 dialogue, 219 scout, 175 tempqa, 779 isi-dictionary, 303 isi-guidelines"
    terms = "dialogue: Apache 2.0 for the repository; scout and tempqa: CC0; isi-*: public, none stated"
    credit = "Emory NLP; US Army Research Laboratory; IBM Research; ISI's AMR guidelines and dictionary"
    predecessors = (QaldRecipe,)
    sources: ClassVar = {
        **QaldRecipe.sources,
        "dialogue.txt": _WISER.get_file_source("wiser-dialogue/amr_dialogue_corpus.penman"),
        "scout.txt": _SCOUT.get_file_source("data/AMR/Standard-AMR/Standard-AMR-all.txt"),
        "tempqa.json": _TEMPQA.get_file_source("data/dev.json"),
        "dictionary.txt": _GOPHI.get_file_source("amr-examples/amr-dict-examples.txt"),
        "guidelines.txt": _GOPHI.get_file_source("amr-examples/amr-guidelines-1_2_5.txt"),
    }
    digests: ClassVar = {
        "dialogue.amr.gz": "23daa3f842adbe36066bfc2eaabb622041b5e4d64d17ea470e2d9e02d52e37f0",
        "scout.amr.gz": "74352c1b2522ad85c4228bddb14c715936975b98e1518c7880ba0dedc20214ec",
        "tempqa.amr.gz": "735a142af584892260b4c00bc4f8e00605411f7267aaa662b0bffc0209d14dda",
        "isi-dictionary.amr.gz": "1962ec5bfccaba03807148c748881b1070a94c84204e439ce962e7da4dbc25b2",
        "isi-guidelines.amr.gz": "a1fbce7de093e94598b5689733f5fcd6b6dacae6e7fb76269bf06142eca11c1e",
    }

    def read_parts(self, source_directory: Path, dropped_counts: DroppedCounts) -> Iterator[_Part]:
        """Yield the five parts, without the dictionary's examples from LDC corpora."""
        yield "dialogue", "amr-wiser-dialogue.all", read_examples(source_directory / "dialogue.txt")
        yield "scout", "amr-scout.all", read_examples(source_directory / "scout.txt")
        yield "tempqa", "amr-tempqa.all", _read_questions(source_directory / "tempqa.json")
        examples = read_examples(source_directory / "dictionary.txt")
        isi_examples = [example for example in examples if (example.id or "").startswith("isi_")]
        dropped_counts["sentences of LDC corpora"] += len(examples) - len(isi_examples)
        yield "isi-dictionary", "amr-isi-examples.dictionary", isi_examples
        examples = read_examples(source_directory / "guidelines.txt")
        yield "isi-guidelines", "amr-isi-examples.guidelines", [item._replace(id=None) for item in examples]


class SilverRecipe(_DeduplicatedRecipe):
    """Parser output for the sentences of similarity benchmarks, for training."""

    size = "31,580 in sick, msrp, sts-captions, sts-headlines, sts-stackexchange, arguments and conclusions"
    terms = "Treat as non-commercial: none stated for the text, and the parsers presumably used LDC data"
    credit = "Parser output, not gold, published by Opitz, Daza and Frank (2021) and by Heidelberg NLP"
    predecessors = (QaldRecipe, ExtraGoldRecipe)
    sources: ClassVar = {
        **ExtraGoldRecipe.sources,
        **{
            f"{corpus}/{side}.{split}.amr": _BAMBOO.get_file_source(f"{corpus}/main/{side}.{split}.amr")
            for corpus in ("sick", "para", "sts")
            for split in SPLITS
            for side in _SIDES
        },
        **{f"sts/{split}.tsv": _BAMBOO.get_file_source(f"sts/orig.{split}.txt") for split in SPLITS},
        **{
            f"{part}/{side}.amr": _ARGUMENTS.get_file_source(f"data/{stem}.{side}")
            for part, stem in _ARGUMENT_FILES.items()
            for side in _SIDES
        },
    }
    digests: ClassVar = {
        "sick.amr.gz": "1cfcb0e9b14dec08430a15733736800f8076fba98d15f8d3930b2e33414e531f",
        "msrp.amr.gz": "85fcd872803ef75769f4334d8165cd1e91b4aba2fd7468f8441cbca4510a79d8",
        "sts-captions.amr.gz": "223ceb05391f1d62b49019c1ec43274c79c75d25f98f994b0061db4a7cf3e96b",
        "sts-headlines.amr.gz": "7daa8425f53ee847270317b65c61173f1d860a6a5331bdada3b72cd3f822dae7",
        "sts-stackexchange.amr.gz": "da45c28e2c47aa2edbb76301c38f710eb28b8f1c20e7c018be41c979323c8838",
        "arguments.amr.gz": "f3b393ce4089f407861a7c15825d5dc215ab72f4c8808ddf9d40f1592a5b7d48",
        "conclusions.amr.gz": "8fbff5f89f1ea1b1e83b407a16159945c29bd74044f27ee5f02d7110c17e289b",
    }

    def read_parts(self, source_directory: Path, dropped_counts: DroppedCounts) -> Iterator[_Part]:
        """Yield the seven parts, without the parses of column headers and of final empty lines."""
        for part, corpus in (("sick", "sick"), ("msrp", "para")):
            examples = [
                example
                for split in SPLITS
                for side in _SIDES
                for example in _read_pair_side(source_directory / corpus, side, split)[1:]
            ]
            yield part, f"amr-bamboo.{part}", examples
        sts_examples = list(_read_sts_examples(source_directory / "sts"))
        for source_name, _ in sts_examples:
            dropped_counts["sentences of LDC corpora"] += source_name.startswith("deft-")
            dropped_counts["sentences that STS samples from MSRP"] += source_name == "MSRpar"
        for part, source_names in _STS_SOURCES.items():
            yield part, f"amr-bamboo.{part}", [item for name, item in sts_examples if name in source_names]
        for part in _ARGUMENT_FILES:
            paths = [source_directory / part / f"{side}.amr" for side in _SIDES]
            yield part, f"amr-argsim.{part}", [item for path in paths for item in read_examples(path)[1:-1]]


def _read_held_out_sentences(source_directory: Path) -> list[str]:
    directory = source_directory / "held-out"
    little_prince = read_examples(directory / "little-prince.txt")
    examples = [
        *little_prince[LITTLE_PRINCE_SPLITS["dev"]],
        *little_prince[LITTLE_PRINCE_SPLITS["test"]],
        *read_examples(directory / "bio-dev.txt"),
        *read_examples(directory / "bio-test.txt"),
    ]
    utterances = read_annotated_utterances(directory / "massive.jsonl")
    return [example.sentence for example in examples] + [
        utterance.text for utterance in utterances if utterance.partition != "train"
    ]


def _read_questions(path: Path) -> list[Example]:
    try:
        questions = msgspec.json.decode(read_text(path), type=list[_Question])
    except msgspec.DecodeError as error:
        raise DataError(f"not the JSON of TempQA-WD: {error}", Location(path.name)) from error
    return [Example(item.id, item.text, Block(lines=item.amr.splitlines())) for item in questions]


def _read_pair_side(directory: Path, side: str, split: str) -> list[Example]:
    # The last graph is a placeholder for an empty line.
    examples = read_examples(directory / f"{side}.{split}.amr")[:-1]
    return [example._replace(id=f"{side}-{split}-{example.id}") for example in examples]


def _read_sts_examples(directory: Path) -> Iterator[tuple[str, Example]]:
    """Yield each example with the name of its source, which is column 2 of its row in the benchmark."""
    for split in SPLITS:
        rows = read_text(directory / f"{split}.tsv").rstrip("\n").split("\n")
        source_names = [row.partition("\t")[2].partition("\t")[0] for row in rows]
        for side in _SIDES:
            examples = _read_pair_side(directory, side, split)
            if len(examples) != len(rows):
                location = Location(f"sts/{side}.{split}.amr")
                raise DataError(f"{len(examples)} graphs for {len(rows)} sentence pairs", location)
            yield from zip(source_names, examples, strict=True)
