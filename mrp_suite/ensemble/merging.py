"""Ensembles: each graph in turn is the pivot of a vote, and the result closest to all graphs is chosen."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations

from msgspec.structs import replace

from mrp_suite import formats
from mrp_suite.ensemble.voting import Ballot
from mrp_suite.errors import DataError, UsageError
from mrp_suite.formats.base import AUTO_ID_KEY, has_auto_id
from mrp_suite.formats.conversion import log_dropped_counts
from mrp_suite.formats.path_checks import check_data_paths
from mrp_suite.graph import Graph
from mrp_suite.graph.framework import Framework
from mrp_suite.graph.repair import mark_repaired, repair_graph
from mrp_suite.graph.validation import find_constraint_violations
from mrp_suite.scoring.flavors import get_framework
from mrp_suite.scoring.metric import sum_counts
from mrp_suite.scoring.mrp_metric import MrpMetric
from mrp_suite.scoring.options import ScoreOptions
from mrp_suite.scoring.pairing import PairingReport, pair_graphs
from mrp_suite.scoring.tuples import extract_tuples
lazy from mrp_suite.text.tokenizer import tokenize


def merge_graphs(graphs: Sequence[Graph]) -> Graph:
    """Merge graphs of one sentence and framework into a graph that satisfies the framework's constraints.

    Graphs without nodes abstain. The result has the first graph's header, and a vote never adds a warning
    of `mrp validate` to its pivot.
    """
    # Other metadata, such as a confidence or alignments, describes one parser's graph.
    header = replace(
        graphs[0], provenance=None, extra={AUTO_ID_KEY: True} if has_auto_id(graphs[0]) else None
    )
    if not (voters := [graph for graph in graphs if graph.nodes]):
        return header
    framework = get_framework(next((graph.framework for graph in graphs if graph.framework), None))
    mappings = {}
    for first, second in combinations(range(len(voters)), 2):
        mappings[first, second] = _map_nodes(voters[first], voters[second])
        mappings[second, first] = {target: source for source, target in mappings[first, second].items()}
    candidates = []
    for pivot_index, pivot in enumerate(voters):
        others = [index for index in range(len(voters)) if index != pivot_index]
        ballot = Ballot([pivot, *(voters[i] for i in others)], [mappings[i, pivot_index] for i in others])
        is_valid = partial(_is_valid, framework, _count_violations(framework, pivot)[1])
        if graph := ballot.build_graph(is_valid):
            candidates.append(graph)
        if is_valid(pivot):
            candidates.append(pivot)
    # Equal candidates are common, and each costs a search against every voter.
    contents = [(graph.tops, graph.nodes, graph.edges) for graph in candidates]
    candidates = [graph for index, graph in enumerate(candidates) if contents.index(contents[index]) == index]
    winner = max(candidates or voters, key=partial(_sum_f1, voters))
    merged = replace(
        header,
        framework=winner.framework or header.framework,
        flavor=winner.flavor,
        tops=winner.tops,
        nodes=[replace(node, extra=None) for node in winner.nodes],
        edges=[replace(edge, extra=None) for edge in winner.edges],
    ).copy()
    if not candidates:
        tokens = tokenize(merged.input or "", merged.language)
        repair_graph(merged, tokens, framework.constraints.get_hard_constraints(), framework.fallbacks)
        mark_repaired(merged)
    return merged


def _map_nodes(first: Graph, second: Graph) -> dict[int, int]:
    """Return the best mapping between node indices, without the pairs that share no tuple."""
    errors = MrpMetric(ScoreOptions(errors=True)).score(first, second).errors or {}
    first_indices, second_indices = (
        {node.id: index for index, node in enumerate(graph.nodes)} for graph in (first, second)
    )
    mapping = {first_indices[source]: second_indices[target] for source, target in errors["correspondences"]}
    second_tuples = extract_tuples(second)
    return {
        index: mapping[index]
        for source, target, content in extract_tuples(first)
        if (mapping.get(source), mapping.get(target), content) in second_tuples
        for index in (source, target)
    }


def _sum_f1(voters: Sequence[Graph], candidate: Graph) -> float:
    metric = MrpMetric()
    return sum(sum_counts(metric.score(voter, candidate).counts.values()).f1 for voter in voters)


def _count_violations(framework: Framework, graph: Graph) -> tuple[int, int]:
    """Return the numbers of errors and of warnings."""
    is_warning = [
        violation.is_warning for violation in find_constraint_violations(graph, framework.constraints)
    ]
    return is_warning.count(False), sum(is_warning) + len(list(framework.warnings(graph)))


def _is_valid(framework: Framework, max_warning_count: int, graph: Graph) -> bool:
    if not graph.nodes:
        return False
    error_count, warning_count = _count_violations(framework, graph)
    return not error_count and warning_count <= max_warning_count


def merge_systems(systems: Sequence[Iterable[Graph]], pair_by: str | None = None) -> Iterator[Graph]:
    """Yield a merged graph for each graph of the first system, in its order.

    Args:
        systems: The outputs of at least two parsers. They are held in memory.
        pair_by: How graphs are paired, as in `evaluate`.

    Raises:
        DataError: The graphs cannot be paired, or a system has one that the first lacks.
    """
    if len(systems) < 2:
        raise UsageError(f"an ensemble needs at least two systems, got {len(systems)}")
    first_system = list(systems[0])
    groups = [[graph] for graph in first_system]
    for system_number, system in enumerate(systems[1:], 2):
        report = PairingReport()
        try:
            for pair in pair_graphs(first_system, system, report, pair_by):
                groups[pair.gold_index].append(pair.system)
        except DataError as error:
            raise DataError(f"cannot pair system {system_number} with system 1 (gold): {error}") from error
        if unpaired := report.extra + report.repeated:
            raise DataError(
                f"system {system_number} has {len(unpaired)} graph(s) that system 1 lacks, such as "
                f"{unpaired[0]}; put the most complete system first"
            )
    return map(merge_graphs, groups)


def merge_files(
    input_paths: Sequence[str],
    output_path: str,
    *,
    pair_by: str | None = None,
    input_format: str | None = None,
    output_format: str | None = None,
) -> None:
    """Write the result of `merge_systems` for the graphs of `input_paths`."""
    check_data_paths(output_path, *input_paths)
    graphs = merge_systems([formats.read(path, input_format) for path in input_paths], pair_by)
    log_dropped_counts(formats.write(graphs, output_path, output_format))
