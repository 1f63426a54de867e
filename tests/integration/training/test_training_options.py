import json
from statistics import fmean, stdev

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import mrp_suite
from mrp_suite.storage.archive import load_model
from support.tiny_models import get_sample_path
from support.training import SMALL_CORPUS_FLAGS, are_weights_equal, load_weights

DATA_FLAGS = ("--train", get_sample_path("ucca"), "--dev", get_sample_path("ucca", "dev"))


def test_harmful_training_keeps_the_initial_weights(train, mrp, tmp_path):
    source_f1 = json.loads(train("source", epochs=4).stdout)["best_validation_f1"]
    overrides = '{"trainer.optimizer.lr": 3, "trainer.num_epochs": 1, "trainer.moving_average": 0}'
    result = mrp("train", tmp_path / "source", "-s", tmp_path / "run", *DATA_FLAGS, "-o", overrides)
    metrics = json.loads(result.stdout)
    assert metrics["best_epoch"] == 0
    assert metrics["best_validation_f1"] == metrics["initial_validation_f1"] == source_f1
    assert are_weights_equal(load_weights(tmp_path / "run"), load_weights(tmp_path / "source"))


@pytest.mark.parametrize("setting", [{}, {"train_parameters": True}, {"adapter_rank": 2}])
def test_continuation_takes_encoder_and_sizes_from_the_archive(train, mrp, tmp_path, setting):
    train(
        "source", *SMALL_CORPUS_FLAGS, epochs=1, **{f"model.encoder.{key}": setting[key] for key in setting}
    )
    archive = tmp_path / "source" / "model.tar.gz"
    mrp("train", archive, "-s", tmp_path / "run", *DATA_FLAGS, "-o", '{"trainer.num_epochs": 1}')
    assert load_model(tmp_path / "run").settings == load_model(archive).settings
    assert mrp_suite.load(tmp_path / "run" / "model.tar.gz").parse(["Owls hoot."])[0].nodes


def test_seeds_report_mean_and_standard_deviation(train, tmp_path):
    summary = json.loads(train("runs", "--seeds", "3,5", *SMALL_CORPUS_FLAGS, epochs=1).stdout)
    directories = [tmp_path / "runs" / f"seed-{seed}" for seed in (3, 5)]
    scores = [json.loads((path / "metrics.json").read_text())["best_validation_f1"] for path in directories]
    assert summary == json.loads((tmp_path / "runs" / "seeds.json").read_text())
    assert summary["best_validation_f1"] == {
        "mean": fmean(scores),
        "standard_deviation": stdev(scores),
        "by_seed": {"3": scores[0], "5": scores[1]},
    }
    assert not are_weights_equal(*map(load_weights, directories))
    assert "already contains a run" in train("runs", "--seeds", "4,5", status=2).stderr
    assert not (tmp_path / "runs" / "seed-4").exists()


@pytest.mark.parametrize("seeds", ["1", "1,1", "1,x", "1,-2"])
def test_invalid_seeds_are_rejected(train, seeds):
    assert "integers" in train("runs", "--seeds", seeds, status=2).stderr


def test_validation_metric_scores_the_epochs(train, tmp_path):
    metrics = json.loads(train("run", **{"trainer.validation_metric": "ucca-semeval"}).stdout)
    gold = list(mrp_suite.read(get_sample_path("ucca", "dev")))
    graphs = mrp_suite.load(tmp_path / "run").parse(gold)
    assert metrics["best_validation_f1"] == pytest.approx(mrp_suite.evaluate(gold, graphs, "ucca-semeval").f1)


def test_inapplicable_validation_metric_fails_before_training(train):
    result = train("run", status=1, **{"trainer.validation_metric": "edm"})
    assert "does not apply" in result.stderr
    assert "Epoch" not in result.stderr


def test_tensorboard_logs_losses_and_dev_scores_across_recovery(train, tmp_path):
    for epochs, flags in ((1, []), (2, ["--recover"])):
        train("run", *flags, *SMALL_CORPUS_FLAGS, epochs=epochs, **{"trainer.tensorboard": True})
    history = json.loads((tmp_path / "run" / "metrics.json").read_text())["history"]
    events = EventAccumulator(str(tmp_path / "run" / "tensorboard")).Reload()
    scores, losses = events.Scalars("validation_f1/ucca"), events.Scalars("loss/ucca")
    assert [event.value for event in scores] == pytest.approx([epoch["validation_f1"] for epoch in history])
    assert [event.step for event in losses] == list(range(1, scores[-1].step + 1))
