"""Projection of a file of graphs onto translations of their sentences."""

import logging
from collections.abc import Sequence

from mrp_suite import config, formats
from mrp_suite.config.loading import apply_overrides
from mrp_suite.crosslingual import parallel
from mrp_suite.errors import UsageError
from mrp_suite.formats.conversion import log_dropped_counts
from mrp_suite.formats.path_checks import check_data_paths
from mrp_suite.graph import Graph
from mrp_suite.text.file_alignment import check_unanchored_frameworks
from mrp_suite.text.projector import Projector
from mrp_suite.utils.files import STANDARD_STREAM
from mrp_suite.utils.languages import normalize_language_code

logger = logging.getLogger(__name__)


def project_file(
    input_path: str,
    output_path: str,
    *,
    language: str,
    projector_name: str,
    translations_path: str | None = None,
    translator_name: str | None = None,
    word_aligner_name: str | None = None,
    slot_paths: tuple[str, str] | None = None,
    overrides: Sequence[str] = (),
    valid_only: bool = False,
    input_format: str | None = None,
    output_format: str | None = None,
) -> None:
    """Write each graph in `input_path` with a translation as its input, aligned to the translation's tokens.

    Args:
        input_path: Graphs of an unanchored framework.
        output_path: A file, a directory or `-`.
        language: The language of the translations.
        projector_name: A projector plugin.
        translations_path: A file of `ID<tab>TEXT` lines; required unless `translator_name` is set.
        translator_name: A Hugging Face model that translates the sentences.
        word_aligner_name: A word aligner plugin; by default the projector's.
        slot_paths: The source and the target file of annotated slots, by which names are replaced.
        overrides: JSON objects that override the projector's settings.
        valid_only: If true, drop graphs that were repaired or that violate a constraint.
        input_format: Detected by default.
        output_format: Inferred from `output_path` by default.

    Raises:
        UsageError: If the graphs belong to an anchored framework, or the arguments conflict.
    """
    if (translations_path is None) == (translator_name is None):
        raise UsageError("give either a file of translations or --translator")
    if translations_path == STANDARD_STREAM:
        raise UsageError("the translations have to be a file")
    check_data_paths(output_path, input_path, translations_path, *slot_paths or ())
    language = normalize_language_code(language) or ""
    settings = {"word_aligner": word_aligner_name, "slots": slot_paths}
    section = {"type": projector_name, **{key: value for key, value in settings.items() if value}}
    projector: Projector = config.build("projector", apply_overrides(section, *overrides))
    read_options = formats.ReadOptions(
        language=parallel.DEFAULT_SOURCE_LANGUAGE, alignments=projector.reads_given_alignments
    )
    graphs = list(formats.read(input_path, input_format, read_options))
    log_dropped_counts(read_options.losses)
    check_unanchored_frameworks(graphs, "project")
    if valid_only:
        graphs = parallel.filter_valid_graphs(graphs)
    if translator_name:
        translations = _translate_sentences(graphs, translator_name, language)
    else:
        translations = parallel.read_translations(translations_path) if translations_path else {}
    projection = projector.project(parallel.pair_with_translations(graphs, translations, language))
    log_dropped_counts(formats.write(projection.graphs, output_path, output_format))
    coverage = ", ".join(f"{stage} {fraction:.1%}" for stage, fraction in projection.coverage.items())
    logger.info("Projected %d graphs. Nodes by stage: %s.", len(projection.graphs), coverage)


def _translate_sentences(graphs: list[Graph], translator_name: str, target_language: str) -> dict[str, str]:
    """Return the translation of each graph's sentence by id, translating each source language in turn."""
    texts = parallel.index_sentences(graphs)
    translations: dict[str, str] = {}
    for source_language in dict.fromkeys(graph.language for graph in graphs):
        source_texts = {graph.id: texts[graph.id] for graph in graphs if graph.language == source_language}
        translations |= parallel.translate_texts(
            translator_name,
            source_texts,
            source_language or parallel.DEFAULT_SOURCE_LANGUAGE,
            target_language,
        )
    return translations
