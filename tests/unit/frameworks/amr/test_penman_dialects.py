"""PENMAN as published corpora and other parsers write it."""

import json

import pytest

from mrp_suite.errors import DataError
from mrp_suite.formats import read, write
from mrp_suite.graph import Anchor, Edge, Graph, Node
from mrp_suite.graph.framework import find_framework
from support.formats import get_anchored_strings, parse_text, write_and_read

WIKI_ENTRY = """# ::id b1 ::date 2021-03-04 ::preferred ::annotator X ::annotator Y
# ::snt Bergen waits.
(w / wait-01 :ARG1 (c / city :wiki "Bergen" :name (n / name :op1 "Bergen")))
"""
# The property follows the edge and `f` is mentioned before it is defined, so a new layout would differ.
FOX_GRAPH = "(z / try-01 :ARG0 f :ARG1 (q / run-02 :ARG0 (f / fox :quant 2)) :polarity -)"
FOX_TOKENS = "# ::tok Two foxes never try running\n"
FOX_ALIGNMENTS = {
    "jamr": "# ::alignments 3-4|0 4-5|0.0 1-2|0.0.0 0-1|0.0.0.0 2-3|0.1\n",
    "isi": "# ::alignments 3-1 4-1.2 1-1.2.1 0-1.2.1.1 2-1.3\n",
    "node lines": (
        "# ::node\tz\ttry-01\t3-4\n# ::node\tq\trun-02\t4-5\n# ::node\tf\tfox\t1-2\n"
        "# ::node\t0\t2\t0-1\n# ::node\t1\t-\t2-3\n# ::root\tz\ttry-01\n"
    ),
}


def get_anchored_words(graph):
    return {
        label: [graph.input[anchor.start : anchor.end] for anchor in anchors]
        for node in graph.nodes
        for label, anchors in [(node.label, node.anchors), *zip(node.values, node.anchorings, strict=False)]
        if anchors
    }


@pytest.mark.parametrize("file_names", [["out.amr"], ["out.mrp", "out.amr"]])
def test_convert_keeps_wiki_and_metadata(mrp, tmp_path, file_names):
    (source := tmp_path / "in.amr").write_text(WIKI_ENTRY)
    for name in file_names:
        assert "Left out" not in mrp("convert", source, tmp_path / name).stderr
        source = tmp_path / name
    [graph] = read(source)
    assert graph.nodes[1].get("wiki") == "Bergen"
    assert graph.extra == {"penman": {"date": "2021-03-04", "preferred": "", "annotator": ["X", "Y"]}}


def test_mrp_conventions_do_not_depend_on_input_format(mrp, tmp_path):
    (tmp_path / "in.amr").write_text(WIKI_ENTRY.replace("wait-01", "wait-01~e.1"))
    mrp("convert", tmp_path / "in.amr", tmp_path / "in.mrp", "--alignments")
    from_penman, from_mrp = (
        json.loads(mrp("convert", tmp_path / name, "--mrp-conventions").stdout)
        for name in ("in.amr", "in.mrp")
    )
    assert from_penman == from_mrp
    assert from_mrp["nodes"][:2] == [{"id": 0, "label": "wait-01"}, {"id": 1, "label": "city"}]
    assert not any(key.startswith("penman") for key in from_mrp)


def test_mrp_conventions_copy_only_modified_graphs(tmp_path):
    [graph], _ = parse_text(tmp_path, "a.amr", WIKI_ENTRY)
    framework = find_framework("amr")
    reduced = framework.apply_mrp_conventions(graph)
    assert (graph.nodes[1].properties, reduced.nodes[1].properties, reduced.extra) == (["wiki"], [], None)
    assert framework.apply_mrp_conventions(reduced) is reduced
    assert framework.encode(graph, []) == framework.encode(reduced, [])


def test_header_fields_round_trip(tmp_path):
    graph = Graph("a", 2, "amr", 1.1, source="web", provenance="v 1", targets=["amr", "eds"], input="Hi")
    graph.extra = {"penman": {"snt": "An earlier line"}, "failure": "too long"}
    assert write_and_read(tmp_path, [graph], "amr") == ([graph], {})


@pytest.mark.parametrize(
    ("header", "markers"),
    [
        ('# ::snt Al\'s fox ran far\n# ::tokens ["Al", "\'s", "fox", "ran", "far"]', ("~e.3", "~e.2")),
        ('# ::tokens ["In New York", "a", "fox", "ran"]', ("~3", "~2")),
        ("# ::tok-en A fox ran .", ("~e.2", "~e.1")),
        ("# ::snt Al's fox ran.\n# ::tok-en Al 's fox ran .", ("~e.3", "~e.2")),
        ("# ::tok-pt Uma raposa correu\n# ::tok-en The red fox ran\n# ::language eng", ("~e.3", "~e.2")),
        ("# ::tok A fox ran\n# ::alignments f~1 r~2", ("", "")),
        ("# ::tok A fox ran\n# ::alignments 1-2|f 2-3|r", ("", "")),
        ("# ::tok A fox ran\n# ::node\tf\tfox\t1-2\n# ::node\tr\trun-02\t2-3", ("", "")),
        ("# ::tok A fox ran\n# ::node\t0.0\tfox\t1-2\n# ::node\t0\trun-02\t2-3", ("", "")),
    ],
)
def test_alignment_indices_refer_to_token_field(tmp_path, header, markers):
    text = header + "\n(r / run-02{} :ARG0 (f / fox{}))".format(*markers)
    graphs, _ = parse_text(tmp_path, "a.amr", text, alignments=True)
    [restored], dropped_counts = write_and_read(tmp_path, graphs, "amr", alignments=True)
    assert (
        get_anchored_words(graphs[0]) == get_anchored_words(restored) == {"run-02": ["ran"], "fox": ["fox"]}
    )
    assert (restored.extra["penman"].items() >= graphs[0].extra["penman"].items(), dropped_counts) == (
        True,
        {},
    )


def test_language_suffix_selects_sentence_and_language(tmp_path):
    [graph], _ = parse_text(tmp_path, "a.amr", "# ::tok-pt Chove .\n(c / chover-01)")
    assert (graph.input, graph.language) == ("Chove .", "por")
    with pytest.raises(DataError, match="::tok-pt or ::tok-en; select one with --language"):
        parse_text(
            tmp_path, "a.amr", "# ::tok-pt Chove\n# ::tok-en It rains\n(c / chover-01~e.0)", alignments=True
        )


def test_edge_lines_distinguish_equal_labels(tmp_path):
    rows = [
        *("node 1 chase-01 1-2", "node 2 cat 2-3", "node 3 cat 0-1", "root 1 chase-01"),
        *("edge chase-01 ARG1 cat 1 2", "edge chase-01 ARG0 cat 1 3"),
    ]
    header = "# ::tok Cats chase cats\n" + "".join(f"# ::{row.replace(' ', '\t')}\n" for row in rows)
    tree = "(c / chase-01 :ARG0 (a / cat) :ARG1 (b / cat))"
    [graph], _ = parse_text(tmp_path, "a.amr", header + tree, alignments=True)
    assert [get_anchored_strings(graph, node.anchors) for node in graph.nodes] == [
        ["chase"],
        ["Cats"],
        ["cats"],
    ]
    with pytest.raises(DataError, match=r"::node 2 \(cat\) matches 2 nodes"):
        parse_text(tmp_path, "a.amr", header.replace("::edge", "::other") + tree, alignments=True)


@pytest.mark.parametrize("flags", [[], ["--alignments"]])
@pytest.mark.parametrize("notation", FOX_ALIGNMENTS)
def test_convert_keeps_alignment_lines_valid(mrp, tmp_path, notation, flags):
    (tmp_path / "in.amr").write_text(FOX_TOKENS + FOX_ALIGNMENTS[notation] + FOX_GRAPH)
    mrp("convert", tmp_path / "in.amr", tmp_path / "out.mrp", *flags)
    result = mrp("convert", tmp_path / "out.mrp", "--to", "amr")
    assert FOX_ALIGNMENTS[notation] in result.stdout
    assert "Left out" not in result.stderr
    [graph], _ = parse_text(tmp_path, "a.amr", result.stdout, alignments=True)
    expected = {"try-01": ["try"], "run-02": ["running"], "fox": ["foxes"], "2": ["Two"], "-": ["never"]}
    assert get_anchored_words(graph) == expected


def test_alignment_lines_of_a_modified_graph_are_dropped_and_counted(tmp_path):
    [graph], _ = parse_text(tmp_path, "a.amr", FOX_TOKENS + FOX_ALIGNMENTS["jamr"] + FOX_GRAPH)
    relabeled, realigned = graph.copy(), graph.copy()
    relabeled.nodes[2].label = "dog"
    realigned.nodes[2].anchors = [Anchor(0, 3)]
    restored, dropped_counts = write_and_read(tmp_path, [relabeled, realigned], "amr", alignments=True)
    assert list(map(get_anchored_words, restored)) == [{}, {"fox": ["Two"]}]
    assert restored[0].nodes[1].label == "dog"
    assert dropped_counts == {"alignments in the source that no longer apply": 2}


def test_markers_round_trip_when_text_is_overridden(tmp_path):
    graphs, _ = parse_text(tmp_path, "a.amr", "# ::snt Al 's fox\n(f / fox~e.2)", texts={"1": "Al's fox"})
    [graph], _ = write_and_read(tmp_path, graphs, "amr", alignments=True)
    assert (graph.input, get_anchored_words(graph)) == ("Al's fox", {"fox": ["fox"]})


@pytest.mark.parametrize("separator", ["\n", "\n\n"])
@pytest.mark.parametrize("has_ids", [False, True])
@pytest.mark.parametrize("missing_index", range(3))
def test_sentence_without_graph_keeps_its_position(tmp_path, caplog, separator, has_ids, missing_index):
    blocks = [
        f"# ::id {index + 1}\n" * has_ids + f"# ::snt {word}" + f"\n(x / {word})" * (index != missing_index)
        for index, word in enumerate("abc")
    ]
    graphs, _ = parse_text(tmp_path, "a.amr", separator.join(blocks))
    assert [(graph.id, graph.input, len(graph.nodes)) for graph in graphs] == [
        (str(index + 1), word, int(index != missing_index)) for index, word in enumerate("abc")
    ]
    assert f"graph {missing_index + 1}: the metadata is followed by no graph" in caplog.text


def test_blank_lines_do_not_split_an_entry(tmp_path):
    text = "# ::id a\n\n# ::snt Go\n\n(g / go-02\n\n:ARG0\n\n(y / you)\n# a comment\n\n)"
    [graph], _ = parse_text(tmp_path, "a.amr", text)
    assert (graph.id, graph.input, len(graph.nodes)) == ("a", "Go", 2)


@pytest.mark.parametrize("boundary", ["\n\n\ufeff", "\n\ufeff", "\ufeff", ""])
def test_concatenated_files_are_split(tmp_path, boundary):
    graphs, _ = parse_text(
        tmp_path, "a.amr", f"\ufeff# ::id a\n(a / ant){boundary}# ::id b\n(b / bee){boundary}(c / cow)"
    )
    assert [(graph.id, graph.nodes[0].label) for graph in graphs] == [
        ("a", "ant"),
        ("b", "bee"),
        ("3", "cow"),
    ]


def test_atom_with_leading_hash_is_not_a_comment(tmp_path):
    graphs, _ = parse_text(
        tmp_path, "a.amr", '(m / meet-03 :ARG0 (x / #Gen) :value #1 :op1 "/ #a") # a comment'
    )
    assert [(node.label, node.values) for node in graphs[0].nodes] == [
        ("meet-03", ["#1", "/ #a"]),
        ("#Gen", []),
    ]
    assert write_and_read(tmp_path, graphs, "amr") == (graphs, {})


@pytest.mark.parametrize("framework", [None, "eds"])
def test_eds_graph_is_detected_and_converted(tmp_path, framework):
    text = """# ::snt Al ran.
    (e2 / _run_v_1 :lnk "<3:7>" :type e :tense past
        :ARG1 (x3 / named :lnk "<0:2>" :carg "Al" :BV-of (_1 / proper_q :lnk "<0:2>")))"""
    [graph], dropped_counts = parse_text(tmp_path, "a.penman", text, framework=framework)
    assert (graph.framework, graph.flavor, dropped_counts) == ("eds", 1, {"variable types": 1})
    assert graph.nodes == [
        Node(0, "_run_v_1", ["TENSE"], ["past"], anchors=[Anchor(3, 7)]),
        Node(1, "named", ["CARG"], ["Al"], anchors=[Anchor(0, 2)]),
        Node(2, "proper_q", anchors=[Anchor(0, 2)]),
    ]
    assert graph.edges == [Edge(0, 1, "ARG1"), Edge(2, 1, "BV")]
    assert write_and_read(tmp_path, [graph], "amr") == ([graph], {})


def test_validate_reports_undefined_variables(mrp, tmp_path):
    text = '(s / see-01 :ARG0 (f / fox :name (n / name :op1 x)) :ARG1 f2 :mod "f3" :mode imperative :li a)'
    (tmp_path / "a.amr").write_text(f"# ::snt See\n{text}")
    [line] = mrp("validate", tmp_path / "a.amr", status=1).stdout.splitlines()
    assert "a.amr:2: error: graph 1: f2 is an undefined variable" in line


@pytest.mark.parametrize("header", ["", "# ::snt Text\n"])
@pytest.mark.parametrize(
    "malformed",
    [
        "(a / ant :mod (a / big))",
        "(a / ant :mod (b / big)",
        "(a / ant)\n  :mod (b / big))",
        '(a / ant :op1 "x)',
        "(a / ant :mod big small)",
        "ant :mod big",
    ],
)
def test_malformed_graphs_are_listed_and_skipped(mrp, tmp_path, header, malformed):
    path = tmp_path / "a.amr"
    path.write_text("".join(f"{header}{text}\n\n" for text in [malformed, "(b / bee)"] * 2))
    violations = mrp("validate", path, status=1).stdout.splitlines()
    assert len([violation for violation in violations if "input is missing" not in violation]) == 2
    mrp("convert", path, status=1)
    assert "amr: 2 graph(s)" in mrp("stats", path, "--skip-invalid").stdout
    assert mrp("convert", path, tmp_path / "out.amr", "--skip-invalid").stderr.count("Skipped") == 2
    assert [(graph.id, graph.nodes[0].label) for graph in read(tmp_path / "out.amr")] == [
        ("2", "bee"),
        ("4", "bee"),
    ]


def test_auto_ids_round_trip_through_directory(tmp_path):
    graphs, _ = parse_text(tmp_path, "a.amr", "".join(f"(x / c{index})\n" for index in range(1, 12)))
    write(graphs, f"{tmp_path}/out/", "amr")
    assert {graph.id: graph.nodes[0].label for graph in read(tmp_path / "out")} == {
        str(index): f"c{index}" for index in range(1, 12)
    }


def test_only_language_matches_equivalent_codes(mrp):
    lines = '{"id": "a", "language": "cs"}\n{"id": "b", "language": "ces"}\n{"id": "c", "language": "eng"}\n'
    output = mrp("convert", "-", "--only-language", "ces", input=lines).stdout
    assert [json.loads(line)["id"] for line in output.splitlines()] == ["a", "b"]
