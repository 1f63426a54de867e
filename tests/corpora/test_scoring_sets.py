import csv
import json
import os
import random
import re
from itertools import islice

import pytest
from msgspec.structs import replace

from mrp_suite import evaluate, read
from mrp_suite.scoring import confidence_interval

SET_NAMES = ["amr", "dm", "drg", "eds", "ptg", "ucca"]


def read_gold_and_system(directory):
    return [list(read(directory / f"{side}.mrp")) for side in ("gold", "system")]


@pytest.mark.parametrize("name", SET_NAMES)
def test_every_pair_is_proven_at_its_optimum(scoring_sets, name):
    with (scoring_sets / name / "expected.tsv").open() as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    result = evaluate(*read_gold_and_system(scoring_sets / name))
    assert result.proven == len(rows)
    assert {item.key.id: item.score.counts["all"] for item in result.items} == {
        row["id"]: (int(row["gold"]), int(row["system"]), int(row["optimum"])) for row in rows
    }


@pytest.mark.parametrize(("name", "metric"), [("ucca", "ucca"), ("eds", "edm"), ("dm", "sdp")])
def test_anchored_metrics_equal_mtool(scoring_sets, name, metric):
    expected = json.loads((scoring_sets / name / f"expected.{metric}.json").read_text())
    actual = evaluate(*read_gold_and_system(scoring_sets / name), metric).to_dict()
    assert {key: actual[key] for key in expected} == expected


def test_smatch_on_penman_has_expected_counts(mrp, scoring_sets):
    paths = [scoring_sets / "amr" / f"{side}.amr" for side in ("gold", "system")]
    actual = json.loads(mrp("evaluate", *paths, "--metric", "smatch", "--json").stdout)
    # smatch 1.0.4 drops one system triple, and its hill climbing finds about 5,910 matches.
    assert [actual[key] for key in ("g", "s", "c", "exact")] == [7866, 7940, 5912, 400]


def test_scores_are_independent_of_order_and_workers(scoring_sets):
    gold, system = [], []
    for name in SET_NAMES:
        set_gold, set_system = read_gold_and_system(scoring_sets / name)
        gold, system = gold + set_gold, system + set_system
    expected = evaluate(gold, system, errors=True)
    random.Random(1).shuffle(gold)
    random.Random(2).shuffle(system)
    actual = evaluate(gold, system, errors=True, workers=2)
    assert actual.to_dict(per_item=True) == expected.to_dict(per_item=True)
    assert actual.errors() == expected.errors()


@pytest.mark.parametrize("corpus", ["ucca-deu", "eds-eng"])
def test_quick_bounds_hold_on_unrelated_graphs(data, corpus):
    graphs = list(islice(read(data / corpus / "dev.mrp.gz"), 200))
    gold, system = graphs[:100], [replace(b, id=a.id) for a, b in zip(graphs, graphs[100:], strict=False)]
    for gold_graph, system_graph in zip(gold, system, strict=True):
        gold_graph.input = system_graph.input = max(gold_graph.input, system_graph.input, key=len)
    quick, normal = evaluate(gold, system, effort="quick"), evaluate(gold, system)
    assert normal.proven >= 95
    assert normal.f1 - 0.01 < quick.f1 <= normal.f1 <= quick.bound.f1


@pytest.mark.parametrize(
    ("corpus", "format_name", "metric"),
    [
        ("dm", "sdp", "sdp"),
        ("dm", "sdp", "mrp"),
        ("ucca", "ucca", "mrp"),
        ("ucca", "ucca", "ucca"),
        ("ucca", "ucca", "ucca-semeval"),
    ],
)
def test_tokenized_format_scores_as_its_source(mrp, scoring_sets, tmp_path, corpus, format_name, metric):
    gold, converted_path = scoring_sets / corpus / "gold.mrp", tmp_path / "copy"
    mrp("convert", gold, converted_path, "--to", format_name)
    # UCCA XML written here records the raw text, which the files of the corpora do not.
    converted_path.write_text(re.sub(r' input="[^"]*"', "", converted_path.read_text()))
    system = list(read(converted_path, format_name))
    assert any(a.input != b.input for a, b in zip(read(gold), system, strict=True))
    assert evaluate(read(gold), system, metric).f1 == 1


@pytest.mark.skipif(not os.environ.get("MTOOL_HOME"), reason="needs mtool: set MTOOL_HOME")
@pytest.mark.parametrize(
    ("name", "metric"), [("eds", "mrp"), ("ucca", "ucca"), ("eds", "edm"), ("dm", "sdp")]
)
def test_mtool_agrees_on_small_graphs(scoring_sets, name, metric):
    gold = [graph for graph in read(scoring_sets / name / "gold.mrp") if len(graph.nodes) < 6][:8]
    system = [graph for graph in read(scoring_sets / name / "system.mrp") if graph.id != gold[0].id]
    builtin_result, mtool_result = (
        evaluate(gold, system, metric, scorer=scorer) for scorer in ("builtin", "mtool")
    )
    assert mtool_result.to_dict()["null"] == 1
    assert [item.score.counts["all"] for item in mtool_result.items] == [
        item.score.counts["all"] for item in builtin_result.items
    ]
    assert confidence_interval(mtool_result) == confidence_interval(builtin_result)
