"""The native EDS and [incr tsdb()] formats, and the shared task's EDS conventions."""

import pytest
from delphin import tsdb
from delphin.codecs import eds

from mrp_frameworks.eds.framework import Eds
from mrp_suite.errors import DataError
from mrp_suite.formats import ReadOptions, read, write
from mrp_suite.graph import Anchor, Edge, Graph, Node
from support.formats import ROUND_TRIP_FILENAME, parse_text, write_and_read

# Model-labelled, as is the profile below.
NATIVE_EDS = """#7
{e3: (fragmented)
 _1:proper_q<0:3>[BV x6]
 x6:named<0:3>("Kim"){x NUM sg}[]
 e3:_run_v_1<4:8>[ARG1 x6]
|e9:_now_a_1<-1:-1>[]
}
"""


def test_native_format_round_trip(tmp_path):
    (graph,), _ = parse_text(tmp_path, "a.eds", NATIVE_EDS, texts={"7": "Kim runs"})
    assert (graph.id, graph.input, graph.tops) == ("7", "Kim runs", [2])
    assert graph.nodes[1] == Node(1, "named", ["CARG", "NUM"], ["Kim", "sg"], anchors=[Anchor(0, 3)])
    assert (graph.nodes[3].anchors, graph.edges) == ([], [Edge(0, 1, "BV"), Edge(2, 1, "ARG1")])
    assert write_and_read(tmp_path, [graph], "eds", texts={"7": "Kim runs"}) == (
        [graph],
        {"values of the field input": 1},
    )
    assert eds.load(tmp_path / ROUND_TRIP_FILENAME)[0].nodes[1].carg == "Kim"


def test_multiple_graphs_on_one_line(tmp_path):
    graphs, _ = parse_text(
        tmp_path, "a.eds", "{e1: e1:_rain_v_1<0:4>[]} #b {e1: e1:_snow_v_1<0:4>[] e2:neg<5:8>[ARG1 e1]}"
    )
    assert [(graph.id, len(graph.nodes)) for graph in graphs] == [("1", 1), ("b", 2)]


@pytest.mark.parametrize("text", ["f(x)", "1,000", "3:30", "<B>", "m]a[", 'say "\\"', "{a}", "a\u2028b"])
def test_special_characters_in_labels_and_constants_round_trip(tmp_path, text):
    node = Node(0, f"_{text}_n_unknown", ["CARG"], [text], anchors=[Anchor(0, 1)])
    graph = Graph("an id", 1, "eds", 1.1, tops=[0], nodes=[node])
    assert write_and_read(tmp_path, [graph, Graph("2", 1, "eds", 1.1)], "eds") == (
        [graph, Graph("2", 1, "eds", 1.1)],
        {},
    )


def test_duplicate_role_is_counted_as_dropped(tmp_path):
    graph = Graph(
        "1", nodes=[Node(index, "a") for index in range(3)], edges=[Edge(0, 1, "ARG1"), Edge(0, 2, "ARG1")]
    )
    assert write_and_read(tmp_path, [graph], "eds")[1] == {"edges with a missing or duplicate role": 1}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[ARG1 x6]", "[ARG1 x7]", "a.eds:2: graph 7: x7 is not a node"),
        ("[ARG1 x6]", "[ARG1]", "a.eds:5: malformed EDS"),
        ("\n}\n", "\n", "a.eds:6: the file ends before"),
        ("\n}\n", "\n#8\n{}", "a.eds:7: the graph before this id is incomplete"),
    ],
)
def test_errors_include_location(tmp_path, old, new, message):
    with pytest.raises(DataError, match=message):
        parse_text(tmp_path, "a.eds", NATIVE_EDS.replace(old, new))


def build_mrs(predicate):
    variable = "e2 [ e SF: prop TENSE: past PROG: + PERF: - ]"
    return f"[ LTOP: h0 INDEX: {variable} RELS: < [ {predicate} LBL: h1 ARG0: e2 ] > HCONS: < h0 qeq h1 > ]"


@pytest.fixture
def profile(tmp_path):
    items = [
        ("⌊=It ⌊>zapped>⌋¦2=⌋", 1, [build_mrs("_blorked/VBD_u_unknown<7:13>"), build_mrs("_other_v_1<0:1>")]),
        ("Rained it", 0, [build_mrs("_rain_v_1<0:6>")]),
        ("⌊λrainλ⌋", 1, [build_mrs("_rain_v_1<2:6>")]),
        ("It rained", 1, [build_mrs("_rain_v_1<-1:-1>")]),
        ("It rained", 1, ["[ LTOP: h0 RELS"]),
        ("Unparsed @", 1, []),
    ]
    tables = {
        "item": (
            ["i-id", "i-input", "i-wf"],
            [(index, text, well_formed) for index, (text, well_formed, _) in enumerate(items)],
        ),
        "parse": (["parse-id", "i-id"], [(100 + index, index) for index in range(len(items))]),
        "result": (
            ["parse-id", "mrs"],
            [(100 + index, text) for index, item in enumerate(items) for text in item[2]],
        ),
    }
    schema = {
        name: [tsdb.Field(column, ":string") for column in columns] for name, (columns, _) in tables.items()
    }
    tsdb.initialize_database(directory := tmp_path / "demo", schema)
    for name, (_, rows) in tables.items():
        tsdb.write(directory, name, rows, schema[name], gzip=name == "result")
    return directory


def test_profile_is_reduced_to_mrp_conventions(profile):
    options = ReadOptions(keep_all=False)
    (graph,) = read(profile.parent, options=options)
    assert (graph.id, graph.source, graph.input) == ("demo-0", "demo", "It zapped")
    assert graph.nodes == [
        Node(0, "_blork_v_unknown", ["TENSE", "PROG"], ["past", "+"], anchors=[Anchor(3, 9)])
    ]
    assert sum(count for description, count in options.losses.items() if description.startswith("items")) == 5
    assert options.losses["alternative results of an item"] == 1


def test_malformed_profile_is_rejected(profile):
    (profile / "item").write_text("0@It rained\n")
    with pytest.raises(DataError, match="item:1: expected 3 fields but found 2"):
        list(read(profile))
    (profile / "item").unlink()
    with pytest.raises(DataError, match="does not exist"):
        list(read(profile))
    with pytest.raises(DataError, match="a tsdb profile is a directory"):
        list(read(profile / "parse", "tsdb"))


def test_profile_keeps_all_items_and_properties_by_default(profile):
    first, ill_formed, with_markup, unanchored = read(profile)
    assert (first.nodes[0].label, first.nodes[0].get("SF")) == ("_blorked/vbd_u_unknown", "prop")
    assert first.extra == {"tsdb": {"i-input": "⌊=It ⌊>zapped>⌋¦2=⌋"}}
    assert ill_formed.extra == {"tsdb": {"i-wf": "0"}}
    assert (with_markup.input, with_markup.nodes[0].anchors) == ("⌊λrainλ⌋", [Anchor(2, 6)])
    assert unanchored.nodes[0].anchors == []


def test_conventions_give_same_nodes_after_native_round_trip(tmp_path, profile):
    (expected,) = read(profile, options=ReadOptions(keep_all=False))
    (native,), _ = write_and_read(tmp_path, [next(read(profile))], "eds")
    reduced = Eds().apply_mrp_conventions(native)
    assert reduced.nodes == expected.nodes != native.nodes
    assert Eds().apply_mrp_conventions(reduced) is reduced


def test_conventions_leave_graph_without_default_values_unchanged():
    nodes = [Node(0, "pron", ["PERS"], ["1"]), Node(1, "_zap/vb_u_unknown", ["PROG"], ["+"])]
    graph = Graph("1", 1, "eds", nodes=nodes)
    assert Eds().apply_mrp_conventions(graph) is graph


def test_preferred_result_is_read(profile):
    schema = tsdb.read_schema(profile)
    schema["result"] = [*schema["result"], tsdb.Field("result-id", ":string")]
    schema["preference"] = [tsdb.Field(name, ":string") for name in ("parse-id", "t-version", "result-id")]
    tsdb.write_schema(profile, schema)
    results = [
        (103, build_mrs(f"_{verb}_v_1<3:9>"), index) for index, verb in enumerate(["hail", "rain", "snow"])
    ]
    tsdb.write(profile, "result", results, schema["result"], gzip=True)
    tsdb.write(profile, "preference", [(103, 2, 1), (103, 1, 2)], schema["preference"])
    assert [graph.nodes[0].label for graph in read(profile)] == ["_rain_v_1"]


@pytest.mark.parametrize("name", ["carg", "CARG", "Carg"])
def test_constant_argument_name_is_case_insensitive(tmp_path, name):
    node = Node(0, "named", [name, "num"], ["Ida", "sg"], anchors=[Anchor(0, 3)])
    write([Graph("1", 1, "eds", tops=[0], nodes=[node])], tmp_path / "a.eds")
    assert 'named<0:3>("Ida"){x NUM sg}' in (tmp_path / "a.eds").read_text()


def test_inverted_edge_is_written_in_normal_direction(tmp_path):
    graph = Graph("1", nodes=[Node(0, "_owl_n_1"), Node(1, "udef_q")], edges=[Edge(0, 1, "BV-of", "BV")])
    assert write_and_read(tmp_path, [graph], "eds")[0][0].edges == [Edge(1, 0, "BV")]
