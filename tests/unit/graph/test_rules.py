"""Well-formedness rules and lexicons."""

import json
import re
import tarfile

import pytest

from mrp_suite.corpora.lexicons import load_lexicon, write_lexicon
from mrp_suite.errors import ConfigError, DataError, UsageError
from mrp_suite.graph import Edge, Graph, Node, Token
from mrp_suite.graph.framework import find_framework
from mrp_suite.graph.lexicon import Lexicon
from mrp_suite.graph.repair import was_repaired
from mrp_suite.storage.lexicon_update import add_lexicon
from mrp_suite.storage.lexicons import read_lexicons, write_lexicons

LEXICONS = {
    "eds": Lexicon(
        "eds",
        {"_rise_v_1": "ARG1", "_the_q": "", "_tide_n_1": ""},
        {"rise": "_rise_v_1", "tide": "_tide_n_1"},
        {"rose": "rise"},
    ),
    "amr": Lexicon("amr", {"cancel-01": "ARG0 ARG1"}, {"cancel": "cancel-01"}),
    "drg": Lexicon(
        "drg", dict.fromkeys(["cancel.v", "rise.v", "cat.n", "dog.n", "entity.n"], "2"), {}, {"rose": "rise"}
    ),
}


def build_graph(framework_name, text, labels, edges):
    """Build a graph whose node i is anchored to word i; the last node is the top."""
    tokens = [Token(match[0], *match.span(), match[0]) for match in re.finditer(r"\S+", text)]
    nodes = [
        Node(index, label, anchors=[token.anchor for token in tokens[index : index + 1]])
        for index, label in enumerate(labels)
    ]
    graph = Graph("1", framework=framework_name, language="eng", input=text, tops=[len(nodes) - 1])
    graph.nodes, graph.edges = nodes, [Edge(*edge) for edge in edges]
    return graph, tokens


def enforce_rules(graph, tokens, *, has_warning=True):
    framework = find_framework(graph.framework)
    framework.set_lexicon(LEXICONS[graph.framework])
    assert any(framework.warnings(graph)) == has_warning
    framework.enforce_rules(graph, tokens)
    assert was_repaired(graph) and not list(framework.warnings(graph))
    labels = {node.id: node.label for node in graph.nodes}
    return {(labels[edge.source], edge.label, labels[edge.target]) for edge in graph.edges}


def list_members(graph, relation):
    [box] = [edge.target for edge in graph.edges if edge.label == relation]
    return {
        graph.nodes[edge.target].label for edge in graph.edges if (edge.source, edge.label) == (box, "in")
    }


def test_eds_predicates_roles_and_quantifiers_are_repaired():
    edges = [(2, 1, "ARG1"), (2, 1, "BV"), (1, 2, "ARG2")]
    graph, tokens = build_graph("eds", "the krill rose", ["_the_q", "_krill_n_1", "_rose_v_1"], edges)
    graph.edges[0].extra = {"note": 1}
    expected = {("_the_q", "BV", "_krill_n_unknown"), ("_rise_v_1", "ARG1", "_krill_n_unknown")}
    assert enforce_rules(graph, tokens) == expected
    assert graph.edges[0].extra == {"note": 1}


def test_run_of_nodes_is_merged():
    graph, tokens = build_graph("eds", "tide", ["_tide_n_1"] * 4, [])
    for node in graph.nodes:
        node.anchors = [tokens[0].anchor]
    enforce_rules(graph, tokens)
    assert (len(graph.nodes), graph.tops) == (1, [0])


@pytest.mark.parametrize(
    ("label", "expected"), [("cancell-01", ("cancel-01", "ARG1")), ("zorp-01", ("zorp-00", "ARG2"))]
)
def test_amr_frames_and_roles_are_repaired(label, expected):
    graph, tokens = build_graph("amr", "match cancelled", ["match", label], [(1, 0, "ARG2")])
    assert enforce_rules(graph, tokens) == {(*expected, "match")}


def test_amr_repeated_role_becomes_modifier():
    graph, tokens = build_graph("amr", "a b c", ["cat", "dog", "cancel-01"], [(2, 0, "ARG1"), (2, 1, "ARG1")])
    assert enforce_rules(graph, tokens, has_warning=False) == {
        ("cancel-01", "ARG1", "cat"),
        ("cancel-01", "mod", "dog"),
    }


def test_amr_dates_quantities_and_names_give_warnings():
    labels = ["dollar", "date-entity", "monetary-quantity"]
    graph, _ = build_graph("amr", "$25 on Monday", labels, [(2, 0, "unit"), (2, 1, "name")])
    graph.nodes[1].properties, graph.nodes[1].values = ["month", "day"], ["6", "31"]
    assert list(find_framework("amr").warnings(graph)) == [
        "the :day 31 of node 1 is out of range",
        "the quantity 2 lacks its number, 25",
        "the :name edge 2 -> 1 does not lead to a name node",
    ]


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("cancell.v.01", ["cancel.v.01"]),
        ("rose.v.02", ["rise.v.02"]),
        ("cat.n.07", ["cat.n.01"]),
        ("zorp.n.01", ["entity.n.01", '"zorp"', "Name"]),
    ],
)
def test_drg_senses_are_repaired(label, expected):
    graph, tokens = build_graph("drg", "word", [label, None], [(1, 0, "in")])
    enforce_rules(graph, tokens)
    assert [node.label for node in graph.nodes if node.label] == expected


def test_drg_roles_and_boxes_are_repaired():
    labels = ["cat.n.01", "cancel.v.01", "dog.n.01", "Agent", "Agent", None, None]
    edges = [(1, 3), (3, 2), (1, 4), (4, 0), (6, 5, "CONDITION"), (6, 0, "in")]
    graph, tokens = build_graph("drg", "cats cancel dogs", labels, edges + [(5, i, "in") for i in range(3)])
    assert {("Agent", None, "cat.n.01"), ("Theme", None, "dog.n.01")} < enforce_rules(graph, tokens)
    assert sum(node.label is None for node in graph.nodes) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A cat never rises", {"NEGATION": {"rise.v.01"}}),
        ("No cat ever rises", {"NEGATION": {"cat.n.01", "rise.v.01"}}),
        ("Every cat now rises", {"CONDITION": {"cat.n.01"}, "CONSEQUENCE": {"rise.v.01"}}),
    ],
)
def test_drg_operator_is_restored(text, expected):
    labels = ["Theme", "cat.n.01", None, "rise.v.01"]
    graph, tokens = build_graph("drg", text, labels, [(3, 0), (0, 1), (2, 1, "in"), (2, 3, "in")])
    graph.tops = [2]
    enforce_rules(graph, tokens, has_warning=False)
    assert {relation: list_members(graph, relation) for relation in expected} == expected


def test_drg_conditional_is_restored():
    labels = [None, "rise.v.01", "cancel.v.01"]
    graph, tokens = build_graph("drg", "If rising, cancel", labels, [(0, 1, "in"), (0, 2, "in")])
    graph.tops = [0]
    enforce_rules(graph, tokens, has_warning=False)
    assert list_members(graph, "CONDITION") == {"rise.v.01"}
    assert list_members(graph, "CONSEQUENCE") == {"cancel.v.01"}


def test_stored_lexicons_round_trip(tmp_path):
    write_lexicons(LEXICONS, path := tmp_path / "lexicons.bz2")
    assert read_lexicons(path) == LEXICONS
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ValueError, match="truncated"):
        read_lexicons(path)


def test_invalid_lexicons_are_rejected(tmp_path):
    with pytest.raises(DataError, match="did you mean 'wordnet'"):
        load_lexicon("wordnt")
    (path := tmp_path / "lexicon.json").write_text("[]")
    with pytest.raises(DataError, match="not a lexicon"):
        load_lexicon(str(path))
    with pytest.raises(ConfigError, match="cannot use a lexicon for drg"):
        find_framework("eds").set_lexicon(LEXICONS["drg"])


def test_add_lexicon_updates_directory_and_archive(tmp_path):
    model = {"encoder": {}, "tasks": {"main": {"framework": "drg", "parser": "tupa"}}}
    (tmp_path / "model.json").write_text(json.dumps({"format_version": 1, "model": model}))
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "model.json", "model.json")
    for name, lexicon in LEXICONS.items():
        write_lexicon(lexicon, tmp_path / f"{name}.json")
    with pytest.raises(UsageError, match="no such task"):
        add_lexicon(tmp_path, str(tmp_path / "eds.json"))
    add_lexicon(tmp_path, str(tmp_path / "drg.json"))
    assert read_lexicons(tmp_path / "lexicons.json.bz2") == {"main": LEXICONS["drg"]}
    with tarfile.open(tmp_path / "model.tar.gz") as archive:
        assert "lexicons.json.bz2" in archive.getnames()
        task = json.load(archive.extractfile("model.json"))["model"]["tasks"]["main"]
    assert task["framework"] == {"type": "drg", "lexicon": str(tmp_path / "drg.json")}
