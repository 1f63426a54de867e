"""A lexicon in a saved model."""

import json

import pytest

from mrp_suite.storage.archive import load_model
from mrp_suite.storage.fingerprint import compute_model_digest
from support.tiny_models import write_config


@pytest.mark.slow
def test_adding_a_lexicon_equals_training_with_it(mrp, tmp_path, tiny_encoder):
    config_path = write_config(tmp_path / "config.json", tiny_encoder)
    config = json.loads(config_path.read_text())
    config["trainer"]["num_epochs"] = 1
    [task] = config["model"]["tasks"].values()
    name = task["framework"] if isinstance(task["framework"], str) else task["framework"]["type"]
    lexicon_path = tmp_path / "lexicon.json"
    lexicon_path.write_text(json.dumps({"framework": name, "entries": {"cat": ""}}))
    for run_name, section in (("added", {}), ("trained", {"lexicon": str(lexicon_path)})):
        task["framework"] = {"type": name, **section}
        config_path.write_text(json.dumps(config))
        mrp("train", config_path, "-s", tmp_path / run_name)
    mrp("add-lexicon", tmp_path / "added", lexicon_path)
    lexicon_path.unlink()
    models = [load_model(tmp_path / path) for path in ("trained", "added", "added/model.tar.gz")]
    assert len(set(map(compute_model_digest, models))) == 1
    assert [task.framework.lexicon.entries for task in models[-1].tasks.values()] == [{"cat": ""}]
