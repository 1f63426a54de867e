"""UCCA XML and the SemEval-2019 metric on real passages."""

import csv
import json
import re
import tarfile

import pytest

from mrp_suite import evaluate, read
from support.ucca import assert_lossless_conversion

PARTS = ("labeled.primary", "labeled.remote", "unlabeled.primary", "unlabeled.remote")
COUNT_NAMES = ("gold", "system", "matched")


@pytest.fixture(scope="module")
def xml_directories(scoring_sets, tmp_path_factory):
    directory = tmp_path_factory.mktemp("ucca-semeval")
    for side in ("gold", "system"):
        with tarfile.open(scoring_sets / "ucca-semeval" / f"{side}.xml.tar.gz") as archive:
            archive.extractall(directory)
    return directory / "gold", directory / "system"


@pytest.fixture(scope="module")
def xml_result(xml_directories):
    return evaluate(*map(read, xml_directories), "ucca-semeval", breakdown=True)


def test_sentence_counts_equal_the_toolkit(xml_result, scoring_sets):
    rows = csv.DictReader(
        (scoring_sets / "ucca-semeval/expected.tsv").read_text().splitlines(), delimiter="\t"
    )
    expected = {
        (row["id"], part): tuple(int(row[f"{part.replace('.', '_')}_{name}"]) for name in COUNT_NAMES)
        for row in rows
        for part in PARTS
    }
    assert {
        (item.key.id, part): item.score.counts[part] for item in xml_result.items for part in PARTS
    } == expected


@pytest.mark.parametrize(
    ("key", "prefix"), [("by_own_category", "category"), ("by_gold_category", "gold_category")]
)
def test_category_counts_equal_the_toolkit(xml_result, scoring_sets, key, prefix):
    expected = json.loads((scoring_sets / "ucca-semeval/expected.categories.json").read_text())[key]["counts"]
    assert {
        category: xml_result.counts[f"{prefix}.{category}"]._asdict() for category in expected
    } == expected


def test_mrp_copies_have_the_same_counts_and_the_ucca_table_shows_both(
    mrp, xml_directories, xml_result, tmp_path
):
    paths = tmp_path / "gold.mrp", tmp_path / "system.mrp"
    for directory, path in zip(xml_directories, paths, strict=True):
        mrp("convert", directory, path)
    assert evaluate(*map(read, paths), "ucca-semeval", breakdown=True).counts == xml_result.counts
    table = mrp("evaluate", *paths, "--metric", "ucca").stdout
    assert re.search(r"^all .* 0\.2680\nsemeval .* 0\.5122$", table, re.MULTILINE)
    assert "mtool's UCCA metric" in table


def test_corpus_files_convert_to_mrp_and_back(format_samples, tmp_path):
    paths = sorted((format_samples / "ucca-xml").glob("*.xml"))
    assert paths
    for path in paths:
        assert_lossless_conversion(path, tmp_path)
