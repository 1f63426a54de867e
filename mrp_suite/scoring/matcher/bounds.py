"""Optimizing the two bounds of one branch, and choosing a pair to branch on. See `problem` for notation."""

# ruff: noqa: E741  (the index `l` is part of the notation)

import numpy as np

from mrp_suite.scoring.matcher.assignment import allocate_assignment
from mrp_suite.scoring.matcher.cuts import PRICE_COLUMN, add_cut_penalty, add_violated_cuts
from mrp_suite.scoring.matcher.hill_climbing import repair_mapping, run_hill_climbing
from mrp_suite.scoring.matcher.jit import SCORE_SCALE, UNMAPPED, IntArray, compile_entry_point, compile_kernel
from mrp_suite.scoring.matcher.problem import Problem, count_matches, has_conflict
from mrp_suite.scoring.matcher.relaxation import (
    STALE_SCORE,
    Branch,
    Workspace,
    forbid_node_pair,
    prune_candidates,
    solve_relaxation,
    take_subgradient_step,
)

_INFINITE_BOUND = 1 << 60
_MAX_STEP_HALVINGS = 3
# The iteration limit is this multiple of `max_stalled_iterations`.
_ITERATION_LIMIT_FACTOR = 30
# Hill climbing from a mapping that is worse than the best one rarely helps, so it runs only this often.
_HILL_CLIMBING_INTERVAL = 8


@compile_entry_point
def optimize_bounds(
    problem: Problem, branch: Branch, best_mapping: IntArray, max_stalled_iterations: int, max_steps: int
) -> tuple[int, int, int, int, int]:
    """Run subgradient iterations until the bounds meet, the upper bound stalls or `max_steps` is reached.

    Args:
        problem: The objective and the restriction.
        branch: Its dual variables and allowed pairs are updated in place.
        best_mapping: The best mapping of the whole search, improved in place.
        max_stalled_iterations: The step size is halved after this many iterations without progress.
        max_steps: The step budget. The first iteration runs regardless.

    Returns:
        The match count of `best_mapping`, the branch's upper bound, the step count, and the nodes i and j to
        branch on, which are `UNMAPPED` if there are none.
    """
    gold_count, system_count = branch.allowed_pairs.shape
    gold_arc_count, system_arc_count = branch.multipliers.shape
    workspace = Workspace(
        np.zeros((gold_count, system_count), np.int32),
        np.zeros((gold_count, system_count), np.int32),
        allocate_assignment(gold_count, system_count),
        allocate_assignment(gold_count, system_count),
        np.zeros(gold_arc_count, np.int32),
    )
    usage_counts = np.zeros((gold_count, system_count), np.int32)
    has_cut = np.zeros(problem.gold_relation.shape, np.int32)
    mapping, inverse_mapping = np.zeros(gold_count, np.int32), np.zeros(system_count, np.int32)
    _initialize_workspace(problem, branch, workspace)

    best_score, min_bound = count_matches(problem, best_mapping), _INFINITE_BOUND
    step_count = gold_arc_count * system_arc_count + 2 * gold_count * system_count + 2000
    iteration = stalled_count = halving_count = 0
    while (
        halving_count <= _MAX_STEP_HALVINGS
        and iteration < _ITERATION_LIMIT_FACTOR * max_stalled_iterations
        and (step_count < max_steps or iteration == 0)
    ):
        bound, relaxation_steps = solve_relaxation(problem, branch, workspace)
        step_count += (
            relaxation_steps + 24 * gold_count + problem.gold_relation.size // 2 + 3 * len(branch.cuts)
        )
        stalled_count = 0 if bound < min_bound else stalled_count + 1
        min_bound = min(min_bound, bound)
        if stalled_count == max_stalled_iterations:
            stalled_count, halving_count = 0, halving_count + 1
        for i in range(gold_count):
            mapping[i] = workspace.candidates.row_to_column[i]
            if mapping[i] != UNMAPPED:
                usage_counts[i, mapping[i]] += 1
        repair_mapping(problem, mapping)
        score = count_matches(problem, mapping)
        has_gap = max(score, best_score) < min_bound // SCORE_SCALE
        if has_gap and (score >= best_score or iteration % _HILL_CLIMBING_INTERVAL == 0):
            step_count += run_hill_climbing(problem, workspace.candidates, mapping, inverse_mapping)
            score = count_matches(problem, mapping)
        if score > best_score:
            best_score = score
            for i in range(gold_count):
                best_mapping[i] = mapping[i]
        iteration += 1
        if min_bound // SCORE_SCALE <= best_score:
            return best_score, best_score, step_count, UNMAPPED, UNMAPPED
        prune_candidates(problem, branch, workspace, bound - (best_score + 1) * SCORE_SCALE)
        add_violated_cuts(
            problem, branch.cuts, workspace.candidates.row_to_column, workspace.cut_penalty, has_cut
        )
        take_subgradient_step(problem, branch, workspace, (bound - best_score * SCORE_SCALE) >> halving_count)
    i, j = _select_branching_pair(problem, branch, workspace, usage_counts, iteration)
    return best_score, min_bound // SCORE_SCALE, step_count, i, j


@compile_kernel
def _initialize_workspace(problem: Problem, branch: Branch, workspace: Workspace) -> None:
    gold_count, system_count = branch.allowed_pairs.shape
    entry_count = 0
    for i in range(gold_count):
        for j in range(system_count):
            workspace.pair_score[i, j] = STALE_SCORE
            if not branch.allowed_pairs[i, j]:
                forbid_node_pair(problem, branch, workspace, i, j)
            elif branch.fixed_mapping[i] == UNMAPPED:
                workspace.candidates.columns[entry_count] = j
                entry_count += 1
        workspace.candidates.offsets[i + 1] = entry_count
    for cut_index in range(len(branch.cuts)):
        price = branch.cuts[cut_index, PRICE_COLUMN] + 0
        if price:
            add_cut_penalty(problem, branch.cuts, cut_index, price, workspace.cut_penalty)


@compile_kernel
def _select_branching_pair(
    problem: Problem, branch: Branch, workspace: Workspace, usage_counts: IntArray, iteration_count: int
) -> tuple[int, int]:
    """Return an unfixed node pair with many arcs that about half of the iterations used."""
    candidates = workspace.candidates
    max_priority, best_pair = -1, (UNMAPPED, UNMAPPED)
    for i in range(len(branch.fixed_mapping)):
        gold_degree = problem.gold.offsets[i + 1] - problem.gold.offsets[i]
        for entry in range(candidates.offsets[i], candidates.offsets[i + 1]):
            j = candidates.columns[entry] + 0
            degree = min(gold_degree, problem.system.offsets[j + 1] - problem.system.offsets[j])
            priority = usage_counts[i, j] * (iteration_count + 1 - usage_counts[i, j]) * (degree + 1)
            if priority > max_priority and branch.allowed_pairs[i, j]:
                max_priority, best_pair = priority, (i, j)
    return best_pair


@compile_entry_point
def fix_node_pair(problem: Problem, branch: Branch, i: int, j: int) -> None:
    """Fix the mapping of i to j: forbid the conflicting pairs, and move its multipliers to its neighbors."""
    gold_count, system_count = branch.allowed_pairs.shape
    branch.fixed_mapping[i] = j
    for k in range(gold_count):
        for l in range(system_count):
            if (k == i) != (l == j) or has_conflict(problem, i, j, k, l):
                branch.allowed_pairs[k, l] = False
    gold, system = problem.gold, problem.system
    for a in range(gold.offsets[i], gold.offsets[i + 1]):
        for b in range(system.offsets[j], system.offsets[j + 1]):
            branch.multipliers[gold.reverse_arcs[a], system.reverse_arcs[b]] += branch.multipliers[a, b]
            branch.multipliers[a, b] = 0
