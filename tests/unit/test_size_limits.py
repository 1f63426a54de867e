"""Input above a size limit is rejected with the reason, and input at the limit is accepted."""

from itertools import pairwise

import pytest

import mrp_suite
from mrp_frameworks.amr.penman.syntax import MAX_DEPTH
from mrp_suite import Edge, Graph, Node
from mrp_suite.errors import DataError
from mrp_suite.graph.structure import MAX_NODES


def build_chain(length):
    nodes = [Node(index, f"step-{index}") for index in range(length)]
    edges = [Edge(source, target, "next") for source, target in pairwise(range(length))]
    return Graph("1", 2, "amr", input="Go on.", tops=[0], nodes=nodes, edges=edges)


@pytest.mark.slow
def test_penman_at_max_depth_round_trips(tmp_path):
    mrp_suite.write([build_chain(MAX_DEPTH)], tmp_path / "deep.amr")
    assert mrp_suite.evaluate([build_chain(MAX_DEPTH)], mrp_suite.read(tmp_path / "deep.amr")).f1 == 1


def test_penman_above_max_depth_is_rejected(tmp_path):
    with pytest.raises(DataError, match=f"limit is {MAX_DEPTH} levels"):
        mrp_suite.write([build_chain(MAX_DEPTH + 1)], tmp_path / "deep.amr")
    assert not list(tmp_path.iterdir())
    (tmp_path / "deep.amr").write_text("(a / b :c " * 100_000)
    with pytest.raises(DataError, match=f"deep.amr:1.*limit is {MAX_DEPTH} levels"):
        list(mrp_suite.read(tmp_path / "deep.amr"))


def test_deeply_nested_json_is_rejected(mrp, tmp_path):
    (tmp_path / "deep.mrp").write_text('{"id": "1", "more": ' + "[" * 100_000 + "]" * 100_000 + "}\n")
    assert "nested hundreds of levels" in mrp("stats", tmp_path / "deep.mrp", status=1).stderr


@pytest.mark.parametrize("command", ["validate", "stats"])
@pytest.mark.slow
def test_node_limit_is_inclusive(mrp, tmp_path, command):
    mrp_suite.write([build_chain(MAX_NODES)], tmp_path / "large.mrp")
    mrp(command, tmp_path / "large.mrp")
    mrp_suite.write([build_chain(MAX_NODES + 1)], tmp_path / "large.mrp")
    assert f"the limit is {MAX_NODES:,}" in mrp(command, tmp_path / "large.mrp", status=1).output
