"""Recovery of training after a killed process or a full disk."""

import errno
import shutil
import tarfile
from pathlib import Path
from unittest import mock

import pytest
import transformers
from safetensors import SafetensorError
from safetensors.torch import save_file

import mrp_suite
from mrp_suite.storage import archive, tensors
from mrp_suite.training.optimizer import Optimizer
from support.training import SMALL_CORPUS_FLAGS, are_weights_equal, load_weights


def list_file_names(directory):
    return sorted(path.name for path in directory.iterdir())


def test_run_killed_at_any_write_recovers(train, tmp_path, monkeypatch):
    settings = {"trainer.average_checkpoints": 2, "trainer.moving_average": 0.5}
    reference_directory, snapshots = tmp_path / "reference", []
    original_replace = Path.replace

    def snapshot_and_replace(source, target):
        # A killed process runs no cleanup, so it leaves the directory in this state.
        is_skipped = target.name in ("curves.svg", "vocabulary.json", "config.json")
        if target.parent == reference_directory and not is_skipped:
            snapshots.append(shutil.copytree(reference_directory, tmp_path / f"killed{len(snapshots)}"))
        return original_replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", snapshot_and_replace)
        train("reference", *SMALL_CORPUS_FLAGS, **settings)
    assert len(snapshots) > 9
    for directory in snapshots:
        if (directory / archive.WEIGHTS_FILE).exists():
            archive.load_model(directory)
        (directory / ".tmpAb12Cd").touch()
        train(directory.name, *SMALL_CORPUS_FLAGS, "--recover", **settings)
        assert are_weights_equal(load_weights(directory), load_weights(reference_directory))
        assert list_file_names(directory) == list_file_names(reference_directory)


def test_recovery_is_exact_if_loading_encoder_consumes_random_numbers(
    train, tmp_path, tiny_encoder, monkeypatch
):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    # Like RoBERTa's, these weights lack the pooler, which is then initialized randomly.
    weights = load_weights(tiny_encoder, "model.safetensors")
    save_file(
        {name: weights[name] for name in weights if "pooler" not in name}, encoder / "model.safetensors"
    )
    monkeypatch.setenv("MRP_SUITE_CACHE", str(tmp_path / "first"))
    train("reference", *SMALL_CORPUS_FLAGS, encoder=encoder, epochs=1)
    monkeypatch.setenv("MRP_SUITE_CACHE", str(tmp_path / "second"))
    with mock.patch.object(Optimizer, "step", side_effect=KeyboardInterrupt):
        train("run", *SMALL_CORPUS_FLAGS, encoder=encoder, epochs=1, status=1)
    train("run", *SMALL_CORPUS_FLAGS, "--recover", encoder=encoder, epochs=1)
    assert are_weights_equal(load_weights(tmp_path / "run"), load_weights(tmp_path / "reference"))


def fail_weights_write(_tensors, path, _metadata):
    path.write_bytes(b"truncated")
    raise SafetensorError("Error while serializing: I/O error: No space left on device (os error 28)")


def fail_encoder_write(_self, directory, **_options):
    (directory / "config.json").write_text("{")
    raise OSError(errno.ENOSPC, "No space left on device")


def fail_archive_write(*_arguments, **_options):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    "patch_arguments",
    [
        (tensors, "save_file", fail_weights_write),
        (transformers.PreTrainedModel, "save_pretrained", fail_encoder_write),
        (tarfile.TarFile, "addfile", fail_archive_write),
    ],
    ids=["weights", "encoder", "archive"],
)
def test_full_disk_preserves_previous_model(train, tmp_path, monkeypatch, patch_arguments):
    settings = {"trainer.learning_rate_scheduler": {"type": "constant", "cut_frac": 0}}
    train("reference", *SMALL_CORPUS_FLAGS, **settings)
    train("run", *SMALL_CORPUS_FLAGS, epochs=1, **settings)
    with monkeypatch.context() as patch:
        patch.setattr(*patch_arguments)
        assert "No space left" in train("run", *SMALL_CORPUS_FLAGS, "--recover", status=1, **settings).stderr
    assert not list((tmp_path / "run").glob(".*.tmp"))
    for model_path in (tmp_path / "run", tmp_path / "run" / archive.ARCHIVE_FILE):
        assert mrp_suite.load(model_path).parse(["Owls hoot."])[0].nodes
    train("run", *SMALL_CORPUS_FLAGS, "--recover", **settings)
    assert are_weights_equal(
        *(load_weights(tmp_path / name, "checkpoint.safetensors") for name in ("run", "reference"))
    )
