"""Expensive libraries are imported only by the operations that need them."""

import subprocess
import sys

from support.tiny_models import get_sample_path

SCRIPT = """
import sys
import mrp_suite

graphs = list(mrp_suite.read(sys.argv[1]))
assert mrp_suite.evaluate(graphs, graphs).f1 == 1
assert "torch" not in sys.modules
"""


def test_reading_and_scoring_do_not_import_torch():
    process = subprocess.run([sys.executable, "-c", SCRIPT, get_sample_path("ucca", "dev")], check=False)
    assert process.returncode == 0
