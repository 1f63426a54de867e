"""Alignment, encoding and decoding of SBN graphs. No parser output may decode to an ill-formed document."""

from collections import Counter
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrp_frameworks.sbn.format import SbnLinesFormat
from mrp_frameworks.sbn.repair import count_defects
from mrp_frameworks.sbn.triples import extract_triples
from mrp_suite import config
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.framework import find_framework
from mrp_suite.text.sentences import build_bounded_sentence
from support.sbn import format_sbn, parse_sbn

SBN = find_framework("sbn")


def tokenize_text(text):
    return build_bounded_sentence(Graph("1", input=text), "eng", None, None).tokens


def encode_and_describe(text, notation):
    """Return the words and the label of each encoded node, after checking the round trip."""
    tokens = tokenize_text(text)
    [aligned_graph] = config.build("aligner", "rules").align([parse_sbn(notation, text)], [tokens])
    graph = SBN.encode(aligned_graph, tokens)
    assert format_sbn(SBN.decode(graph, tokens)) == notation
    return [(" ".join(text[a.start : a.end] for a in node.anchors), node.label) for node in graph.nodes]


@pytest.mark.parametrize(
    ("text", "notation", "expected"),
    [
        (
            "I do not nap.",
            "person.n.01 EQU speaker time.n.08 EQU now NEGATION <1 nap.v.01 Agent -2 Time -1",
            [("I", "person.n.01"), ("do", "time.n.08"), ("not", "NEGATION"), ("nap", "{lemma.lower}.v.01")],
        ),
        ("Prado Museum", 'museum.n.01 Name "Prado Museum"', [("Prado Museum", "museum.n.01")]),
        ("the 8th floor", "floor.n.02 Order 8", [("floor", "{lemma.lower}.n.02"), ("8th", "={number}")]),
        (
            "Owls. Rain.",
            "owl.n.01 CONTINUATION <1 rain.n.01",
            [("Owls", "{lemma.lower}.n.01"), ("Rain", "{lemma.lower}.n.01")],
        ),
        (
            "Dr. Owl naps",
            'doctor.n.01 male.n.02 Name "Owl" Title -1 nap.v.01 Agent -1',
            [("Dr.", "doctor.n.01"), ("Owl", "male.n.02"), ("naps", "{lemma.lower}.v.01")],
        ),
        (
            "Eulen fressen Mäuse",
            "owl.n.01 eat.v.01 Agent -1 Patient +1 mouse.n.01",
            [("Eulen", "owl.n.01"), ("fressen", "eat.v.01"), ("Mäuse", "mouse.n.01")],
        ),
    ],
)
def test_encoded_nodes(text, notation, expected):
    assert encode_and_describe(text, notation) == expected


def test_each_sentence_gets_continuation_box():
    tokens = tokenize_text("Owls. No rain. Sun.")
    labels = {0: "owl.n.01", 2: "NEGATION", 3: "rain.n.01", 5: "sun.n.01"}
    nodes = [Node(index, label, anchors=[tokens[index].anchor]) for index, label in labels.items()]
    graph = SBN.decode(Graph("1", nodes=nodes, edges=[Edge(2, 3, "member")]), tokens)
    assert format_sbn(graph) == "owl.n.01 CONTINUATION <1 NEGATION <1 rain.n.01 CONTINUATION <2 sun.n.01"


def test_predicted_boxes_do_not_duplicate_or_cross_sentence_boxes():
    tokens = tokenize_text("No owls. Rain.")
    labels = [(0, "NEGATION"), (1, "owl.n.01"), (3, "CONTINUATION"), (3, "rain.n.01")]
    nodes = [Node(i, label, anchors=[tokens[index].anchor]) for i, (index, label) in enumerate(labels)]
    graph = SBN.decode(Graph("1", nodes=nodes, edges=[Edge(0, 1, "member"), Edge(0, 3, "member")]), tokens)
    assert format_sbn(graph) == "NEGATION <1 owl.n.01 CONTINUATION <2 rain.n.01"


def test_cycle_is_broken_by_inverting_role():
    graph = parse_sbn("a.n.01 Theme +1 b.n.01")
    graph.edges.append(Edge(2, 1, "PartOf", "Part"))
    assert list(SBN.warnings(graph)) == ["ill-formed as SBN: edges that close a cycle (1)"]
    assert write_line(graph) == "a.n.01 Theme +1 Part +1 b.n.01"


def test_unreachable_box_gives_warning():
    [warning] = SBN.warnings(parse_sbn("a.n.01 CONTINUATION <0 b.n.01"))
    assert warning.startswith("2 node(s) are unreachable")


def write_line(graph):
    stream = StringIO()
    SbnLinesFormat().write([graph], stream, Counter())
    [line] = stream.getvalue().splitlines()
    return line


TOKENS = tokenize_text('Jo said " no RESULT x.n.01 " . It fell -5 % in 1990s . %%% <1')
STRINGS = st.text(' \n"%=-+<1.na', max_size=7) | st.sampled_from(
    ["{form}", "{forms/ }", '"{forms/ }"', "{number}", "={form}", "{lemma}.v.01", "owl.n.01", "now", "box"]
)
NODE_LABELS = st.none() | STRINGS | st.sampled_from(["box", "NEGATION", "TOP_BOX", "ARGUMENT_BOX"])
ROLES = st.sampled_from(["Name", "EQU", "PartOf", "Proposition", "YearOfCentury", "member", "NEGATION", "x"])


@st.composite
def generate_graphs(draw):
    graph = Graph("1", 2, "sbn")
    for node_id in range(draw(st.integers(0, 7))):
        constants = draw(st.dictionaries(ROLES, STRINGS, max_size=2))
        anchors = [token.anchor for token in draw(st.lists(st.sampled_from(TOKENS), max_size=4))]
        graph.nodes.append(Node(node_id, draw(NODE_LABELS), [*constants], [*constants.values()], [], anchors))
    if graph.nodes:
        node_ids = st.sampled_from(range(len(graph.nodes)))
        graph.tops = draw(st.lists(node_ids, max_size=2))
        edges = draw(st.lists(st.tuples(node_ids, node_ids, st.none() | ROLES), max_size=14))
        graph.edges = [Edge(*edge) for edge in edges]
    return graph


@settings(max_examples=200, deadline=None)
@given(generate_graphs())
def test_any_parser_output_decodes_to_well_formed_document(graph):
    decoded_graph = SBN.decode(graph, TOKENS)
    assert not count_defects(decoded_graph)
    restored_graph = parse_sbn(format_sbn(decoded_graph))
    triples = extract_triples(decoded_graph, emulates_official=True)
    assert triples == extract_triples(restored_graph, emulates_official=True)
    assert sum(content[0] == "labels" for _, _, content in triples) == len(decoded_graph.nodes)


@settings(max_examples=200, deadline=None)
@given(generate_graphs())
def test_any_graph_is_written_well_formed(graph):
    assert not count_defects(parse_sbn(write_line(graph)))
