"""Conversion of a file between formats, with a report of what is dropped."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from mrp_suite.errors import DataError, Location
from mrp_suite.formats.base import ReadOptions, log_skipped
from mrp_suite.formats.io import read, read_texts, write
from mrp_suite.formats.path_checks import check_data_paths
from mrp_suite.graph import Graph
from mrp_suite.utils.files import get_display_name
lazy from mrp_suite.utils.languages import get_mrp_language_code

logger = logging.getLogger(__name__)


def log_dropped_counts(dropped_counts: Mapping[str, int]) -> None:
    """Log each nonzero count of items that reading or writing dropped."""
    for description, count in dropped_counts.items():
        if count:
            logger.info("Left out: %d %s", count, description)


def convert_file(
    input_path: str,
    output_path: str,
    *,
    input_format: str | None = None,
    output_format: str | None = None,
    text_path: str | None = None,
    language: str | None = None,
    framework: str | None = None,
    only_language: str | None = None,
    only_framework: str | None = None,
    alignments: bool = False,
    keep_all: bool = True,
    skip_invalid: bool = False,
) -> None:
    """Convert the graphs in `input_path`, and log what is dropped or missing.

    Args:
        input_path: A file, a directory or `-`.
        output_path: A file, a directory or `-`.
        input_format: Detected by default.
        output_format: Inferred from `output_path` by default.
        text_path: A file of sentences by id, for graphs that have no input text.
        language: The language of graphs that specify none.
        framework: The framework of graphs that specify none.
        only_language: If set, drop the graphs of other languages.
        only_framework: If set, drop the graphs of other frameworks.
        alignments: If true, read the format's alignments as anchors.
        keep_all: If false, reduce the graphs to the form of the MRP 2020 shared task.
        skip_invalid: If true, log and skip malformed graphs.

    Raises:
        DataError: If no graph is selected, or `text_path` has none of their ids. Nothing is written.
    """
    check_data_paths(output_path, input_path, text_path)
    read_options = ReadOptions(
        read_texts(text_path) if text_path else {},
        language,
        framework=framework,
        keep_all=keep_all,
        alignments=alignments,
        on_unreadable=log_skipped if skip_invalid else None,
    )
    counts: Counter[str] = Counter()

    def select_graphs(graphs: Iterable[Graph]) -> Iterator[Graph]:
        for graph in graphs:
            if _matches_language(graph, only_language) and only_framework in (None, graph.framework):
                counts.update(
                    graphs=1,
                    in_text_file=graph.id in read_options.texts,
                    with_input=graph.input is not None,
                    with_framework=bool(graph.framework or not graph.nodes),
                )
                yield graph
            else:
                read_options.losses["graphs of other languages or frameworks"] += 1
        # Raised before the writer commits, so that no output is created.
        if not counts["graphs"]:
            log_dropped_counts(read_options.losses)
            raise DataError("there is no graph to convert", Location(get_display_name(input_path)))
        if text_path and not counts["in_text_file"]:
            first_id = next(iter(read_options.texts))
            raise DataError(f"{text_path} has no id of the input: it has {first_id}, not {graph.id}")

    graphs = select_graphs(read(input_path, input_format, read_options))
    dropped_counts = write(graphs, output_path, output_format)
    logger.info("Converted %d graph(s)", counts["graphs"])
    log_dropped_counts(read_options.losses + dropped_counts)
    if text_path and (missing_count := counts["graphs"] - counts["in_text_file"]):
        logger.warning("%d graph(s) have no sentence in %s", missing_count, text_path)
    elif missing_count := counts["graphs"] - counts["with_input"]:
        logger.warning("%d graph(s) have no sentence; --text gives them one", missing_count)
    if missing_count := counts["graphs"] - counts["with_framework"]:
        logger.warning("%d graph(s) have no framework; --framework names it", missing_count)


def _matches_language(graph: Graph, language: str | None) -> bool:
    if language is None or language == graph.language:
        return True
    if graph.language is None:
        return False
    return get_mrp_language_code(graph.language) == get_mrp_language_code(language)
