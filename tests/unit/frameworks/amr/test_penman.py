import penman
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrp_frameworks.amr.penman.reader import build_graph
from mrp_frameworks.amr.penman.syntax import MAX_DEPTH, parse_entries
from mrp_frameworks.amr.penman.writer import format_graph
from mrp_suite.errors import DataError
from mrp_suite.formats import DroppedCounts, ReadOptions
from mrp_suite.graph import Anchor, Edge, Graph, Node
from support.formats import get_anchored_strings, parse_text, write_and_read


def list_edges(graph):
    return [(edge.source, edge.label, edge.target, edge.normal) for edge in graph.edges]


def test_reader_applies_mrp_conventions(tmp_path):
    text = """# ::id x.1 ::date today
    # ::snt Call std::sort first ::now
    (w / want-01 :ARG0 b :polarity - :polarity -
       :ARG1 (g / go-02 :ARG0 (b / Boy :mod (t / tall) :ARG0-of (s / sing-01))))"""
    (graph,), dropped_counts = parse_text(tmp_path, "a.amr", text, keep_all=False)
    assert (graph.id, graph.framework, graph.flavor, graph.tops) == ("x.1", "amr", 2, [0])
    assert graph.input == "Call std::sort first ::now"
    assert [node.label for node in graph.nodes] == ["want-01", "go-02", "Boy", "tall", "sing-01"]
    assert (graph.nodes[0].properties, graph.nodes[0].values) == (["polarity"] * 2, ["-"] * 2)
    assert list_edges(graph) == [
        (0, "ARG0", 2, None),
        (0, "ARG1", 1, None),
        (1, "ARG0", 2, None),
        (2, "mod", 3, "domain"),
        (2, "ARG0-of", 4, "ARG0"),
    ]
    assert dropped_counts == {"metadata fields": 1}


def test_auto_ids_round_trip(tmp_path):
    graphs, _ = parse_text(tmp_path, "a.amr", "(a / ant) (b / bee)  # a remark (\n(c / C#)")
    assert [(graph.id, graph.nodes[0].label) for graph in graphs] == [("1", "ant"), ("2", "bee"), ("3", "C#")]
    assert all(graph.extra == {"numbered": True} for graph in graphs)
    assert write_and_read(tmp_path, graphs, "amr")[0] == graphs


def test_wiki_links_are_dropped_only_without_keep_all(tmp_path):
    text = '# ::id 1 ::annotator X\n(c / city :wiki "Oslo")'
    (graph,), dropped_counts = parse_text(tmp_path, "a.amr", text, keep_all=False)
    assert (graph.nodes[0].properties, dropped_counts[":wiki links"]) == ([], 1)
    graphs, dropped_counts = parse_text(tmp_path, "a.amr", text)
    assert (graphs[0].nodes[0].get("wiki"), dropped_counts) == ("Oslo", {})
    assert write_and_read(tmp_path, graphs, "amr", keep_all=True)[0] == graphs


def test_special_characters_in_atoms_round_trip(tmp_path):
    text = (
        r'(i / i :op1 "\"" :op2 3/4 :op3 "example.org/~kim" :op4 "a (b)" :op5 "i" :time 16:30 :mod (x / i))'
    )
    graphs, _ = parse_text(tmp_path, "a.amr", text)
    assert graphs[0].nodes[0].values == ['"', "3/4", "example.org/~kim", "a (b)", "i", "16:30"]
    assert [node.label for node in graphs[0].nodes] == ["i", "i"]
    assert write_and_read(tmp_path, graphs, "amr")[0] == graphs


@settings(max_examples=100, deadline=None)
@given(st.text(), st.text())
def test_arbitrary_label_and_value_round_trip(label, value):
    graph = Graph("1", 2, "amr", 1.1, tops=[0], nodes=[Node(0, label, ["value"], [value])])
    (entry,) = parse_entries(format_graph(graph, DroppedCounts()).split("\n"), "text")
    assert build_graph(entry, "1", ReadOptions()) == graph


def test_chinese_labels_round_trip(tmp_path):
    # Model-labelled.
    text = """# ::id zh.1
    # ::snt 小明 不 想 去 北京 。
    (x3 / 想-02 :polarity - :arg0 (x1 / person :name (x8 / name :op1 小明))
        :arg1 (x4 / 去-01 :arg0 x1 :arg1 (x5 / 城市 :name (x9 / name :op1 "北京"))))"""
    graphs, _ = parse_text(tmp_path, "a.amr", text, language="zho")
    assert [node.label for node in graphs[0].nodes] == ["想-02", "person", "name", "去-01", "城市", "name"]
    assert [graphs[0].nodes[index].values for index in (2, 5)] == [["小明"], ["北京"]]
    assert write_and_read(tmp_path, graphs, "amr") == (graphs, {})
    assert ("x", ":instance", "想-02") in penman.load(tmp_path / "trip", encoding="utf-8")[0].triples


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\n(n / name :op1 ")', r"a.amr:2:16: this string has no closing quote"),
        ("(a / ant\n  :mod big small)", r"a.amr:2:12: malformed PENMAN at 'small\)'"),
        ("(a / ant\n\t\xa0 :time 9:30 late\n)", r"a.amr:2:15: malformed PENMAN at 'late'"),
        ("(b / bee)  (a / ant :mod big small)", r"a.amr:1:30: malformed PENMAN"),
        (
            "(a / a\n" + ":op (b / b\n" * MAX_DEPTH + ")\n" * (MAX_DEPTH + 1),
            r"a.amr:1:1: .* nested too deeply",
        ),
        ("(a / ant))\n(b / bee)", r"a.amr:1:10: '\)' is outside any graph"),
        ("(a / ant)\nb / bee)", r"a.amr:2:1: 'b / bee\)' is outside"),
        ("# ::id 1\n(a / ant\n\n# ::id 2\n(b / bee))", r"a.amr:2:1: .* lacks 1 closing bracket"),
        ("(a / ant :mod (a / big))", r"a.amr:1: graph 1: the variable a is defined twice"),
        ("(a / ant :mod)", r"no value for :mod"),
        ("(a / )", r"no concept"),
        (
            "(a / a " + "".join(f":op (a{index} / a " for index in range(3000)) + ")" * 3001,
            r"nested too deeply",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_syntax_error_has_location(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        parse_text(tmp_path, "a.amr", text)


HEADER = "# ::snt Kim's self-help fails.\n# ::tok Kim 's self @-@ help fails .\n"
GRAPH_TEMPLATE = (
    '(f / fail-01{} :ARG0 p :ARG1 (h / help-01{} :ARG0 (p / person :name (n / name :op1 "Kim"{}))))'
)


@pytest.mark.parametrize(
    "text",
    [
        GRAPH_TEMPLATE.format("~e.5", "~e.3,4", "~e.0"),
        "# ::alignments 5-6|0 3-5|0.0 0-1|0.0.0.0.0 ::annotator JAMR\n" + GRAPH_TEMPLATE.format("", "", ""),
        "# ::alignments 5-1 3-1.2 4-1.2 0-1.2.1.1.1\n" + GRAPH_TEMPLATE.format("", "", ""),
    ],
    ids=["inline", "jamr", "isi"],
)
def test_each_alignment_notation_becomes_anchors(tmp_path, text):
    (unaligned_graph,), dropped_counts = parse_text(tmp_path, "a.amr", HEADER + text, keep_all=False)
    assert dropped_counts["alignments"] >= 3
    assert not any(node.anchors or node.anchorings for node in unaligned_graph.nodes)
    (graph,), _ = parse_text(tmp_path, "a.amr", HEADER + text, alignments=True)
    assert [get_anchored_strings(graph, node.anchors) for node in graph.nodes] == [
        ["fails"],
        ["-", "help"],
        [],
        [],
    ]
    assert graph.nodes[3].anchorings == [[Anchor(0, 3)]]
    (restored_graph,), _ = write_and_read(tmp_path, [graph], "amr", alignments=True)
    assert {node.label: (node.anchors, node.anchorings) for node in restored_graph.nodes} == {
        node.label: (node.anchors, node.anchorings) for node in graph.nodes
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [("(a / ant~e.1)", "names token 1, but there are 1"), ("# ::alignments 0-1|0.3\n(a / ant)", "names 0.3")],
)
def test_out_of_range_alignment_is_an_error(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        parse_text(tmp_path, "a.amr", f"# ::snt ants\n{text}", alignments=True)


def test_writer_reverses_edges_and_counts_disconnected_nodes(tmp_path):
    nodes = [Node(index, label) for index, label in enumerate(["ant", "run-01", "team", "hill", "stray"])]
    edges = [Edge(1, 0, "ARG0"), Edge(2, 0, "consist-of", "consist"), Edge(3, 0, "mod", "domain")]
    (graph, empty_graph), dropped_counts = write_and_read(
        tmp_path, [Graph("1", tops=[0], nodes=nodes, edges=edges), Graph("2")], "amr"
    )
    assert [edge.label for edge in graph.edges] == ["ARG0-of", "consist-of-of", "domain"]
    assert dropped_counts == {"nodes not connected to the top": 1}
    assert (empty_graph.id, empty_graph.nodes) == ("2", [])


@pytest.mark.parametrize("space", [" ", "\xa0", "\u3000"])
def test_clock_times_and_nonstandard_spaces_are_parsed(tmp_path, space):
    text = '(d / date-entity :time_12:30 :mod_(b / boy_) :op1 "a\xa0b")'.replace("_", space)
    [graph], _ = parse_text(tmp_path, "a.amr", text)
    assert [(node.label, node.values) for node in graph.nodes] == [
        ("date-entity", ["12:30", "a\xa0b"]),
        ("boy", []),
    ]
    assert [edge.label for edge in graph.edges] == ["mod"]


def test_metadata_is_written_on_one_line(tmp_path):
    graph = Graph("a\nb", framework="amr", tops=[0], nodes=[Node(0, "owl")], extra={"penman": {"year": 2020}})
    [restored_graph], dropped_counts = write_and_read(tmp_path, [graph], "amr", keep_all=True)
    assert (restored_graph.id, restored_graph.extra["penman"], dropped_counts.total()) == (
        "a b",
        {"year": "2020"},
        1,
    )
