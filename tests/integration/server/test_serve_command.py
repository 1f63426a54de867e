"""`mrp serve`: its errors at start-up, and graceful shutdown."""

import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from mrp_suite.cli import serve
from mrp_suite.neural.model import Model
from support.error_injection import inject_error
from support.servers import MODEL_PATH, TIMEOUT_SECONDS, Client
lazy from mrp_suite.server.launch import list_allowed_hosts

pytest.importorskip("fastapi", reason="needs the extra `server`")

# Runs the command with an engine that blocks until standard input is closed.
SCRIPT = """
import sys
from mrp_suite.cli import main
from mrp_suite.server.models import ModelSet

parse_jobs = ModelSet.parse_jobs
ModelSet.parse_jobs = lambda *arguments: (sys.stdin.read(), parse_jobs(*arguments))[1]
main()
"""


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_shutdown_finishes_running_and_queued_requests(signal_number):
    command = [sys.executable, "-c", SCRIPT, "serve", MODEL_PATH, "--port", "0"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # `nohup pytest` ignores it
    ) as process:
        try:
            port = int(re.match(r"Serving on http://127\.0\.0\.1:(\d+)/", process.stderr.readline())[1])
            with ThreadPoolExecutor(2) as executor:
                futures = [
                    executor.submit(Client(port).parse_sentences, "Owls hoot.", beam=beam) for beam in (1, 2)
                ]
                Client(port).wait_for_queue_length(2)
                with socket.create_connection(("127.0.0.1", port), TIMEOUT_SECONDS) as idle_connection:
                    Client(port).get("/health")  # the idle connection was accepted before this one
                    process.send_signal(signal_number)
                    assert idle_connection.recv(1) == b""  # shutdown has begun
                process.stdin.close()
            assert [len(future.result()["graphs"]) for future in futures] == [5, 5]
            assert process.wait(TIMEOUT_SECONDS) == 128 + signal_number
            assert process.stderr.read() == ""
        finally:
            process.kill()


def test_missing_extra_is_reported(mrp, monkeypatch):
    monkeypatch.setattr(serve, "find_spec", lambda name: name != "fastapi")
    assert "requires fastapi: pip install 'mrp-suite[server]'" in mrp("serve", MODEL_PATH, status=2).output


def test_model_that_cannot_parse_is_an_error_at_startup(mrp, monkeypatch):
    inject_error(monkeypatch, Model, "encode", bool, RuntimeError("injected"))
    result = mrp("serve", MODEL_PATH, "--port", 0, status=1)
    assert "cannot parse a test sentence: RuntimeError: injected" in result.output


def test_port_in_use_is_reported_before_the_model_is_loaded(mrp):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        result = mrp("serve", "nonexistent-model", "--port", port, status=2)
    assert f"cannot listen on 127.0.0.1, port {port}" in result.output


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["--max-queue", "10"], "must be at least --max-sentences"),
        (["--allow-host", "example.invalid:80"], "without scheme, port or wildcard"),
        (["--host", ""], "--host must not be empty"),
    ],
)
def test_invalid_option_is_a_usage_error(mrp, arguments, expected_message):
    assert expected_message in mrp("serve", "nonexistent-model", "--port", 0, *arguments, status=2).output


def test_allowed_hosts_depend_on_the_address():
    assert list_allowed_hosts("0.0.0.0", "0.0.0.0", []) == ["*"]
    assert "*" not in list_allowed_hosts("::1", "::1", [])
    allowed_hosts = list_allowed_hosts("0.0.0.0", "0.0.0.0", ["example.invalid"])
    assert "example.invalid" in allowed_hosts and "*" not in allowed_hosts
