"""A view of each sentence: its graph, or its gold and system graphs with their differences."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from mrp_suite import config
from mrp_suite.formats.base import DroppedCounts, has_auto_id
from mrp_suite.graph import Graph
from mrp_suite.scoring.evaluation import normalize_pairs
from mrp_suite.scoring.flavors import has_anchors
from mrp_suite.scoring.metric import Counts, sum_counts
from mrp_suite.scoring.mrp_metric import MrpMetric
from mrp_suite.scoring.options import ScoreOptions
from mrp_suite.scoring.pairing import PairingReport, pair_graphs
from mrp_suite.scoring.tuples import TUPLE_KINDS, normalize_edges
from mrp_suite.text.sentences import build_sentence
from mrp_suite.visualization.figure import ErrorType, Figure, GraphDiff, build_figure

logger = logging.getLogger(__name__)


class Panel(NamedTuple):
    """One graph of a view."""

    graph: Graph
    diff: GraphDiff | None = None
    side: Literal["", "gold", "system"] = ""
    #: A copy of `graph` with word alignments as anchors.
    aligned_graph: Graph | None = None


class SentenceView(NamedTuple):
    """One sentence's panel, or its gold and system panels with their score."""

    panels: list[Panel]
    #: The index of the graph in its file, which is the gold file if there is one.
    graph_index: int
    counts: Counts | None = None

    @property
    def graph(self) -> Graph:
        """The graph that supplies the id and the sentence."""
        return self.panels[0].graph

    def build_figures(self) -> Iterator[Figure]:
        """Yield the figure of each panel."""
        for graph, diff, side, aligned_graph in self.panels:
            score = f" · F1 {self.counts.f1:.3f}" if self.counts and side == "system" else ""
            yield build_figure(graph, diff, side + score, aligned_graph)


def build_views(graphs: Iterable[Graph | None]) -> list[SentenceView]:
    """Build a view of each graph, in order. None holds the index of a skipped graph."""
    return [SentenceView([Panel(graph)], index) for index, graph in enumerate(graphs) if graph]


def build_diff_views(
    gold: Sequence[Graph | None],
    system: Sequence[Graph | None],
    is_selected: Callable[[Graph], bool],
    pair_by: str | None = None,
    dropped_counts: DroppedCounts | None = None,
) -> list[SentenceView]:
    """Pair and score graphs as `evaluate` does with the MRP metric, and build a view of each pair.

    Args:
        gold: The gold graphs, with None at the index of each skipped graph.
        system: The system graphs, likewise.
        is_selected: Whether a gold graph gets a view.
        pair_by: As for `evaluate`.
        dropped_counts: Incremented for each item that the metric removes from the graphs.

    Returns:
        The views by ascending F1, and at equal F1 by descending error count.

    Raises:
        DataError: The graphs cannot be paired.
    """
    metric, report, views = MrpMetric(ScoreOptions(errors=True)), PairingReport(), []
    dropped_counts = Counter() if dropped_counts is None else dropped_counts
    gold_indices, gold_graphs, system_graphs = _remove_skipped_graphs(gold, system, pair_by)
    for pair in pair_graphs(gold_graphs, system_graphs, report, pair_by):
        if not is_selected(pair.gold):
            continue
        [normalized] = normalize_pairs(metric, "mrp", [pair], dropped_counts)
        score = metric.score(normalized.gold, normalized.system)
        errors = score.errors or {}
        mapping = dict(errors["correspondences"])
        inverse_mapping = {system_id: gold_id for gold_id, system_id in mapping.items()}
        gold_diff = _build_diff(normalized.gold, errors, "missing", mapping)
        system_diff = _build_diff(normalized.system, errors, "surplus", inverse_mapping)
        panels = [
            _build_panel(normalized.gold, pair.gold, gold_diff, "gold"),
            _build_panel(normalized.system, pair.system, system_diff, "system"),
        ]
        views.append(SentenceView(panels, gold_indices[pair.gold_index], sum_counts(score.counts.values())))
    if unpaired_keys := report.extra + report.repeated:
        logger.warning(
            "%d system graph(s) have no gold graph and are not drawn, such as %s",
            len(unpaired_keys),
            unpaired_keys[0],
        )
    return sorted(views, key=_get_sort_key)


def is_unaligned(graph: Graph) -> bool:
    """Return whether a graph has nodes and a sentence, but no anchors."""
    return bool(graph.input and graph.nodes) and not has_anchors(graph)


def align_panels(views: Sequence[SentenceView], aligner_name: str) -> None:
    """Set `aligned_graph` of each unaligned panel in place, with the named aligner. Scores do not change."""
    unaligned_panels = [
        (view.panels, index)
        for view in views
        for index, panel in enumerate(view.panels)
        if is_unaligned(panel.aligned_graph or panel.graph)
    ]
    graphs = [panels[index].graph for panels, index in unaligned_panels]
    sentences = [build_sentence(graph, graph.language).tokens for graph in graphs]
    aligned_graphs = config.build("aligner", aligner_name).align(graphs, sentences)
    for (panels, index), aligned_graph in zip(unaligned_panels, aligned_graphs, strict=True):
        panels[index] = panels[index]._replace(aligned_graph=aligned_graph)


def _remove_skipped_graphs(
    gold: Sequence[Graph | None], system: Sequence[Graph | None], pair_by: str | None
) -> tuple[list[int], list[Graph], list[Graph]]:
    """Return the indices of the remaining gold graphs, these graphs, and the remaining system graphs."""
    first_graphs = filter(None, (next(filter(None, graphs), None) for graphs in (gold, system)))
    skipped_indices = set()
    # Pairing in order also skips the counterpart of a skipped graph, or all later pairs would shift.
    if pair_by == "order" or (pair_by is None and any(map(has_auto_id, first_graphs))):
        skipped_indices = {
            index for index, pair in enumerate(zip(gold, system, strict=False)) if None in pair
        }
    gold_by_index, system_by_index = (
        {index: graph for index, graph in enumerate(graphs) if graph and index not in skipped_indices}
        for graphs in (gold, system)
    )
    return list(gold_by_index), list(gold_by_index.values()), list(system_by_index.values())


def _build_panel(
    normalized: Graph, original: Graph, diff: GraphDiff, side: Literal["gold", "system"]
) -> Panel:
    # Normalization removes word alignments, which still link the nodes to the sentence in the drawing.
    has_alignments = has_anchors(original) and not has_anchors(normalized)
    return Panel(
        normalized, diff, side, replace(original, input=normalized.input) if has_alignments else None
    )


def _get_sort_key(view: SentenceView) -> tuple[float, int, int]:
    counts = view.counts or Counts(0, 0, 0)
    error_count = counts.gold + counts.system - 2 * counts.matched
    return counts.f1, -error_count, view.graph_index


def _build_diff(
    graph: Graph, errors: Mapping[str, Any], error_type: ErrorType, node_mapping: dict[int, int]
) -> GraphDiff:
    """Convert one side of `PairScore.errors`, whose edges are normalized, to the elements of `graph`."""
    entries = {kind: errors.get(kind, {}).get(error_type, ()) for kind in TUPLE_KINDS}
    elements: set[tuple[object, ...]] = {("tops", node_id) for node_id in entries["tops"]}
    elements |= {(kind, node_id) for kind in ("labels", "anchors") for node_id, _ in entries[kind]}
    elements |= {("properties", *entry) for entry in entries["properties"]}
    for index, edge in enumerate(normalize_edges(graph)):
        edge_entry = [graph.nodes[edge.source].id, graph.nodes[edge.target].id, edge.label]
        if edge_entry in entries["edges"]:
            elements.add(("edges", index))
        for name, value in edge.attributes:
            if [*edge_entry, name, value] in entries["attributes"]:
                elements.add(("attributes", index, name))
    return GraphDiff(error_type, elements, node_mapping)
