"""Alignment of the nodes in a file of graphs to tokens."""

import logging
from collections.abc import Sequence
from typing import Any

from mrp_suite import config, formats
from mrp_suite.errors import Location, UsageError
from mrp_suite.formats.base import attach_location
from mrp_suite.formats.conversion import log_dropped_counts
from mrp_suite.formats.detection import get_format_from_suffix
from mrp_suite.formats.path_checks import check_data_paths
from mrp_suite.graph import Flavor, Graph, Token
from mrp_suite.graph.framework import find_framework
from mrp_suite.text.aligner import Aligner, build_overlay
from mrp_suite.text.companion import Companion
from mrp_suite.text.sentences import build_sentence
from mrp_suite.utils.files import get_display_name

logger = logging.getLogger(__name__)


def align_file(
    input_path: str,
    output_path: str,
    *,
    aligner_name: str | None = None,
    overlay_path: str | None = None,
    train_paths: Sequence[str] = (),
    as_overlay: bool = False,
    language: str | None = None,
    companion_paths: Sequence[str] = (),
    input_format: str | None = None,
    output_format: str | None = None,
) -> None:
    """Write the graphs in `input_path` with each node anchored to its tokens.

    Args:
        input_path: Graphs of an unanchored framework.
        output_path: A file, a directory or `-`.
        aligner_name: An aligner plugin; by default `given` if `overlay_path` is set, else `combined`.
        overlay_path: An MRP overlay whose alignments are kept and completed.
        train_paths: Additional graphs that the aligner learns from; they are not written.
        as_overlay: If true, write only the anchors, as an MRP overlay.
        language: The language of graphs that specify none.
        companion_paths: Files of tokens, lemmas and tags.
        input_format: Detected by default.
        output_format: Inferred from `output_path` by default.

    Raises:
        UsageError: If the graphs belong to an anchored framework, or the arguments conflict.
    """
    check_data_paths(output_path, input_path, overlay_path, *companion_paths, *train_paths)
    if as_overlay and (output_format or get_format_from_suffix(output_path)) != "mrp":
        raise UsageError("an overlay can only be written as MRP")
    aligner: Aligner = config.build("aligner", _build_aligner_section(aligner_name, overlay_path))
    companion = Companion.load(*companion_paths) if companion_paths else None
    read_options = formats.ReadOptions(language=language, alignments=aligner.reads_given_alignments)
    graphs, sentences = _read_tokenized_graphs(input_path, input_format, read_options, companion)
    log_dropped_counts(read_options.losses)
    anchored_graphs = [graph for graph in graphs if any(node.anchors for node in graph.nodes)]
    check_unanchored_frameworks(anchored_graphs, "align")
    if not aligner.reads_given_alignments:
        _warn_about_graphs(anchored_graphs, "have anchors, which are replaced (--aligner given keeps them)")
    input_count = len(graphs)
    for path in train_paths:
        train_graphs, train_sentences = _read_tokenized_graphs(path, None, read_options, companion)
        graphs += train_graphs
        sentences += train_sentences
    aligned_graphs = aligner.align(graphs, sentences)[:input_count]
    incomplete_graphs = [graph for graph in aligned_graphs if not all(node.anchors for node in graph.nodes)]
    _warn_about_graphs(incomplete_graphs, "have unaligned nodes")
    if as_overlay:  # training applies an overlay to graphs in the shared task's form
        aligned_graphs = [
            build_overlay(find_framework(graph.framework).apply_mrp_conventions(graph))
            for graph in aligned_graphs
        ]
    log_dropped_counts(formats.write(aligned_graphs, output_path, output_format))


def check_unanchored_frameworks(graphs: Sequence[Graph], operation: str) -> None:
    """Raise `UsageError` if `operation` would replace anchors that are part of a graph's annotation."""
    for framework in {graph.framework for graph in graphs}:
        if find_framework(framework).flavor in (Flavor.BILEXICAL, Flavor.ANCHORED):
            raise UsageError(f"the anchors of {framework} are part of its graphs; {operation} AMR or DRG")


def _build_aligner_section(aligner_name: str | None, overlay_path: str | None) -> dict[str, Any]:
    if overlay_path is None:
        return {"type": aligner_name or "combined"}
    if aligner_name not in (None, "given"):
        raise UsageError(f"--given needs the aligner 'given', not {aligner_name!r}")
    return {"type": "given", "overlay": overlay_path}


def _read_tokenized_graphs(
    path: str, input_format: str | None, read_options: formats.ReadOptions, companion: Companion | None
) -> tuple[list[Graph], list[list[Token]]]:
    graphs = list(formats.read(path, input_format, read_options))
    with attach_location(Location(get_display_name(path))):
        return graphs, [build_sentence(graph, graph.language, companion).tokens for graph in graphs]


def _warn_about_graphs(graphs: Sequence[Graph], description: str) -> None:
    if graphs:
        logger.warning("%d of the graphs, such as %s, %s.", len(graphs), graphs[0].id, description)
