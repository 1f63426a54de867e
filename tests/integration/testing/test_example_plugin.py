"""The example package, installed with pip into a temporary directory and discovered by its entry points."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mrp_suite import registry
from support.documentation import ROOT

OFFLINE_PIP_FLAGS = ["--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]


def clear_entry_point_caches():
    registry._get_all_entry_points.cache_clear()
    registry._get_entry_points.cache_clear()


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    """The directory that the package is installed in. The working directory is a copy of its source."""
    directory = tmp_path_factory.mktemp("example")
    source = shutil.copytree(ROOT / "examples" / "mrp-triples", directory / "source")
    target = directory / "site"
    pip_command = [sys.executable, "-m", "pip", "install", *OFFLINE_PIP_FLAGS, "--target", target, source]
    subprocess.run(pip_command, check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(source)
        patch.syspath_prepend(target)
        clear_entry_point_caches()
        yield target
    clear_entry_point_caches()


def test_example_trains_predicts_and_evaluates(mrp, site_directory, tiny_encoder):
    assert "mrp_triples.parser:HeadSelector" in mrp("plugins", "parser").stdout
    assert Path(sys.modules["mrp_triples"].__file__).is_relative_to(site_directory)
    # A random encoder cannot generalize, so the model is scored on its training data.
    overrides = {"model.encoder.model_name": str(tiny_encoder), "data_loader.batch_tokens": 200}
    overrides |= {"trainer.num_epochs": 20, "trainer.optimizer.lr": 0.05}
    mrp("train", "triples.jsonnet", "-s", "run", "--dev", "data/train.mrp", "-o", json.dumps(overrides))
    mrp("predict", "run", "data/train.mrp", "-o", "system.mrp")
    assert "16 graph(s), 0 error(s), 0 warning(s)" in mrp("validate", "system.mrp").stderr
    assert json.loads(mrp("evaluate", "data/train.mrp", "system.mrp", "--json").stdout)["all"]["f"] > 0.8


@pytest.mark.parametrize("test_name", ["test_framework", "test_parser"])
@pytest.mark.usefixtures("site_directory")
def test_example_passes_its_contract_tests(test_name):
    runpy.run_path("tests/test_contracts.py")[test_name]()
