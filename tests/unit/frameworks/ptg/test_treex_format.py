"""The Treex reader."""

import pytest

from mrp_frameworks.ptg.framework import Ptg
from mrp_suite.errors import DataError
from support.formats import get_anchored_strings, parse_text, write_and_read

WORDS = "".join(
    f'<LM id="a{position}"><form>{form}</form><ord>{position}</ord></LM>'
    for position, form in enumerate(["Kim", "sang", "and", "danced", "."], 1)
)
# Model-labelled. Kim has two coreference edges to its effective parent, so the graph is a multigraph.
DOCUMENT = f"""<treex_document xmlns="http://ufal.mff.cuni.cz/pdt/pml/"><bundles id="s1"><zones>
<zone language="cs"><sentence>Bez stromu.</sentence></zone>
<zone language="en"><sentence>Kim sang and danced.</sentence><trees>
<a_tree id="a0"><children>{WORDS}</children></a_tree>
<t_tree id="t0"><children id="t3"><ord>3</ord><t_lemma>and</t_lemma><functor>CONJ</functor>
  <sentmod>enunc</sentmod><formeme>x</formeme><a><lex.rf>a3</lex.rf><aux.rf>a5</aux.rf></a><children>
  <LM id="t1"><ord>1</ord><t_lemma>Kim</t_lemma><functor>ACT</functor><a><lex.rf>a1</lex.rf></a>
    <gram><sempos>n.denot</sempos></gram><coref_gram.rf>t2</coref_gram.rf>
    <coref_text.rf><LM>t2</LM><LM>elsewhere</LM></coref_text.rf></LM>
  <LM id="t2"><ord>2</ord><t_lemma>sing</t_lemma><functor>PRED</functor><is_member>1</is_member>
    <formeme>v:fin</formeme><val_frame.rf>f1</val_frame.rf><a><lex.rf>a2</lex.rf></a></LM>
  <LM id="t4"><ord>4</ord><t_lemma>dance</t_lemma><functor>PRED</functor><is_member>1</is_member></LM>
</children></children></t_tree></trees></zone></zones></bundles></treex_document>"""


def test_tree_is_converted_to_multigraph(tmp_path):
    (graph,), dropped_counts = parse_text(tmp_path, "a.treex", DOCUMENT, keep_all=False)
    assert (graph.id, graph.language, graph.framework, graph.tops) == ("s1-en", "eng", "ptg", [0])
    assert [(node.label, node.values, get_anchored_strings(graph, node.anchors)) for node in graph.nodes] == [
        (None, [], []),
        ("Kim", ["n.denot"], ["Kim"]),
        ("sing", ["v", "f1"], ["sang"]),
        ("and", ["enunc", "x"], ["and", "."]),
        ("dance", [], []),
    ]
    assert sorted((edge.source, edge.target, edge.label, *edge.attributes) for edge in graph.edges) == [
        (0, 2, "PRED", "effective"),
        (0, 3, "CONJ"),
        (0, 4, "PRED", "effective"),
        (1, 2, "coref.gram"),
        (1, 2, "coref.text"),
        (2, 1, "ACT", "effective"),
        (3, 1, "ACT"),
        (3, 2, "PRED", "member"),
        (3, 4, "PRED", "member"),
        (4, 1, "ACT", "effective"),
    ]
    assert dropped_counts == {
        "zones without a tectogrammatical tree": 1,
        "references to other sentences": 1,
        "trees of other layers, such as a-trees": 1,
        "grammatemes and other Treex attributes": 2,
    }


def test_multigraph_round_trips_through_mrp(tmp_path):
    (graph,), _ = parse_text(tmp_path, "a.treex", DOCUMENT)
    (restored,), dropped_counts = write_and_read(tmp_path, [graph], "mrp")
    assert (restored.nodes, restored.edges, dropped_counts) == (graph.nodes, graph.edges, {})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("Kim sang", "Lee sang", "graph s1-en: the token 'Kim' does not fit"), ("<ord>4</ord>", "", "<ord>")],
)
def test_errors_include_graph_id(tmp_path, old, new, message):
    with pytest.raises(DataError, match=message):
        parse_text(tmp_path, "a.treex", DOCUMENT.replace(old, new))


def test_extra_attributes_are_kept_unless_conventions_apply(tmp_path):
    document = DOCUMENT.replace("</gram>", "<number>sg</number></gram>")
    (graph,), dropped_counts = parse_text(tmp_path, "a.treex", document)
    expected = {"id": "t1", "gram/number": "sg", "references": [["coref.text", "elsewhere"]]}
    assert (graph.nodes[1].extra, "references to other sentences" in dropped_counts) == (
        {"treex": expected},
        False,
    )
    assert [Ptg().apply_mrp_conventions(graph)] == parse_text(tmp_path, "a.treex", document, keep_all=False)[
        0
    ]
    assert graph.nodes[1].extra == {"treex": expected}
