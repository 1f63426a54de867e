"""Requests to the Hugging Face hub, recorded by a mock transport that opens no socket."""

import errno
import hashlib
import os
import threading

import httpx2
import huggingface_hub
import pytest
import torch
from huggingface_hub import constants, file_download
from huggingface_hub.utils._http import default_client_factory
from safetensors.torch import load_file

from mrp_suite.encoders import pretrained
from mrp_suite.errors import ModelError
from mrp_suite.utils.directories import get_cache_directory
from support.encoders import build_encoder, build_tokens

REPOSITORY, COMMIT = "example/tiny", "c0ffee00" * 5


class MockHub:
    def __init__(self, directory):
        self.files = {file.name: file.read_bytes() for file in directory.iterdir()}
        self.requests = []

    def handle_request(self, request):
        path = request.url.path
        self.requests.append((request.method, path))
        name, headers = path.rpartition("/")[2], {"X-Repo-Commit": COMMIT}
        if path.startswith("/api/") and "/tree/" in path:
            entries = [{"type": "file", "path": name, "size": 1, "oid": COMMIT} for name in self.files]
            return httpx2.Response(200, json=entries if name == COMMIT else [])
        if path.startswith("/api/"):
            return httpx2.Response(200, json={"id": REPOSITORY, "sha": COMMIT})
        if name not in self.files:
            return httpx2.Response(404, headers=headers | {"X-Error-Code": "EntryNotFound"})
        content = self.files[name]
        headers |= {"ETag": hashlib.sha256(content).hexdigest(), "Content-Length": str(len(content))}
        return httpx2.Response(200, headers=headers, content=content if request.method == "GET" else b"")


@pytest.fixture
def hub(tiny_encoder, tmp_path, monkeypatch):
    hub = MockHub(tiny_encoder)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    huggingface_hub.set_client_factory(
        lambda: httpx2.Client(transport=httpx2.MockTransport(hub.handle_request))
    )
    yield hub
    huggingface_hub.set_client_factory(default_client_factory)


def encode_sentence(model_name=REPOSITORY, revision=COMMIT):
    """Encode a sentence with an empty tokenizer cache, as a new process would."""
    pretrained._tokenizer_cache.clear()
    return build_encoder(model_name, revision=revision)([build_tokens("An", "Owl")])[0]


def test_cached_pinned_encoder_loads_without_a_request(hub):
    expected = encode_sentence(revision=None)
    hub.requests.clear()
    assert torch.equal(encode_sentence(), expected)
    assert hub.requests == []


def test_second_load_needs_no_transformers(hub, monkeypatch):
    expected = encode_sentence()
    monkeypatch.delattr(pretrained.PretrainedLoader, "_load_pretrained")
    assert torch.equal(encode_sentence(), expected)


def test_corrupt_description_is_replaced(hub):
    expected = encode_sentence()
    paths = list(get_cache_directory().glob("encoders/*"))
    assert paths
    for path in paths:
        path.write_bytes(path.read_bytes()[:100])
    assert torch.equal(encode_sentence(), expected)
    assert any(path.stat().st_size > 100 for path in paths)


def test_cached_branch_is_resolved_by_one_request(hub):
    encode_sentence(revision=None)
    hub.requests.clear()
    encode_sentence(revision=None)
    assert hub.requests == [("HEAD", f"/{REPOSITORY}/resolve/main/config.json")]


@pytest.mark.parametrize(
    "name", ["config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"]
)
def test_incomplete_cache_is_completed(hub, tmp_path, name):
    expected = encode_sentence()
    [cached_file] = tmp_path.glob(f"hub/*/snapshots/*/{name}")
    cached_file.unlink()
    assert torch.equal(encode_sentence(), expected)
    assert cached_file.exists()


def test_bin_weights_start_no_conversion(hub, tiny_encoder, tmp_path, monkeypatch):
    torch.save(load_file(tiny_encoder / "model.safetensors"), tmp_path / "weights.bin")
    del hub.files["model.safetensors"]
    hub.files["pytorch_model.bin"] = (tmp_path / "weights.bin").read_bytes()
    thread_names, start_thread = [], threading.Thread.start
    monkeypatch.setattr(
        threading.Thread, "start", lambda self: (thread_names.append(self.name), start_thread(self))
    )

    assert torch.equal(encode_sentence(), encode_sentence(str(tiny_encoder), None))
    assert hub.requests.count(("GET", f"/{REPOSITORY}/resolve/{COMMIT}/pytorch_model.bin")) == 1
    hub.requests.clear()
    encode_sentence()
    assert hub.requests == []
    assert not [name for name in thread_names if "conversion" in name]
    assert "DISABLE_SAFETENSORS_CONVERSION" not in os.environ


def fail_download(monkeypatch, name, error):
    download = file_download.http_get

    def download_or_raise(url, *arguments, **options):
        if url.endswith(f"/{name}"):
            raise error
        download(url, *arguments, **options)

    monkeypatch.setattr(file_download, "http_get", download_or_raise)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_full_disk_error_names_the_hub_cache(hub, tmp_path, monkeypatch, name):
    fail_download(monkeypatch, name, OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)))
    with pytest.raises(ModelError, match="No space left on device") as raised:
        encode_sentence()
    assert str(tmp_path / "hub") in str(raised.value)


@pytest.mark.parametrize("name", ["config.json", "tokenizer_config.json", "model.safetensors"])
def test_broken_connection_is_a_model_error(hub, monkeypatch, name):
    fail_download(monkeypatch, name, httpx2.RemoteProtocolError("peer closed connection"))
    with pytest.raises(ModelError, match="cannot load the encoder 'example/tiny'"):
        encode_sentence()
