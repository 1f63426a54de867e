"""The triples that the official SBN scorer counts."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from mrp_frameworks.sbn.serialization import find_root_box
from mrp_frameworks.sbn.vocabulary import NORMAL_ROLES
from mrp_suite.graph import Graph
from mrp_suite.scoring.tuples import ScoringTuple

TRIPLE_KINDS = ("labels", "properties", "edges")

# With a constant as their argument, the official scorer loses these.
_UNCOUNTED_CONSTANT_ROLES = frozenset({*NORMAL_ROLES, "TOP"})


def extract_triples(graph: Graph, emulates_official: bool = False) -> dict[ScoringTuple, None]:
    """Return an ordered set of the triples of the nodes that are reachable from the root box.

    Args:
        graph: A well-formed graph.
        emulates_official: Reproduce two defects of the official PENMAN reader: a name is truncated to its
            first word, and the label of a node with outgoing edges or constants includes its depth.
    """
    # Of parallel edges, the last label replaces the others.
    labels_by_source: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for edge in graph.edges:
        labels_by_source[edge.source][edge.target] = edge.label or ""
    depths = _compute_depths(find_root_box(graph), labels_by_source)
    id_to_index = {node.id: index for index, node in enumerate(graph.nodes)}
    triples: dict[ScoringTuple, None] = {}
    for index, node in enumerate(graph.nodes):
        if node.id not in depths:
            continue
        has_depth = emulates_official and (node.properties or labels_by_source[node.id])
        depth_suffix = (depths[node.id],) if has_depth else ()
        triples[index, index, ("labels", _normalize_text(node.label or ""), *depth_suffix)] = None
        occurrence_counts: Counter[tuple[str, ...]] = Counter()
        for role, value in zip(node.properties, node.values, strict=True):
            if role in _UNCOUNTED_CONSTANT_ROLES:
                continue
            constant = _normalize_text(str(value))
            content = "properties", role, constant.partition(" ")[0] if emulates_official else constant
            # A repeated constant counts each time, so its repetitions are numbered.
            repetition = (occurrence_counts[content],) if content in occurrence_counts else ()
            occurrence_counts[content] += 1
            triples[index, index, (*content, *repetition)] = None
        for target_id, label in labels_by_source[node.id].items():
            if label in NORMAL_ROLES:
                triples[id_to_index[target_id], index, ("edges", NORMAL_ROLES[label])] = None
            else:
                triples[index, id_to_index[target_id], ("edges", label)] = None
    return triples


def _normalize_text(text: str) -> str:
    is_single_quoted = len(text) > 1 and text[0] == text[-1] == "'"
    return (text[1:-1] if is_single_quoted else text).replace('"', "").lower()


def _compute_depths(root_id: int, successors: Mapping[int, Mapping[int, str]]) -> dict[int, int]:
    """Return the depth at which a depth-first search from `root_id` first visits each node."""
    depths: dict[int, int] = {}
    stack = [(root_id, 0)]
    while stack:
        node_id, depth = stack.pop()
        if node_id not in depths:
            depths[node_id] = depth
            stack += ((target_id, depth + 1) for target_id in reversed(list(successors.get(node_id, ()))))
    return depths
