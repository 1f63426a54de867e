"""Lower bounds: making a mapping feasible, and improving it by local search. See `problem` for notation."""

# ruff: noqa: E741  (the index `l` is part of the notation)

from mrp_suite.scoring.matcher.assignment import Assignment
from mrp_suite.scoring.matcher.jit import UNMAPPED, IntArray, compile_kernel
from mrp_suite.scoring.matcher.problem import Problem, count_node_matches, has_conflict


@compile_kernel
def repair_mapping(problem: Problem, mapping: IntArray) -> None:
    """Unmap each node that violates the restriction, or its conflicting nodes if they match fewer tuples."""
    for i in range(len(problem.gold_relation)):
        j = mapping[i]
        if j == UNMAPPED:
            continue
        conflict_count = conflicting_score = 0
        for k in range(len(mapping)):
            if _violates_relation(problem, i, j, k, mapping[k]):
                conflict_count += 1
                conflicting_score += count_node_matches(problem, mapping, k, mapping[k])
        if conflict_count == 0:
            continue
        if conflicting_score >= count_node_matches(problem, mapping, i, j):
            mapping[i] = UNMAPPED
            continue
        for k in range(len(mapping)):
            if _violates_relation(problem, i, j, k, mapping[k]):
                mapping[k] = UNMAPPED


@compile_kernel
def _violates_relation(problem: Problem, i: int, j: int, k: int, l: int) -> bool:
    return bool(problem.gold_relation[i, k] and l != UNMAPPED and not problem.system_relation[j, l])


@compile_kernel
def _is_node_feasible(problem: Problem, mapping: IntArray, i: int) -> bool:
    if mapping[i] != UNMAPPED:
        for k in range(len(problem.gold_relation)):
            if mapping[k] != UNMAPPED and has_conflict(problem, i, mapping[i], k, mapping[k]):
                return False
    return True


@compile_kernel
def run_hill_climbing(
    problem: Problem, candidates: Assignment, mapping: IntArray, inverse_mapping: IntArray
) -> int:
    """Remap single nodes while that increases the score.

    Args:
        problem: The objective and the restriction.
        candidates: Row i lists the system nodes to which i may move.
        mapping: A feasible mapping, improved in place.
        inverse_mapping: A buffer with one element for each system node.

    Returns:
        The step count.
    """
    for j in range(len(inverse_mapping)):
        inverse_mapping[j] = UNMAPPED
    for i in range(len(mapping)):
        if mapping[i] != UNMAPPED:
            inverse_mapping[mapping[i]] = i
    evaluation_count = 0
    has_improved = True
    while has_improved:
        has_improved = False
        for i in range(len(mapping)):
            current_score = count_node_matches(problem, mapping, i, mapping[i])
            for entry in range(candidates.offsets[i], candidates.offsets[i + 1]):
                j = candidates.columns[entry]
                evaluation_count += 1
                if j == mapping[i] or count_node_matches(problem, mapping, i, j) <= current_score:
                    continue
                evaluation_count += 4
                if _try_move(problem, candidates, mapping, inverse_mapping, i, j):
                    current_score = count_node_matches(problem, mapping, i, j)
                    has_improved = True
    return 8 * evaluation_count


@compile_kernel
def _try_move(
    problem: Problem, candidates: Assignment, mapping: IntArray, inverse_mapping: IntArray, i: int, j: int
) -> bool:
    """Map i to j if that is feasible and increases the score, and return whether it did.

    The displaced node k takes the previous image of i, if that is one of its candidates.
    """
    previous_image, k = mapping[i], inverse_mapping[j]
    score_delta = -count_node_matches(problem, mapping, i, previous_image)
    mapping[i] = UNMAPPED
    if k != UNMAPPED:
        score_delta -= count_node_matches(problem, mapping, k, j)
        mapping[k] = UNMAPPED
    score_delta += count_node_matches(problem, mapping, i, j)
    mapping[i] = j
    if k != UNMAPPED:
        for entry in range(candidates.offsets[k], candidates.offsets[k + 1]):
            if candidates.columns[entry] == previous_image:
                mapping[k] = previous_image
        if not _is_node_feasible(problem, mapping, k):
            mapping[k] = UNMAPPED
        score_delta += count_node_matches(problem, mapping, k, mapping[k])
    if score_delta <= 0 or not _is_node_feasible(problem, mapping, i):
        mapping[i] = previous_image
        if k != UNMAPPED:
            mapping[k] = j
        return False
    inverse_mapping[j] = i
    if previous_image != UNMAPPED:
        inverse_mapping[previous_image] = k if k != UNMAPPED and mapping[k] == previous_image else UNMAPPED
    return True
