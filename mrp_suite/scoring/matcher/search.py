"""Branch and bound over node mappings. The budget counts steps, not seconds, so that results reproduce."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

import numpy as np

from mrp_suite.errors import DataError
from mrp_suite.scoring.matcher.bounds import fix_node_pair, optimize_bounds
from mrp_suite.scoring.matcher.cuts import MAX_CUTS_PER_NODE
from mrp_suite.scoring.matcher.jit import SCORE_SCALE, UNMAPPED, BoolArray, IntArray
from mrp_suite.scoring.matcher.problem import Adjacency, Problem, build_adjacency, fill_scores
from mrp_suite.scoring.matcher.relaxation import Branch

#: Each tuple holds two node indices, which are equal in a one-node tuple, and its content.
type TupleSet = Collection[tuple[int, int, Hashable]]

# Less than a second; most real pairs are proven optimal in a thousandth of this.
_DEFAULT_MAX_STEPS = 200_000_000
# The limit for a matrix of node pairs or arc pairs, which keeps a search within a few gigabytes.
_MAX_MATRIX_SIZE = 1 << 25
_EMPTY_RELATION = np.zeros((0, 0), np.bool_)
# The dual variables start far from their optimum at the root, and near it in a branch that inherits them.
_MAX_STALLED_ITERATIONS_AT_ROOT = 10
_MAX_STALLED_ITERATIONS_IN_BRANCH = 4


class Restriction(NamedTuple):
    """Constraints on a mapping of gold nodes i and k to system nodes j and l."""

    #: [i, j]: whether i may map to j.
    allowed_pairs: BoolArray
    #: If `gold_relation[i, k]` and both nodes are mapped, their images must satisfy `system_relation[j, l]`.
    gold_relation: BoolArray
    #: Must be transitive.
    system_relation: BoolArray


class MatchResult(NamedTuple):
    """The best mapping that a search found."""

    #: The system node of each gold node, or -1.
    mapping: list[int]
    match_count: int
    #: No mapping matches more tuples. The mapping is proven optimal if this equals `match_count`.
    upper_bound: int
    step_count: int


def find_best_mapping(
    gold: TupleSet,
    system: TupleSet,
    node_counts: tuple[int, int],
    restriction: Restriction | None = None,
    effort: float = 1.0,
) -> MatchResult:
    """Find the node mapping under which the most tuples match.

    >>> find_best_mapping([(0, 0, "cat"), (1, 0, "chases")], [(1, 1, "cat"), (0, 1, "chases")], (2, 2))[:3]
    ([1, 0], 2, 2)

    Args:
        gold: The gold tuples.
        system: The system tuples.
        node_counts: The numbers of gold and system nodes.
        restriction: Constraints on the mapping.
        effort: A multiplier of the default step budget.

    Raises:
        DataError: The graphs are too large.
    """
    if not gold or not system:
        return MatchResult([UNMAPPED] * node_counts[0], 0, 0, 0)
    problem, root = _build_problem(gold, system, node_counts, restriction)
    best_mapping = np.full(node_counts[0], UNMAPPED, np.int32)
    max_steps = int(effort * _DEFAULT_MAX_STEPS)
    best_score = step_count = 0
    max_stalled_iterations = _MAX_STALLED_ITERATIONS_AT_ROOT
    stack = [(min(len(gold), len(system)), root)]
    while stack and (step_count == 0 or step_count < max_steps):
        parent_bound, branch = stack.pop()
        if parent_bound <= best_score:
            continue
        best_score, bound, branch_steps, i, j = optimize_bounds(
            problem, branch, best_mapping, max_stalled_iterations, max_steps - step_count
        )
        step_count += branch_steps
        max_stalled_iterations = _MAX_STALLED_ITERATIONS_IN_BRANCH
        bound = min(bound, parent_bound)
        if bound > best_score and i != UNMAPPED:
            fixed_branch = Branch._make(array.copy() for array in branch)
            fix_node_pair(problem, fixed_branch, i, j)
            branch.allowed_pairs[i, j] = False
            stack += [(bound, branch), (bound, fixed_branch)]
    upper_bound = max([best_score, *(bound for bound, _ in stack)])
    return MatchResult(best_mapping.tolist(), best_score, upper_bound, step_count)


def check_node_counts(node_counts: tuple[int, int]) -> None:
    """Raise a `DataError` if the numbers of gold and system nodes are too large to match."""
    _check_matrix_size(max(node_counts) ** 2, node_counts)


def _check_matrix_size(element_count: int, node_counts: tuple[int, int]) -> None:
    if element_count > _MAX_MATRIX_SIZE:
        raise DataError(
            f"with {node_counts[0]} gold and {node_counts[1]} system nodes and their edges, the pair is "
            f"too large to match: it needs a matrix of {element_count} elements (limit {_MAX_MATRIX_SIZE})"
        )


def _build_problem(
    gold: TupleSet, system: TupleSet, node_counts: tuple[int, int], restriction: Restriction | None
) -> tuple[Problem, Branch]:
    """Return the problem and the root of its search tree."""
    check_node_counts(node_counts)
    content_ids: dict[Hashable, int] = {}
    gold_tuples, system_tuples = _encode_tuples(gold, content_ids), _encode_tuples(system, content_ids)
    *gold_fields, gold_arcs = build_adjacency(gold_tuples, node_counts[0])
    *system_fields, system_arcs = build_adjacency(system_tuples, node_counts[1])
    gold_adjacency, system_adjacency = Adjacency(*gold_fields), Adjacency(*system_fields)
    arc_counts = len(gold_adjacency.reverse_arcs), len(system_adjacency.reverse_arcs)
    _check_matrix_size(arc_counts[0] * arc_counts[1], node_counts)
    allowed_pairs, gold_relation, system_relation = restriction or (
        np.ones(node_counts, np.bool_),
        _EMPTY_RELATION,
        _EMPTY_RELATION,
    )
    node_scores, arc_scores = np.zeros(node_counts, np.int32), np.zeros(arc_counts, np.int32)
    problem = Problem(
        gold_adjacency, system_adjacency, node_scores, arc_scores, gold_relation, system_relation
    )
    allowed_pairs = allowed_pairs.copy()
    fill_scores(problem, gold_tuples, gold_arcs, system_tuples, system_arcs, allowed_pairs)
    fixed_mapping = np.full(node_counts[0], UNMAPPED, np.int32)
    cuts = np.zeros((MAX_CUTS_PER_NODE * len(gold_relation), 4), np.int32)
    return problem, Branch(allowed_pairs, fixed_mapping, arc_scores * (SCORE_SCALE // 2), cuts)


def _encode_tuples(tuples: TupleSet, content_ids: dict[Hashable, int]) -> IntArray:
    """Return an array of shape (len(tuples), 3), adding unseen contents to `content_ids`."""
    values: list[int] = []
    for source, target, content in tuples:
        values += source, target, content_ids.setdefault(content, len(content_ids))
    return np.fromiter(values, np.int32, len(values)).reshape(-1, 3)
