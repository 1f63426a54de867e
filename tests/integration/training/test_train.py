import json
import shutil

import pytest
import torch
from safetensors.torch import load_file

import mrp_suite
from mrp_suite.config.loading import load_config
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.storage.archive import load_model
from mrp_suite.training.averaging import average_epoch_weights
from mrp_suite.training.optimizer import Optimizer
from support.tiny_models import get_sample_path, write_config
from support.training import are_weights_equal, load_weights


@pytest.mark.parametrize("adapter_rank", [0, 2])
def test_mid_epoch_recovery_gives_identical_weights(train, tmp_path, monkeypatch, adapter_rank):
    settings = {"trainer.checkpoint_seconds": 1e-9, "trainer.moving_average": 0.9}
    settings["model.encoder.adapter_rank"] = adapter_rank
    train("reference", **settings)
    original_step = Optimizer.step

    def interrupt_step(self, step_index, progress):
        if step_index == 7:
            raise KeyboardInterrupt
        original_step(self, step_index, progress)

    with monkeypatch.context() as patch:
        patch.setattr(Optimizer, "step", interrupt_step)
        train("interrupted", status=1, **settings)
    assert (
        "other settings: random_seed"
        in train("interrupted", "--recover", status=2, random_seed=5, **settings).stderr
    )
    temporary_file = tmp_path / "interrupted" / ".checkpoint.safetensors.0a1b2c3d.tmp"
    temporary_file.touch()
    assert "Resuming after 1 epochs" in train("interrupted", "--recover", **settings).stderr
    assert not temporary_file.exists()
    for file in ("weights.safetensors", "checkpoint.safetensors"):
        assert are_weights_equal(
            load_weights(tmp_path / "reference", file), load_weights(tmp_path / "interrupted", file)
        )
    train("other", random_seed=2, **settings)
    assert not are_weights_equal(load_weights(tmp_path / "reference"), load_weights(tmp_path / "other"))


@pytest.mark.parametrize("flag", ["--train", "--dev"])
def test_recovery_rejects_changed_data(train, tmp_path, flag):
    lines = get_sample_path("ucca").read_text().splitlines(keepends=True)
    (tmp_path / "train.mrp").write_text("".join(lines))
    train("run", flag, tmp_path / "train.mrp", epochs=1)
    (tmp_path / "train.mrp").write_text("".join(lines[1:]))
    assert "data has changed" in train("run", flag, tmp_path / "train.mrp", "-r", status=1).stderr


def test_early_stopping(train):
    metrics = json.loads(
        train("run", epochs=9, **{"trainer.patience": 2, "trainer.optimizer.lr": 1e-12}).stdout
    )
    assert (metrics["best_epoch"], metrics["training_epochs"]) == (1, 3)


def test_existing_files_in_run_directory_are_preserved(train, tmp_path):
    assert json.loads(train("run", "--dry-run").stdout)["training_graphs"]["ucca"] > 30
    assert not (tmp_path / "run").exists()
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "thesis.tex").touch()
    assert "did not write" in train("run", "--force", status=2).stderr
    train("existing", epochs=1)
    (tmp_path / "existing" / "notes.txt").touch()
    assert "--recover" in train("existing", status=2).stderr
    train("existing", "--force", epochs=1)
    assert (tmp_path / "existing" / "notes.txt").exists()


def test_graph_that_oracle_rejects_is_logged_and_skipped(train, tmp_path):
    nodes = [Node(0), Node(1), Node(2, anchors=[mrp_suite.Anchor(0, 2)])]
    two_parents = Graph(
        "reentrant",
        1,
        "ucca",
        language="eng",
        input="Hi",
        tops=[0],
        nodes=nodes,
        edges=[Edge(0, 2, "A"), Edge(1, 2, "A")],
    )
    mrp_suite.write([two_parents, *mrp_suite.read(get_sample_path("ucca"))], tmp_path / "train.mrp")
    result = train("run", "--train", tmp_path / "train.mrp", epochs=1)
    assert "reentrant: " in result.stderr
    assert json.loads(result.stdout)["graphs_left_out"] == {"ucca": ["reentrant"]}


def test_data_of_another_framework_is_rejected(train):
    assert "has no graphs for ucca" in train("run", "--train", get_sample_path("eds"), status=1).stderr


def test_fine_tuning_unfreezes_the_encoder_in_the_second_epoch(train, tmp_path, tiny_encoder):
    encoder_directory = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    settings = {
        "model.encoder.train_parameters": True,
        "trainer.learning_rate_scheduler.gradual_unfreezing": True,
    }
    name = "encoder.layer.0.output.dense.weight"
    original = load_file(encoder_directory / "model.safetensors")[name]
    for epochs, flags in ((1, []), (2, ["--recover"])):
        train("run", *flags, encoder=encoder_directory, epochs=epochs, **settings)
        trained = load_weights(tmp_path / "run", "checkpoint.safetensors")[
            f"model/encoder.fine_tuned_model.{name}"
        ]
        assert torch.equal(trained, original) == (epochs == 1)
    shutil.rmtree(encoder_directory)
    assert mrp_suite.load(tmp_path / "run" / "model.tar.gz").parse(["Owls hoot."])[0].nodes


def test_parameter_groups_set_learning_rates_and_weight_decay(train, tmp_path):
    groups = [[[r"layer\.3"], {"lr": 0.001}], [["lstm"], {"weight_decay": 0.5}]]
    schedule = {"discriminative_fine_tuning": True, "decay_factor": 0.5}
    settings = {"trainer.optimizer.parameter_groups": groups, "trainer.learning_rate_scheduler": schedule}
    train("run", **{"model.encoder.train_parameters": True, "trainer.max_steps": 1, **settings})
    optimizer = Optimizer(load_model(tmp_path / "run"), load_config(str(tmp_path / "run.json")).trainer)
    assert optimizer.peak_lrs == pytest.approx([5e-5 / 8, 0.001 / 4, 0.01 / 2, 0.01])
    assert [group["weight_decay"] for group in optimizer.adamw.param_groups] == [0.01, 0.01, 0.5, 0.01]


def test_checkpoint_averaging(train, tmp_path):
    metrics = json.loads(train("run", epochs=4, **{"trainer.average_checkpoints": 2}).stdout)
    first, second = (
        load_weights(tmp_path / "run", file.name) for file in sorted((tmp_path / "run").glob("epoch-*"))
    )
    mean = average_epoch_weights(load_model(tmp_path / "run"), tmp_path / "run", metrics["average"]["epochs"])
    torch.testing.assert_close(mean, {name: (first[name] + second[name]) / 2 for name in first})
    saved = load_weights(tmp_path / "run")
    assert (
        torch.allclose(saved["scalar_mix.weights"], mean["scalar_mix.weights"]) == metrics["average"]["kept"]
    )


@pytest.mark.parametrize("shared_type", ["task_embedding", "task_specific"])
def test_multitask_architectures(train, tmp_path, shared_type):
    shared = {"type": shared_type, "layers": 1, "heads": 2, "size": 8, "feedforward_size": 8}
    metrics = json.loads(train("run", frameworks=("ucca", "eds"), **{"model.shared": shared}).stdout)
    assert metrics["best_validation_f1"] == pytest.approx(
        sum(metrics["best_validation_f1_by_task"].values()) / 2
    )
    model = load_model(tmp_path / "run").eval()
    short, long = torch.randn(2, 4, 16), torch.randn(6, 4, 16)
    torch.testing.assert_close(
        model.compute_word_vectors([short, long], "eds")[0, :2], model.compute_word_vectors([short], "eds")[0]
    )
    assert not torch.allclose(
        model.compute_word_vectors([short], "eds"), model.compute_word_vectors([short], "ucca")
    )


def test_transfer_extends_vocabulary_and_copies_weights(train, tmp_path):
    train("first", "--train", get_sample_path("drg", "dev"), frameworks=["drg"])
    settings = {"initialize_from": str(tmp_path / "first"), "trainer.optimizer.lr": 1e-12}
    assert "Randomly initialized" not in train("second", frameworks=["drg"], epochs=1, **settings).stderr
    source, target = (load_model(tmp_path / name).tasks["drg"].parser for name in ("first", "second"))
    assert any(len(rows) > len(source.get_row_keys()[name]) for name, rows in target.get_row_keys().items())
    for name, tensor in source.state_dict().items():
        rows = [
            target.get_row_keys()[name].index(row) for row in source.get_row_keys().get(name, [])
        ] or slice(None)
        torch.testing.assert_close(target.state_dict()[name][rows], tensor)
    assert "same framework and parser" in train("third", status=2, **settings).stderr


def test_group_spanning_encoder_and_heads_keeps_both_learning_rates(train, tmp_path):
    groups = [[["bias"], {"weight_decay": 0}]]
    settings = {"model.encoder.train_parameters": True, "trainer.optimizer.parameter_groups": groups}
    train("run", **{"trainer.max_steps": 1, **settings})
    model = load_model(tmp_path / "run")
    optimizer = Optimizer(model, load_config(str(tmp_path / "run.json")).trainer)
    parameter_to_group = {
        id(parameter): group for group in optimizer.adamw.param_groups for parameter in group["params"]
    }
    for name, parameter in model.named_parameters():
        assert parameter_to_group[id(parameter)]["lr"] == (5e-5 if name.startswith("encoder.") else 0.01)
        assert parameter_to_group[id(parameter)]["weight_decay"] == (0 if "bias" in name else 0.01)


@pytest.mark.parametrize("shared_type", ["task_embedding", "task_specific"])
def test_transfer_matches_multitask_weights_by_task(train, tmp_path, shared_type):
    shared = {
        "model.shared": {"type": shared_type, "layers": 1, "heads": 2, "size": 8},
        "trainer.max_steps": 1,
    }
    train("both", frameworks=("ucca", "eds"), **shared)
    settings = {"initialize_from": str(tmp_path / "both"), "trainer.optimizer.lr": 1e-12}
    assert "Randomly initialized" not in train("one", frameworks=["eds"], **shared, **settings).stderr
    encoder_outputs = [torch.randn(3, 4, 16)]
    source, target = (
        load_model(tmp_path / name).eval().compute_word_vectors(encoder_outputs, "eds")
        for name in ("both", "one")
    )
    torch.testing.assert_close(target, source)


def test_invalid_config_with_force_preserves_previous_run(train, tmp_path):
    assert "no checkpoint" in train("run", "--recover", epochs=1).stderr
    original_weights = load_weights(tmp_path / "run")
    invalid_pattern = {"trainer.optimizer.parameter_groups": [[["("], {}]]}
    assert "parameter_groups" in train("run", "--force", status=2, **invalid_pattern).stderr
    assert "parameter_groups" in train("target", "--dry-run", status=2, **invalid_pattern).stderr
    assert "would delete" in train("run", "--force", status=2, initialize_from=str(tmp_path / "run")).stderr
    assert "would delete" in train("run", "--force", status=2, encoder=tmp_path / "run" / "encoder").stderr
    assert are_weights_equal(load_weights(tmp_path / "run"), original_weights)


def test_run_files_have_default_permissions(train, tmp_path):
    train("run", epochs=1)
    modes = {file.stat().st_mode for file in (tmp_path / "run").rglob("*") if file.is_file()}
    assert modes == {(tmp_path / "run.json").stat().st_mode}


def test_gold_alignments_do_not_lower_dev_score(mrp, train, tmp_path):
    mrp("align", get_sample_path("amr", "dev"), "-o", tmp_path / "aligned.amr")
    data = ["--train", tmp_path / "aligned.amr", "--dev", tmp_path / "aligned.amr"]
    metrics = json.loads(
        train("run", *data, frameworks=["amr"], **{"dataset_reader.aligner": "given"}).stdout
    )
    gold = list(mrp_suite.read(tmp_path / "aligned.amr"))
    score = mrp_suite.evaluate(gold, mrp_suite.load(tmp_path / "run").parse(gold), effort="quick").f1
    assert metrics["best_validation_f1"] == pytest.approx(score)
    assert score > 0


def test_penman_without_ids_or_a_language(mrp, train, tmp_path):
    (tmp_path / "corpus.txt").write_text("# ::snt 我爱北京。\n(x / 爱-01 :arg0 (y / 我))\n", encoding="utf-8")
    data = ["--train", tmp_path / "corpus.txt", "--dev", tmp_path / "corpus.txt"]
    assert "Set one with --language" in train("run", *data, "--dry-run", frameworks=["amr"]).stderr
    assert "graphs of 4 tokens" in train("run", *data, "--language", "zh", frameworks=["amr"]).stderr
    assert mrp_suite.load(tmp_path / "run").parse(["我"])[0].language == "zho"
    stdin = (tmp_path / "corpus.txt").read_bytes()
    reconstructed = mrp("oracle", "tupa/amr", "-", "--from", "amr", "--language", "zh", input=stdin).stdout
    assert {node["label"] for node in json.loads(reconstructed)["nodes"]} == {"爱-01", "我"}


def test_training_and_dev_graphs_use_separate_companion_files(mrp, train, tmp_path):
    mrp("companion", get_sample_path("ucca"), "-o", tmp_path / "train.conllu")
    mrp("companion", get_sample_path("ucca", "dev"), "-o", tmp_path / "dev.mrp")
    flags = ["--dry-run", "--companion", tmp_path / "train.conllu"]
    assert "no sentence with the id dev-01" in train("run", *flags, status=1).stderr
    assert "8 dev graphs" in train("run", *flags, "--companion", tmp_path / "dev.mrp").stderr


def test_multitask_oracle_selects_tasks_present_in_file(mrp, tmp_path):
    config = write_config(tmp_path / "c.json", "unused", ("ucca", "eds"))
    mrp("oracle", config, get_sample_path("eds", "dev"), "-o", tmp_path / "out.mrp")
    assert (
        mrp_suite.evaluate(
            mrp_suite.read(get_sample_path("eds", "dev")), mrp_suite.read(tmp_path / "out.mrp")
        ).f1
        == 1
    )
    assert "has no graphs" in mrp("oracle", config, get_sample_path("amr", "dev"), status=1).stderr


def test_out_of_memory_gives_error_message(train, monkeypatch):
    def raise_oom_error(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(Optimizer, "step", raise_oom_error)
    assert "out of memory" in train("run", status=1).stderr


def test_graphs_without_nodes_or_text_are_skipped(train, tmp_path):
    flags = ["--dry-run", "--train", tmp_path / "train.mrp"]
    mrp_suite.write(
        [*mrp_suite.read(get_sample_path("ucca")), Graph("bare", language="eng", input="Hi")], flags[-1]
    )
    assert json.loads(train("run", *flags).stdout)["graphs_left_out"] == {"ucca": ["bare"]}
    mrp_suite.write([Graph("blank", input="", nodes=[Node(0)])], flags[-1])
    assert "text of every graph is empty" in train("run", *flags, status=1).stderr


def test_inline_glossary_is_normalized(mrp, tiny_encoder, tmp_path):
    config = write_config(
        tmp_path / "run.json", tiny_encoder, epochs=1, **{"model.glossary": {"de": {"Hund": "dog"}}}
    )
    mrp("train", config, "-s", tmp_path / "run")
    assert load_model(tmp_path / "run").glossary == {"deu": {"hund": "dog"}}
