"""The starter models that are bundled with the package, and their compact archives."""

import re
import shutil

import pytest
import torch

import mrp_suite
from mrp_suite.storage.archive import load_model
from mrp_suite.storage.bundled import list_bundled_models
from support.tiny_models import get_sample_path

MODEL_NAMES = ["drg-eng", "eds-eng", "ucca-eng"]


def test_archives_are_at_most_6_megabytes():
    assert list(list_bundled_models()) == MODEL_NAMES
    assert max(path.stat().st_size for path in list_bundled_models().values()) <= 6_000_000


@pytest.mark.hub
@pytest.mark.parametrize("name", MODEL_NAMES)
def test_model_is_loaded_by_name_and_predicts_valid_graphs(mrp, name, tmp_path):
    gold_path, output_path = get_sample_path(name.partition("-")[0], "dev"), tmp_path / "out.mrp"
    mrp("predict", name, gold_path, "-o", output_path)
    mrp("validate", output_path)
    assert mrp_suite.evaluate(mrp_suite.read(gold_path), mrp_suite.read(output_path)).f1 > 0.7


@pytest.mark.hub
def test_possessive_its_is_not_split():
    [graph] = mrp_suite.load("ucca-eng").parse(["It lost its way"])
    anchors = [anchor for node in graph.nodes for anchor in node.anchors]
    assert "its" in [graph.input[anchor.start : anchor.end] for anchor in anchors]


@pytest.mark.hub
def test_drg_constants_match_the_numbers_in_the_sentence():
    expected = {
        "It cooled to -15 degrees.": {"-15"},
        "Mary has four hundred goats and six hundred hens.": {"400", "600"},
        "They surveyed 18,000 homes over five years.": {"18000", "5"},
        "They won 3-1.": {"3-1"},
        "She was born on 17 September 1991.": {"17", "09", "1991"},
        "The bus leaves at 8:35 a.m.": {"08:35"},
    }
    for graph in mrp_suite.load("drg-eng").parse(list(expected)):
        labels = [node.label or "" for node in graph.nodes]
        assert {label.strip('"') for label in labels if re.match(r'"-?\d', label)} == expected[graph.input]


@pytest.mark.hub
def test_local_model_shadows_bundled_model_but_other_directory_does_not(quick_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(quick_model, "eds-eng")
    (tmp_path / "drg-eng").mkdir()
    assert list(load_model("eds-eng").tasks) == ["amr", "ucca"]
    assert list(load_model("drg-eng").tasks) == ["drg"]


def test_unknown_name_error_lists_bundled_models(mrp):
    assert ", ".join(MODEL_NAMES) in mrp("predict", "ucca-en", "--text", "Hi.", status=1).stderr


def test_compact_archive_stores_float16_weights(train, tmp_path):
    train("run", epochs=1, **{"trainer.compact_archive": True})
    full, compact = (load_model(tmp_path / "run" / name).state_dict() for name in ("", "model.tar.gz"))
    assert all(torch.equal(compact[key], full[key].half().to(full[key].dtype)) for key in full)
    assert not all(torch.equal(compact[key], full[key]) for key in full)
