"""The error categories of Sheth et al. (2021), derived from the best node mapping of two graphs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from mrp_frameworks.amr.metrics.foreign_words import (
    FOREIGN_CONCEPTS,
    FOREIGN_NAMES,
    NO_INPUT_SENTENCE,
    find_foreign_words,
)
from mrp_frameworks.amr.metrics.triples import Triples, get_concepts, strip_sense
from mrp_frameworks.amr.roles import invert_role
from mrp_suite.graph import Graph
from mrp_suite.scoring.analysis import Finding
from mrp_suite.scoring.tuples import ScoringTuple

WRONG_CONCEPTS, NEAR_SYNONYMS = "wrong_concepts", "near_synonyms"
ERROR_KINDS = (
    "missing_concepts",
    "surplus_concepts",
    WRONG_CONCEPTS,
    NEAR_SYNONYMS,
    "wrong_senses",
    "multi_sentence_as_and",
    "wrong_roles",
    "missed_negations",
    "surplus_negations",
    FOREIGN_CONCEPTS,
    FOREIGN_NAMES,
    NO_INPUT_SENTENCE,
)
_NEGATION = ("properties", "polarity", "-")
_UNMAPPED = -1


def analyze_errors(
    graphs: tuple[Graph, Graph], triples: tuple[Triples, Triples], correspondences: Iterable[tuple[int, int]]
) -> list[Finding]:
    """Classify the errors of a system graph. Near-synonyms are returned as wrong concepts.

    Args:
        graphs: The gold and the system graph.
        triples: The Smatch triples of each graph.
        correspondences: The gold and the system node id of each pair in the best mapping.
    """
    gold_indices, system_indices = (
        {node.id: index for index, node in enumerate(graph.nodes)} for graph in graphs
    )
    gold, system = triples
    mapping = {gold_indices[gold_id]: system_indices[system_id] for gold_id, system_id in correspondences}
    mapping = _refine_mapping(gold, system, mapping)
    mapped_gold = {_map_triple(triple, mapping) for triple in gold}
    missing = [triple for triple in gold if _map_triple(triple, mapping) not in system]
    surplus = [triple for triple in system if triple not in mapped_gold]
    gold_edges = {(gold_indices[edge.source], gold_indices[edge.target]) for edge in graphs[0].edges}
    return [
        *_find_concept_errors(get_concepts(missing), get_concepts(surplus), mapping),
        *_find_role_errors(missing, surplus, mapping, gold_edges),
        *(Finding("missed_negations", gold=concept) for concept in _list_negated_concepts(missing, gold)),
        *(
            Finding("surplus_negations", system=concept)
            for concept in _list_negated_concepts(surplus, system)
        ),
        *find_foreign_words(*graphs),
    ]


def _map_triple(gold_triple: ScoringTuple, mapping: Mapping[int, int]) -> ScoringTuple:
    """Replace the node indices of `gold_triple` by those of the system graph."""
    source, target, content = gold_triple
    return mapping.get(source, _UNMAPPED), mapping.get(target, _UNMAPPED), content


def _refine_mapping(gold: Triples, system: Triples, mapping: Mapping[int, int]) -> dict[int, int]:
    """Return a mapping with no lower score that prefers equal concepts, without pairs that match no triple.

    If two arguments are swapped, matching the roles scores as well as matching the concepts, but would
    report two wrong concepts where the error is in the roles.
    """
    gold_to_system = dict(mapping)
    system_to_gold = {system_node: gold_node for gold_node, system_node in mapping.items()}
    incident_triples: dict[int, set[ScoringTuple]] = defaultdict(set)
    for triple in gold:
        for gold_node in triple[:2]:
            incident_triples[gold_node].add(triple)

    def filter_matched(triples: Triples) -> list[ScoringTuple]:
        return [triple for triple in triples if _map_triple(triple, gold_to_system) in system]

    def score_mapping(triples: Triples) -> tuple[int, int]:
        matched = filter_matched(triples)
        return len(matched), len(get_concepts(matched))

    def try_swap(gold_node: int, system_node: int) -> bool:
        """Map `gold_node` to `system_node`, and their partners to each other, if that raises the score."""
        previous_target = gold_to_system.get(gold_node, _UNMAPPED)
        displaced_node = system_to_gold.get(system_node, _UNMAPPED)
        affected_triples = incident_triples[gold_node] | incident_triples[displaced_node]
        previous_score = score_mapping(affected_triples)
        gold_to_system[gold_node], gold_to_system[displaced_node] = system_node, previous_target
        if score_mapping(affected_triples) > previous_score:
            system_to_gold[system_node], system_to_gold[previous_target] = gold_node, displaced_node
            return True
        gold_to_system[gold_node], gold_to_system[displaced_node] = previous_target, system_node
        return False

    system_concepts = get_concepts(system)
    system_nodes_by_concept = defaultdict(list)
    for system_node, concept in system_concepts.items():
        system_nodes_by_concept[concept].append(system_node)
    has_improved = True
    while has_improved:
        has_improved = False
        for gold_node, concept in get_concepts(gold).items():
            for system_node in system_nodes_by_concept[concept]:
                if system_concepts.get(gold_to_system.get(gold_node, _UNMAPPED)) != concept:
                    has_improved |= try_swap(gold_node, system_node)
    return {node: gold_to_system[node] for triple in filter_matched(gold) for node in triple[:2]}


def _find_concept_errors(
    missing: Mapping[int, str], surplus: dict[int, str], mapping: Mapping[int, int]
) -> Iterator[Finding]:
    for gold_node, gold_concept in missing.items():
        system_concept = surplus.pop(mapping.get(gold_node, _UNMAPPED), None)
        if system_concept is None:
            kind = "missing_concepts"
        elif (gold_concept, system_concept) == ("multi-sentence", "and"):
            kind = "multi_sentence_as_and"
        else:
            kind = (
                "wrong_senses" if strip_sense(gold_concept) == strip_sense(system_concept) else WRONG_CONCEPTS
            )
        yield Finding(kind, gold_concept, system_concept)
    yield from (Finding("surplus_concepts", system=concept) for concept in surplus.values())


def _find_role_errors(
    missing: Triples, surplus: Triples, mapping: Mapping[int, int], gold_edges: set[tuple[int, int]]
) -> Iterator[Finding]:
    """Yield the edges with correct endpoints and a wrong role, in the direction of `gold_edges`."""
    surplus_by_endpoints: dict[frozenset[int], list[tuple[int, str]]] = defaultdict(list)
    for source, target, content in surplus:
        if content[0] == "edges":
            surplus_by_endpoints[frozenset((source, target))].append((source, content[1]))
    for triple in missing:
        source, target, content = triple
        endpoints = frozenset(_map_triple(triple, mapping)[:2])
        if content[0] == "edges" and (candidates := surplus_by_endpoints.get(endpoints)):
            parent = source if (source, target) in gold_edges else target
            system_source, system_role = candidates.pop(0)
            yield Finding(
                "wrong_roles",
                _format_role(content[1], is_inverted=source != parent),
                _format_role(system_role, is_inverted=system_source != mapping[parent]),
            )


def _format_role(role: str | None, is_inverted: bool) -> str:
    role = role or "(none)"
    return invert_role(role) if is_inverted else role


def _list_negated_concepts(unmatched_triples: Triples, all_triples: Triples) -> list[str | None]:
    concepts = get_concepts(all_triples)
    return [concepts.get(node) for node, _, content in unmatched_triples if content == _NEGATION]
