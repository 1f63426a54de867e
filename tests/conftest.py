"""Markers, and the fixtures that several test directories share."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from mrp_suite.cli import main
from support.browsers import browser  # noqa: F401 (a fixture)
from support.tiny_models import save_tiny_encoder, write_config

TESTS_DIRECTORY = Path(__file__).parent

# A mirror replaces every upstream host, and this one does not exist, so neither a test nor its subprocesses
# can download a corpus. It is set on import, since modules resolve corpus paths during collection.
os.environ["MRP_SUITE_MIRROR"] = str(TESTS_DIRECTORY / "nonexistent-mirror")


@pytest.hookimpl(tryfirst=True)  # before `-m` deselects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(TESTS_DIRECTORY / "integration"):
            item.add_marker(pytest.mark.slow)
        if "data" in item.fixturenames or item.path.is_relative_to(TESTS_DIRECTORY / "corpora"):
            item.add_marker(pytest.mark.corpora)


@pytest.fixture(scope="session")
def data():
    """The directory of real corpora."""
    if not os.environ.get("MRP_SUITE_DATA"):
        pytest.skip("needs the real corpora: set MRP_SUITE_DATA")
    return Path(os.environ["MRP_SUITE_DATA"]).resolve()


def _get_sibling_directory(data_directory, name):
    directory = data_directory.parent / name
    if not directory.is_dir():
        pytest.skip(f"needs the directory {name} beside MRP_SUITE_DATA")
    return directory


@pytest.fixture(scope="session")
def format_samples(data):
    """The directory of real files in each native format."""
    return _get_sibling_directory(data, "formats")


@pytest.fixture(scope="session")
def scoring_sets(data):
    """The directory of gold and system graphs with the official scorer's counts."""
    return _get_sibling_directory(data, "scoring")


@pytest.fixture(scope="session")
def mrp():
    """A function that runs a command in this process, asserts its exit status and returns click's result."""

    def run_command(*arguments, status=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run_command


@pytest.fixture(scope="session", autouse=True)
def _isolated_vector_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MRP_SUITE_CACHE", str(tmp_path_factory.mktemp("vectors")))
        yield


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The directory of a small, randomly initialized BERT."""
    return save_tiny_encoder(tmp_path_factory.mktemp("encoders") / "tiny-bert")


@pytest.fixture
def train(mrp, tmp_path, tiny_encoder):
    """A function that runs `mrp train` into `tmp_path / name`; its keywords go to `write_config`."""

    def run_training(name, *flags, status=0, encoder=tiny_encoder, **overrides):
        config_path = write_config(tmp_path / f"{name}.json", encoder, **overrides)
        return mrp("train", config_path, "-s", tmp_path / name, *flags, status=status)

    return run_training


@pytest.fixture(scope="session")
def quick_model(mrp, tmp_path_factory, tiny_encoder):
    """The directory of a UCCA and AMR model that was trained for three epochs."""
    directory = tmp_path_factory.mktemp("quick")
    config_path = write_config(directory / "config.json", tiny_encoder, ("ucca", "amr"), 3)
    mrp("train", config_path, "-s", directory / "run")
    return directory / "run"


@pytest.fixture
def sentence_file(tmp_path):
    """Nine sentences, which `--batch-tokens 2` splits into five chunks."""
    path = tmp_path / "in.txt"
    path.write_text("".join(f"{index} owls hoot.\n" for index in range(9)))
    return path
