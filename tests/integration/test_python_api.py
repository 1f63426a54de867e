"""The Python API: its documented examples, and the side effects of imports."""

import doctest
import re
import shutil
import subprocess
import sys

import pytest

from support.documentation import ROOT
from support.tiny_models import get_sample_path, write_config

IMPORT_SCRIPT = """
import gc, locale, logging, multiprocessing, os, random, signal, sys, warnings

# NumPy adds warning filters on import, which is not the package's side effect.
import numpy

def get_global_state():
    return {
        "environment": dict(os.environ),
        "working directory": os.getcwd(),
        "path": sys.path[:],
        "limits": (sys.getrecursionlimit(), sys.getswitchinterval()),
        "hooks": (sys.excepthook, sys.displayhook, sys.stdout, sys.stderr, sys.stdout.encoding),
        "garbage collection": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "locale": locale.setlocale(locale.LC_ALL),
        "logging": (logging.root.level, logging.root.handlers[:], logging.root.manager.disable),
        "logger": (logging.getLogger("mrp_suite").level, logging.getLogger("mrp_suite").handlers[:]),
        "warnings": warnings.filters[:],
        "signals": [signal.getsignal(signal_number) for signal_number in signal.valid_signals()],
        "start method": multiprocessing.get_start_method(allow_none=True),
        "random": (random.getstate(), numpy.random.get_state()[1].tolist()),
        "numpy": (numpy.geterr(), numpy.get_printoptions(), "int" in vars(numpy)),
    }

state_before = get_global_state()
from mrp_suite import *
assert callable(load) and callable(evaluate)
state_after = get_global_state()
print([name for name in state_before if state_before[name] != state_after[name]])
print([name for name in ("torch", "transformers", "numba", "spacy") if name in sys.modules])
"""
HELP_SCRIPT = """
import sys
from click.testing import CliRunner
from mrp_suite.cli import COMMANDS, main

assert CliRunner().invoke(main, ["--help"]).exit_code == 0
print([name for name in ("mrp_suite.api", "mrp_suite.graph", "mrp_suite.registry") if name in sys.modules])
assert all(CliRunner().invoke(main, [name, "--help"]).exit_code == 0 for name in COMMANDS)
print([name for name in ("torch", "transformers", "numba", "spacy") if name in sys.modules])
"""
PREDICT_SCRIPT = """
import sys
from mrp_suite.cli import main

main(["predict", sys.argv[1], "--text", "Owls hoot.", "-o", sys.argv[2]], standalone_mode=False)
print([name for name in sys.modules if name.startswith("mrp_suite.training")])
"""


def run_script(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    return process.stdout, process.stderr


def test_import_loads_no_torch_and_changes_no_global_state():
    assert run_script(IMPORT_SCRIPT) == ("[]\n[]\n", "")


def test_help_loads_no_torch():
    assert run_script(HELP_SCRIPT) == ("[]\n[]\n", "")


def test_prediction_does_not_import_training(quick_model, tmp_path):
    assert run_script(PREDICT_SCRIPT, quick_model, tmp_path / "out.mrp") == ("[]\n", "Made 2 graph(s).\n")


@pytest.mark.parametrize("page_name", ["python.md", "interop.md"])
def test_documented_examples_pass(page_name, mrp, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(get_sample_path("ucca", "dev"), "gold.mrp")
    config_path = write_config(tmp_path / "config.json", tiny_encoder, epochs=1)
    mrp("train", config_path, "-s", "runs/ucca", "--train", "gold.mrp")
    page = ROOT / "docs" / page_name
    # A code fence would count as expected output.
    text = re.sub(r"(?m)^```.*$", "", page.read_text("utf-8"))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted) == (0, text.count(">>> "))
