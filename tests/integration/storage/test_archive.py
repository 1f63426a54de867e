"""Loading models that are corrupt or untrusted."""

import io
import json
import shutil
import tarfile

import pytest

import mrp_suite
from mrp_suite.errors import ModelError
from mrp_suite.storage import archive


@pytest.mark.parametrize(
    ("name", "member_type", "message"),
    [
        ("../../outside", tarfile.REGTYPE, "outside the output directory"),
        ("encoder", tarfile.SYMTYPE, "not a regular file"),
        ("pipe", tarfile.FIFOTYPE, "not a regular file"),
    ],
)
def test_unsafe_archive_member_is_rejected(tmp_path, monkeypatch, name, member_type, message):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    member = tarfile.TarInfo(name)
    member.type, member.linkname = member_type, str(tmp_path)
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as tar_file:
        tar_file.addfile(member, io.BytesIO())
    with pytest.raises(ModelError, match=message):
        mrp_suite.load(tmp_path / "model.tar.gz")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model.tar.gz", "temporary"]


@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 50_000), ("MAX_MEMBERS", 2)])
def test_archive_above_limits_is_rejected(quick_model, monkeypatch, limit, value):
    monkeypatch.setattr(archive, limit, value)
    with pytest.raises(ModelError, match="unpacks to more than"):
        mrp_suite.load(quick_model / archive.ARCHIVE_FILE)


def test_archive_with_flipped_bit_is_rejected(quick_model, tmp_path):
    content = bytearray((quick_model / archive.ARCHIVE_FILE).read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "model.tar.gz").write_bytes(content)
    with pytest.raises(ModelError, match="not a complete tar archive"):
        mrp_suite.load(tmp_path / "model.tar.gz")


@pytest.mark.parametrize("content", ["", "[]", '{"ucca": 1, "amr": 1}'])
@pytest.mark.parametrize(
    "file_name",
    [
        "model.json",
        "vocabulary.json",
        "encoder/config.json",
        "encoder/tokenizer.json",
        "encoder/model.safetensors",
    ],
)
def test_corrupt_file_gives_error_message(mrp, quick_model, tmp_path, file_name, content):
    model_directory = shutil.copytree(quick_model, tmp_path / "model")
    (model_directory / file_name).write_text(content)
    assert "Error: " in mrp("predict", model_directory, "--text", "Hi", status=1).stderr


def test_custom_encoder_code_is_not_executed(mrp, quick_model, tmp_path):
    encoder_directory = shutil.copytree(quick_model, tmp_path / "model") / "encoder"
    marker_path = tmp_path / "executed"
    (encoder_directory / "custom.py").write_text(
        f"open({str(marker_path)!r}, 'w').close()\nclass Custom: pass\n"
    )
    config = json.loads((encoder_directory / "config.json").read_text())
    config["auto_map"] = {"AutoConfig": "custom.Custom", "AutoModel": "custom.Custom"}
    for model_type, status in (("bert", 0), ("custom", 1)):
        (encoder_directory / "config.json").write_text(json.dumps({**config, "model_type": model_type}))
        mrp("predict", encoder_directory.parent, "--text", "Hi", status=status, input="y\n")
    assert not marker_path.exists()
