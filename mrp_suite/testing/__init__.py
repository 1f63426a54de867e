"""Contract checks for the tests of plugins. The built-in plugins pass them; each raises `AssertionError`."""

from mrp_suite.testing.aligners import check_aligner, check_projector, check_word_aligner
from mrp_suite.testing.formats import check_reader, check_writer
from mrp_suite.testing.frameworks import check_framework
from mrp_suite.testing.metrics import check_metric
from mrp_suite.testing.neural import check_encoder, check_parser

__all__ = [
    "check_aligner",
    "check_encoder",
    "check_framework",
    "check_metric",
    "check_parser",
    "check_projector",
    "check_reader",
    "check_word_aligner",
    "check_writer",
]
