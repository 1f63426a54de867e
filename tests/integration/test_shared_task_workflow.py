"""The shared task end to end with tiny models: nine framework-language pairs, one input, one archive."""

import json
import os
import subprocess
from zipfile import ZipFile

import pytest
from msgspec.structs import replace

from mrp_suite import Graph, read, write
from mrp_suite.scoring.mtool import build_mtool_environment, find_mtool_command
from support.frameworks import FIXTURE_DIRECTORY
from support.tiny_models import TINY_TUPA_CONFIG, get_sample_path, write_config

TINY_HIT_SCIR_CONFIG = {
    "type": "hit-scir",
    **dict.fromkeys(["input_size", "lstm_size", "item_size", "mlp_size"], 16),
}
MODELS = {
    "english": {
        "amr-eng": TINY_TUPA_CONFIG,
        "drg-eng": TINY_TUPA_CONFIG,
        "ptg-eng": TINY_TUPA_CONFIG,
        "ucca-eng": TINY_TUPA_CONFIG,
    },
    "others": {"amr-zho": TINY_TUPA_CONFIG, "drg-deu": TINY_TUPA_CONFIG, "ptg-ces": TINY_TUPA_CONFIG},
    "hit-scir": {
        "eds-eng": {**TINY_HIT_SCIR_CONFIG, "transitions": "eds"},
        "ucca-deu": {**TINY_HIT_SCIR_CONFIG, "transitions": "ucca"},
    },
}
CHINESE_AMR_PATH = FIXTURE_DIRECTORY / "amr-chinese.mrp"


def load_gold_graphs(pair):
    """Return two graphs for `pair`. Every language except Chinese uses the relabeled English sample."""
    framework, language = pair.split("-")
    graphs = list(read(CHINESE_AMR_PATH if language == "zho" else get_sample_path(framework, "dev")))[:2]
    return [replace(graph, language=language) for graph in graphs]


@pytest.fixture(scope="module")
def task_directory(mrp, tiny_encoder, tmp_path_factory):
    """Train, predict and submit in a directory, which then has `gold.mrp` and `submission.zip`."""
    directory = tmp_path_factory.mktemp("task")
    gold = [graph for pairs in MODELS.values() for pair in pairs for graph in load_gold_graphs(pair)]
    inputs = {}
    for graph in gold:
        input_graph = Graph(graph.id, language=graph.language, input=graph.input)
        inputs.setdefault((graph.id, graph.language), input_graph).targets.append(graph.framework)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        write(gold, "gold.mrp")
        write(inputs.values(), "input.mrp")
        for model, pairs in MODELS.items():
            tasks = {
                pair: {"framework": pair[:-4], "languages": [pair[-3:]], "parser": parser}
                for pair, parser in pairs.items()
            }
            overrides = {
                "train_data_path": "gold.mrp",
                "validation_data_path": "gold.mrp",
                "model.tasks": tasks,
            }
            mrp(
                "train",
                write_config(directory / "config.json", tiny_encoder, epochs=1, **overrides),
                "-s",
                model,
            )
            mrp("predict", model, "input.mrp", "-o", f"{model}.mrp")
        outputs = [f"{model}.mrp" for model in MODELS]
        assert (
            "--partial" in mrp("submit", "input.mrp", *outputs[1:], "-o", "submission.zip", status=1).stderr
        )
        models = ["--model", "english", "--model", "others/model.tar.gz", "--model", "hit-scir"]
        mrp("submit", "input.mrp", *outputs, *models, "-o", "submission.zip")
    return directory


@pytest.fixture(scope="module")
def scores(mrp, task_directory):
    return json.loads(
        mrp("evaluate", task_directory / "gold.mrp", task_directory / "submission.zip", "--json").stdout
    )


def test_archive_is_complete_and_valid(mrp, task_directory, scores):
    assert "18 graph(s), 0 error(s)" in mrp("validate", task_directory / "submission.zip").stderr
    pairs = {f"{group['framework']}-{group['language']}" for group in scores["groups"]}
    assert len(pairs) == 9 and pairs == {pair for tasks in MODELS.values() for pair in tasks}
    assert (scores["n"], scores["null"], scores["extra"]) == (18, 0, [])


def test_readme_lists_models(task_directory):
    with ZipFile(task_directory / "submission.zip") as archive:
        readme = " ".join(archive.read("README.md").decode().split())
    assert "| others/model.tar.gz | amr | zho | tupa | 1 | tiny-bert, frozen |" in readme
    assert "| hit-scir | ucca | deu | hit-scir |" in readme
    assert str(task_directory.parent) not in readme


@pytest.mark.skipif(not os.environ.get("MTOOL_HOME"), reason="needs mtool: set MTOOL_HOME")
def test_mtool_validates_and_scores_archive(task_directory, scores, tmp_path):
    def run_mtool(*arguments):
        command = [*find_mtool_command(), "--read", "mrp", *arguments, "submission.zip"]
        return subprocess.run(
            command,
            cwd=task_directory,
            env=build_mtool_environment(tmp_path),
            capture_output=True,
            text=True,
            check=True,
        )

    assert run_mtool("--validate", "all").stderr == ""
    # The mapping search is limited: the tuple counts show that every graph was read and paired.
    mtool_scores = json.loads(run_mtool("--score", "mrp", "--limit", "1:1", "--gold", "gold.mrp").stdout)
    assert (mtool_scores["n"], mtool_scores["null"]) == (18, 0)
    assert [mtool_scores["all"][side] for side in "gs"] == [scores["all"][side] for side in "gs"]
