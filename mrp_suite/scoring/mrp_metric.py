"""The metric of the MRP shared tasks, and the restrictions that frameworks place on its node mapping."""

from collections.abc import Sequence

lazy import numpy as np

from mrp_suite.graph import Flavor, Graph
from mrp_suite.scoring.flavors import get_framework
from mrp_suite.scoring.hierarchy import Hierarchy
from mrp_suite.scoring.mapped import score_mapped
from mrp_suite.scoring.metric import Metric, PairScore
from mrp_suite.scoring.tuples import TUPLE_KINDS, NormalizedEdge, extract_tuples, normalize_edges
lazy from mrp_suite.scoring.matcher import Restriction, check_node_counts  # imports Numba
lazy from mrp_suite.scoring.matcher.jit import BoolArray, IntArray


class MrpMetric(Metric):
    """F1 over tops, labels, properties, anchors, edges and attributes, under the best node mapping."""

    headline = TUPLE_KINDS

    def score(self, gold: Graph, system: Graph) -> PairScore:
        """Count the matching tuples of each kind under the best mapping that the framework allows."""
        gold_edges, system_edges = normalize_edges(gold), normalize_edges(system)
        tuples = extract_tuples(gold, gold_edges), extract_tuples(system, system_edges)
        restriction = _build_restriction(gold, system, gold_edges, system_edges)
        return score_mapped((gold, system), tuples, TUPLE_KINDS, self.options, restriction)


def _build_restriction(
    gold: Graph, system: Graph, gold_edges: Sequence[NormalizedEdge], system_edges: Sequence[NormalizedEdge]
) -> Restriction | None:
    """Build the restriction of the gold flavor or framework, or of the system framework if gold has none."""
    framework = get_framework(gold.framework or system.framework)
    kind = "order" if Flavor.BILEXICAL in (gold.flavor, framework.flavor) else framework.mapping_restriction
    if kind is None or not gold.nodes or not system.nodes:
        return None
    gold_count, system_count = len(gold.nodes), len(system.nodes)
    check_node_counts((gold_count, system_count))  # before any matrix of that size is allocated
    if kind == "order":
        return Restriction(
            np.ones((gold_count, system_count), np.bool_),
            ~np.tri(gold_count, dtype=np.bool_),
            ~np.tri(system_count, dtype=np.bool_),
        )
    return _build_dominance_restriction(gold, system, gold_edges, system_edges)


def _build_dominance_restriction(
    gold: Graph, system: Graph, gold_edges: Sequence[NormalizedEdge], system_edges: Sequence[NormalizedEdge]
) -> Restriction:
    """Map leaves only to leaves, and keep each node dominating the descendants that mtool pairs before it."""
    gold_hierarchy, system_hierarchy = Hierarchy(gold, gold_edges), Hierarchy(system, system_edges)
    system_yields = system_hierarchy.compute_yields()
    overlap_sizes = [
        (gold_yield & system_yield).bit_count()
        for gold_yield in gold_hierarchy.compute_yields()
        for system_yield in system_yields
    ]
    yield_overlaps = np.fromiter(overlap_sizes, np.int32, len(overlap_sizes)).reshape(len(gold.nodes), -1)
    edge_overlaps = _count_edge_overlaps(gold_edges, system_edges, yield_overlaps.shape)
    ranks = _rank_gold_nodes(_build_top_mask(gold), _build_top_mask(system), yield_overlaps, edge_overlaps)
    gold_dominance = _unpack_bitmasks(gold_hierarchy.compute_descendants())
    system_dominance = _unpack_bitmasks(system_hierarchy.compute_descendants())
    allowed_pairs = np.equal.outer(gold_dominance.any(axis=1), system_dominance.any(axis=1))
    return Restriction(allowed_pairs, gold_dominance & (ranks[:, None] > ranks), system_dominance)


def _rank_gold_nodes(
    gold_tops: BoolArray, system_tops: BoolArray, yield_overlaps: IntArray, edge_overlaps: IntArray
) -> IntArray:
    """Return the rank of each gold node in mtool's greedy initial mapping.

    Args:
        gold_tops: Shape (gold_count,).
        system_tops: Shape (system_count,).
        yield_overlaps: Shape (gold_count, system_count); the characters that two nodes' yields share.
        edge_overlaps: Shape (gold_count, system_count); see `_count_edge_overlaps`.
    """
    gold_count, system_count = yield_overlaps.shape
    # The least significant sort key comes first. The last column stands for an unmapped node.
    sort_keys = np.zeros((3, gold_count, system_count + 1), np.int32)
    sort_keys[0, :, :system_count], sort_keys[1, :, :system_count] = edge_overlaps, yield_overlaps
    sort_keys[2, :, :system_count] = np.where(gold_tops[:, None] == system_tops, 1, -1)
    sort_keys[2, gold_tops, system_count] = -1
    rows, columns = np.divmod(np.lexsort(-sort_keys.reshape(3, -1)), system_count + 1)
    ranks: dict[int, int] = {}
    used_columns = set()
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        if row not in ranks and column not in used_columns:
            ranks[row] = len(ranks)
            if len(ranks) == gold_count:
                break
            if column < system_count:
                used_columns.add(column)
    return np.array([ranks[row] for row in range(gold_count)], np.int32)


def _count_edge_overlaps(
    gold_edges: Sequence[NormalizedEdge], system_edges: Sequence[NormalizedEdge], shape: tuple[int, ...]
) -> IntArray:
    """Count, for each node pair, the pairs of equally labeled edges that both leave or both enter it."""
    endpoints_by_label: dict[str | None, list[tuple[int, int]]] = {}
    for source, target, label in {edge[:3] for edge in system_edges}:
        endpoints_by_label.setdefault(label, []).append((source, target))
    gold_count, system_count = shape
    flat_indices: list[int] = []
    for source, target, label in {edge[:3] for edge in gold_edges}:
        for system_source, system_target in endpoints_by_label.get(label, ()):
            flat_indices += source * system_count + system_source, target * system_count + system_target
    counts = np.bincount(
        np.fromiter(flat_indices, np.intp, len(flat_indices)), minlength=gold_count * system_count
    )
    return counts.astype(np.int32).reshape(gold_count, system_count)


def _build_top_mask(graph: Graph) -> BoolArray:
    return np.array([node.id in graph.tops for node in graph.nodes])


def _unpack_bitmasks(masks: Sequence[int]) -> BoolArray:
    """Return the square matrix whose element [i, k] is bit k of `masks[i]`."""
    size = len(masks)
    packed = np.frombuffer(b"".join([mask.to_bytes(size // 8 + 1, "little") for mask in masks]), np.uint8)
    return np.unpackbits(packed.reshape(size, -1), axis=1, count=size, bitorder="little").astype(np.bool_)
