"""The triples and the macro average of the metric `sbn`."""

import json

import pytest

from mrp_suite.graph import Edge, Graph
from mrp_suite.scoring import evaluate
from support.sbn import parse_sbn


def count_triples(gold, system, **options):
    return evaluate([parse_sbn(gold)], [parse_sbn(system)], "sbn", **options).counts["triples"]


@pytest.mark.parametrize(
    ("gold", "system", "expected"),
    [
        ("owl.n.01", "OWL.n.01", (3, 3, 3)),
        ("owl.n.01", "owl.n.02", (3, 3, 2)),
        ("a.a.01 AttributeOf +1 b.n.01", "a.a.01 b.n.01 Attribute -1", (6, 6, 6)),
        ("a.n.01 QuantityOf +1 b.n.01", "a.n.01 b.n.01 Quantity -1", (6, 6, 5)),
        ("a.n.01 Theme +1 b.n.01", "a.n.01 Agent +1 Theme +1 b.n.01", (6, 6, 6)),
        ("a.n.01", "a.n.01 PartOf speaker TOP now", (3, 3, 3)),
        ("a.n.01 Decade '198X'", "a.n.01 Decade 198X", (4, 4, 4)),
        ("a.n.01", "a.n.01 CONTINUATION <0 b.n.01", (3, 3, 3)),
        ("a.n.01", "a.n.01 CONTINUATION <0 b.v.01 Proposition <1", (3, 7, 3)),
    ],
)
def test_triple_counts(gold, system, expected):
    assert count_triples(gold, system) == expected


@pytest.mark.parametrize(
    ("gold", "system", "plain_count", "official_count"),
    [
        ('a.n.01 Name "Jo Lee"', 'a.n.01 Name "Jo Kim"', 3, 4),
        ("b.v.01 Time +1 time.n.08 EQU now", "time.n.08 EQU now b.v.01 Time -1", 7, 6),
    ],
)
def test_official_option_reproduces_reader_defects(gold, system, plain_count, official_count):
    assert count_triples(gold, system).matched == plain_count
    assert count_triples(gold, system, official=True).matched == official_count


def test_ill_formed_graph_scores_zero_on_either_side():
    graph, cyclic_graph = parse_sbn("a.n.01 Theme +1 b.n.01"), parse_sbn("a.n.01 Theme +1 b.n.01")
    cyclic_graph.edges.append(Edge(2, 1, "Theme"))
    assert evaluate([graph], [cyclic_graph], "sbn").f1 == 0
    assert evaluate([Graph("1", framework="sbn")], [graph], "sbn").f1 == 0


def test_commands_use_macro_average(mrp, tmp_path):
    long_document = "a.n.01 b.n.01 c.n.01 d.n.01"
    gold, system = tmp_path / "gold.sbn", tmp_path / "system.sbn"
    gold.write_text(f"owl.n.01\n{long_document}\nowl.n.01\n")
    system.write_text(f"owl.n.02\n{long_document}\nowl.n.01 Agent\n")
    expected_f1 = pytest.approx((2 / 3 + 1 + 0) / 3, abs=1e-6)
    report = json.loads(mrp("evaluate", gold, system, "--metric", "sbn", "--json", "--bootstrap").stdout)
    assert report["f"] == report["all"]["f"] == expected_f1
    assert (report["ill_formed"], report["triples"]["c"]) == (1, 11)
    assert report["intervals"]["all"] == {"value": expected_f1, "low": 0, "high": 1}
    comparison = json.loads(mrp("compare", gold, system, gold, "--metric", "sbn", "--json").stdout)["all"]
    assert 1 - comparison["difference"]["value"] == expected_f1
