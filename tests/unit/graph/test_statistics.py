"""Graph shapes, and the output of `mrp stats`."""

import json

import pytest

from mrp_suite.graph.statistics import classify_shape
from support.frameworks import FIXTURE_DIRECTORY, build_example


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ([(0, 1), (0, 2)], ["tree"]),
        ([(0, 1), (0, 2), (1, 2)], ["re-entrant"]),
        ([(0, 1), (1, 2), (2, 0)], ["cyclic"]),
        ([(0, 1)], ["disconnected", "multi-rooted"]),
        ([(1, 2), (2, 1)], ["cyclic", "disconnected"]),
        ([(0, 1), (0, 1), (1, 2)], ["re-entrant", "multigraph"]),
    ],
)
def test_shape_is_classified(edges, expected):
    assert (
        classify_shape(
            build_example("dm", "word", [("x", [])] * 3, [(*endpoints, "a") for endpoints in edges])[0]
        )
        == expected
    )


def test_statistics_are_grouped_by_framework(mrp):
    amr, ptg = json.loads(mrp("stats", FIXTURE_DIRECTORY, "--json").stdout)
    assert (amr["framework"], amr["language"], amr["graphs"]) == ("amr", "zho", 2)
    assert amr["sizes"]["nodes"] == {"total": 10, "mean": 5, "max": 6}
    assert amr["shapes"]["re-entrant"] == {"graphs": 1, "share": 0.5}  # through `arg0-of`
    assert ptg["shapes"]["multigraph"]["share"] == ptg["shapes"]["cyclic"]["share"] == 1
    assert ptg["inventories"]["attributes"] == {"effective": 4, "member": 2}


def test_table_lists_sizes_shapes_and_labels(mrp):
    rows = [
        " ".join(row.split())
        for row in mrp("stats", FIXTURE_DIRECTORY / "amr-chinese.mrp", "--top", 1).stdout.splitlines()
    ]
    assert {"amr (zho): 2 graph(s)", "nodes 10 5.0 6", "tree 1 50.0%", "node labels 9 name (2)"} <= set(rows)
