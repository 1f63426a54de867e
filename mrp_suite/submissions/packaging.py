"""Validation of system outputs against a shared task's input, and their packaging as one archive."""

import logging
from collections.abc import Callable, Sequence

from mrp_suite.errors import DataError, UsageError
from mrp_suite.formats.conversion import log_dropped_counts
from mrp_suite.formats.path_checks import check_data_paths
from mrp_suite.formats.submission import SUBMISSION_SUFFIX, write_submission
from mrp_suite.submissions import report
from mrp_suite.submissions.inputs import read_task_inputs
from mrp_suite.submissions.merge import OutputMerger
lazy from mrp_suite.storage.archive import load_model

_MAX_LOGGED_MESSAGES = 20

logger = logging.getLogger(__name__)


def package_submission(
    input_path: str,
    system_paths: Sequence[str],
    output_path: str,
    print_line: Callable[[str], None],
    *,
    allow_missing: bool = False,
    model_paths: Sequence[str] = (),
    frameworks: Sequence[str] = (),
    language: str | None = None,
) -> None:
    """Merge and validate system outputs, and write them with a README to a zip archive.

    Args:
        input_path: The shared task's input.
        system_paths: The system outputs.
        output_path: The archive to write.
        print_line: Called with each row of the coverage table.
        allow_missing: If true, a requested graph may be missing or empty.
        model_paths: The models that the README describes.
        frameworks: The targets of inputs that specify none.
        language: The language of inputs that specify none.

    Raises:
        DataError: If a graph is invalid, duplicated, missing, or inconsistent with its input. Nothing is
            written.
    """
    if not output_path.endswith(SUBMISSION_SUFFIX):
        raise UsageError(
            f"the output's name has to end in {SUBMISSION_SUFFIX}, by which scorers recognize an archive; "
            f"got {output_path}"
        )
    check_data_paths(output_path, input_path, *system_paths)
    merger = OutputMerger(read_task_inputs(input_path, language, frameworks))
    for path in system_paths:
        merger.add_output(path)
    if merger.errors:
        _log_messages("error", merger.errors)
        raise DataError(f"the outputs have {len(merger.errors)} error(s), so no archive was written")
    _log_messages("warning", merger.warnings)
    log_dropped_counts(merger.dropped_counts)
    for row in report.build_coverage_table(merger):
        print_line("{:<10} {:<8} {:>7} {:>7} {:>7}".format(*row))
    graphs = merger.get_graphs()
    if not graphs:
        raise DataError("there is no graph to submit")
    if not allow_missing and (missing_keys := merger.get_missing_keys()):
        examples = ", ".join(f"{key.id} ({key.framework}, {key.language})" for key in missing_keys[:3])
        raise DataError(
            f"{len(missing_keys)} graph(s) are missing or empty, such as {examples}; --partial allows gaps"
        )
    if not model_paths:
        logger.warning("The archive's README names no model; --model adds one.")
    model_rows = [row for path in model_paths for row in report.build_model_rows(path, load_model(path))]
    write_submission(graphs, report.format_readme(merger, model_rows), output_path)
    logger.info("Wrote %d graph(s) to %s", len(graphs), output_path)


def _log_messages(severity: str, messages: Sequence[object]) -> None:
    for message in messages[:_MAX_LOGGED_MESSAGES]:
        logger.info("%s: %s", severity, message)
    if len(messages) > _MAX_LOGGED_MESSAGES:
        logger.info("... and %d more %s(s)", len(messages) - _MAX_LOGGED_MESSAGES, severity)
