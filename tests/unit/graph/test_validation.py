"""Graph validation, and the output of `mrp validate`."""

import json

import pytest

from mrp_suite.graph.framework import find_framework
from mrp_suite.graph.validation import validate_graph
from support.frameworks import FIXTURE_DIRECTORY, build_example, get_validation_errors

UNITS = [(None, []), (None, [0]), (None, [1])]
SCENE = [(0, 1, "A"), (0, 2, "P")]
CONCEPTS = [("a", []), ("b", []), ("c", [])]
PREDICATES = [("a", [0]), ("b", [0]), ("c", [1])]


@pytest.mark.parametrize(
    ("name", "nodes", "edges", "message"),
    [
        ("ucca", UNITS, [(0, 1, "A"), (0, 2, "X")], "the edge 0 -> 2 has the unknown label 'X'"),
        ("ucca", UNITS, [(0, 1, "A"), (0, 2, None)], "the edge 0 -> 2 has no label"),
        ("ucca", UNITS, [*SCENE, (1, 1, "A", "remote")], "the edge 1 -> 1 is a self-loop"),
        ("ucca", UNITS, [*SCENE, (1, 2, "A")], "node 2 has 2 parents rather than one, ignoring remote edges"),
        ("ucca", UNITS, [(0, 1, "A"), (0, 2, "P", "remote")], "node 2 has 0 parents"),
        ("ucca", UNITS, [*SCENE, (0, 1, "A", "remote")], "the edge 0 -> 1 occurs twice"),
        ("ucca", UNITS, [*SCENE, (1, 0, "A", "remote")], "the edge 1 -> 0 leads to the top"),
        ("ucca", UNITS, [(0, 1, "A", "remote"), (1, 2, "A"), (2, 1, "A")], "node 1 is in or under a cycle"),
        ("ucca", [*UNITS, (None, [])], [*SCENE, (0, 3, "D")], "node 3 has neither anchors nor children"),
        ("ucca", [*UNITS, (None, [1])], [*SCENE, (0, 3, "D")], "nodes 2 and 3 overlap at offset 5"),
        ("ucca", [("x", []), *UNITS[1:]], SCENE, "node 0 should have no label"),
        ("eds", [(None, [0])], [], "node 0 has no label"),
        ("eds", [("a", [])], [], "node 0 has no anchors"),
        ("eds", [("a", [0, 1])], [], "node 0 has 2 anchors rather than one"),
        ("eds", PREDICATES, [(0, 2, "BV"), (1, 2, "BV")], "node 2 has 2 incoming BV edges"),
        ("eds", PREDICATES, [(0, 1, "BV"), (0, 2, "BV")], "node 0 has 2 outgoing BV edges"),
        ("amr", CONCEPTS, [(0, 1, "ARG0")], "the graph has 2 connected components"),
        ("amr", CONCEPTS[:2], [(0, 1, "ARG0", "remote")], "the edge 0 -> 1 should have no attributes"),
        ("drg", [(None, [], {"p": "v"})], [], "node 0 should have no properties"),
    ],
)
def test_constraint_violation_is_an_error(name, nodes, edges, message):
    assert message in get_validation_errors(build_example(name, "dogs bark", nodes, edges)[0])[0]


@pytest.mark.parametrize(
    ("name", "nodes", "edges", "message"),
    [
        ("amr", CONCEPTS, [(0, 1, "ARG0"), (0, 2, "ARG0")], "node 0 has 2 outgoing ARG0 edges"),
        ("amr", [("dog", [0])], [], "node 0 should have no anchors"),
        ("drg", [(None, []), ("Agent", [])], [(0, 1, "in")], "does not stand between two arguments"),
        ("drg", [('"now"', [])], [], "the top 0 is not a box"),
        ("ptg", [(None, []), (None, [0])], [(0, 1, "PRED")], "node 1 has no label"),
        ("ucca", [*UNITS[:2], (None, [], {"implicit": True})], SCENE, "no node covers 4 character(s)"),
    ],
)
def test_advisory_violation_is_a_warning(name, nodes, edges, message):
    [violation] = validate_graph(build_example(name, "dogs bark", nodes, edges)[0], find_framework(name))
    assert violation.is_warning
    assert message in violation.message


def format_record(**changes):
    graph = {"id": "ok", "flavor": 0, "framework": "dm", "time": "2020-06-01", "input": "Hi", "tops": [0]}
    return json.dumps({**graph, "nodes": [{"id": 0, "label": "hi"}], **changes}) + "\n"


def test_every_violation_is_listed_with_its_id_and_format_record(mrp):
    lines = [
        format_record(id="a", edges=[{"source": 0, "target": 9}]),
        '{"id": "cut short\n',
        "\n",
        format_record(
            id="b", nodes=[{"id": 0, "anchors": [{"from": 0, "to": 7}], "properties": ["p"], "values": []}]
        ),
        format_record(),
        format_record(),
        format_record(id="c", flavor=1, input=""),
        format_record(id="d", framework=None, flavor=None),
        format_record(id="e", framework="amr", flavor=2, tops=[]),
    ]
    result = mrp("validate", "-", input="".join(lines), status=1)
    output_lines = result.stdout.splitlines()
    assert output_lines.pop(1).startswith("<stdin>:2: error: not one complete JSON object")
    assert output_lines == [
        "<stdin>:1: error: graph a: an edge has the target 9, which is not a node",
        "<stdin>:4: error: graph b: node 0 has 1 properties but 0 values",
        "<stdin>:4: error: graph b: node 0 has the anchor 0:7, not a span of the input",
        "<stdin>:6: error: graph ok: the id is used already, at <stdin>:5",
        "<stdin>:7: error: graph c: the flavor is 1, but dm has flavor 0",
        "<stdin>:7: error: graph c: the input is missing or empty",
        "<stdin>:8: error: graph d: the framework is missing",
        "<stdin>:8: error: graph d: the flavor is missing",
        "<stdin>:9: error: graph e: the graph has 0 tops rather than one",
    ]
    assert result.stderr == "7 graph(s), 10 error(s), 0 warning(s)\n"


def test_warnings_fail_only_when_strict(mrp):
    lines = (
        format_record(nodes=[], tops=[], input="")
        + format_record(id="2", time=None)
        + format_record(id="3", framework="mine")
    )
    assert mrp("validate", "-", input=lines).stdout.count(": warning: ") == 3
    mrp("validate", "-", "--strict", input=lines, status=1)


def test_fatal_read_error_is_reported_after_earlier_errors(mrp, tmp_path):
    (file := tmp_path / "bad.amr").write_bytes(b"(a / alone)\n(b / big)\n" + b"\n" * 100_000 + b"\xff")
    result = mrp("validate", file, status=1)
    assert [text.split(": error")[0] for text in result.stdout.splitlines()] == [f"{file}:1", f"{file}"]
    assert "The rest of the file could not be checked" in result.stderr


@pytest.mark.parametrize("command", ["validate", "stats"])
def test_empty_or_missing_file_is_an_error(mrp, command, tmp_path):
    assert "there is no graph" in mrp(command, "-", input="", status=1).stderr
    assert "absent.mrp" in mrp(command, tmp_path / "absent.mrp", status=1).output


def test_valid_files_produce_no_output(mrp):
    assert mrp("validate", FIXTURE_DIRECTORY, "--strict").stdout == ""
