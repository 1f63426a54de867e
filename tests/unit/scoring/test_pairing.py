import pytest

from support.scoring import build_record

OWL, CAT = "(o / owl)\n\n", "(c / cat)\n\n"


def get_ids(keys):
    return [key["id"] for key in keys]


def test_each_gold_graph_counts_once(mrp, write_files, run_evaluate):
    gold = [build_record(1, "a"), build_record(2, "b"), build_record(3, "c")]
    system = [build_record(3, "c"), build_record(9, "z"), build_record(1, "a"), build_record(1, "wrong")]
    report = run_evaluate(gold, system)
    assert (report["n"], report["null"], report["all"]["p"], report["all"]["c"]) == (3, 1, 1, 4)
    assert [get_ids(report[name]) for name in ("missing", "extra", "repeated")] == [["2"], ["9"], ["1"]]
    warnings = mrp("evaluate", *write_files(gold, system)).stderr.splitlines()
    assert [line.rpartition(": ")[2] for line in warnings] == ["2", "9", "1"]


def test_id_type_and_fields_on_one_side_do_not_matter(run_evaluate):
    with_header, without_header = (
        build_record("1", "a", language="deu", framework="amr", time="2020-01-01"),
        build_record(1, "a"),
    )
    assert (
        run_evaluate([with_header], [without_header])["all"]["f"]
        == run_evaluate([without_header], [with_header])["all"]["f"]
        == 1
    )


def test_framework_and_language_distinguish_equal_ids(run_evaluate):
    groups = [("amr", "eng"), ("amr", "zho"), ("eds", "eng")]
    gold = [
        build_record(1, f"{framework} {language}", framework=framework, language=language)
        for framework, language in groups
    ]
    report = run_evaluate(gold, gold[::-1], "--per-item")
    assert report["all"]["f"] == 1
    assert {name: list(scores) for name, scores in report["scores"].items()} == {
        "amr": ["1", "1#2"],
        "eds": ["1"],
    }


def test_exact_key_match_precedes_partial_match(run_evaluate):
    gold = [build_record(1, "owl", language="eng"), build_record(1, "eule", language="deu")]
    system = [build_record(1, "eule"), gold[0]]
    assert run_evaluate(gold, system)["all"]["f"] == run_evaluate(gold[::-1], system[::-1])["all"]["f"] == 1


def test_ambiguous_partial_key_is_an_error(mrp, write_files):
    paths = write_files(
        [build_record(1, "a", language="eng"), build_record(1, "b", language="deu")], [build_record(1, "a")]
    )
    assert "several graphs have the id 1" in mrp("evaluate", *paths, status=1).stderr


def test_repeated_gold_ids_pair_in_order(run_evaluate):
    gold = [build_record(1, "a"), build_record(1, "b")]
    report = run_evaluate(gold, gold)
    assert (report["n"], report["all"]["f"], report["repeated"]) == (2, 1, [])


def test_disjoint_ids_are_an_error(mrp, write_files):
    failure = mrp("evaluate", *write_files([build_record("g-1", "a")], [build_record("s-1", "a")]), status=1)
    assert "gold has g-1, and the system has s-1" in failure.stderr
    assert not failure.stdout


@pytest.mark.parametrize("gold", [OWL + CAT, f"# ::id x\n{OWL}# ::id y\n{CAT}"])
def test_penman_without_ids_pairs_in_order(mrp, write_files, run_evaluate, gold):
    assert run_evaluate(gold, OWL + CAT, suffix="amr")["labels"]["c"] == 2
    assert run_evaluate(gold, CAT + OWL, suffix="amr")["labels"]["c"] == 0
    for length in (1, 4):
        failure = mrp("evaluate", *write_files(gold, OWL * length, suffix="amr"), status=1)
        assert f"gold has 2 and the system {length}" in failure.stderr


def test_order_may_not_contradict_ids(mrp, write_files):
    paths = write_files(f"{OWL}# ::id x\n{CAT}", f"{OWL}# ::id y\n{CAT}", suffix="amr")
    assert "pair 2 has the id x in gold and y" in mrp("evaluate", *paths, status=1).stderr


@pytest.mark.parametrize("side", [0, 1])
def test_malformed_line_is_never_skipped(mrp, write_files, side):
    contents = ['{"id": 1}\n'] * 2
    contents[side] += '{"id": 2, "nodes": [\n'
    paths = write_files(*contents)
    failure = mrp("evaluate", *paths, status=1)
    assert f"{paths[side]}:2:" in failure.stderr
    assert not failure.stdout


def test_empty_file_is_an_error(mrp, write_files):
    assert "no system graph" in mrp("evaluate", *write_files([build_record(1, "a")], ""), status=1).stderr
    assert "no gold graph" in mrp("evaluate", *write_files("", [build_record(1, "a")]), status=1).stderr
