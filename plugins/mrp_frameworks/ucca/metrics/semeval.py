"""UCCA's F1 as SemEval-2019 Task 1 and the UCCA toolkit define it."""

from collections import defaultdict
from typing import Any, NamedTuple

from mrp_frameworks.ucca.metrics.normalization import normalize_passages
from mrp_frameworks.ucca.metrics.passage import Passage, build_passages
from mrp_frameworks.ucca.terminals import PUNCTUATION
from mrp_suite.formats import DroppedCounts
from mrp_suite.graph import Graph
from mrp_suite.graph.framework import Framework
from mrp_suite.scoring.metric import ALL, Counts, Metric, PairScore, build_error_entry, sum_counts
from mrp_suite.scoring.tuples import list_mask_offsets

CATEGORIES = "ACDEFGHLNPQRST"

#: By yield, as a character mask: the categories of all edges whose child has that yield.
type _Items = dict[int, set[str]]

_LINKAGE_CATEGORIES = frozenset({"LA", "LR"})


class _PassageItems(NamedTuple):
    """The scored items of one passage, by edge type."""

    primary: _Items
    remote: _Items
    #: The edges to implicit units and the U edges, which count only in the scores by category.
    other: _Items
    #: By category: the yields of the edges whose first category it is.
    yields: dict[str, set[int]]


class UccaSemevalMetric(Metric):
    """F1 over primary and remote edges, where an edge is identified by the yield of its child."""

    headline = ("labeled.primary", "labeled.remote")
    definition = (
        "This is the metric of SemEval-2019 Task 1 (the UCCA toolkit's): an edge is identified by the yield "
        "of its child."
    )
    has_breakdown = True
    frameworks = ("ucca",)
    needs_anchors = True

    def normalize_graph(self, graph: Graph, framework: Framework, dropped_counts: DroppedCounts) -> Graph:
        """Return `graph`: implicit units and terminal types affect the SemEval score."""
        return graph

    def score(self, gold: Graph, system: Graph) -> PairScore:
        """Count the labeled and unlabeled items by edge type, and the yields by category."""
        gold_items, system_items = _collect_pair_items(gold, system)
        counts: dict[str, Counts] = {}
        errors: dict[str, Any] = {}
        items_by_edge_type = {
            "primary": (gold_items.primary, system_items.primary),
            "remote": (gold_items.remote, system_items.remote),
        }
        for labeling, match_items in (("labeled", _match_labeled), ("unlabeled", _match_unlabeled)):
            for edge_type, items in items_by_edge_type.items():
                part, matched = f"{labeling}.{edge_type}", match_items(*items)
                counts[part] = Counts(len(items[0]), len(items[1]), len(matched))
                if self.options.errors:
                    missing, surplus = (_describe_unmatched(side, matched) for side in items)
                    if error_entry := build_error_entry(missing, surplus):
                        errors[part] = error_entry
        counts[ALL] = sum_counts(counts[part] for part in self.headline)
        for category in CATEGORIES:
            gold_yields, system_yields = gold_items.yields[category], system_items.yields[category]
            matched_count = len(gold_yields & system_yields)
            counts[f"category.{category}"] = Counts(len(gold_yields), len(system_yields), matched_count)
        if self.options.breakdown:
            counts |= _count_by_gold_category(gold_items, system_items)
        return PairScore(counts, errors=errors if self.options.errors else None)


def count_labeled_items(gold: Graph, system: Graph) -> Counts:
    """Return the counts of the part `all` of `UccaSemevalMetric`."""
    gold_items, system_items = _collect_pair_items(gold, system)
    return Counts(
        len(gold_items.primary) + len(gold_items.remote),
        len(system_items.primary) + len(system_items.remote),
        len(_match_labeled(gold_items.primary, system_items.primary))
        + len(_match_labeled(gold_items.remote, system_items.remote)),
    )


def _collect_pair_items(gold: Graph, system: Graph) -> tuple[_PassageItems, _PassageItems]:
    passages = build_passages(gold, system)
    normalize_passages(*passages)
    return _collect_items(passages[0]), _collect_items(passages[1])


def _collect_items(passage: Passage) -> _PassageItems:
    items = _PassageItems({}, {}, {}, defaultdict(set))
    for unit, unit_yield in passage.compute_yields().items():
        for edge in unit.incoming:
            if not _LINKAGE_CATEGORIES.isdisjoint(edge.categories):
                continue
            if unit.is_implicit or "U" in edge.categories:
                item_group = items.other
            else:
                item_group = items.remote if edge.is_remote else items.primary
            item_group.setdefault(unit_yield, set()).update(edge.categories)
            items.yields[edge.categories[0]].add(unit_yield)
    if any(terminal.type == PUNCTUATION and not terminal.incoming for terminal in passage.terminals):
        items.other.setdefault(0, set()).add("U")  # normalization has detached the punctuation units
    return items


def _match_labeled(gold: _Items, system: _Items) -> set[int]:
    return {
        unit_yield
        for unit_yield, categories in gold.items()
        if not categories.isdisjoint(system.get(unit_yield, ()))
    }


def _match_unlabeled(gold: _Items, system: _Items) -> set[int]:
    return gold.keys() & system.keys()


def _count_by_gold_category(gold: _PassageItems, system: _PassageItems) -> dict[str, Counts]:
    """Count the non-remote items of both sides under each gold category of their yield."""
    gold_items, system_items = (_merge_items(items.primary, items.other) for items in (gold, system))
    matched = _match_labeled(gold_items, system_items)
    gold_categories = _merge_items(gold_items, gold.remote)
    counts = {}
    for category in CATEGORIES:
        yields = {unit_yield for unit_yield, categories in gold_categories.items() if category in categories}
        sizes = (len(yields.intersection(keys)) for keys in (gold_items, system_items, matched))
        counts[f"gold_category.{category}"] = Counts(*sizes)
    return counts


def _merge_items(first: _Items, second: _Items) -> _Items:
    return {
        unit_yield: first.get(unit_yield, set()) | second.get(unit_yield, set())
        for unit_yield in first | second
    }


def _describe_unmatched(items: _Items, matched: set[int]) -> list[Any]:
    """Return the character offsets and the categories of each unmatched item."""
    return [
        [list_mask_offsets(unit_yield), sorted(categories)]
        for unit_yield, categories in items.items()
        if unit_yield not in matched
    ]
