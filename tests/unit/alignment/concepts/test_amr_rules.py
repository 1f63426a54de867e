import pytest

from support.alignment import align_graphs, format_alignments, read_amr

CASES = {
    "name": (
        "We visited New York.",
        '(v / visit-01 :ARG0 (w / we) :ARG1 (c / city :name (n / name :op1 "New" :op2 "York")))',
        "visit-01=visited we=We city=New name=New+York New=New York=York",
    ),
    "separated particle": (
        "She broke it up.",
        "(b / break-up-08 :ARG0 (s / she) :ARG1 (i / it))",
        "break-up-08=broke+up she=She it=it",
    ),
    "nominalization": (
        "The teacher didn't reply.",
        "(r / reply-01 :polarity - :ARG0 (p / person :ARG0-of (t / teach-01)))",
        "reply-01=reply -=n't person=teacher teach-01=teacher",
    ),
    "negative affix": (
        "I am unhappy.",
        "(h / happy-01 :polarity - :ARG1 (i / i))",
        "happy-01=unhappy -=unhappy i=I",
    ),
    "imperative": (
        '"Wait!"',
        "(w / wait-01 :mode imperative :ARG1 (y / you))",
        "wait-01=Wait imperative= you=Wait",
    ),
    "quantity": (
        "It costs two hundred dollars.",
        "(c / cost-01 :ARG1 (i / it) :ARG2 (m / monetary-quantity :quant 200 :unit (d / dollar)))",
        "cost-01=costs it=It monetary-quantity=dollars 200=two+hundred dollar=dollars",
    ),
    "date": (
        "Rain on May 3rd at four",
        '(r / rain-01 :time (d / date-entity :month 5 :day 3 :time "16:00"))',
        "rain-01=Rain date-entity=May 5=May 3=3rd 16:00=four",
    ),
    "degree": (
        "Who is taller?",
        "(h / have-degree-91 :ARG1 (a / amr-unknown) :ARG2 (t / tall) :ARG3 (m / more))",
        "have-degree-91=taller amr-unknown=Who tall=taller more=taller",
    ),
    "role frame and cues": (
        "But my sister can sing.",
        "(c / contrast-01 :ARG2 (p / possible-01 :ARG1 (s / sing-01 :ARG0 (p2 / person"
        " :ARG0-of (h / have-rel-role-91 :ARG1 (i / i) :ARG2 (s2 / sister))))))",
        "contrast-01=But possible-01=can sing-01=sing person=sister"
        " have-rel-role-91=sister i=my sister=sister",
    ),
}


@pytest.mark.parametrize("aligner", ["rules", "combined"])
@pytest.mark.parametrize(("sentence", "penman", "expected"), CASES.values(), ids=CASES)
def test_construction_is_aligned(tmp_path, aligner, sentence, penman, expected):
    assert (
        format_alignments(align_graphs([read_amr(tmp_path, sentence, penman)], aligner)[0])
        == expected.split()
    )


@pytest.mark.parametrize("roles", [(":ARG0", ":ARG1"), (":ARG1", ":ARG0")])
def test_repeated_tokens_are_assigned_by_role(tmp_path, roles):
    (graph,) = align_graphs(
        [read_amr(tmp_path, "Cats chase cats.", "(c / chase-01 {} (x / cat) {} (y / cat))".format(*roles))]
    )
    starts = {edge.label: graph.nodes[edge.target].anchors[0].start for edge in graph.edges}
    assert starts == {"ARG0": 0, "ARG1": 11}


def test_repeated_tokens_are_assigned_by_neighbors(tmp_path):
    penman = "(a / and :op2 (d / dog :mod (s / small)) :op1 (d2 / dog :mod (b / big)))"
    (graph,) = align_graphs([read_amr(tmp_path, "a small dog and a big dog", penman)])
    assert [node.anchors[0].start for node in graph.nodes if node.label == "dog"] == [8, 22]


def test_reentrant_pronoun_aligns_to_first_mention(tmp_path):
    penman = "(s / say-01 :ARG0 (h / he) :ARG1 (l / lose-02 :ARG0 h :ARG1 (k / key :poss h)))"
    (graph,) = align_graphs([read_amr(tmp_path, "He always said he lost his keys", penman)])
    assert graph.nodes[1].anchors[0].start == 0


def test_chinese_labels_match_across_and_inside_tokens(tmp_path):
    penman = (
        '(x / 喜欢-01 :polarity - :arg0 (y / 我) :arg1 (c / city :name (n / name :op1 "北京")) :quant 25)'
    )
    (graph,) = align_graphs([read_amr(tmp_path, "我不喜欢北京市二十五", penman, language="zho")])
    assert format_alignments(graph) == [
        "喜欢-01=喜欢", "-=不", "25=二十五", "我=我", "city=北京市", "name=北京市", "北京=北京市"
    ]  # fmt: skip
    (graph,) = align_graphs([read_amr(tmp_path, "红色汽车", "(x / 红色汽车)", language="zho")])
    assert format_alignments(graph) == ["红色汽车=红色+汽车"]
