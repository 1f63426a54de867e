"""A server on a free loopback port that runs in a thread of the test process."""

import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
lazy import uvicorn

from mrp_suite.server.limits import Limits
lazy from mrp_suite.server.app import create_app
lazy from mrp_suite.server.launch import bind_socket, list_allowed_hosts

#: A tiny model of all five frameworks.
MODEL_PATH = Path(__file__).parents[1] / "integration/stored_models/format-2.tar.gz"
TIMEOUT_SECONDS = 120


class Client(requests.Session):
    """Sends requests to paths of one server, without any proxy."""

    def __init__(self, port):
        super().__init__()
        self.port, self.url, self.trust_env = port, f"http://127.0.0.1:{port}", False

    def request(self, method, path, **options):
        return super().request(method, self.url + path, timeout=TIMEOUT_SECONDS, **options)

    def parse_sentences(self, *sentences, status=200, **options):
        """Post to `/parse`, assert the status, and return the JSON."""
        response = self.post("/parse", json={"sentences": sentences, **options})
        assert response.status_code == status, response.text
        return response.json()

    def wait_for_queue_length(self, sentence_count):
        wait_for_condition(lambda: self.get("/health").json()["queued_sentences"] == sentence_count)


def wait_for_condition(predicate):
    """Poll `predicate()` until it is true."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not predicate():
        assert time.monotonic() < deadline, "timeout"
        time.sleep(0.02)


@contextmanager
def run_server(*predictors, **limits):
    """Serve `predictors` under `limits`, and yield a `Client`."""
    pytest.importorskip("fastapi", reason="needs the extra `server`")
    app = create_app(predictors, Limits(**limits), list_allowed_hosts("127.0.0.1", "127.0.0.1", []))
    server = uvicorn.Server(uvicorn.Config(app, ws="none", log_config=None))
    with bind_socket("127.0.0.1", 0) as listener, Client(listener.getsockname()[1]) as client:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join()
