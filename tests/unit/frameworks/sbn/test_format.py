"""The SBN syntax, and its three file layouts."""

import re

import pytest

from mrp_suite.errors import DataError
from mrp_suite.formats import ReadOptions, read, write
from mrp_suite.graph import Anchor, Edge, Graph, Node
from support.sbn import format_sbn, parse_sbn
from support.tiny_models import get_sample_path

MULTILINE = """%%% A header.
male.n.02 Name "Jo Lee" % Jo Lee [0-6]
NEGATION -1             % never [7-12]
nap.v.01 Agent -1       % naps. [13-18]
"""
MULTILINE_NOTATION = 'male.n.02 Name "Jo Lee" NEGATION <1 nap.v.01 Agent -1'


@pytest.fixture
def read_content(tmp_path):
    def write_and_read(content, name="input.sbn", format=None, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode())
        return list(read(path, format, ReadOptions(**options)))

    return write_and_read


def test_graph_has_boxes_roles_and_constants():
    graph = parse_sbn('city.n.01 Name "New York" NEGATION <1 big.a.01 AttributeOf -1')
    assert graph.tops == [0]
    assert graph.nodes == [
        Node(0, "box"),
        Node(1, "city.n.01", ["Name"], ['"New York"']),
        Node(2, "box"),
        Node(3, "big.a.01"),
    ]
    assert graph.edges == [
        Edge(0, 1, "member"),
        Edge(0, 2, "NEGATION"),
        Edge(2, 3, "member"),
        Edge(3, 1, "AttributeOf", "Attribute"),
    ]


@pytest.mark.parametrize(
    ("notation", "expected"),
    [
        ("a.n.01 NEGATION <7 b.n.01", "a.n.01 NEGATION <1 b.n.01"),
        ("a.n.01 NEGATION now b.n.01", "a.n.01 b.n.01"),
        ("a.n.01 NEGATION <1 Theme +1 b.n.01", "a.n.01 Theme +1 NEGATION <1 b.n.01"),
        ("NEGATION >1 a.n.01 RESULT <2", "NEGATION >1 a.n.01 RESULT <2"),
    ],
)
def test_unusual_box_operators_follow_official_reader(notation, expected):
    assert format_sbn(parse_sbn(notation)) == expected


@pytest.mark.parametrize(
    ("notation", "cause"),
    [
        ("", "empty"),
        ("owl.n.01 agent -1", "'agent' is not a concept"),
        ("owl.n.01 Agent nap.v.01", "Agent has no argument"),
        ('owl.n.01 Name "Jo Lee', "no closing quotation mark"),
        ("Agent +1 owl.n.01", "precedes the first concept"),
        ("time.n.08 EQU -5", "`EQU -5` refers to a concept"),
        ("say.v.01 Proposition >1", "refers to a box"),
        ("say.v.01 EQU >1 CONTINUATION <0", "has a box index"),
        ("a.n.01 Theme +1 b.n.01 Theme -1", "cycle"),
        ("say.v.01 Proposition <0", "cycle"),
        ("a.n.01 Theme +" + "1" * 5000, "not a valid index"),
    ],
    ids=lambda value: value[:40],
)
def test_ill_formed_document_names_cause(notation, cause):
    with pytest.raises(DataError, match=re.escape(cause)):
        parse_sbn(notation)


@pytest.mark.parametrize("format", ["sbn", "sbn-lines", "sbn-multiline"])
@pytest.mark.parametrize("name", ["output.sbn", "output.txt"])
def test_layout_is_detected_and_round_trips(format, name, tmp_path):
    graphs = list(read(get_sample_path("sbn")))
    write(graphs, tmp_path / name, format)
    restored_graphs = list(read(tmp_path / name))
    assert list(map(format_sbn, restored_graphs)) == list(map(format_sbn, graphs))
    if format != "sbn-lines":
        assert [(g.id, g.input) for g in restored_graphs] == [(g.id, g.input) for g in graphs]


def test_multiline_comments_give_text_and_anchors(read_content, tmp_path):
    [graph] = read_content(MULTILINE)
    assert (format_sbn(graph), graph.input) == (MULTILINE_NOTATION, "Jo Lee never naps.")
    assert [node.anchors for node in graph.nodes] == [[], [Anchor(0, 6)], [Anchor(7, 12)], [Anchor(13, 18)]]
    assert not write([graph], tmp_path / "output.sbn", "sbn-multiline")
    assert list(read(tmp_path / "output.sbn")) == [graph]


def test_multiline_without_comments_is_one_document(read_content):
    [graph] = read_content(re.sub(" *%.*", "", MULTILINE).lstrip())
    assert format_sbn(graph) == MULTILINE_NOTATION


def test_release_directory_gives_id_language_and_text(read_content, tmp_path):
    read_content(MULTILINE, "p01/d0002/de.drs.sbn")
    (tmp_path / "p01/d0002/de.raw").write_text("Jo Lee never naps. \n")
    [graph] = read(tmp_path)
    assert (graph.id, graph.language, graph.input) == ("p01/d0002", "deu", "Jo Lee never naps. ")


def test_ill_formed_lines_keep_position_and_tokens(read_content, tmp_path):
    content, errors = "Agent Agent\nowl.n.01 nap.v.01 Agent -1\n\nowl.n.01\n", []
    graphs = read_content(content + "\n", on_recovered=errors.append)
    assert [len(graph.nodes) for graph in graphs] == [0, 3, 0, 2]
    assert [error.location.line for error in errors] == [1, 3]
    write(graphs, tmp_path / "output.sbn")
    assert (tmp_path / "output.sbn").read_text() == content
    assert [graph.id for graph in read_content(content, on_unreadable=errors.append)] == ["2", "4"]


def test_lines_may_start_with_text(read_content):
    graphs = read_content("\ufeffOwls.\towl.n.01\r\nrain.v.01\tTime\t+1\ttime.n.08\r\n")
    assert [(graph.input, len(graph.nodes)) for graph in graphs] == [("Owls.", 2), (None, 3)]


def test_incomplete_record_is_error(read_content):
    with pytest.raises(DataError, match=r"input.sbn:5.*expected 3 lines"):
        read_content("p00/d0001\nOwls.\nowl.n.01\n\np00/d0002\nrain.n.01\n")


def test_silver_file_sets_provenance(read_content):
    assert read_content("owl.n.01\n", "silver.sbn")[0].provenance == "PMB silver"


def test_other_framework_is_rejected(tmp_path):
    with pytest.raises(DataError, match="framework amr"):
        write([Graph("1", 2, "amr", nodes=[Node(0, "owl")])], tmp_path / "output.sbn")
