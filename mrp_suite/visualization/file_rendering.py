"""Rendering of a file of graphs as DOT, SVG, PDF, TikZ or HTML."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mrp_suite.errors import DataError, Location, UsageError
from mrp_suite.formats import ReadOptions, read
from mrp_suite.formats.base import log_skipped
from mrp_suite.formats.conversion import log_dropped_counts
from mrp_suite.formats.path_checks import check_data_paths
from mrp_suite.graph import Graph
from mrp_suite.utils.files import STANDARD_STREAM, get_display_name, write_bytes
from mrp_suite.visualization.diff import (
    SentenceView,
    align_panels,
    build_diff_views,
    build_views,
    is_unaligned,
)
from mrp_suite.visualization.dot import render_dot
from mrp_suite.visualization.html import render_html
from mrp_suite.visualization.svg import render_svg
from mrp_suite.visualization.tikz import render_tikz
lazy from mrp_suite.visualization.pdf import render_pdf

_SUFFIX_TO_FORMAT = {
    ".dot": "dot",
    ".gv": "dot",
    ".svg": "svg",
    ".pdf": "pdf",
    ".tex": "tikz",
    ".tikz": "tikz",
    ".html": "html",
    ".htm": "html",
}

logger = logging.getLogger(__name__)


def render_file(
    input_path: str,
    output_path: str,
    *,
    gold_path: str | None = None,
    pair_by: str | None = None,
    graph_ids: Sequence[str] = (),
    limit: int | None = None,
    aligner_name: str | None = None,
    language: str | None = None,
    input_format: str | None = None,
    output_format: str | None = None,
    captions: bool = True,
    skip_invalid: bool = False,
) -> None:
    """Draw the graphs in `input_path`, optionally with their differences from gold.

    Args:
        input_path: A file, a directory or `-`.
        output_path: A file or `-`.
        gold_path: If set, highlight missing and surplus items, and sort the lowest scores first.
        pair_by: How gold and system graphs are paired; see `evaluate`.
        graph_ids: If not empty, draw only these graphs.
        limit: The maximum number of graphs to draw.
        aligner_name: An aligner plugin that anchors unanchored nodes.
        language: The language of graphs that specify none.
        input_format: The format of both inputs; detected by default.
        output_format: `dot`, `svg`, `pdf`, `tikz` or `html`; by default inferred from `output_path`, and
            `dot` for `-`.
        captions: If false, omit the title and the sentence above each graph. The HTML page ignores it.
        skip_invalid: If true, log and skip malformed graphs.

    Raises:
        DataError: If there is no graph, or none with one of `graph_ids`.
    """
    if pair_by and not gold_path:
        raise UsageError("--pair-by needs --gold")
    output_format = output_format or _infer_output_format(output_path)
    check_data_paths(output_path, input_path, gold_path)

    def is_selected(graph: Graph) -> bool:
        return not graph_ids or graph.id in graph_ids

    read_options = ReadOptions(language=language)
    graphs = _read_graphs(input_path, input_format, read_options, skip_invalid)
    if gold_path:
        gold_graphs = _read_graphs(gold_path, input_format, read_options, skip_invalid)
        all_views = build_diff_views(gold_graphs, graphs, is_selected, pair_by, read_options.losses)
    else:
        all_views = [view for view in build_views(graphs) if is_selected(view.graph)]
    _check_selection(all_views, graph_ids, gold_path or input_path)
    log_dropped_counts(read_options.losses)
    views = all_views[:limit]
    if aligner_name:
        align_panels(views, aligner_name)
    elif output_format == "html" and any(
        is_unaligned(view.panels[0].aligned_graph or view.graph) for view in views
    ):
        logger.info("Some graphs have no anchors; with --aligner rules, their nodes highlight words too.")
    title = " against ".join(Path(get_display_name(path)).name for path in (input_path, gold_path) if path)
    content = _render_views(views, output_format, title, captions)
    with write_bytes(output_path) as stream:
        stream.write(content)
    logger.info("Drew %d of %d graph(s)", len(views), len(all_views))


def _read_graphs(
    path: str, input_format: str | None, read_options: ReadOptions, skip_invalid: bool
) -> list[Graph | None]:
    """Read a file, with None at the index of each skipped graph."""
    graphs: list[Graph | None] = []

    def skip_graph(error: DataError) -> None:
        log_skipped(error)
        graphs.append(None)

    read_options = replace(read_options, on_unreadable=skip_graph if skip_invalid else None)
    for graph in read(path, input_format, read_options):
        graphs.append(graph)
    return graphs


def _infer_output_format(output_path: str) -> str:
    suffix = Path(output_path.lower().removesuffix(".gz")).suffix
    if output_path != STANDARD_STREAM and suffix not in _SUFFIX_TO_FORMAT:
        raise UsageError(
            f"cannot infer the output format from the name {output_path}; "
            "end it in .html, .svg, .pdf, .tex or .dot, or use --to"
        )
    return _SUFFIX_TO_FORMAT.get(suffix, "dot")


def _check_selection(views: Sequence[SentenceView], graph_ids: Sequence[str], path: str) -> None:
    location = Location(get_display_name(path))
    if missing_ids := sorted(set(graph_ids) - {view.graph.id for view in views}):
        raise DataError(f"no graph has the id {', '.join(missing_ids)}", location)
    if not views:
        raise DataError("there is no graph to draw", location)


def _render_views(views: Sequence[SentenceView], output_format: str, title: str, captions: bool) -> bytes:
    figures = (
        figure if captions else figure._replace(title="", sentence="")
        for view in views
        for figure in view.build_figures()
    )
    match output_format:
        case "html":
            return render_html(views, title).encode()
        case "svg":
            return f"{render_svg(figures)}\n".encode()
        case "pdf":
            return render_pdf(figures)
        case "tikz":
            return render_tikz(figures).encode()
        case _:
            return "".join(map(render_dot, figures)).encode()
