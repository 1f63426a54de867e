"""Maximum-weight bipartite matching on a sparse profit matrix, by shortest augmenting paths."""

from typing import NamedTuple

import numpy as np

from mrp_suite.scoring.matcher.jit import UNMAPPED, IntArray, compile_entry_point, compile_kernel

_INFINITY = np.iinfo(np.int32).max


class Assignment(NamedTuple):
    """A linear assignment problem, its solution, and the solver's buffers."""

    #: The profit matrix in CSR form: row r has the entries from `offsets[r]` up to `offsets[r + 1]`.
    offsets: IntArray
    columns: IntArray
    profits: IntArray
    #: The primal solution, with `UNMAPPED` for unmatched rows and columns.
    row_to_column: IntArray
    column_to_row: IntArray
    #: The dual solution.
    row_prices: IntArray
    column_prices: IntArray
    #: The state of Dijkstra's algorithm over the columns.
    distances: IntArray
    predecessor_rows: IntArray
    visited_columns: IntArray


@compile_entry_point
def allocate_assignment(row_count: int, column_count: int) -> Assignment:
    """Allocate an empty problem with capacity for a dense `(row_count, column_count)` matrix."""
    vectors = np.zeros((8, max(row_count, column_count) + 1), np.int32)
    entries = np.zeros((2, row_count * column_count), np.int32)
    return Assignment(
        offsets=vectors[0],
        columns=entries[0],
        profits=entries[1],
        row_to_column=vectors[1],
        column_to_row=vectors[2],
        row_prices=vectors[3],
        column_prices=vectors[4],
        distances=vectors[5],
        predecessor_rows=vectors[6],
        visited_columns=vectors[7],
    )


@compile_kernel
def solve_assignment(assignment: Assignment, row_count: int, column_count: int) -> tuple[int, int]:
    """Solve `assignment` in place; any row may stay unmatched.

    Returns:
        The total profit and the step count.
    """
    for column in range(column_count):
        assignment.column_to_row[column] = UNMAPPED
        assignment.column_prices[column] = 0
        assignment.distances[column] = _INFINITY
    step_count = row_count + column_count
    for row in range(row_count):
        assignment.row_to_column[row] = UNMAPPED
        price, free_column = 0, UNMAPPED
        for entry in range(assignment.offsets[row], assignment.offsets[row + 1]):
            column = assignment.columns[entry]
            net_profit = assignment.profits[entry] - assignment.column_prices[column]
            if net_profit > price:
                price, free_column = net_profit, UNMAPPED
            if (
                net_profit == price
                and free_column == UNMAPPED
                and assignment.column_to_row[column] == UNMAPPED
            ):
                free_column = column
        assignment.row_prices[row] = price
        if free_column != UNMAPPED:
            assignment.row_to_column[row], assignment.column_to_row[free_column] = free_column, row
        elif price > 0:
            step_count += _augment_matching(assignment, row)
    total_profit = 0
    for row in range(row_count):
        total_profit += assignment.row_prices[row]
    for column in range(column_count):
        total_profit += assignment.column_prices[column]
    return total_profit, step_count + assignment.offsets[row_count]


@compile_kernel
def _augment_matching(assignment: Assignment, root_row: int) -> int:
    """Add `root_row` along the shortest path that ends at a free column or unmatches a row.

    Returns:
        The step count.
    """
    offsets, distances, visited = assignment.offsets, assignment.distances, assignment.visited_columns
    column_to_row = assignment.column_to_row
    # The distances of visited[:final_count] are final, those of visited[final_count:visited_count] tentative.
    final_count = visited_count = step_count = 0
    row, row_distance = root_row, 0
    min_length, dropped_row, end_column = assignment.row_prices[root_row] + 0, root_row, UNMAPPED
    while True:
        base_length = row_distance + assignment.row_prices[row]
        if base_length < min_length:
            min_length, dropped_row, end_column = base_length, row, UNMAPPED
        for entry in range(offsets[row], offsets[row + 1]):
            column = assignment.columns[entry]
            length = base_length + assignment.column_prices[column] - assignment.profits[entry]
            if length >= min_length or length >= distances[column]:
                continue
            assignment.predecessor_rows[column] = row
            if column_to_row[column] == UNMAPPED:
                min_length, end_column = length, column
                continue
            if distances[column] == _INFINITY:
                visited[visited_count] = column
                visited_count += 1
            distances[column] = length
        step_count += offsets[row + 1] - offsets[row] + visited_count - final_count
        nearest_index, row_distance = -1, min_length
        for index in range(final_count, visited_count):
            if distances[visited[index]] < row_distance:
                nearest_index, row_distance = index, distances[visited[index]]
        if nearest_index < 0:
            break
        visited[final_count], visited[nearest_index] = visited[nearest_index], visited[final_count]
        row = column_to_row[visited[final_count]]
        final_count += 1

    assignment.row_prices[root_row] -= min_length
    for index in range(visited_count):
        column = visited[index]
        if index < final_count:
            assignment.column_prices[column] += min_length - distances[column]
            assignment.row_prices[column_to_row[column]] -= min_length - distances[column]
        distances[column] = _INFINITY
    if end_column == UNMAPPED:
        end_column = assignment.row_to_column[dropped_row]
        assignment.row_to_column[dropped_row] = UNMAPPED
    while end_column != UNMAPPED:
        row = assignment.predecessor_rows[end_column]
        column_to_row[end_column] = row
        end_column, assignment.row_to_column[row] = assignment.row_to_column[row], end_column
    return int(step_count)
