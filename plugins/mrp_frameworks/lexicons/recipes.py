"""The recipes of the lexicons of EDS, AMR and DRG."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import ClassVar
from xml.etree import ElementTree

from mrp_frameworks.eds.recipes import ERG_REPOSITORY
from mrp_suite.corpora.lexicons import LEXICON_FILE, write_lexicon
from mrp_suite.corpora.recipe import Recipe, read_text
from mrp_suite.corpora.sources import GitHubRepository, Source
from mrp_suite.formats import DroppedCounts
from mrp_suite.graph.lexicon import Lexicon

_IRREGULAR_FORMS_FILE = "irregs.tab"
_PROPBANK_REPOSITORY = GitHubRepository(
    "propbank/propbank-frames", "c66e0ccf28b53f00051b187db83e937b5bee2e32"
)
_WORDNET_CATEGORIES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_PERSON_CATEGORY, _ORGANISM_CATEGORIES = "18", ("05", "20")

# What the gold training sets use repeatedly, and the inventories lack.
_REDWOODS_ROLES = {
    "year_range": "",
    **dict.fromkeys(("_etc_c", "_so+on_c", "_et+al_c"), "ARG1"),
    **dict.fromkeys(("_in_p_dir", "_over_p_dir", "_enough_x_comp"), "ARG2"),
}
_AMR_BANK_ROLES = {
    "at-once-01": "ARG1 ARG2",
    "bore-02": "ARG0 ARG1",
    "deep-02": "ARG1 ARG2 ARG3",
    "found-01": "ARG0 ARG1 ARG2",
    "have-percentage-maximal-effective-concentration-01": "ARG1 ARG2 ARG3 ARG4",
    "have-percentage-maximal-inhibitory-concentration-01": "ARG1 ARG2 ARG3 ARG4",
}
_PMB_SENSE_COUNTS = {"event.v": "1"}

type _Pairs = Iterable[tuple[str, str]]


class _LexiconRecipe(Recipe):
    def build(self, source_directory: Path, output_directory: Path, dropped_counts: DroppedCounts) -> None:
        """Write the lexicon."""
        write_lexicon(self.read_lexicon(source_directory), output_directory / LEXICON_FILE)

    def read_lexicon(self, source_directory: Path) -> Lexicon:
        raise NotImplementedError

    @property
    def notice(self) -> str:
        return f"Extracted from: {self.credit}. Terms: {self.terms}."


class ErgRecipe(_LexiconRecipe):
    """The predicates of ERG 2025 with their roles, from the grammar's semantic interface."""

    size = "none: a lexicon of EDS predicates"
    terms = "MIT"
    credit = "The English Resource Grammar (Dan Flickinger)"
    sources: ClassVar = {
        Path(path).name: ERG_REPOSITORY.get_file_source(path)
        for path in ("etc/abstract.smi", "etc/surface.smi", _IRREGULAR_FORMS_FILE)
    }
    digests: ClassVar = {LEXICON_FILE: "395c1f29f9c06232411afa956cc1182c022de0a4f266e09b6afdd62e6181eb39"}

    def read_lexicon(self, source_directory: Path) -> Lexicon:
        """Give each predicate the roles of all its synopses."""
        roles = [
            (predicate, " ".join(re.findall(r"\bARG[1-9]?\b", synopsis)))
            for name in ("abstract.smi", "surface.smi")
            for predicate, synopsis in re.findall(r"(?m)^ +(\S+) : (.*)", read_text(source_directory / name))
        ]
        entries = _build_table([*roles, *_REDWOODS_ROLES.items()])
        labels = _build_table((label.split("_")[1], label) for label in sorted(entries) if label[0] == "_")
        return Lexicon("eds", entries, labels, _read_irregular_forms(source_directory), self.notice)


class PropBankRecipe(_LexiconRecipe):
    """The rolesets of PropBank 3.4 with their numbered roles, in AMR's spelling."""

    size = "none: a lexicon of AMR frames"
    terms = "CC BY-SA 4.0; the irregular forms MIT"
    credit = "PropBank (University of Colorado); irregular forms from the English Resource Grammar"
    sources: ClassVar = {
        "frames": _PROPBANK_REPOSITORY.get_archive_source("frames/*.xml"),
        "amr.xml": _PROPBANK_REPOSITORY.get_file_source("AMR-UMR-91-rolesets.xml"),
        _IRREGULAR_FORMS_FILE: ERG_REPOSITORY.get_file_source(_IRREGULAR_FORMS_FILE),
    }
    digests: ClassVar = {LEXICON_FILE: "3d7ca6d2c70d2a5ec9596c53624ee3498d33b648f72d4116bd2941eff5482d34"}

    def read_lexicon(self, source_directory: Path) -> Lexicon:
        """List under each lemma and alias the frames that AMR uses, those of that very lemma first."""
        roles = list(_AMR_BANK_ROLES.items())
        aliases = [(frame.rpartition("-")[0], frame) for frame in _AMR_BANK_ROLES]
        for roleset in _iter_rolesets(source_directory):
            frame = re.sub("[._]", "-", roleset.attrib["id"])
            numbers = (role.get("n", "") for role in roleset.iterfind("roles/role"))
            roles.append((frame, " ".join(f"ARG{number}" for number in numbers if number.isdigit())))
            if roleset.find("usagenotes/usage[@resource='AMR'][@version='2019'][@inuse='+']") is not None:
                words = [
                    frame.rpartition("-")[0],
                    *(alias.text for alias in roleset.iterfind("aliases/alias")),
                ]
                aliases += [(word.lower().replace("_", "-"), frame) for word in words if word]
        aliases.sort(key=lambda pair: (pair[1].rpartition("-")[0] != pair[0], pair[1]))
        lemmas = _read_irregular_forms(source_directory)
        return Lexicon("amr", _build_table(roles), _build_table(aliases), lemmas, self.notice)


class WordNetRecipe(_LexiconRecipe):
    """The number of senses of each lemma and part of speech in WordNet 3.0."""

    size = "none: a lexicon of DRG concepts"
    terms = "The WordNet 3.0 license, which permits any use"
    credit = "WordNet 3.0, Copyright 2006 by Princeton University"
    sources: ClassVar = {
        "dict": Source(
            "https://wordnetcode.princeton.edu/3.0/WNdb-3.0.tar.gz",
            ("index.*", "*.exc", "data.noun"),
            sha256="658b1ba191f5f98c2e9bae3e25c186013158f30ef779f191d2a44e5d25046dc8",
        )
    }
    digests: ClassVar = {LEXICON_FILE: None}

    def read_lexicon(self, source_directory: Path) -> Lexicon:
        """Read the index files, whose indented lines are the license, and the exception lists."""
        entries, license_lines, lemmas = dict(_PMB_SENSE_COUNTS), {}, []
        name_counts = Counter(_iter_multiword_names(source_directory / "dict" / "data.noun"))
        for pos, category in _WORDNET_CATEGORIES.items():
            for line in read_text(source_directory / "dict" / f"index.{category}").splitlines():
                key, *fields = line.split()
                if line.startswith(" "):
                    license_lines[key] = " ".join(fields)
                elif pos != "n" or name_counts[key] < int(fields[1]):
                    entries[f"{key}.{pos}"] = fields[1]
            for line in read_text(source_directory / "dict" / f"{category}.exc").splitlines():
                form, _, form_lemmas = line.partition(" ")
                if form.isalpha():  # only single tokens are looked up
                    lemmas.append((form, form_lemmas))
        return Lexicon("drg", entries, {}, _build_table(lemmas), "\n".join(license_lines.values()))


def _iter_multiword_names(path: Path) -> Iterator[str]:
    """Yield each multiword name of a person or taxon, once per sense. DRGs use `Name` for these."""
    for line in read_text(path).splitlines():
        if not line.startswith(" "):
            _, category, _, word_count, *fields = line.partition("|")[0].split()
            is_person = category == _PERSON_CATEGORY and "@i" in fields
            # An organism's first word is its common name, such as `German_shepherd`.
            for index, word in enumerate(fields[: 2 * int(word_count, 16) : 2]):
                is_taxon = category in _ORGANISM_CATEGORIES and index and not word.islower()
                if "_" in word and (is_person or is_taxon):
                    yield word.lower()


def _build_table(pairs: _Pairs) -> dict[str, str]:
    """Map each key to the distinct items of its space-separated values, in order."""
    items: Mapping[str, list[str]] = defaultdict(list)
    for key, value in pairs:
        items[key].extend(value.split())
    return {key: " ".join(dict.fromkeys(key_items)) for key, key_items in items.items()}


def _read_irregular_forms(source_directory: Path) -> dict[str, str]:
    text = read_text(source_directory / _IRREGULAR_FORMS_FILE)
    return _build_table(re.findall(r"(?m)^(\S+) \S+_OD?LR (\S+)", text))


def _iter_rolesets(source_directory: Path) -> Iterator[ElementTree.Element]:
    for path in (*sorted((source_directory / "frames").iterdir()), source_directory / "amr.xml"):
        # Some examples are malformed XML, and none is needed.
        text = re.sub(r"(?s)<example[ >].*?(?=</roleset>)", "", read_text(path))
        yield from ElementTree.fromstring(text).iter("roleset")
