"""Upper bounds by Lagrangian relaxation. See `problem` for notation.

The multipliers split the score of each arc pair between the node pairs at its two endpoints. The score of a
node pair is its node score plus the best matching of its arcs under those multipliers, and one linear
assignment over the pair scores bounds every mapping. A subgradient step lowers the bound by moving score from
an endpoint that uses an arc pair to the endpoint that does not.

Scores and bounds in this module are multiplied by `SCORE_SCALE`.
"""

from typing import NamedTuple

from mrp_suite.scoring.matcher.assignment import Assignment, solve_assignment
from mrp_suite.scoring.matcher.cuts import PRICE_COLUMN, add_cut_penalty, compute_cut_violation
from mrp_suite.scoring.matcher.jit import SCORE_SCALE, UNMAPPED, BoolArray, IntArray, compile_kernel
from mrp_suite.scoring.matcher.problem import Problem

#: The score of a node pair whose multipliers have changed.
STALE_SCORE = -1


class Branch(NamedTuple):
    """A node of the branch-and-bound tree, with its dual variables."""

    #: [i, j]: whether i may still map to j.
    allowed_pairs: BoolArray
    #: [i]: the image that branching has fixed, or `UNMAPPED`.
    fixed_mapping: IntArray
    #: [a, b]: the part of the arc pair's score that is credited to its source nodes.
    multipliers: IntArray
    cuts: IntArray


class Workspace(NamedTuple):
    """The mutable state of the subgradient iterations on one branch."""

    #: Both [i, j].
    pair_score: IntArray
    cut_penalty: IntArray
    #: The allowed images of the nodes that are not fixed, and the best assignment among them.
    candidates: Assignment
    #: The assignment between the arcs of one node pair.
    arc_assignment: Assignment
    #: [a]: the system arc that is assigned to each gold arc, or `UNMAPPED`.
    arc_mapping: IntArray


@compile_kernel
def forbid_node_pair(problem: Problem, branch: Branch, workspace: Workspace, i: int, j: int) -> None:
    """Forbid mapping i to j, and zero the multipliers of the arc pairs at (i, j) in both directions."""
    branch.allowed_pairs[i, j] = False
    gold, system = problem.gold, problem.system
    for a in range(gold.offsets[i], gold.offsets[i + 1]):
        for b in range(system.offsets[j], system.offsets[j + 1]):
            if problem.arc_scores[a, b]:
                branch.multipliers[a, b] = branch.multipliers[
                    gold.reverse_arcs[a], system.reverse_arcs[b]
                ] = 0
                workspace.pair_score[gold.targets[a], system.targets[b]] = STALE_SCORE


@compile_kernel
def _update_pair_score(problem: Problem, branch: Branch, workspace: Workspace, i: int, j: int) -> int:
    """Recompute `pair_score[i, j]` by solving `workspace.arc_assignment`, and return the step count."""
    assignment = workspace.arc_assignment
    first_a, first_b = problem.gold.offsets[i], problem.system.offsets[j]
    row_count, column_count = problem.gold.offsets[i + 1] - first_a, problem.system.offsets[j + 1] - first_b
    entry_count = 0
    for row in range(row_count):
        for column in range(column_count):
            multiplier = branch.multipliers[first_a + row, first_b + column]
            if multiplier > 0:
                assignment.columns[entry_count], assignment.profits[entry_count] = column, multiplier
                entry_count += 1
        assignment.offsets[row + 1] = entry_count
    arc_score, step_count = solve_assignment(assignment, row_count, column_count)
    workspace.pair_score[i, j] = problem.node_scores[i, j] * SCORE_SCALE + arc_score
    return int(step_count + row_count * column_count + 8)


@compile_kernel
def solve_relaxation(problem: Problem, branch: Branch, workspace: Workspace) -> tuple[int, int]:
    """Solve the relaxation, and leave its mapping in `workspace.candidates.row_to_column`.

    Returns:
        The upper bound and the step count.
    """
    candidates = workspace.candidates
    gold_count, system_count = branch.allowed_pairs.shape
    entry_count = step_count = row_start = 0
    for i in range(gold_count):
        row_end = candidates.offsets[i + 1]
        for entry in range(row_start, row_end):
            j = candidates.columns[entry]
            if branch.allowed_pairs[i, j]:
                if workspace.pair_score[i, j] == STALE_SCORE:
                    step_count += _update_pair_score(problem, branch, workspace, i, j)
                candidates.columns[entry_count] = j
                candidates.profits[entry_count] = workspace.pair_score[i, j] - workspace.cut_penalty[i, j]
                entry_count += 1
        candidates.offsets[i + 1], row_start = entry_count, row_end
    bound, assignment_step_count = solve_assignment(candidates, gold_count, system_count)
    for i in range(gold_count):
        if branch.fixed_mapping[i] != UNMAPPED:
            candidates.row_to_column[i] = branch.fixed_mapping[i]
        j, first_a = candidates.row_to_column[i], problem.gold.offsets[i]
        if j != UNMAPPED:
            step_count += _update_pair_score(problem, branch, workspace, i, j)
        for a in range(first_a, problem.gold.offsets[i + 1]):
            column = UNMAPPED if j == UNMAPPED else workspace.arc_assignment.row_to_column[a - first_a]
            workspace.arc_mapping[a] = UNMAPPED if column == UNMAPPED else problem.system.offsets[j] + column
        if branch.fixed_mapping[i] != UNMAPPED:
            bound += workspace.pair_score[i, j] - workspace.cut_penalty[i, j]
    for cut_index in range(len(branch.cuts)):
        bound += branch.cuts[cut_index, PRICE_COLUMN]
    return bound, step_count + assignment_step_count + 2 * entry_count


@compile_kernel
def prune_candidates(problem: Problem, branch: Branch, workspace: Workspace, max_reduced_cost: int) -> None:
    """Forbid each node pair whose use would lower the bound by more than `max_reduced_cost`."""
    candidates = workspace.candidates
    for i in range(len(branch.fixed_mapping)):
        for entry in range(candidates.offsets[i], candidates.offsets[i + 1]):
            j = candidates.columns[entry]
            reduced_cost = candidates.row_prices[i] + candidates.column_prices[j] - candidates.profits[entry]
            if reduced_cost > max_reduced_cost:
                forbid_node_pair(problem, branch, workspace, i, j)


@compile_kernel
def _is_arc_inconsistent(problem: Problem, branch: Branch, workspace: Workspace, a: int) -> bool:
    """Return whether arc a earns a multiplier although the reverse arcs are not assigned to each other."""
    b = workspace.arc_mapping[a]
    if (
        b == UNMAPPED
        or branch.multipliers[a, b] == 0
        or branch.fixed_mapping[problem.gold.targets[a]] != UNMAPPED
    ):
        return False
    return bool(workspace.arc_mapping[problem.gold.reverse_arcs[a]] != problem.system.reverse_arcs[b])


@compile_kernel
def take_subgradient_step(
    problem: Problem, branch: Branch, workspace: Workspace, target_decrease: int
) -> None:
    """Update the dual variables by the step that would lower a linear bound by `target_decrease`."""
    gold, system, cuts = problem.gold, problem.system, branch.cuts
    mapping = workspace.candidates.row_to_column
    squared_norm = 0  # every component of the subgradient is -1, 0 or 1
    for a in range(len(workspace.arc_mapping)):
        squared_norm += _is_arc_inconsistent(problem, branch, workspace, a)
    for cut_index in range(len(cuts)):
        if cuts[cut_index, PRICE_COLUMN]:
            squared_norm += abs(compute_cut_violation(problem, cuts, cut_index, mapping))
    step_size = min(SCORE_SCALE, 1 + target_decrease // max(squared_norm, 1))
    for i in range(len(branch.fixed_mapping)):
        for a in range(gold.offsets[i], gold.offsets[i + 1]):
            if _is_arc_inconsistent(problem, branch, workspace, a):
                b = workspace.arc_mapping[a]
                amount = min(step_size, branch.multipliers[a, b])
                branch.multipliers[a, b] -= amount
                branch.multipliers[gold.reverse_arcs[a], system.reverse_arcs[b]] += amount
                workspace.pair_score[i, mapping[i]] = STALE_SCORE
                workspace.pair_score[gold.targets[a], system.targets[b]] = STALE_SCORE
    for cut_index in range(len(cuts)):
        if cuts[cut_index, PRICE_COLUMN]:
            violation = compute_cut_violation(problem, cuts, cut_index, mapping)
            price_delta = max(step_size * violation, -cuts[cut_index, PRICE_COLUMN])
            if price_delta:
                cuts[cut_index, PRICE_COLUMN] += price_delta
                add_cut_penalty(problem, cuts, cut_index, price_delta, workspace.cut_penalty)
