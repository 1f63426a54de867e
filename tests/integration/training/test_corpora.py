"""Training on several corpora, with weights."""

import json
from collections import Counter

import pytest
from msgspec.structs import replace

import mrp_suite
from mrp_suite.config.loading import load_config
from mrp_suite.training.corpora import read_task_corpora
from mrp_suite.training.gradients import GradientComputer
from support.tiny_models import get_sample_path, write_config
from support.training import are_weights_equal, load_weights


def write_halves(directory, framework, suffix=".mrp"):
    """Write the framework's eight dev graphs as two files that have the same ids."""
    graphs = list(mrp_suite.read(get_sample_path(framework, "dev")))
    paths = [directory / f"{framework}-{name}{suffix}" for name in "ab"]
    for path, half in zip(paths, (graphs[:4], graphs[4:]), strict=True):
        mrp_suite.write([replace(graph, id=str(index)) for index, graph in enumerate(half)], path)
    return paths


@pytest.mark.parametrize("framework", ["ucca", "amr"])
def test_repeated_paths_equal_their_concatenation(train, tmp_path, framework):
    first, second = write_halves(tmp_path, framework)
    full_path = get_sample_path(framework, "dev")
    flags = ["--train", first, "--train", second, "--dev", first, "--dev", second]
    actual = train("split", *flags, frameworks=[framework])
    expected = train("reference", "--train", full_path, "--dev", full_path, frameworks=[framework])
    assert "8 training graphs" in actual.stderr and "8 dev graphs" in actual.stderr
    assert (
        json.loads(actual.stdout)["best_validation_f1"] == json.loads(expected.stdout)["best_validation_f1"]
    )
    assert are_weights_equal(load_weights(tmp_path / "split"), load_weights(tmp_path / "reference"))


def test_weighted_run_recovers_exactly(train, tmp_path, monkeypatch):
    first, second = map(str, write_halves(tmp_path, "ucca"))
    corpora = [{"path": first, "weight": 3}, {"path": second, "weight": 0.5}]
    original_compute, example_indices = GradientComputer.compute_gradients, []

    def record_examples(self, batch, step_index):
        if len(example_indices) == 3 * 14:
            example_indices.append(None)
            raise KeyboardInterrupt
        example_indices.extend(batch.example_indices)
        return original_compute(self, batch, step_index)

    monkeypatch.setattr(GradientComputer, "compute_gradients", record_examples)
    train("reference", train_data_path=corpora)
    assert Counter(example_indices) == dict.fromkeys(range(4), 6) | dict.fromkeys(range(4, 8), 1)
    train("interrupted", train_data_path=corpora, status=1)
    train("interrupted", "--recover", train_data_path=corpora)
    assert are_weights_equal(
        *(load_weights(tmp_path / name, "checkpoint.safetensors") for name in ("reference", "interrupted"))
    )


def test_tasks_select_matching_files_from_shared_list(train):
    flags = ["--dry-run", "--train", get_sample_path("ucca", "dev"), "--train", get_sample_path("amr", "dev")]
    result = train("run", *flags, frameworks=["ucca", "amr"])
    assert json.loads(result.stdout)["training_graphs"] == {"ucca": 8, "amr": 8}
    assert f"{get_sample_path('amr', 'dev')}: has no graphs for ucca" in train("run", *flags, status=1).stderr


def test_max_instances_applies_to_each_corpus_and_reports_name_the_path(train, tmp_path):
    first, second = write_halves(tmp_path, "ucca")
    graphs = list(mrp_suite.read(second))
    mrp_suite.write([replace(graphs[0], nodes=[], edges=[], tops=[]), *graphs[1:]], second)
    result = train(
        "run", "--dry-run", "--train", first, "--train", second, **{"dataset_reader.max_instances": 2}
    )
    report = json.loads(result.stdout)
    assert (report["training_graphs"], report["graphs_left_out"]) == ({"ucca": 3}, {"ucca": [f"{second}:0"]})


def test_penman_corpus_gets_inferred_language_and_mrp_conventions(tmp_path):
    penman = tmp_path / "wiki.amr"
    penman.write_text('# ::snt Oslo\n(c / city :wiki "Oslo" :name (n / name :op1 "Oslo"))\n')
    paths = {
        key: [str(penman), str(get_sample_path("amr", "dev"))]
        for key in ("train_data_path", "validation_data_path")
    }
    config = load_config(str(write_config(tmp_path / "config.json", "unused", ["amr"], **paths)))
    task = read_task_corpora(config, None, {})["amr"]
    for corpus in (task.training[0].source, task.dev):
        assert corpus.sentences[0].language == "eng"
        assert [name for node in corpus.graphs[0].nodes for name in node.properties] == ["op1"]


def test_skip_invalid_logs_and_skips_malformed_graphs(train, tmp_path):
    path = tmp_path / "in.amr"
    graphs = ["(o / owl)", "(c / cat :mod (b / big)", "(d / dog)"]
    path.write_text("".join(f"# ::snt owl cat dog\n{graph}\n\n" for graph in graphs))
    flags = ["--dry-run", "--train", path, "--dev", path]
    assert f"Error: {path}:" in train("run", *flags, frameworks=["amr"], status=1).stderr
    result = train("run", *flags, "--skip-invalid", frameworks=["amr"])
    assert f"Skipped {path}:" in result.stderr
    assert "2 training graphs" in result.stderr and "2 dev graphs" in result.stderr
