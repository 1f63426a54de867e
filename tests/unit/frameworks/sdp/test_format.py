"""The SDP 2015 reader and writer."""

import pytest

from mrp_suite.errors import DataError
from mrp_suite.formats import write
from mrp_suite.graph import Anchor, Edge, Graph, Node
from support.formats import parse_text, write_and_read

# Model-labelled.
TABLE = (
    "#SDP 2015\n"
    + """#21
1 The the DT - + q:i _ _
2 owl owl NN - - n:x BV ARG1
3 slept sleep VBD + + v:e _ _
4 . . . - - _ _ _

""".replace(" ", "\t")
)


def test_tops_and_edge_endpoints_become_nodes(tmp_path):
    (graph,), dropped_counts = parse_text(
        tmp_path, "a.sdp", TABLE, framework="dm", texts={"21": "The  owl slept."}, keep_all=False
    )
    assert (graph.id, graph.framework, graph.flavor, graph.tops, len(graph.nodes)) == ("21", "dm", 0, [2], 3)
    assert graph.nodes[1] == Node(1, "owl", ["pos", "frame"], ["NN", "n:x"], anchors=[Anchor(5, 8)])
    assert graph.edges == [Edge(0, 1, "BV"), Edge(2, 1, "ARG1")]
    assert dropped_counts == {"lemmas and tags of tokens outside the graph": 1}


def test_singletons_round_trip_through_mrp_without_becoming_nodes(tmp_path):
    graphs, _ = write_and_read(tmp_path, parse_text(tmp_path, "a.sdp", TABLE)[0], "mrp")
    assert graphs[0].nodes == parse_text(tmp_path, "a.sdp", TABLE, keep_all=False)[0][0].nodes
    assert write(graphs, tmp_path / "b.sdp") == {}
    assert (tmp_path / "b.sdp").read_text() == TABLE


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tBV", "", ":4: expected 9 columns"),
        ("3\t", "5\t", ":5: expected token 3"),
        ("\t", " ", ":3: .* tabs"),
    ],
)
def test_errors_include_line_number(tmp_path, old, new, message):
    with pytest.raises(DataError, match=message):
        parse_text(tmp_path, "a.sdp", TABLE.replace(old, new))


def test_writer_rejects_nodes_that_share_a_token(tmp_path):
    graph = Graph("1", input="owl", nodes=[Node(index, "owl", anchors=[Anchor(0, 3)]) for index in range(2)])
    with pytest.raises(DataError, match="a separate token per node"):
        write_and_read(tmp_path, [graph], "sdp")
