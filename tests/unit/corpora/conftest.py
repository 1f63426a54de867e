"""A loopback mirror and an isolated data directory for download tests."""

import io
import tarfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread
from types import SimpleNamespace

import pytest

from mrp_suite import registry


class Mirror:
    """A directory of upstream files, and the state of its loopback server."""

    def __init__(self, directory):
        self.directory = directory
        self.url = None
        self.requests = []
        #: By file name, its next failures: "truncate", "reset", a status, or (status, Retry-After).
        self.failures = {}

    def add_source(self, source, content):
        """Store `content` as `source`: text, bytes, or a dict of tar members, in which None is a symlink."""
        path = self.directory / source.url.partition("://")[2]
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, dict):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            return path
        with tarfile.open(path, "w:gz") as archive:
            for name, text in content.items():
                member = tarfile.TarInfo(name)
                if text is None:
                    member.type, member.linkname = tarfile.SYMTYPE, ".."
                member.size = len(data := (text or "").encode())
                archive.addfile(member, io.BytesIO(data))
        return path


class MirrorRequestHandler(SimpleHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server.mirror
        mirror.requests.append(self.path)
        failures = mirror.failures.get(self.path.rpartition("/")[2])
        failure = failures.pop(0) if failures else None
        if failure == "truncate":
            self.send_response(200)
            self.send_header("Content-Length", "1000")
            self.end_headers()
            self.wfile.write(b"only the start")
        elif failure == "reset":
            self.close_connection = True
        elif isinstance(failure, tuple):
            self.send_response(failure[0])
            self.send_header("Retry-After", failure[1])
            self.end_headers()
        elif failure:
            self.send_error(failure)
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    mirror = Mirror(tmp_path / "mirror")
    with HTTPServer(("127.0.0.1", 0), partial(MirrorRequestHandler, directory=mirror.directory)) as server:
        server.mirror, mirror.url = mirror, f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield mirror
        server.shutdown()


@pytest.fixture(autouse=True)
def delays(monkeypatch):
    """Record the delays between download attempts, in seconds, instead of sleeping."""
    recorded_delays = []
    monkeypatch.setattr("mrp_suite.corpora.retry.time", SimpleNamespace(sleep=recorded_delays.append))
    return recorded_delays


@pytest.fixture(autouse=True)
def data_directory(tmp_path, monkeypatch):
    """Use an empty data directory, and unregister the test's recipes afterwards."""
    monkeypatch.setenv("MRP_SUITE_DATA", str(tmp_path / "data"))
    monkeypatch.setitem(registry._registered_plugins, "recipe", {})
    return tmp_path / "data"
