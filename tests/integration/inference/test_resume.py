"""`mrp predict --resume`."""

import errno
import shutil
from itertools import count

import pytest
from safetensors.torch import save_file

from mrp_suite.inference.engine import InferenceEngine
from support.training import load_weights


@pytest.fixture
def predict(mrp, quick_model, sentence_file, tmp_path, monkeypatch):
    """A function that runs `mrp predict`, and returns click's result and the number of predicted chunks.

    With `stop_after`, it raises `error` after that many chunks.
    """
    predict_chunk = InferenceEngine.predict_chunk

    def run_prediction(
        output_name, *flags, status=0, stop_after=None, error=KeyboardInterrupt, model=quick_model
    ):
        call_counter = count()

        def predict_or_raise(self, chunk):
            if next(call_counter) == stop_after:
                raise error
            return predict_chunk(self, chunk)

        monkeypatch.setattr(InferenceEngine, "predict_chunk", predict_or_raise)
        arguments = [model, sentence_file, "--batch-tokens", 2, "-o", f"{tmp_path}/{output_name}", *flags]
        return mrp("predict", *arguments, status=status if stop_after is None else 1), next(call_counter)

    return run_prediction


def read_contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir()} if path.is_dir() else path.read_bytes()


@pytest.mark.parametrize(
    ("suffix", "flags"),
    [
        (".mrp", []),
        (".mrp.gz", []),
        (".amr", ["--framework", "amr", "--alignments"]),
        ("/", ["--framework", "ucca", "--to", "ucca"]),
    ],
)
def test_resumed_output_equals_uninterrupted_output(predict, quick_model, tmp_path, suffix, flags):
    assert predict(f"expected{suffix}", *flags)[1] == 5
    predict(f"out{suffix}", *flags, stop_after=2)
    assert not (tmp_path / f"out{suffix}").exists()
    assert predict(f"out{suffix}", *flags, "--resume", model=quick_model / "model.tar.gz")[1] == 3
    assert read_contents(tmp_path / f"out{suffix}") == read_contents(tmp_path / f"expected{suffix}")
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("missing_byte_count", [1, 100])
def test_resume_handles_truncated_journal_and_stale_temporary_file(predict, tmp_path, missing_byte_count):
    predict("expected.mrp")
    predict("out.mrp", stop_after=2)
    journal_path = tmp_path / "out.mrp.partial"
    journal_path.write_bytes(journal_path.read_bytes()[:-missing_byte_count])
    (tmp_path / ".out.mrp.0a1b2c3d.tmp").write_text("incomplete")
    predict("out.mrp", "--resume", stop_after=1)
    assert predict("out.mrp", "--resume")[1] == 3
    assert read_contents(tmp_path / "out.mrp") == read_contents(tmp_path / "expected.mrp")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["expected.mrp", "in.txt", "out.mrp"]


def test_journal_of_another_run_is_rejected_and_kept(predict, quick_model, sentence_file, tmp_path):
    predict("out.mrp", stop_after=2)
    journal_path = tmp_path / "out.mrp.partial"
    original_journal = journal_path.read_bytes()

    def get_resume_error(*flags, **options):
        return predict("out.mrp", "--resume", *flags, status=2, **options)[0].stderr

    assert "another --beam" in get_resume_error("--beam", 2)
    assert "another --framework" in get_resume_error("--framework", "amr")
    other_model = shutil.copytree(quick_model, tmp_path / "other")
    doubled_weights = {name: 2 * tensor for name, tensor in load_weights(quick_model).items()}
    save_file(doubled_weights, other_model / "weights.safetensors")
    assert "another model" in get_resume_error(model=other_model)
    text = sentence_file.read_text()
    for changed_text in (text.replace("3 owls", "3 cats"), "".join(text.splitlines(keepends=True)[:2])):
        sentence_file.write_text(changed_text)
        assert "another input" in get_resume_error()
    assert journal_path.read_bytes() == original_journal
    assert not (tmp_path / "out.mrp").exists()
    journal_path.write_text("notes\n")
    assert "not a partial output" in get_resume_error()
    assert "Restarting" in predict("out.mrp")[0].stderr


def test_resume_without_journal_starts_over_and_requires_output_file(mrp, predict, quick_model):
    assert "from the beginning" in predict("out.mrp", "--resume")[0].stderr
    assert "needs the output file" in mrp("predict", quick_model, "--text", "Hi", "--resume", status=2).stderr


def test_full_disk_keeps_existing_output(predict, tmp_path):
    (tmp_path / "out.mrp").write_text("previous output")
    result, _ = predict("out.mrp", stop_after=2, error=OSError(errno.ENOSPC, "No space left on device"))
    assert f"No space left on device: '{tmp_path / 'out.mrp'}'" in result.stderr
    assert (tmp_path / "out.mrp").read_text() == "previous output"
    assert predict("out.mrp", "--resume")[1] == 3
