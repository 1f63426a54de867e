from pathlib import Path

from mrp_suite import read
from mrp_suite.testing import check_framework, check_parser

DATA = Path(__file__).parents[1] / "data" / "train.mrp"


def test_framework():
    check_framework("triples", read(DATA))


def test_parser():
    check_parser({"type": "head-selector", "hidden_size": 8}, "triples", read(DATA))
