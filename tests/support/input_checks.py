"""Running the input checks as prediction does."""

from mrp_suite import Graph
from mrp_suite.text.input_checks import LanguageCheck, check_for_prose
from mrp_suite.text.sentences import build_sentence


def run_checks(lines, language):
    """Run the prose check and the language check, which report by logging."""
    language_check = LanguageCheck()
    assert list(check_for_prose(lines, str, language, "--split-sentences")) == lines
    for line in lines:
        language_check.add_sentence(build_sentence(Graph("1", input=line), language))
    language_check.flush()
