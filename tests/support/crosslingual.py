"""A small English corpus with German translations."""

from itertools import islice
from pathlib import Path

import mrp_suite
from support.tiny_models import get_sample_path

#: Model-written translations of the first sample sentences, and of four unlabeled ones.
GERMAN_TRANSLATIONS = Path(__file__).with_name("sample_translations_deu.tsv")


def write_english_corpus(directory):
    """Write `train.mrp`, `dev.mrp` and the unlabeled `text.txt`, and return `directory`."""
    for split, count in (("train", 12), ("dev", 4)):
        graphs = islice(mrp_suite.read(get_sample_path("amr", split)), count)
        mrp_suite.write(graphs, directory / f"{split}.mrp")
    (directory / "text.txt").write_text(
        "The dog slept.\nOmar sings.\nThe boy bought a ball.\nLena didn't laugh.\n"
    )
    return directory
