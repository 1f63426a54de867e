"""Parsers on SBN, from a config to a scored file."""

import json

import pytest

from support.tiny_models import TINY_GRAPH_BASED_CONFIG, TINY_TUPA_CONFIG, get_sample_path


@pytest.mark.parametrize("parser", [TINY_GRAPH_BASED_CONFIG, TINY_TUPA_CONFIG], ids=lambda item: item["type"])
def test_untrained_model_writes_well_formed_documents(parser, train, mrp, tmp_path):
    overrides = {"model.tasks.sbn.parser": parser, "trainer.optimizer.lr": 1e-12}
    train("run", frameworks=["sbn"], epochs=1, **overrides)
    # MRP output bypasses the repair in the SBN writer.
    for name in ("output.mrp", "output.sbn"):
        mrp("predict", tmp_path / "run", get_sample_path("sbn"), "-o", tmp_path / name)
        mrp("validate", tmp_path / name, "--strict")
        output = mrp("evaluate", get_sample_path("sbn"), tmp_path / name, "--metric", "sbn", "--json").stdout
        assert (json.loads(output)["n"], json.loads(output)["ill_formed"]) == (10, 0)
