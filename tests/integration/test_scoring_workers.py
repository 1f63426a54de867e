"""Scoring in separate processes: what they import, and how they exit."""

import signal
import subprocess
import sys

import pytest

# The gold stream blocks once the workers exist.
BLOCKING_SCRIPT = """
import multiprocessing, sys
from mrp_suite import Graph, evaluate

def generate_graphs():
    yield from (Graph(str(index)) for index in range(1000))
    print(len(multiprocessing.active_children()), flush=True)
    sys.stdin.read()

evaluate(generate_graphs(), [Graph(str(index)) for index in range(1000)], "edm", workers=2)
"""


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL, signal.SIGINT])
def test_workers_exit_with_their_parent(signal_number):
    # A test run in the background inherits an ignored SIGINT.
    code = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler){BLOCKING_SCRIPT}"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as process:
        assert int(process.stdout.readline()) >= 1
        process.send_signal(signal_number)
        # The workers inherit the pipes, so these reach EOF only when every worker has exited.
        process.communicate(timeout=120)
    assert process.returncode == -signal_number


def test_nanobind_extension_reports_no_leak_at_exit():
    pytest.importorskip("triton")
    code = "from mrp_suite.scoring.workers import raise_gc_threshold; raise_gc_threshold(); import triton"
    assert not subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stderr


def test_metric_options_and_anchored_metric_import_no_numerical_library():
    code = (
        "import sys, mrp_suite as m; g = [m.Graph('1')]; m.evaluate(g, g, 'edm');"
        "from mrp_suite.scoring.options import collect_metric_options; collect_metric_options();"
        "assert not {'numba', 'numpy', 'scipy', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
