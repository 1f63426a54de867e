import re

import pytest

from mrp_suite import evaluate, read, write
from mrp_suite.graph import Anchor, Edge, Graph, Node

PARTS = ("labeled.primary", "labeled.remote", "unlabeled.primary", "unlabeled.remote")


def build_graph(bracketing, remote_edges=()):
    """Parse `[A Owls] [P hunt]`. Node 0 is the root, `+` joins categories, and `[A *]` is implicit."""
    graph, stack = Graph("1", 1, "ucca", input="", tops=[0], nodes=[Node(0)]), [0]
    for token in re.findall(r"\[\S+|\]|[^\s\]]+", bracketing):
        node = graph.nodes[stack[-1]]
        if token == "]":
            stack.pop()
        elif token.startswith("["):
            stack.append(len(graph.nodes))
            graph.nodes.append(Node(stack[-1]))
            graph.edges += [Edge(node.id, stack[-1], label) for label in token[1:].split("+")]
        elif token == "*":
            node.properties, node.values = ["implicit"], [True]
        else:
            node.anchors.append(Anchor(len(graph.input), len(graph.input) + len(token)))
            graph.input += token + " "
    graph.edges += [Edge(*edge, attributes=["remote"], values=[True]) for edge in remote_edges]
    return graph


@pytest.mark.parametrize(
    ("gold", "system", "expected"),
    [
        pytest.param("[H [A a] [P b] [D c]]", "[H [A a] [P b]] [D c]", (4, 4, 3), id="parent is ignored"),
        pytest.param("[H [A a] [P b] [U .]]", "[H [A a] [P b .]]", (3, 3, 3), id="punctuation"),
        pytest.param("[H [A a] [P+D b]]", "[H [A a] [D b]]", (3, 3, 3), id="one shared category"),
        pytest.param("[H [A *] [D a] [P b]]", "[H [D a] [P b]]", (3, 3, 3), id="implicit unit"),
        pytest.param("[H [A a] [P b]]", "[A a] [P b]", (3, 3, 3), id="scene at the root"),
        pytest.param("[H [A [C a]] [P b]]", "[H [C a] [P b]]", (3, 3, 2), id="only child is C"),
        pytest.param("[H [A [F a]] [P b]]", "[H [F a] [P b]]", (3, 3, 2), id="only child is F"),
        pytest.param("[H [D [A a]] [P b]]", "[H [A a] [P b]]", (3, 3, 2), id="only child is A"),
        pytest.param("[H [E a] [C [E b] [C c]]]", "[H [E a] [E b] [C c]]", (4, 4, 4), id="nested C"),
        pytest.param("[H [F [E a] [C b]] [P c]]", "[H [E a] [F b] [P c]]", (4, 4, 4), id="complex F"),
        pytest.param("[H [A a] [P b] [F c]]", "[H [A a] [P b]] [F c]", (4, 4, 4), id="shared F"),
    ],
)
def test_labeled_counts(gold, system, expected):
    assert evaluate([build_graph(gold)], [build_graph(system)], "ucca-semeval").counts["all"] == expected


def test_remote_edges_are_counted_separately_and_cycles_are_removed():
    bracketing = "[H [A a] [P b]] [H [D c] [P d]]"
    gold, system = build_graph(bracketing, [(4, 2, "A")]), build_graph(bracketing, [(4, 2, "D"), (4, 4, "A")])
    result = evaluate([gold], [system], "ucca-semeval", errors=True)
    assert [result.counts[part] for part in PARTS] == [(6, 6, 6), (1, 1, 0), (6, 6, 6), (1, 1, 1)]
    assert result.errors()["ucca"]["1"] == {
        "labeled.remote": {"missing": [[[0], ["A"]]], "surplus": [[[0], ["D"]]]}
    }


def test_tokenization_does_not_change_a_yield():
    gold, system = build_graph("[H [S well - known] [A owls]]"), build_graph("[H [S well-known] [A owls]]")
    assert evaluate([gold], [system], "ucca-semeval").counts["all"] == (3, 3, 3)


def test_graphs_without_input_or_nodes_are_scored():
    gold = build_graph("[H [A a] [P b] [U .]]")
    gold.input = None
    assert evaluate([gold], [gold], "ucca-semeval").counts["all"] == (3, 3, 3)
    other = build_graph("[H [A c] [P d]]")
    other.id = "2"
    assert evaluate([gold, other], [gold], "ucca-semeval").counts["all"] == (6, 3, 3)


def test_a_primary_cycle_and_a_deep_graph_are_scored():
    graph = build_graph("[E " * 1500 + "a" + "]" * 1500)
    graph.edges.append(Edge(1500, 0, "E"))
    assert evaluate([graph], [graph], "ucca-semeval").counts["all"] == (1, 1, 1)


@pytest.mark.parametrize("is_xml_gold", [False, True])
@pytest.mark.parametrize(
    ("bracketing", "old_type", "new_type", "expected_count"),
    [
        ("[H [S costs] [A [C $] [Q 5]]]", 'ID="0.2" type="Punctuation"', 'ID="0.2" type="Word"', 5),
        ("[H [S costs] [A [C -LRB-] [Q 5]]]", 'ID="0.2" type="Word"', 'ID="0.2" type="Punctuation"', 4),
    ],
)
def test_xml_equals_mrp_without_terminal_types(
    tmp_path, is_xml_gold, bracketing, old_type, new_type, expected_count
):
    mrp_graph, xml_path = build_graph(bracketing), tmp_path / "a.xml"
    write([mrp_graph], xml_path)
    assert old_type in xml_path.read_text()
    xml_path.write_text(xml_path.read_text().replace(old_type, new_type))
    graphs = (read(xml_path), [mrp_graph]) if is_xml_gold else ([mrp_graph], read(xml_path))
    assert evaluate(*graphs, "ucca-semeval").counts["all"] == (expected_count,) * 3


def test_stored_terminal_types_are_not_overridden():
    gold, system = (build_graph("[H [S costs] [A [C $] [Q 5]]]") for _ in range(2))
    for graph, symbol_type in ((gold, "Word"), (system, "Punctuation")):
        terminals = [{"text": "costs"}, {"text": "$", "type": symbol_type}, {"text": "5"}]
        graph.extra = {"ucca": {"terminals": terminals}}
    assert evaluate([gold], [system], "ucca-semeval").counts["all"] == (5, 4, 2)
