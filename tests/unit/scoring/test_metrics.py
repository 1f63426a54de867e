import json

import pytest

from mrp_suite import Anchor, Edge, Graph, MrpError, Node, evaluate
from support.scoring import build_record


def get_counts(part):
    return part["g"], part["s"], part["c"]


@pytest.mark.parametrize("metric", ["mrp", "smatch"])
@pytest.mark.parametrize(
    ("gold", "system", "expected"),
    [
        ("(r / rain-01 :polarity - :polarity -)", "(r / rain-01 :polarity - :polarity -)", (3, 3, 3)),
        ("(r / room :mod 4)", "(r / room :mod 9)", (3, 3, 2)),
        ("(t / team :consist-of (p / person))", "(p / person :consist-of-of (t / team))", (4, 4, 3)),
        ("(o / owl~e.1)", "(o / owl)", (2, 2, 2)),
        ("(o / OWL :quant 4)", '(x / owl :quant "4")', (3, 3, 3)),
        ("(o / owl :mod (b / big))", "(b / big :domain (o / owl))", (4, 4, 3)),
        ("(a / ask :ARG0 a)", "(a / ask :ARG0 (b / ask))", (3, 4, 2)),
    ],
)
def test_penman_pairs_have_expected_counts(run_evaluate, metric, gold, system, expected):
    assert get_counts(run_evaluate(gold, system, "--metric", metric, suffix="amr")["all"]) == expected


def test_only_smatch_counts_wiki(run_evaluate):
    pair = '(c / city :wiki "Oslo")', '(c / city :wiki "Bergen")'
    assert get_counts(run_evaluate(*pair, "--metric", "smatch", suffix="amr")) == (3, 3, 2)
    assert get_counts(run_evaluate(*pair, suffix="amr")["all"]) == (2, 2, 2)


@pytest.mark.parametrize(("metric", "matched"), [("smatch", 1), ("mrp", 0)])
def test_only_smatch_inverts_prepositional_roles(run_evaluate, metric, matched):
    pair = "(a / a :prep-with-of (b / b))", "(b / b :prep-with (a / a))"
    assert run_evaluate(*pair, "--metric", metric, suffix="amr")["edges"]["c"] == matched


def test_breakdown_has_expected_counts(run_evaluate):
    gold = """(w / want-01 :polarity - :ARG0 (p / person :wiki "Ann" :name (n / name :op1 "Ann"))
                 :ARG1 (g / go-02 :ARG0 p :time (t / today)))"""
    system = """(w / want-01 :ARG0 (p / person :wiki - :name (n / name :op1 "Ann"))
                   :ARG1 (g / go-01 :polarity - :ARG1 p :time (t / today)))"""
    report = run_evaluate(gold, system, "--metric", "smatch", "--breakdown", suffix="amr")
    expected = {
        "all": (14, 14, 10),
        "unlabeled": (14, 14, 11),
        "no_senses": (14, 14, 11),
        "reentrancies": (6, 6, 4),
        "semantic_roles": (7, 7, 5),
        "concepts": (5, 5, 4),
        "named_entities": (1, 1, 1),
        "negations": (1, 1, 0),
        "wiki": (1, 1, 0),
    }
    assert {part: get_counts(report[part]) for part in expected} == expected


@pytest.mark.parametrize("metric", ["mrp", "smatch", "ucca", "edm", "sdp"])
def test_graphs_without_nodes_are_scored(run_evaluate, metric):
    nonempty = build_record(1, "see", "owl")
    nonempty["nodes"][1]["anchors"] = [{"from": 0, "to": 3}]
    for empty in ({"id": 1}, {"id": 1, "nodes": None, "edges": None, "tops": None}, build_record(1)):
        assert get_counts(run_evaluate([empty], [empty], "--metric", metric)["all"]) == (0, 0, 0)
        unparsed = run_evaluate([nonempty], [empty], "--metric", metric)
        gold_count = unparsed["all"]["g"]
        assert gold_count > 0
        assert (get_counts(unparsed["all"]), unparsed["null"]) == ((gold_count, 0, 0), 1)
        assert get_counts(run_evaluate([empty], [nonempty], "--metric", metric)["all"]) == (0, gold_count, 0)


def test_empty_anchor_list_adds_no_tuple(run_evaluate):
    record = build_record(1, "owl", input="owl")
    assert (
        run_evaluate([record], [{**record, "nodes": [{"id": 0, "label": "owl", "anchors": []}]}])["all"]["f"]
        == 1
    )


def build_anchored_graphs(*spans, text="“a, b” c"):
    return [Graph("1", input=text, nodes=[Node(0, anchors=[Anchor(*span) for span in spans])])]


def test_anchors_are_trimmed_sets_of_characters():
    assert evaluate(build_anchored_graphs((0, 6)), build_anchored_graphs((1, 5))).f1 == 1
    assert evaluate(build_anchored_graphs((1, 5)), build_anchored_graphs((4, 5), (1, 4))).f1 == 1
    assert evaluate(build_anchored_graphs((1, 5)), build_anchored_graphs((1, 3), (4, 5))).f1 == 0
    assert evaluate(build_anchored_graphs((1, 5)), build_anchored_graphs((0, 6), text=None)).f1 == 1


def test_false_is_the_default_of_remote():
    def build_graphs(*values):
        edge = Edge(0, 1, "A", attributes=["remote"] * len(values), values=list(values))
        return [Graph("1", nodes=[Node(0), Node(1, anchors=[Anchor(0, 1)])], edges=[edge])]

    assert evaluate(build_graphs(), build_graphs(False)).f1 == 1
    assert evaluate(build_graphs(), build_graphs(True)).counts["attributes"] == (0, 1, 0)
    assert evaluate(build_graphs(True), build_graphs(False), "ucca").f1 == 0


@pytest.mark.parametrize(("flavor", "matched"), [(0, 1), (2, 2)])
def test_bilexical_mapping_keeps_the_order(flavor, matched):
    gold, system = (Graph("1", flavor, nodes=[Node(0, a), Node(1, b)]) for a, b in ("xy", "yx"))
    assert evaluate([gold], [system]).counts["all"].matched == matched


@pytest.mark.parametrize(("framework", "matched"), [("ucca", 0), ("other", 1)])
def test_ucca_leaf_maps_only_to_a_leaf(framework, matched):
    gold = Graph("1", 1, framework, input="a", nodes=[Node(0, anchors=[Anchor(0, 1)])])
    system = Graph("1", 1, framework, input="a", nodes=[*gold.nodes, Node(1)], edges=[Edge(0, 1, "A")])
    assert evaluate([gold], [system]).counts["all"].matched == matched


def read_errors(mrp, paths, *arguments):
    mrp("evaluate", *paths, "--errors", paths[0].with_name("errors.json"), *arguments)
    return json.loads(paths[0].with_name("errors.json").read_text())


def test_errors_use_the_node_ids_of_each_graph(mrp, write_files):
    def build_graphs(top, head, child, label, end, role):
        nodes = [{"id": head, "label": "see", "anchors": [{"from": 0, "to": 3}]}]
        nodes.append({"id": child, "label": "owl", "anchors": [{"from": 4, "to": end}]})
        nodes[1].update(properties=["num"], values=[label])
        edges = [{"source": head, "target": child, "label": role, "attributes": ["member"], "values": [True]}]
        return [
            {"id": 7, "framework": "x", "input": "see owl", "tops": [top], "nodes": nodes, "edges": edges}
        ]

    paths = write_files(build_graphs(1, 1, 2, "sg", 7, "A"), build_graphs(8, 9, 8, "pl", 6, "B"))
    assert read_errors(mrp, paths)["x"]["7"] == {
        "correspondences": [[1, 9], [2, 8]],
        "tops": {"missing": [1], "surplus": [8]},
        "properties": {"missing": [[2, "num", "sg"]], "surplus": [[8, "num", "pl"]]},
        "anchors": {"missing": [[2, [4, 5, 6]]], "surplus": [[8, [4, 5]]]},
        "edges": {"missing": [[1, 2, "a"]], "surplus": [[9, 8, "b"]]},
        "attributes": {
            "missing": [[1, 2, "a", "member", "true"]],
            "surplus": [[9, 8, "b", "member", "true"]],
        },
    }
    names = read_errors(mrp, paths, "--metric", "edm")["x"]["7"]["names"]
    assert names == {"missing": [[2, "owl"]], "surplus": [[8, "owl"]]}


def test_malformed_graph_from_python_is_an_error():
    valid = Graph("1", nodes=[Node(0)])
    with pytest.raises(MrpError, match="system graph 1: an edge has the target 3"):
        evaluate([valid], [Graph("1", nodes=[Node(0)], edges=[Edge(0, 3)])])
