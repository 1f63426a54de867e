import json

import pytest

from mrp_frameworks.amr.metrics.masking import mask_names
from mrp_suite import evaluate, read
from support.scoring import run_evaluate, write_files

GOLD = '(v / visit-01 :ARG1 (c / city :name (n / name :op1 "New" :op2 "York")))'
RENAMED = '(v / visit-01 :ARG1 (c / city :name (n / name :op1 "Berlin")))'


def test_masking_ignores_spelling_and_length_of_names(mrp, tmp_path):
    assert run_evaluate(mrp, tmp_path, GOLD, RENAMED, "--metric", "smatch", suffix="amr")["f"] < 1
    masked = run_evaluate(mrp, tmp_path, GOLD, RENAMED, "--metric", "smatch", "--mask-names", suffix="amr")
    assert (masked["g"], masked["s"], masked["c"]) == (7, 7, 7)
    gold, system = write_files(tmp_path, GOLD, RENAMED, suffix="amr")
    assert evaluate(read(gold), read(system), "smatch", mask_names=True).f1 == 1


def test_masking_modifies_only_name_parts(tmp_path):
    text = '(a / and :op1 3 :op2 (c / city :name (n / name :op1 "Rio" :polarity - :op2 2)) :op3 (m / name))'
    [graph] = read(*write_files(tmp_path, text, suffix="amr"))
    original, masked = graph.copy(), mask_names(graph)
    assert graph == original
    assert masked.edges == graph.edges
    [changed] = [new for old, new in zip(graph.nodes, masked.nodes, strict=True) if old != new]
    assert (changed.label, changed.properties, changed.values) == ("name", ["polarity", "op1"], ["-", "NAME"])


def test_compare_masks_both_systems(mrp, tmp_path):
    paths = write_files(tmp_path, GOLD, RENAMED, GOLD, suffix="amr")
    result = mrp("compare", *paths, "--metric", "smatch", "--mask-names", "--json", "--samples", 10)
    scores = json.loads(result.stdout)["all"]
    assert scores["a"]["value"] == scores["b"]["value"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--metric", "mrp"), "has no option 'mask_names'"),
        (("--metric", "smatch", "--scorer", "mtool"), "does not support mask_names"),
    ],
)
def test_unsupported_masking_is_a_usage_error(mrp, tmp_path, arguments, message):
    paths = write_files(tmp_path, GOLD, RENAMED, suffix="amr")
    assert message in mrp("evaluate", *paths, "--mask-names", *arguments, status=2).stderr
