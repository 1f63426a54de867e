from functools import partial

import pytest

from support import scoring


@pytest.fixture
def write_files(tmp_path):
    return partial(scoring.write_files, tmp_path)


@pytest.fixture
def run_evaluate(mrp, tmp_path):
    return partial(scoring.run_evaluate, mrp, tmp_path)
