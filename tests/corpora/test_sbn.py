"""SBN on the PMB 5.0.0 corpora and on published system outputs."""

import csv
from itertools import islice

import pytest

from mrp_suite import testing
from mrp_suite.corpora.fetch import find_mismatched_files, load_recipe
from mrp_suite.formats import ReadOptions, read
from mrp_suite.scoring import evaluate

CORPUS_NAMES = {"en": "sbn-eng", "de": "sbn-deu", "it": "sbn-ita", "nl": "sbn-nld"}


def score_output(data, scoring_sets, name, **options):
    _, language, split = name.split(".")
    gold = read(data / CORPUS_NAMES[language] / f"{split}.sbn.gz")
    return evaluate(gold, read(scoring_sets / "sbn" / f"{name}.sbn.gz"), "sbn", **options)


@pytest.mark.parametrize(
    ("name", "plain_f1", "official_f1"),
    [
        ("drs-mlm.en.test", 91.69, 91.01),
        ("drs-mlm-goldonly.en.test", 89.21, 88.33),
        ("drs-mlm.de.test", 87.61, 86.93),
        ("drs-mlm.it.test", 86.26, 85.34),
        ("drs-mlm.nl.test", 88.34, 87.38),
        ("byt5.en.test", 91.74, 91.30),
        ("byt5.en.long", 2.59, 2.48),
        ("byt5.de.test", 88.72, 88.02),
        ("byt5.it.test", 88.22, 87.21),
        ("byt5.nl.test", 80.89, 79.81),
    ],
)
def test_published_output_has_reference_score(name, plain_f1, official_f1, data, scoring_sets):
    scores = [100 * score_output(data, scoring_sets, name, official=flag).f1 for flag in (False, True)]
    assert scores == pytest.approx([plain_f1, official_f1], abs=0.0051)


@pytest.mark.parametrize(("official", "column"), [(False, "plain_optimum"), (True, "optimum")])
def test_every_document_has_reference_counts(official, column, data, scoring_sets):
    result = score_output(data, scoring_sets, "drs-mlm.en.test", official=official)
    rows = csv.DictReader((scoring_sets / "sbn/expected.tsv").read_text().splitlines(), delimiter="\t")
    expected = [tuple(int(row[key]) for key in ("gold", "system", column)) for row in rows]
    assert [item.score.counts["triples"] for item in result.items] == expected


@pytest.mark.parametrize("name", CORPUS_NAMES.values())
def test_corpus_has_digests_and_round_trips(name, data):
    assert find_mismatched_files(load_recipe(name), data / name) == []
    graphs = read(data / name / "dev.sbn.gz", options=ReadOptions(language=name.removeprefix("sbn-")))
    testing.check_framework("sbn", islice(graphs, 0, None, 10))
