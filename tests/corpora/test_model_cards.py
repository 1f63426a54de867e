"""The dev scores on the cards of the bundled models."""

import re

import pytest

import mrp_suite
from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.storage.bundled import list_bundled_models


@pytest.mark.hub
@pytest.mark.slow
@pytest.mark.parametrize("name", list_bundled_models())
@pytest.mark.usefixtures("data")
def test_dev_score_matches_model_card(name):
    model_card = list_bundled_models()[name].with_name(f"{name}.md").read_text("utf-8")
    gold_graphs = list(mrp_suite.read(resolve_data_path(f"corpus:{name}/dev")))
    f1 = mrp_suite.evaluate(gold_graphs, mrp_suite.load(name).parse(gold_graphs)).f1
    # The encoder's precision depends on the machine.
    assert f1 == pytest.approx(float(re.search(r"(\.\d+) on dev", model_card)[1]), abs=0.005)
