"""Validation of a whole file: its syntax, the uniqueness of its ids, and each graph's constraints."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache

from mrp_suite import registry
from mrp_suite.errors import DataError, Location
from mrp_suite.formats.base import ReadOptions
from mrp_suite.formats.detection import find_input_files
from mrp_suite.formats.io import read_with_locations
from mrp_suite.formats.mrp import MrpFormat, is_valid_mtool_time
from mrp_suite.graph import Graph
from mrp_suite.graph.framework import Framework, find_framework
from mrp_suite.graph.lexicon import Lexicon
from mrp_suite.graph.validation import Violation, validate_graph
from mrp_suite.utils.duplicates import DuplicateIndex
from mrp_suite.utils.files import get_display_name

logger = logging.getLogger(__name__)


def validate_file(
    path: str,
    print_line: Callable[[str], None],
    *,
    input_format: str | None = None,
    framework: str | None = None,
    strict: bool = False,
    lexicons: Sequence[Lexicon] = (),
) -> bool:
    """Report every violation in a file with its location, and log a summary.

    Args:
        path: A file, a directory or `-`.
        print_line: Called with each error or warning as soon as it is detected.
        input_format: Detected by default.
        framework: The framework of graphs that specify none.
        strict: If true, a warning makes the file invalid too.
        lexicons: Each is used to check the labels and roles in the graphs of its framework.

    Returns:
        Whether the file is valid.

    Raises:
        DataError: If the file has no graph.
    """
    format_class = registry.load("format", find_input_files(path, input_format)[0])
    validator = _FileValidator(print_line, requires_time=issubclass(format_class, MrpFormat))
    for lexicon in lexicons:
        validator.get_framework(lexicon.framework).set_lexicon(lexicon)
    read_options = ReadOptions(
        framework=framework,
        on_unreadable=validator.report_read_error,
        on_recovered=validator.report_read_error,
    )
    try:
        with closing(validator.id_index):
            for graph, location in read_with_locations(path, input_format, read_options):
                validator.check_graph(graph, location)
    except DataError as error:
        validator.report_read_error(error)
        logger.info("The rest of the file could not be checked.")
    counts = validator.counts
    if not counts:
        raise DataError("there is no graph to check", Location(get_display_name(path)))
    for lexicon in lexicons:
        if lexicon.framework not in validator.framework_names:
            logger.warning("The lexicon for %s was not used: no graph has that framework.", lexicon.framework)
    logger.info(
        "%d graph(s), %d error(s), %d warning(s)", counts["graph"], counts["error"], counts["warning"]
    )
    return not (counts["error"] or (strict and counts["warning"]))


class _FileValidator:
    """Prints and counts the violations of a stream of graphs."""

    def __init__(self, print_line: Callable[[str], None], requires_time: bool) -> None:
        self.counts: Counter[str] = Counter()
        self.framework_names: set[str | None] = set()
        self.id_index = DuplicateIndex()
        self.get_framework: Callable[[str | None], Framework] = cache(find_framework)
        self._print_line = print_line
        self._requires_time = requires_time

    def check_graph(self, graph: Graph, location: Location) -> None:
        self.counts["graph"] += 1
        self.framework_names.add(graph.framework)
        for violation in self._find_violations(graph, location):
            severity = "warning" if violation.is_warning else "error"
            self._report_violation(location, severity, f"graph {graph.id}: {violation.message}")

    def report_read_error(self, error: DataError) -> None:
        self._report_violation(error.location, "error", error.cause)

    def _find_violations(self, graph: Graph, location: Location) -> Iterator[Violation]:
        if first_location := self.id_index.find_or_add((graph.id, graph.framework, graph.language), location):
            yield Violation(f"the id is used already, at {first_location}")
        if self._requires_time and graph.nodes and not is_valid_mtool_time(graph.time):
            reason = "is not like 2020-06-01" if graph.time else "is missing"
            yield Violation(f"the time {reason}, so mtool would skip the graph", is_warning=True)
        yield from validate_graph(graph, self.get_framework(graph.framework))

    def _report_violation(self, location: Location | None, severity: str, message: str) -> None:
        self.counts[severity] += 1
        self._print_line(f"{location}: {severity}: {message}" if location else f"{severity}: {message}")
