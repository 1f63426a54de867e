import os

import pytest

from mrp_suite import evaluate, read
from support.scoring import build_record, run_evaluate, split_rows, write_files

needs_mtool = pytest.mark.skipif(not os.environ.get("MTOOL_HOME"), reason="needs mtool: set MTOOL_HOME")

# A mock of mtool: it needs the removed NumPy alias, and does not finish the search on the second pair.
MOCK_MTOOL_SOURCE = """
import json, sys
from numpy import int
scores = {}
for line in open(sys.argv[sys.argv.index("--gold") + 1]):
    parts = "tops labels properties anchors edges attributes".split()
    index = json.loads(line)["id"]
    scores[index] = {"exact": index == "0", **dict.fromkeys(parts, {"g": 2, "s": 2, "c": int(index)})}
json.dump({"scores": {"none": scores}}, open(sys.argv[-1], "w"))
"""


@pytest.fixture
def run_mtool_scorer(mrp, tmp_path):
    paths = write_files(tmp_path, *[[build_record("a", "owl"), build_record("b", "cat")]] * 2)
    return lambda *arguments, status=0: mrp(
        "evaluate", *paths, "--scorer", "mtool", *arguments, status=status
    )


def test_checkout_runs_on_current_numpy(run_mtool_scorer, tmp_path, monkeypatch):
    (tmp_path / "main.py").write_text(MOCK_MTOOL_SOURCE)
    monkeypatch.setenv("MTOOL_HOME", str(tmp_path))
    lines = split_rows(run_mtool_scorer("--per-item").stdout)
    assert "b no framework 12 12 6 0.5000 0.5000 0.5000 - not proven" in lines
    assert lines[-1].endswith("finished its search on 1")


def test_mtool_failure_reports_the_last_error_line(run_mtool_scorer, tmp_path, monkeypatch):
    (tmp_path / "main.py").write_text("raise KeyError('flavor')")
    monkeypatch.setenv("MTOOL_HOME", str(tmp_path))
    assert run_mtool_scorer(status=1).stderr.endswith("failed: KeyError: 'flavor'\n")


def test_missing_mtool_gives_installation_instructions(run_mtool_scorer, tmp_path, monkeypatch):
    monkeypatch.setenv("MTOOL_HOME", str(tmp_path))
    assert "is not a checkout of mtool; run `git clone" in run_mtool_scorer(status=1).stderr
    monkeypatch.delenv("MTOOL_HOME")
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    assert "mtool is not installed; run `git clone" in run_mtool_scorer(status=1).stderr


@needs_mtool
def test_smatch_of_mtool_ties_the_top_to_its_concept(mrp, tmp_path):
    pair = [build_record("a", "owl")], [build_record("a", "cat")]
    assert [
        run_evaluate(mrp, tmp_path, *pair, "--metric", "smatch", "--scorer", scorer)["c"]
        for scorer in ("builtin", "mtool")
    ] == [1, 0]


@needs_mtool
def test_errors_have_the_layout_of_mtool(tmp_path):
    paths = write_files(
        tmp_path, *([build_record("a", "see", "owl", label, framework="amr")] for label in ("cat", "dog"))
    )
    builtin_errors, mtool_errors = (
        evaluate(*map(read, paths), scorer=scorer, errors=True).errors() for scorer in ("builtin", "mtool")
    )
    mtool_errors["amr"]["a"]["correspondences"].sort()
    assert builtin_errors == mtool_errors
    assert builtin_errors["amr"]["a"]["labels"] == {"missing": [[2, "cat"]], "surplus": [[2, "dog"]]}
