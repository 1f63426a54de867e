"""The MRP reader and writer."""

import gzip
import json

import pytest

import mrp_suite
from mrp_suite.errors import DataError
from mrp_suite.formats.mrp import dumps, loads

RECORD = {
    "id": "a",
    "flavor": 1,
    "framework": "ucca",
    "version": 1.1,
    "time": "2020-06-01",
    "language": "eng",
    "source": "web",
    "provenance": "model-labelled",
    "targets": ["ucca"],
    "input": "Owls hoot",
    "genre": {"kind": None},
    "tops": [1],
    "nodes": [
        {
            "id": 0,
            "label": "owl",
            "properties": ["n"],
            "values": [2],
            "anchors": [{"from": 0, "to": 4}],
            "x": 1,
        },
        {"id": 1, "anchors": [{"from": 5, "to": 9, "sure": False}]},
    ],
    "edges": [
        {
            "id": 0,
            "source": 1,
            "target": 0,
            "label": "A",
            "attributes": ["remote"],
            "values": [True],
            "p": 0.5,
        }
    ],
}


def test_all_fields_round_trip_through_gzip(tmp_path):
    mrp_suite.write([loads(json.dumps(RECORD))], tmp_path / "a.mrp.gz")
    assert json.loads(gzip.decompress((tmp_path / "a.mrp.gz").read_bytes())) == RECORD
    [graph] = mrp_suite.read(tmp_path / "a.mrp.gz")
    assert graph.nodes[1].anchors == [mrp_suite.Anchor(5, 9)]
    assert json.loads(dumps(graph.copy())) == RECORD


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "b", "nodes": [', "complete JSON"),
        ('{"input": "no id"}', "`id`"),
        ('{"id": "b", "nodes": [{"id": "x"}]}', r"nodes\[0\].id"),
        ('{"id": "b", "nodes": [{"id": 0}], "edges": [{"source": 0, "target": 3}]}', "target 3"),
        ('{"id": "b", "input": "x", "nodes": [{"id": 0, "anchors": [{"from": 0, "to": 2}]}]}', "anchor 0:2"),
    ],
)
def test_error_includes_line_number_and_reason(tmp_path, line, message):
    (tmp_path / "a.mrp").write_text('{"id": "a"}\n\n' + line)
    graphs = mrp_suite.read(tmp_path / "a.mrp")
    assert next(graphs).id == "a"
    with pytest.raises(DataError, match=rf"a\.mrp:3: .*{message}"):
        next(graphs)


def test_failed_write_preserves_existing_file(tmp_path):
    def generate_graphs():
        yield mrp_suite.Graph("new")
        raise DataError("stop")

    (tmp_path / "a.mrp").write_text("original")
    with pytest.raises(DataError):
        mrp_suite.write(generate_graphs(), tmp_path / "a.mrp")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["original"]


def test_truncated_gzip_file_is_rejected(tmp_path):
    (tmp_path / "a.mrp.gz").write_bytes(gzip.compress(b'{"id": "a"}\n' * 50)[:-9])
    with pytest.raises(DataError, match="gzip"):
        list(mrp_suite.read(tmp_path / "a.mrp.gz"))


def test_evaluate_rejects_paths():
    with pytest.raises(mrp_suite.MrpError, match=r"read\(path\)"):
        mrp_suite.evaluate("gold.mrp", "system.mrp")
