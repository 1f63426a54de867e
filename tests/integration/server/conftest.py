"""A model and a server that the tests of one module share."""

import pytest

import mrp_suite
from support.servers import MODEL_PATH, run_server


@pytest.fixture(scope="session")
def predictor():
    return mrp_suite.load(MODEL_PATH, "cpu")


@pytest.fixture(scope="module")
def client(predictor):
    with run_server(predictor) as client:
        yield client
