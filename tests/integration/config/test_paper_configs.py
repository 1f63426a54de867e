"""The `paper/` configs (Arviv et al. 2020), on mock data in the layout of the shared task's files."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

import mrp_suite
from mrp_suite.config.loading import load_config
from mrp_suite.text.companion import build_companion_graphs
from support.frameworks import FIXTURE_DIRECTORY
from support.tiny_models import get_sample_path

MULTILINGUAL_BERT = "bert-base-multilingual-cased"
EXPECTED_MODELS = {
    "amr-eng": ("tupa", "bert-large-cased"),
    "drg-eng": ("tupa", "bert-large-cased"),
    "eds-eng": ("hit-scir", "bert-base-cased"),
    "ptg-eng": ("tupa", "bert-large-cased"),
    "ucca-eng": ("tupa", "bert-large-cased"),
    "amr-zho": ("tupa", MULTILINGUAL_BERT),
    "drg-deu": ("tupa", MULTILINGUAL_BERT),
    "ptg-ces": ("tupa", MULTILINGUAL_BERT),
    "ucca-deu": ("hit-scir", MULTILINGUAL_BERT),
}


def write_mock_data(directory):
    """Write the English sample as the data of every language but Chinese."""
    tracks = {"cf": [], "cl": []}
    for pair in EXPECTED_MODELS:
        framework, language = pair.split("-")
        chinese_path = FIXTURE_DIRECTORY / "amr-chinese.mrp"
        graphs = list(
            mrp_suite.read(chinese_path if language == "zho" else get_sample_path(framework, "dev"))
        )
        graphs = [replace(graph, id=f"{pair}-{graph.id}", language=language) for graph in graphs]
        if language == "eng":
            train, dev = (f"cf/{split}/{framework}.mrp" for split in ("training", "validation"))
        else:
            train, dev = (f"cl/split/{framework}.{language}.{split}.mrp" for split in ("train", "dev"))
        mrp_suite.write(graphs, directory / train)
        mrp_suite.write(graphs[:1], directory / dev)
        tracks[train[:2]] += graphs
    for track, graphs in tracks.items():
        mrp_suite.write(build_companion_graphs(graphs), directory / track / "companion.mrp")


@pytest.fixture(scope="module")
def task_data(tmp_path_factory):
    directory = tmp_path_factory.mktemp("mrp-2020")
    write_mock_data(directory)
    return directory


@pytest.mark.parametrize("pair", EXPECTED_MODELS)
def test_each_pair_trains_with_its_parser(mrp, task_data, tiny_encoder, tmp_path, monkeypatch, pair):
    monkeypatch.setenv("MRP_2020", str(task_data))
    monkeypatch.chdir(tmp_path)
    config = load_config(f"paper/{pair}")
    [task] = config.model.tasks.values()
    assert (task.parser["type"], Path(config.model.encoder["model_name"]).name) == EXPECTED_MODELS[pair]
    assert f"{task.framework['type']}-{task.languages[0]}" == pair and task.framework["cycles"] == "drop"
    overrides = json.dumps({"model.encoder.model_name": str(tiny_encoder), "trainer.max_steps": 2})
    if pair == "drg-deu":
        mrp("train", "paper/drg-pretraining", "-s", config.initialize_from, "-o", overrides)
    metrics = json.loads(mrp("train", f"paper/{pair}", "-s", "run", "-o", overrides).stdout)
    assert not any(metrics["graphs_left_out"].values()) and Path("run/model.tar.gz").is_file()


def test_data_directory_variable_is_required(mrp, monkeypatch):
    monkeypatch.delenv("MRP_2020", raising=False)
    assert "MRP_2020" in mrp("config", "show", "paper/ucca-deu", status=2).stderr
