"""The CoNLL-U reader and writer."""

import pytest

from mrp_suite.errors import DataError
from mrp_suite.formats import write
from mrp_suite.graph import Anchor, Edge, Graph, Node
from mrp_suite.text.companion import Companion
from support.formats import ROUND_TRIP_FILENAME, get_anchored_strings, parse_text, write_and_read

# Model-labelled. It has no `# text`, two kinds of multiword token, an empty node and a space in a token.
SENTENCE = """\
# newdoc
# sent_id = s1
1-2|Geht's|_|_|_|_|_|_|_|_
1|Geht|gehen|VERB|_|Mood=Ind;Tense=Pres|0|root|0:root|_
2|'s|es|PRON|_|_|1|nsubj|1:nsubj|Gloss=it
2.1|geht|gehen|VERB|_|_|_|_|1:conj|_
3-4|zum|_|_|_|_|_|_|_|_
3|zu|zu|ADP|_|_|5|case|_|_
4|dem|der|DET|_|_|5|det|_|_
5|New York|New York|PROPN|NE|_|1|obl|_|SpaceAfter=No
6|?|?|PUNCT|_|_|1|punct|_|_

""".translate(str.maketrans("|;", "\t|"))


def test_every_word_is_anchored(tmp_path):
    (graph,), dropped_counts = parse_text(tmp_path, "a.conllu", SENTENCE)
    assert (graph.id, graph.input, graph.tops, dropped_counts) == ("s1", "Geht's zum New York?", [1], {})
    assert [get_anchored_strings(graph, node.anchors)[0] for node in graph.nodes] == [
        "Geht",
        "'s",
        "zum",
        "zum",
        "New York",
        "?",
    ]
    assert graph.nodes[0].properties == ["lemma", "upos", "Mood", "Tense"]
    assert graph.edges[0] == Edge(1, 2, "nsubj")


def test_round_trip_through_mrp_is_lossless(tmp_path):
    graphs, _ = write_and_read(tmp_path, parse_text(tmp_path, "a.conllu", SENTENCE)[0], "mrp")
    assert write(graphs, tmp_path / "b.conllu") == {}
    assert (tmp_path / "b.conllu").read_text() == SENTENCE


def test_writer_generates_ranges_and_spacing(tmp_path):
    spans = [("zu", 0, 3), ("dem", 0, 3), ("Zug", 4, 7), ("!", 7, 8)]
    nodes = [
        Node(index, form, anchors=[Anchor(start, end)]) for index, (form, start, end) in enumerate(spans)
    ]
    graph = Graph(
        "1", 0, input="zum Zug!", tops=[2], nodes=nodes, edges=[Edge(2, 0, "case"), Edge(3, 0, "x")]
    )
    (restored,), dropped_counts = write_and_read(tmp_path, [graph], "conllu")
    assert [node.anchors for node in restored.nodes] == [node.anchors for node in nodes]
    assert (restored.tops, restored.edges, dropped_counts) == (
        [3],
        [Edge(3, 1, "case")],
        {"heads after a word's first": 1},
    )
    assert "root\t_\tSpaceAfter=No" in (tmp_path / ROUND_TRIP_FILENAME).read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3\tzu\tzu", "3 zu zu", ":8: expected 10 tab-separated CoNLL-U columns"),
        ("5\tcase", "9\tcase", ":8: HEAD must be .* 0 to 6, got '9'"),
        ("4\tdem", "7\tdem", ":9: expected word 4 but found 7"),
        ("3-4", "3-9", ":1: graph s1: the range 3-9"),
        ("# newdoc", "# text = Geht's zur Bahn?", "the token 'zum' does not fit the text at 'zur Bahn"),
        ("# newdoc", "# sent_id = s0\n", ":1: this sentence has no words"),
    ],
)
def test_errors_include_location(tmp_path, old, new, message):
    with pytest.raises(DataError, match=message):
        parse_text(tmp_path, "a.conllu", SENTENCE.replace(old, new))


def test_writer_rejects_graph_without_word_nodes(tmp_path):
    with pytest.raises(DataError, match="mrp companion"):
        write_and_read(tmp_path, [Graph("1", input="No tokens")], "conllu")


def build_row(word_id, form, misc="_"):
    return f"{word_id}\t{form}\t{form}\t_\t_\t_\t_\t_\t_\t{misc}\n"


WHITESPACE_TOKEN = build_row(1, "Bats") + build_row(2, " ", "SpaceAfter=No") + build_row(3, "fly") + "\n"
CONLLU_PLUS = """\
# global.columns = ID UPOS FORM HEAD PARSEME:MWE
# text = Gib's auf
1-2|_|Gib's|_|*
1|VERB|Gib|0|1:VPC
2|PRON|'s|1|*
3|ADP|auf|1|1

1|INTJ|Nie|0|*

""".replace("|", "\t")


@pytest.mark.parametrize("comment", ["", "# text = Bats  fly\n"])
def test_whitespace_token_is_node_but_not_companion_token(tmp_path, comment):
    (graph,), _ = parse_text(tmp_path, "a.conllu", comment + WHITESPACE_TOKEN)
    assert [node.anchors for node in graph.nodes] == [[Anchor(0, 4)], [Anchor(5, 6)], [Anchor(6, 9)]]
    assert [token.form for token in Companion.load(tmp_path / "a.conllu").get_tokens(graph)] == [
        "Bats",
        "fly",
    ]


@pytest.mark.parametrize(
    "content",
    [
        WHITESPACE_TOKEN,
        "# text = Bats\n" + build_row(1, "Bats") + build_row(2, " ") + "\n",
        CONLLU_PLUS,
        CONLLU_PLUS * 2,
    ],
)
def test_extensions_round_trip_through_mrp(tmp_path, content):
    graphs, _ = write_and_read(tmp_path, parse_text(tmp_path, "a.conllu", content)[0], "mrp")
    assert write(graphs, tmp_path / "b.conllu") == {}
    declaration = CONLLU_PLUS.partition("\n")[0] + "\n"
    assert (tmp_path / "b.conllu").read_text() == content.replace(f"\n{declaration}", "\n")


def test_columns_follow_global_columns(tmp_path):
    (first, second), _ = parse_text(tmp_path, "a.cupt", CONLLU_PLUS)
    assert [(node.label, node.get("upos")) for node in first.nodes + second.nodes] == [
        ("Gib", "VERB"),
        ("'s", "PRON"),
        ("auf", "ADP"),
        ("Nie", "INTJ"),
    ]
    assert (first.tops, first.edges) == ([1], [Edge(1, 2), Edge(1, 3)])
    with pytest.raises(DataError, match=r":1: global\.columns must include ID and FORM"):
        parse_text(tmp_path, "a.cupt", CONLLU_PLUS.replace(" FORM", " WORD"))
