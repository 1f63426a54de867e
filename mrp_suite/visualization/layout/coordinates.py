"""One-dimensional coordinate assignment by linear programming, which the layout uses for both axes."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import inf
from typing import Any

from highspy import Highs, HighsLp, MatrixFormat

#: A linear combination of coordinates, as the coefficient of each point index.
type LinearExpression = Mapping[int, float]

# The cost of each coordinate itself. It breaks ties, and keeps disconnected components together.
_TIE_BREAK_WEIGHT = 1e-4
# On programs this small, presolving takes as long as solving.
_SOLVER_OPTIONS: dict[str, Any] = {"output_flag": False, "presolve": "off"}


def assign_coordinates(
    point_count: int,
    constraints: Sequence[tuple[int, int, float]],
    objective_terms: Sequence[tuple[float, LinearExpression]],
) -> list[float]:
    """Find non-negative coordinates that minimize the sum of `weight * abs(expression)`.

    >>> assign_coordinates(3, [(0, 1, 10)], [(1, {2: 1, 0: -0.5, 1: -0.5})])
    [0.0, 10.0, 5.0]

    Args:
        point_count: The number of coordinates.
        constraints: Each `(first, second, min_distance)` requires `x[second] - x[first] >= min_distance`.
            They must form no cycle.
        objective_terms: Pairs of a weight and an expression.

    Returns:
        The coordinates, rounded to one decimal.
    """
    rows: list[LinearExpression] = [{second: 1, first: -1} for first, second, _ in constraints]
    # Each expression equals the difference of two non-negative slack variables; their sum is its magnitude.
    rows += [
        {**expression, point_count + 2 * index: 1, point_count + 2 * index + 1: -1}
        for index, (_, expression) in enumerate(objective_terms)
    ]
    if not rows:
        return [0.0] * point_count
    costs = [_TIE_BREAK_WEIGHT] * point_count + [weight for weight, _ in objective_terms for _ in range(2)]
    lower_bounds = [min_distance for _, _, min_distance in constraints] + [0] * len(objective_terms)
    upper_bounds = [inf] * len(constraints) + [0] * len(objective_terms)
    solution = _solve_linear_program(costs, rows, lower_bounds, upper_bounds)
    return [round(abs(coordinate), 1) for coordinate in solution[:point_count]]


def _solve_linear_program(
    costs: list[float],
    rows: Sequence[LinearExpression],
    lower_bounds: list[float],
    upper_bounds: list[float],
) -> list[float]:
    """Return the non-negative variables of minimal cost at which each of `rows` is within its bounds."""
    program = HighsLp()
    program.num_col_, program.num_row_ = len(costs), len(rows)
    program.col_cost_, program.col_lower_, program.col_upper_ = costs, [0] * len(costs), [inf] * len(costs)
    program.row_lower_, program.row_upper_ = lower_bounds, upper_bounds
    matrix = program.a_matrix_
    matrix.format_ = MatrixFormat.kRowwise
    matrix.start_ = list(accumulate(map(len, rows), initial=0))
    matrix.index_ = [column for row in rows for column in row]
    matrix.value_ = [coefficient for row in rows for coefficient in row.values()]
    solver = Highs()
    for name, value in _SOLVER_OPTIONS.items():
        solver.setOptionValue(name, value)
    solver.passModel(program)
    solver.run()
    return list(solver.getSolution().col_value)
