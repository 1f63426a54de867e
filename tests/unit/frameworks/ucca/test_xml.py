import copy
from xml.etree import ElementTree

import pytest

from mrp_frameworks.ucca.framework import Ucca
from mrp_suite.errors import DataError
from mrp_suite.formats import write
from mrp_suite.graph import Anchor, Edge, Graph, Node
from support.formats import parse_text, write_and_read
from support.ucca import assert_lossless_conversion

# Model-labelled.
PASSAGE = """<root passageID="p1">
<layer layerID="0">
  <node ID="0.1"><attributes text="Go"/></node><node ID="0.2"><attributes text="!"/></node>
</layer>
<layer layerID="1">
  <node ID="1.1" type="FN">
    <edge toID="1.2" type="P"><category tag="P"/><category tag="D"/></edge>
    <edge toID="1.3" type="A"/><edge toID="1.4" type="U"/>
  </node>
  <node ID="1.2" type="FN"><edge toID="0.1" type="Terminal"/></node>
  <node ID="1.3" type="FN"><attributes implicit="True"/></node>
  <node ID="1.4" type="PNCT"><edge toID="0.2" type="Terminal"/></node>
  <node ID="1.5" type="LKG"><edge toID="1.2" type="LA"/></node>
</layer></root>"""
PASSAGE_WITH_METADATA = """<root passageID="p2" annotationID="7">
<attributes userID="3"/><extra doc="a &amp; b"/>
<layer layerID="0"><extra source="web"/>
  <node ID="0.1" type="Word">
    <attributes text="Go" paragraph="1" paragraph_position="1"/><extra lemma="go"/>
  </node>
  <node ID="0.2" type="Word"><attributes text="-" paragraph="1" paragraph_position="2"/></node>
  <node ID="0.3" type="Word"><attributes text="a b" paragraph="2" paragraph_position="1"/></node>
</layer>
<layer layerID="1">
  <node ID="1.1" type="FN"><extra remarks="unclear"/>
    <edge toID="1.4" type="P">
      <attributes uncertain="True"/><category tag="P" slot="1"/><category tag="D" slot="2"/>
    </edge>
    <edge toID="1.2" type="A"/><edge toID="1.7" type="U"/>
  </node>
  <node ID="1.2" type="FN"><attributes implicit="True"/></node>
  <node ID="1.3" type="LKG"><edge toID="1.2" type="LA"/><edge toID="1.4" type="LR"/></node>
  <node ID="1.4" type="FN"><attributes uncertain="True"/><edge toID="0.1" type="Terminal"/></node>
  <node ID="1.7" type="PNCT"><edge toID="0.2" type="Terminal"/></node>
</layer></root>"""


def test_units_and_categories_become_nodes_and_edges(tmp_path):
    (graph,), dropped_counts = parse_text(tmp_path, "a.xml", PASSAGE, keep_all=False)
    assert (graph.id, graph.input, graph.tops) == ("p1", "Go !", [0])
    assert graph.edges == [Edge(0, 1, "P"), Edge(0, 1, "D"), Edge(0, 2, "U")]
    assert dropped_counts == {"implicit units": 1, "linkage relations": 1}


def test_text_by_id_restores_the_spacing(tmp_path):
    (graph,), _ = parse_text(tmp_path, "a.xml", PASSAGE, texts={"p1": "Go!"}, keep_all=False)
    assert [node.anchors for node in graph.nodes] == [[], [Anchor(0, 2)], [Anchor(2, 3)]]


@pytest.mark.parametrize(
    "text",
    [
        PASSAGE,
        PASSAGE.replace("<root ", '<root annotationID="0" '),
        PASSAGE.replace("<root ", "<root\n  "),
        '<?xml version="1.0"?>' + PASSAGE.replace("\n", ""),
        f'\ufeff<?xml version="1.0"?>\n<!-- exported -->\n<passages>\n{PASSAGE}</passages>',
    ],
    ids=["plain", "annotation id", "wrapped tag", "one line", "container"],
)
def test_xml_is_detected_on_standard_input(mrp, tmp_path, text):
    (tmp_path / "a.xml").write_text(PASSAGE)
    assert mrp("convert", "-", input=text).stdout == mrp("convert", tmp_path / "a.xml").stdout


def test_implicit_units_and_linkage_are_kept(tmp_path):
    graphs, dropped_counts = parse_text(tmp_path, "a.xml", PASSAGE)
    assert not dropped_counts
    assert graphs[0].nodes[2].get("implicit") is True
    assert graphs[0].extra == {"ucca": {"linkage": [{"edges": [{"label": "LA", "target": 1}]}]}}
    assert write_and_read(tmp_path, graphs, "ucca") == (graphs, {})


def test_a_malformed_passage_can_be_skipped(tmp_path):
    errors = []
    malformed = PASSAGE.replace('toID="1.4"', 'toID="1.9"')
    graphs, _ = parse_text(
        tmp_path,
        "a.xml",
        f"<passages>{malformed}{PASSAGE_WITH_METADATA}</passages>",
        on_unreadable=errors.append,
    )
    assert [graph.id for graph in graphs] == ["p2"]
    assert ["graph p1" in str(error) for error in errors] == [True]


def test_conventions_do_not_modify_their_argument(tmp_path):
    (graph,), _ = parse_text(tmp_path, "a.xml", PASSAGE_WITH_METADATA)
    original = copy.deepcopy(graph)
    reduced = Ucca().apply_mrp_conventions(graph)
    assert graph == original
    assert [node.id for node in reduced.nodes] == [0, 1, 2]
    assert not any(element.extra for element in (reduced, *reduced.nodes, *reduced.edges))
    assert Ucca().apply_mrp_conventions(reduced) is reduced


def test_conversion_to_mrp_and_back_is_lossless(tmp_path):
    (tmp_path / "a.xml").write_text(PASSAGE_WITH_METADATA)
    assert_lossless_conversion(tmp_path / "a.xml", tmp_path)


def test_terminal_types_depend_on_characters_not_on_categories(tmp_path):
    nodes = [Node(0), *(Node(index + 1, anchors=[Anchor(2 * index, 2 * index + 1)]) for index in range(4))]
    edges = [Edge(0, index + 1, label) for index, label in enumerate("UNUA")]
    write([Graph("1", input="a & . 4 !", tops=[0], nodes=nodes, edges=edges)], tmp_path / "a.xml")
    terminals, units = ElementTree.parse(tmp_path / "a.xml").findall("layer")
    expected_types = ["Word", "Punctuation", "Punctuation", "Word", "Punctuation"]
    assert [node.get("type") for node in terminals.findall("node")] == expected_types
    assert [node.get("type") for node in units.findall("node")] == ["FN", "FN", "FN", "PNCT", "FN"]


def test_stored_terminals_are_ignored_after_the_input_changes(tmp_path):
    (graph,), _ = parse_text(tmp_path, "a.xml", PASSAGE_WITH_METADATA)
    graph.input = "Do ? it"
    (restored,), _ = write_and_read(tmp_path, [graph], "ucca")
    assert (restored.input, restored.nodes[2].anchors) == ("Do ? it", [Anchor(0, 2)])


def test_linkage_to_a_removed_node_is_reported(tmp_path):
    (graph,), _ = parse_text(tmp_path, "a.xml", PASSAGE)
    graph.extra["ucca"]["linkage"][0]["edges"][0]["target"] = 99
    assert write_and_read(tmp_path, [graph], "ucca")[1] == {"linkage relations to nodes that do not exist": 1}


@pytest.mark.parametrize("metadata", [3, {"linkage": "x"}, {"extra": {"a b": "c"}}, {"extra": {"a": "\x00"}}])
def test_invalid_metadata_is_an_error(tmp_path, metadata):
    with pytest.raises(DataError, match="invalid graph field 'ucca'"):
        write([Graph("1", extra={"ucca": metadata})], tmp_path / "a.xml")


def test_top_with_remote_edges_round_trips(tmp_path):
    remote = {"attributes": ["remote"], "values": [True]}
    nodes = [Node(0), Node(1, anchors=[Anchor(0, 8)]), Node(2), Node(3, anchors=[Anchor(9, 13)])]
    edges = [
        Edge(0, 1, "A"),
        Edge(0, 2, "H"),
        Edge(0, 3, "A", **remote),
        Edge(2, 3, "P"),
        Edge(2, 0, "A", **remote),
    ]
    graph = Graph("1", 1, "ucca", 1.1, input='New York\t<"&>', tops=[0], nodes=nodes, edges=edges)
    assert write_and_read(tmp_path, [graph], "ucca") == ([graph], {})
    assert ElementTree.parse(tmp_path / "trip").getroot().tag == "root"
    assert write_and_read(tmp_path, [graph, graph], "ucca") == ([graph, graph], {})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</layer></root>", "</root>", r"a.xml:14:3: malformed XML: mismatched tag"),
        ('toID="1.4"', 'toID="1.9"', "graph p1: unit 1.1 has an edge to '1.9'"),
        ('ID="1.5"', 'ID="1.4"', "used twice"),
        ("passageID", "name", "holds no UCCA passage"),
    ],
)
def test_malformed_passage_is_an_error(tmp_path, old, new, message):
    with pytest.raises(DataError, match=message):
        parse_text(tmp_path, "a.xml", PASSAGE.replace(old, new))
