"""Cleanup after termination signals."""

import os
import signal
import subprocess
import sys
import time

import pytest

from support.tiny_models import get_sample_path

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

MRP_COMMAND = [sys.executable, "-m", "mrp_suite"]
TIMEOUT_SECONDS = 120
BLOCKING_METRIC_SOURCE = """
import os, signal
from mrp_suite import registry

@registry.register("metric", "blocking")
class BlockingMetric(registry.load("metric", "mrp")):
    def score(self, gold, system):
        open(f"{os.getpid()}.pid", "w").close()
        signal.pause()
"""


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGHUP"])
def test_terminated_conversion_leaves_no_temporary_file(tmp_path, signal_name):
    output_path = tmp_path / "out.mrp"
    output_path.write_text("previous output")
    arguments = [*MRP_COMMAND, "convert", "-", output_path, "--from", "mrp"]
    signal_number = getattr(signal, signal_name)
    with subprocess.Popen(
        arguments, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal_number, signal.SIG_DFL)
    ) as process:
        process.stdin.write(get_sample_path("ucca").read_bytes() * 10)
        process.stdin.flush()
        wait_until(lambda: list(tmp_path.glob(".*.tmp")))
        process.send_signal(signal_number)
        assert process.wait(TIMEOUT_SECONDS) == 128 + signal_number
    assert list(tmp_path.iterdir()) == [output_path]
    assert output_path.read_text() == "previous output"


def test_terminated_evaluation_leaves_no_worker(tmp_path):
    (tmp_path / "blocking.py").write_text(BLOCKING_METRIC_SOURCE)
    arguments = [*MRP_COMMAND, "evaluate", get_sample_path("ucca"), get_sample_path("ucca"), "--workers", "2"]
    arguments += ["--include-package", "blocking", "--metric", "blocking"]
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        wait_until(lambda: list(tmp_path.glob("*.pid")) or process.poll() is not None)
        process.terminate()
        # Workers inherit the pipe, so it closes only once all of them have exited.
        assert process.communicate(timeout=TIMEOUT_SECONDS)[1] == b""
    assert process.returncode == 128 + signal.SIGTERM
