import json

import pytest

from mrp_suite.errors import DataError, Location
from mrp_suite.formats import read
from mrp_suite.graph import Anchor, Graph, Node, Token
from mrp_suite.text.companion import Companion

# Model-labelled.
SENTENCE = (
    "# sent_id = s1\n"
    + """\
1 " " PUNCT _ _ 4 punct _ SpaceAfter=No
2-3 Zum _ _ _ _ _ _ _ _
2 Zu zu ADP APPR _ 4 case _ _
3 dem der DET ART _ 4 det _ _
4 Café _ NOUN NN _ 0 root _ _
""".replace(" ", "\t")
)


@pytest.fixture(params=["conllu", "mrp"])
def companion(request, mrp, tmp_path):
    mrp("convert", "-", tmp_path / f"c.{request.param}", "--from", "conllu", input=SENTENCE)
    return Companion.load(tmp_path)


def test_contraction_is_one_token(companion):
    assert companion.get_tokens(Graph("s1", input='"Zum Café')) == [
        Token('"', 0, 1, '"', "PUNCT"),
        Token("Zum", 1, 4, "zu", "ADP", "APPR"),
        Token("Café", 5, 9, "Café", "NOUN", "NN"),
    ]


def test_tokens_are_reanchored_in_graph_input(companion):
    tokens = companion.get_tokens(Graph("s1", input=" „ Zum  Cafe\u0301"))
    assert [(token.start, token.end) for token in tokens] == [(1, 2), (3, 6), (8, 13)]


def test_absent_id_returns_none(companion):
    assert companion.get_tokens(Graph("s2", input="Zum")) is None


@pytest.mark.parametrize("text", ['"Zum Zug', '"Zum Café gehen', '"Zum'])
def test_mismatched_input_is_rejected(companion, text):
    with pytest.raises(DataError, match=r"c\.\w+:1: the companion data does not match the input of graph s1"):
        companion.get_tokens(Graph("s1", input=text))


@pytest.mark.parametrize(
    ("line", "message"),
    [("", "contains no sentences"), ('{"id": 1, "input": "a", "nodes": [{"id": 0}]}', "not companion data")],
)
def test_non_companion_file_is_rejected(tmp_path, line, message):
    (tmp_path / "c.mrp").write_text(line)
    with pytest.raises(DataError, match=message):
        Companion.load(tmp_path / "c.mrp")


@pytest.mark.parametrize("name", ["c.mrp", "c.conllu"])
def test_command_writes_companion_data(mrp, tmp_path, name):
    inputs = [
        Graph("1", language="eng", input="Geese can't read."),
        Graph("1", language="zho", input="我喜欢北京。"),
    ]
    lines = [
        json.dumps({"id": graph.id, "language": graph.language, "input": graph.input})
        for graph in [*inputs, inputs[0]]
    ]
    mrp("companion", "-", "-o", tmp_path / name, input="\n".join(lines))
    assert len(list(read(tmp_path / name))) == 2
    english, chinese = map(Companion.load(tmp_path / name).get_tokens, inputs)
    assert [token.form for token in english] == ["Geese", "ca", "n't", "read", "."]
    assert (english[0].lemma, english[0].upos) == ("goose", None)
    assert [token.form for token in chinese] == ["我", "喜欢", "北京", "。"]


def test_command_rejects_invalid_arguments(mrp):
    assert "go together" in mrp("companion", "-", "--tagger", "spacy", status=2).stderr
    assert "has no input" in mrp("companion", "-", input='{"id": 1}', status=1).stderr


def test_empty_node_is_skipped(tmp_path):
    nodes = [{"id": 1, "label": "Me", "anchors": [{"from": 0, "to": 2}]}, {"id": 2, "label": "went"}]
    (tmp_path / "c.mrp").write_text(json.dumps({"id": 1, "input": "Me", "nodes": nodes}))
    assert Companion.load(tmp_path / "c.mrp").get_tokens(Graph("1", input="Me")) == [Token("Me", 0, 2, "Me")]


def test_property_names_are_case_insensitive():
    node = Node(1, "Owls", ["LEMMA", "UPOS"], ["owl", "NOUN"], anchors=[Anchor(0, 4)])
    graph = Graph("1", 0, input="Owls", nodes=[node])
    [token] = Companion([(graph, Location("c.mrp"))]).get_tokens(graph)
    assert (token.lemma, token.upos) == ("owl", "NOUN")
