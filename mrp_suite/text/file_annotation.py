"""Creation of a companion file: the tokens, lemmas and tags of raw text."""

import logging
from collections.abc import Iterable, Iterator

from mrp_suite import registry
from mrp_suite.errors import DataError, Location, UsageError
from mrp_suite.formats import ReadOptions, read, write
from mrp_suite.formats.conversion import log_dropped_counts
from mrp_suite.formats.path_checks import check_data_paths, check_not_overwriting_model
from mrp_suite.graph import Graph
from mrp_suite.text.companion import build_companion_graphs
from mrp_suite.utils.files import get_display_name

logger = logging.getLogger(__name__)


def annotate_file(
    input_path: str,
    output_path: str,
    *,
    input_format: str | None = None,
    output_format: str | None = None,
    language: str | None = None,
    tagger_name: str | None = None,
    model_path: str | None = None,
) -> None:
    """Write companion data for each distinct sentence in `input_path`.

    Args:
        input_path: Plain text with one sentence per line, or graphs, whose ids are kept.
        output_path: A file, a directory or `-`.
        input_format: Detected by default.
        output_format: Inferred from `output_path` by default.
        language: The language of sentences that specify none.
        tagger_name: A tagger plugin; without one, only tokens and lemmas are written.
        model_path: The tagger's model; required if and only if `tagger_name` is set.

    Raises:
        DataError: If the input has no sentence.
    """
    if bool(tagger_name) != bool(model_path):
        raise UsageError("--tagger and --model go together")
    check_not_overwriting_model(output_path, model_path)
    check_data_paths(output_path, input_path)
    tagger = registry.load("tagger", tagger_name)(model_path) if tagger_name else None
    graphs = _deduplicate_sentences(
        read(input_path, input_format, ReadOptions(language=language)), input_path
    )
    log_dropped_counts(write(build_companion_graphs(graphs, tagger), output_path, output_format))


def _deduplicate_sentences(graphs: Iterable[Graph], input_path: str) -> Iterator[Graph]:
    """Yield each sentence once, although a file may have its graphs in several frameworks."""
    seen_keys: set[tuple[str, str | None, str | None]] = set()
    for graph in graphs:
        if (key := (graph.id, graph.language, graph.input)) not in seen_keys:
            seen_keys.add(key)
            yield graph
    if not seen_keys:
        raise DataError("there is no sentence in it", Location(get_display_name(input_path)))
    if missing_count := sum(language is None for _, language, _ in seen_keys):
        logger.warning(
            "%d sentence(s) name no language (--language), so generic rules split them", missing_count
        )
