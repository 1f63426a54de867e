"""The sentences of paired graphs: tokenized spellings, shifted ids and `--pair-by`."""

import json
import re

import pytest

from mrp_suite import evaluate
from mrp_suite.errors import DataError, UsageError
from mrp_suite.graph import Anchor, Edge, Graph, Node
from mrp_suite.scoring.text_alignment import is_same_sentence, move_anchors
from support.scoring import build_record

SENTENCES = ["Owls hoot.", "Cats sleep.", "It rains."]


def build_chain(marked_text, graph_id="1", framework=None):
    """Build a chain with a node on each token; `|` marks the token boundaries that have no space."""
    nodes = []
    for index, token in enumerate(re.finditer(r"[^ |]+", marked_text)):
        start = token.start() - marked_text.count("|", 0, token.start())
        nodes.append(Node(index, f"n{index}", anchors=[Anchor(start, start + len(token[0]))]))
    edges = [Edge(index - 1, index, "A") for index in range(1, len(nodes))]
    text = marked_text.replace("|", "")
    return Graph(graph_id, framework=framework, input=text, tops=[0], nodes=nodes, edges=edges)


def get_anchored_strings(graph):
    return [graph.input[anchor.start : anchor.end] for node in graph.nodes for anchor in node.anchors]


def build_records(ids, sentences=SENTENCES, **fields):
    """Build unanchored records, each labeled with its sentence."""
    return [
        build_record(graph_id, text, input=text, **fields)
        for graph_id, text in zip(ids, sentences, strict=True)
    ]


@pytest.mark.parametrize(
    ("raw", "tokenized"),
    [
        ("Well|, owls do|n't sleep|.", "Well , owls do n't sleep ."),
        ("“|Do|n’t|,|” he said", "`` Do n't , '' he said"),
        ("\"|He said '|no|'|\" twice", "`` He said ` no ' '' twice"),
        ("Owls (|and [|cats|]|) nap", "Owls -LRB- and -LSB- cats -RSB- -RRB- nap"),
        ("Wait|…|no|—|go", "Wait ... no -- go"),
        ("AT&T is well|-|known|, 1/2", r"AT&amp;T is well @-@ known , 1\/2"),
        ("Café Straße|!", "cafe\u0301 strasse !"),
        ("猫|睡觉|，|狗|叫", "猫 睡觉 , 狗 叫"),
        ("  Owls   nap|.", "Owls nap ."),
        ("\u200b Owls nap|.", "\u200b Owls nap ."),
    ],
)
def test_anchors_move_to_the_same_characters(raw, tokenized):
    graphs = build_chain(raw), build_chain(tokenized)
    for gold, system in (graphs, graphs[::-1]):
        original = system.copy()
        assert get_anchored_strings(move_anchors(system, gold.input)) == get_anchored_strings(gold)
        for metric in ("mrp", "edm", "sdp", "ucca"):
            assert evaluate([gold], [system], metric).f1 == 1
        assert system == original


def test_period_repeated_by_a_tokenizer_is_ignored():
    assert (
        evaluate([build_chain("in the U.S.")], [move_anchors(build_chain("in the U.S."), "in the U.S. .")]).f1
        == 1
    )


@pytest.mark.parametrize("other", ["Owls nap", "Owls naps.", "Owls, nap.", "Öwls nap.", "nap Owls."])
def test_other_differences_are_significant(other):
    assert not is_same_sentence("Owls nap.", other)


def test_wrong_anchor_stays_wrong_after_moving():
    gold, system = build_chain("Well|, owls nap"), build_chain("Well , owls nap")
    system.nodes[2].anchors = system.nodes[3].anchors
    assert evaluate([gold], [system]).counts["anchors"] == (4, 4, 3)


def test_anchored_graphs_over_different_sentences_are_an_error():
    with pytest.raises(DataError, match=r"(?s)'Owls nap'.*'Cats nap'.*--pair-by"):
        evaluate([build_chain("Owls nap")], [build_chain("Cats nap")])


def test_anchors_past_the_other_input_are_an_error():
    system = build_chain("Owls   nap")
    system.input = None
    with pytest.raises(DataError, match="system graph 1 has no input, and its anchors end at offset 10"):
        evaluate([build_chain("Owls nap")], [system])


@pytest.mark.parametrize("system_ids", [[3, 1, 2], [2, 3, 4], [0, 1, 2]])
def test_shifted_ids_are_an_error(mrp, write_files, run_evaluate, system_ids):
    gold, system = build_records([1, 2, 3]), build_records(system_ids)
    failure = mrp("evaluate", *write_files(gold, system), status=1)
    assert sum(repr(sentence) in failure.stderr for sentence in SENTENCES) == 2
    assert "--pair-by" in failure.stderr
    assert not failure.stdout
    for mode in ("order", "text"):
        assert run_evaluate(gold, system, "--pair-by", mode)["all"]["f"] == 1


def test_ids_from_0_against_ids_from_1_without_sentences_are_an_error(mrp, write_files, run_evaluate):
    sides = [[build_record(index + base, label) for index, label in enumerate("abc")] for base in (0, 1)]
    for gold, system in (sides, sides[::-1]):
        assert (
            "count from 0 and the other from 1"
            in mrp("evaluate", *write_files(gold, system), status=1).stderr
        )
        assert run_evaluate(gold, system, "--pair-by", "order")["all"]["f"] == 1
        assert run_evaluate(gold, system, "--pair-by", "id")["labels"]["c"] == 0


def test_gold_sentence_under_another_system_id_is_an_error(mrp, write_files):
    paths = write_files(build_records([1], SENTENCES[2:]), build_records([1, 2, 3]))
    assert "the gold sentence is that of system graph 3" in mrp("evaluate", *paths, status=1).stderr


def test_wrong_order_is_an_error(mrp, write_files):
    gold = build_records([1, 2, 3])
    failure = mrp("evaluate", *write_files(gold, gold[::-1]), "--pair-by", "order", status=1)
    assert "2 graph(s) are paired incorrectly" in failure.stderr


def test_translations_are_scored_and_counted(mrp, write_files):
    gold = [
        build_record(i, "a", input=text) for i, text in enumerate(["Stop it", "Stop", "Owls nap", "It rains"])
    ]
    system = [
        build_record(i, "a", input=text)
        for i, text in enumerate(["Stop", "Halt", "Eulen ruhen", "Es regnet"])
    ]
    result = mrp("evaluate", *write_files(gold, system), "--json")
    assert [json.loads(result.stdout)[key] for key in ("n", "different_sentences")] == [4, 4]
    assert "4 pair(s) of unanchored graphs have different sentences" in result.stderr


def test_word_alignments_do_not_make_translations_an_error():
    gold, system = (build_chain(text, framework="amr") for text in ("Owls nap", "Eulen ruhen"))
    gold.language, system.language = "eng", "deu"
    assert evaluate([gold], [system]).f1 == 1


def test_pair_by_text_reports_unpaired_graphs_by_their_ids(run_evaluate):
    gold = build_records("abcd", [*SENTENCES, "It rains."], framework="amr")
    system = build_records("wxyz", ["It rains .", "Dogs bark.", "Owls hoot .", "Owls hoot."])
    result = run_evaluate(gold, system, "--pair-by", "text")
    unpaired = [[key["id"] for key in result[name]] for name in ("missing", "extra", "repeated")]
    assert (result["n"], unpaired) == (4, [["b", "d"], ["x"], ["z"]])


def test_pair_by_id_uses_positions_as_ids(run_evaluate):
    result = run_evaluate("(o / owl)\n\n(c / cat)\n", "(o / owl)\n", "--pair-by", "id", suffix="amr")
    assert [key["id"] for key in result["missing"]] == ["2"]


def test_pairing_errors_name_their_cause(mrp, write_files):
    def get_error(system, *arguments):
        gold = build_records([1], ["Owls hoot."], framework="amr")
        return mrp("evaluate", *write_files(gold, system), *arguments, status=1).stderr

    assert "--pair-by" in get_error([build_record(2, "a")])
    assert "system graph 1 has none" in get_error([build_record(1, "a")], "--pair-by", "text")
    assert "no sentence in common" in get_error([build_record(1, "a", input="No.")], "--pair-by", "text")
    assert "gold has 1 and the system 3" in get_error(build_records("abc"), "--pair-by", "order")
    assert "amr in gold and drg" in get_error([build_record(1, "a", framework="drg")], "--pair-by", "order")
    with pytest.raises(UsageError, match="did you mean 'order'"):
        evaluate([Graph("1")], [Graph("1")], pair_by="ordre")


def test_compare_and_show_take_pair_by(mrp, write_files):
    gold, system = write_files(build_records("abc"), build_records([0, 1, 2]))
    comparison = mrp("compare", gold, system, system, "--pair-by", "order", "--json").stdout
    assert json.loads(comparison)["all"]["a"]["value"] == 1
    assert mrp("show", system, "--gold", gold, "--pair-by", "text").stdout.count("F1 1.000") == 3
    assert "needs --gold" in mrp("show", system, "--pair-by", "text", status=2).stderr


@pytest.mark.parametrize("side", ["gold", "system"])
def test_file_of_sentences_is_an_error(mrp, write_files, side):
    [graphs], [sentences] = (
        write_files(build_records([1, 2, 3])),
        write_files("\n".join(SENTENCES), suffix="txt"),
    )
    paths = (sentences, graphs) if side == "gold" else (graphs, sentences)
    assert (
        f"no {side} graph to score: the file was read as 3 sentence(s)"
        in mrp("evaluate", *paths, status=1).stderr
    )


def test_penman_files_named_txt_are_scored_as_graphs(run_evaluate):
    gold, system = "(w / wait-01 :ARG1 (f / fox))\n", "(x_1 / wait-01 :ARG1 (x_2 / fox))\n"
    assert run_evaluate(gold, system, "--metric", "smatch", suffix="txt")["f"] == 1


def test_parsers_empty_graphs_score_zero(run_evaluate):
    system = [build_record(index, input=text, framework="amr") for index, text in enumerate(SENTENCES)]
    result = run_evaluate(build_records(range(3)), system)
    assert (result["null"], result["all"]["f"]) == (3, 0)
