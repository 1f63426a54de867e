"""`mrp upload` and `hf://` names, against a mock hub on loopback."""

import base64
import hashlib
import io
import json
import re
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import huggingface_hub
import pytest
from huggingface_hub import constants
from huggingface_hub.utils._http import default_client_factory

import mrp_suite
from mrp_suite.errors import ModelError, UsageError
from support.documentation import ROOT, extract_code_blocks, extract_commands
from support.tiny_models import get_sample_path

REPOSITORY = "ada/ucca-reviews"


class MockHub(ThreadingHTTPServer):
    """Serves one repository, which exists if `is_private` is not None."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), RequestHandler)
        self.endpoint = f"http://127.0.0.1:{self.server_port}"
        self.is_private, self.is_authorized, self.head = None, True, None
        self.commits, self.requests = {}, []

    def build_response(self, path, body):
        """Return the status, the JSON value or bytes, and the headers."""
        if not self.is_authorized:
            return 403, {"error": "Forbidden"}, {}
        if path == "/api/repos/create":
            status = 200 if self.is_private is None else 409
            if status == 200:
                self.is_private = json.loads(body)["visibility"] == "private"
            return status, {"url": f"{self.endpoint}/{REPOSITORY}"}, {}
        if path == "/api/validate-yaml":
            return 200, {}, {}
        if self.is_private is None or REPOSITORY not in path:
            return 404, {}, {"X-Error-Code": "RepoNotFound"}
        if "/preupload/" in path:
            files = [
                {**file, "uploadMode": "regular", "shouldIgnore": False} for file in json.loads(body)["files"]
            ]
            return 200, {"files": files}, {}
        if "/commit/" in path:
            files = [item["value"] for item in map(json.loads, body.splitlines()) if item["key"] == "file"]
            self.head = f"{len(self.commits) + 1:040x}"
            self.commits[self.head] = {file["path"]: base64.b64decode(file["content"]) for file in files}
            return (
                200,
                {"commitOid": self.head, "commitUrl": f"{self.endpoint}/{REPOSITORY}/commit/{self.head}"},
                {},
            )
        if path.startswith("/api/"):
            return 200, {"id": REPOSITORY, "private": self.is_private}, {}
        revision, name = path.split("/")[-2:]
        if (commit := self.head if revision == "main" else revision) not in self.commits:
            return 404, {}, {"X-Error-Code": "RevisionNotFound"}
        if (content := self.commits[commit].get(name)) is None:
            return 404, {}, {"X-Error-Code": "EntryNotFound"}
        return 200, content, {"X-Repo-Commit": commit, "ETag": hashlib.sha256(content).hexdigest()}


class RequestHandler(BaseHTTPRequestHandler):
    def handle_request(self):
        self.server.requests.append((self.command, self.path))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, content, headers = self.server.build_response(self.path.partition("?")[0], body)
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response_only(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else content)

    do_GET = do_HEAD = do_POST = handle_request


@pytest.fixture
def hub(tmp_path, monkeypatch):
    def check_endpoint(request):
        assert str(request.url).startswith(f"{server.endpoint}/")

    def create_client():
        client = default_client_factory()
        client.event_hooks["request"].append(check_endpoint)
        return client

    with MockHub() as server:
        url_template = server.endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", server.endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url_template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setenv("HF_TOKEN", "mock-token")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        huggingface_hub.set_client_factory(create_client)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
    huggingface_hub.set_client_factory(default_client_factory)


def test_documented_examples_run(hub, mrp, quick_model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(quick_model, "runs/ucca")
    for arguments in extract_commands(ROOT / "docs/sharing.md"):
        mrp(*arguments)
    [block] = extract_code_blocks(ROOT / "docs/sharing.md", "python")
    exec(block, {})
    assert capsys.readouterr().out == f"{mrp_suite.load(quick_model).parse(['Owls hoot.'])}\n"
    assert hub.is_private


def test_cached_commit_loads_without_a_request(hub, mrp, quick_model, tmp_path):
    name = mrp("upload", quick_model / "model.tar.gz", f"hf://{REPOSITORY}").stdout.strip()
    assert name == f"hf://{REPOSITORY}@{hub.head}"
    mrp_suite.load(f"hf://{REPOSITORY}")
    hub.requests.clear()
    mrp_suite.load(Path(name))
    overrides = {
        f"{key}_data_path": {task: get_sample_path(task, "dev") for task in ("ucca", "amr")}
        for key in ("train", "validation")
    }
    assert mrp_suite.train(name, tmp_path / "run", overrides=overrides, dry_run=True)
    assert hub.requests == []
    mrp_suite.load(f"hf://{REPOSITORY}")
    assert [method for method, _ in hub.requests] == ["HEAD"]


def test_upload_has_only_model_files_without_local_paths(hub, mrp, quick_model, tmp_path_factory, tmp_path):
    directory = shutil.copytree(quick_model, tmp_path / "run")
    (directory / "notes.txt").write_text("private")
    config_path = directory / "encoder" / "config.json"
    config_path.write_text(
        json.dumps({**json.loads(config_path.read_text()), "_name_or_path": str(tmp_path)})
    )
    mrp("upload", directory, REPOSITORY)
    files = dict(hub.commits[hub.head])
    assert sorted(files) == ["README.md", "model.tar.gz"]
    assert f'mrp.load("hf://{REPOSITORY}")' in files["README.md"].decode()
    with tarfile.open(fileobj=io.BytesIO(files.pop("model.tar.gz"))) as archive:
        files |= {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
    expected_names = {"README.md", "model.json", "vocabulary.json", "weights.safetensors", "encoder"}
    assert {name.split("/")[0] for name in files} == expected_names
    local_paths = [bytes(tmp_path_factory.getbasetemp()), bytes(ROOT)]
    assert [name for name, content in files.items() if any(path in content for path in local_paths)] == []


def test_visibility_of_an_existing_repository_must_match(hub, mrp, quick_model):
    mrp("upload", quick_model, REPOSITORY, "--public")
    assert hub.is_private is False
    assert "is public, so nothing was uploaded" in mrp("upload", quick_model, REPOSITORY, status=2).stderr
    assert len(hub.commits) == 1


def test_failed_uploads_name_the_cause(hub, mrp, quick_model, tmp_path):
    assert "is not a trained model" in mrp("upload", tmp_path, REPOSITORY, status=1).stderr
    assert "OWNER/NAME" in mrp("upload", quick_model, "name", status=2).stderr
    assert hub.requests == []
    hub.is_authorized = False
    assert "hf auth login" in mrp("upload", quick_model, REPOSITORY, status=1).stderr


@pytest.mark.parametrize(
    ("name", "error_type", "message"),
    [
        ("ada/other", ModelError, "does not exist, or needs a token"),
        (f"{REPOSITORY}@v9", ModelError, "has no revision 'v9'"),
        (REPOSITORY, ModelError, "it has no model.tar.gz"),
        ("ada", UsageError, "hf://OWNER/NAME"),
    ],
)
def test_failed_downloads_name_the_cause(hub, name, error_type, message):
    hub.is_private, hub.head, hub.commits = True, "a" * 40, {"a" * 40: {}}
    with pytest.raises(error_type, match=re.escape(message)):
        mrp_suite.load(f"hf://{name}")
