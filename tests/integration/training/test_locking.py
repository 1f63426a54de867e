"""One run at a time in an output directory."""

import pytest

from mrp_suite.training.trainer import Trainer
from mrp_suite.utils.locking import LOCK_FILE, lock_directory
from support.training import SMALL_CORPUS_FLAGS


def test_second_run_is_rejected_while_the_first_trains(train, tmp_path, monkeypatch):
    original_run, messages = Trainer.run, []

    def start_other_runs(self):
        messages.extend(train("run", *flags, status=2).stderr for flags in ([], ["--force"], ["--recover"]))
        return original_run(self)

    monkeypatch.setattr(Trainer, "run", start_other_runs)
    train("run", *SMALL_CORPUS_FLAGS, epochs=1)
    assert ["is in use by another run" in message for message in messages] == [True] * 3
    assert (tmp_path / "run/model.tar.gz").exists()
    assert not (tmp_path / "run" / LOCK_FILE).exists()


def test_experiment_is_rejected_in_a_locked_directory(mrp, tmp_path):
    with lock_directory(tmp_path):
        result = mrp("experiment", "cross-lingual/amr-massive", "-s", tmp_path, status=2)
    assert "is in use by another run" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_lock_file_of_a_killed_run_does_not_block(train, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / LOCK_FILE).touch()
    train("run", *SMALL_CORPUS_FLAGS, epochs=1)
    assert (tmp_path / "run/model.tar.gz").exists()


def test_failed_run_leaves_no_new_directory(tmp_path):
    with pytest.raises(KeyboardInterrupt), lock_directory(tmp_path / "runs/first"):
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []
