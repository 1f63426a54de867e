import json

import pytest

from support.scoring import build_record, split_rows


@pytest.fixture
def submission():
    """Gold and system records: three AMR pairs with F1 1, and an EDS pair with F1 0.5."""
    amr = [build_record(index, "see", "owl", framework="amr", language="eng") for index in range(3)]
    return [[*amr, build_record(0, label, framework="eds", language="eng")] for label in ("owl", "cat")]


def test_submission_has_a_row_for_each_group_and_their_mean(mrp, write_files, run_evaluate, submission):
    report = run_evaluate(*submission)
    assert [(group["framework"], group["all"]["f"]) for group in report["groups"]] == [
        ("amr", 1),
        ("eds", 0.5),
    ]
    assert report["macro"] == {"p": 0.75, "r": 0.75, "f": 0.75}
    assert {
        "all 14 14 13 0.9286 0.9286 0.9286",
        "eds (eng) 1 1 2 2 1 0.5000 0.5000 0.5000",
        "macro average 0.7500 0.7500 0.7500",
        "4 pair(s), 0 without a system graph; all proven optimal",
    } <= set(split_rows(mrp("evaluate", *write_files(*submission)).stdout))


def test_per_item_reports_each_pair(mrp, write_files, run_evaluate, submission):
    item = run_evaluate(*submission, "--per-item")["scores"]["eds"]["0"]
    assert (item["tops"]["c"], item["labels"]["c"], item["exact"], item["bound"]) == (1, 0, True, 1)
    table = mrp("evaluate", *write_files(*submission), "--per-item").stdout
    assert "0 eds (eng) 2 2 1 0.5000 0.5000 0.5000 1 proven" in split_rows(table)


def test_unfinished_search_is_reported_with_its_bound(mrp, write_files):
    def build_cycles(size):
        edges = [{"source": node, "target": node - node % size + (node + 1) % size} for node in range(12)]
        return [{"id": 1, "nodes": [{"id": node} for node in range(12)], "edges": edges}]

    paths = write_files(build_cycles(3), build_cycles(4))
    output = mrp("evaluate", *paths, "--effort", "1e-6", "--per-item").stdout
    assert "12  not proven" in output
    assert "1 not proven optimal, so F1 is at most 1.0000" in output


def test_bootstrap_reports_an_interval_for_each_group(mrp, write_files, run_evaluate, submission):
    intervals = run_evaluate(*submission, "--bootstrap")["intervals"]
    assert list(intervals) == ["amr (eng)", "eds (eng)", "all", "macro average"]
    assert intervals["macro average"] == {"value": 0.75, "low": 0.75, "high": 0.75}
    assert "eds (eng) 0.5000 0.5000 to 0.5000" in split_rows(
        mrp("evaluate", *write_files(*submission), "--bootstrap").stdout
    )


def test_compare_reports_difference_and_p_value(mrp, write_files):
    gold, worse = ([build_record(index, label) for index in range(20)] for label in ("owl", "cat"))
    paths = write_files(gold, worse, gold)
    report = json.loads(mrp("compare", *paths, "--json", "--samples", 999).stdout)["all"]
    assert (report["difference"], report["p_value"]) == ({"value": 0.5, "low": 0.5, "high": 0.5}, 0.001)
    output = mrp("compare", paths[0], paths[1], "-", input=paths[1].read_text()).stdout
    assert "all 0.5000 0.5000 +0.0000 +0.0000 to +0.0000 1.0000" in split_rows(output)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--metric", "smach"], "did you mean 'smatch'?"),
        (["--effort", "quik"], "did you mean 'quick'?"),
        (["--effort", "0"], "effort must be a finite number > 0, got 0"),
        (["--breakdown"], "has no breakdown"),
        (["--scorer", "mtool", "--effort", "quick"], "its own limits"),
    ],
)
def test_invalid_option_is_a_usage_error(mrp, write_files, submission, arguments, message):
    assert message in mrp("evaluate", *write_files(*submission), *arguments, status=2).stderr


def test_input_is_not_overwritten_or_read_twice(mrp, write_files, submission):
    gold, system = write_files(*submission)
    assert "also an input" in mrp("evaluate", gold, system, "--errors", system, status=2).stderr
    assert "standard input" in mrp("evaluate", "-", "-", status=2).stderr
