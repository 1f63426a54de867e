"""Cutting planes that bring the restriction into the upper bound. See `problem` for notation.

Call j an ancestor of l if `system_relation[j, l]`, which is transitive. If `gold_relation[i, k]`, then for
any system node l at most one of two conditions is true: k maps to l or to an ancestor of l; i maps to a node
that is not an ancestor of l. A cut subtracts its dual price from the score of every node pair that meets
either condition, and adds it to the bound once.

`cuts` has shape (capacity, 4). A row holds i, k, l and the price; a row whose price is 0 is unused.
"""

# ruff: noqa: E741  (the index `l` is part of the notation)

from mrp_suite.scoring.matcher.jit import UNMAPPED, IntArray, compile_kernel
from mrp_suite.scoring.matcher.problem import Problem

PRICE_COLUMN = 3
MAX_CUTS_PER_NODE = 6


@compile_kernel
def add_cut_penalty(
    problem: Problem, cuts: IntArray, cut_index: int, amount: int, cut_penalty: IntArray
) -> None:
    """Add `amount` to `cut_penalty[i, j]` for each node pair of the cut."""
    i, k, l = cuts[cut_index, 0], cuts[cut_index, 1], cuts[cut_index, 2]
    for j in range(len(problem.system_relation)):
        if problem.system_relation[j, l] or j == l:
            cut_penalty[k, j] += amount
        if not problem.system_relation[j, l]:
            cut_penalty[i, j] += amount


@compile_kernel
def compute_cut_violation(problem: Problem, cuts: IntArray, cut_index: int, mapping: IntArray) -> int:
    """Return 1 if `mapping` meets both conditions of the cut, 0 if it meets one, and -1 if neither."""
    image_of_i, image_of_k, l = mapping[cuts[cut_index, 0]], mapping[cuts[cut_index, 1]], cuts[cut_index, 2]
    condition_count = 0
    if image_of_k != UNMAPPED and (image_of_k == l or problem.system_relation[image_of_k, l]):
        condition_count += 1
    if image_of_i != UNMAPPED and not problem.system_relation[image_of_i, l]:
        condition_count += 1
    return condition_count - 1


@compile_kernel
def add_violated_cuts(
    problem: Problem, cuts: IntArray, mapping: IntArray, cut_penalty: IntArray, has_cut: IntArray
) -> None:
    """Add a cut with price 1 for each violation of the restriction that no cut covers yet.

    Args:
        problem: The objective and the restriction.
        cuts: Updated in place while it has unused rows.
        mapping: The solution of the relaxation.
        cut_penalty: [i, j]; updated in place.
        has_cut: [i, k]; a buffer that is zero on entry and on return.
    """
    for cut_index in range(len(cuts)):
        if cuts[cut_index, PRICE_COLUMN] and compute_cut_violation(problem, cuts, cut_index, mapping) > 0:
            has_cut[cuts[cut_index, 0], cuts[cut_index, 1]] = 1
    free_row = 0
    for i in range(len(problem.gold_relation)):
        j = mapping[i]
        if j == UNMAPPED:
            continue
        for k in range(len(problem.gold_relation)):
            if not problem.gold_relation[i, k]:
                continue
            l = mapping[k]
            if has_cut[i, k]:
                has_cut[i, k] = 0
            elif l != UNMAPPED and not problem.system_relation[j, l]:
                while free_row < len(cuts) and cuts[free_row, PRICE_COLUMN]:
                    free_row += 1
                if free_row < len(cuts):
                    cuts[free_row, 0], cuts[free_row, 1], cuts[free_row, 2] = i, k, l
                    cuts[free_row, PRICE_COLUMN] = 1
                    add_cut_penalty(problem, cuts, free_row, cuts[free_row, PRICE_COLUMN] + 0, cut_penalty)
