import json

import pytest

from mrp_suite.errors import DataError
from support.alignment import align_graphs, format_alignments, read_amr

SENTENCE = "The dog left New York"
PENMAN = '(l / leave-11 :ARG0 (d / dog) :ARG1 (c / city :name (n / name :op1 "New" :op2 "York")))'
# No aligner would align `dog` to `The`, so that link shows that the input alignment was kept.
EXPECTED = ["leave-11=left", "dog=The", "city=New", "name=New+York", "New=New", "York=York"]


@pytest.fixture
def align_with_overlay(tmp_path):
    def align(nodes, **fields):
        path = tmp_path / "overlay.mrp"
        path.write_text(json.dumps({"id": "1", "framework": "alignment", "nodes": nodes, **fields}))
        return align_graphs([read_amr(tmp_path, SENTENCE, PENMAN)], {"type": "given", "overlay": str(path)})[
            0
        ]

    return align


@pytest.mark.parametrize(
    ("text", "comments"), [(PENMAN.replace("dog", "dog~e.0"), ""), (PENMAN, "# ::alignments 0-1|0.0\n")]
)
def test_isi_and_jamr_alignments_are_kept_and_completed(tmp_path, text, comments):
    assert (
        format_alignments(
            align_graphs([read_amr(tmp_path, SENTENCE, text, comments, alignments=True)], "given")[0]
        )
        == EXPECTED
    )


@pytest.mark.parametrize(
    "node", [{"anchors": [{"from": 1, "to": 3}]}, {"anchors": [{"#": 0}]}, {"label": [0]}], ids=str
)
def test_overlay_anchor_notations_are_equivalent(align_with_overlay, node):
    assert format_alignments(align_with_overlay([{"id": 1, **node}])) == EXPECTED


@pytest.mark.parametrize(
    "fields",
    [{"values": [[0]]}, {"anchorings": [[{"#": 0}]]}, {"anchorings": [[{"from": 0, "to": 3}]]}],
    ids=str,
)
def test_overlay_matches_constants_by_property_name(align_with_overlay, fields):
    assert format_alignments(align_with_overlay([{"id": 3, "properties": ["op2"], **fields}]))[-2:] == [
        "New=New",
        "York=The",
    ]


def test_head_token_of_given_span_comes_first(align_with_overlay):
    assert "dog=dog+The" in format_alignments(align_with_overlay([{"id": 1, "label": [0, 1]}]))


@pytest.mark.parametrize(
    ("nodes", "fields", "message"),
    [
        ([{"id": 9, "label": [0]}], {}, "overlay.mrp:1: graph 1: the overlay aligns node 9"),
        ([{"id": 0, "label": [5]}], {}, "token 5, but there are 5"),
        ([{"id": 0, "anchors": [{"#": "x"}]}], {}, "neither an anchor nor a token index"),
        ([{"id": 0, "anchors": [{"from": 0, "to": 99}]}], {}, "not a span"),
        ([{"id": 3, "properties": ["op9"], "values": [[0]]}], {}, "'op9'"),
        ([{"id": 3, "properties": ["op1"], "values": ["New"]}], {}, "is this file an overlay"),
        ([{"id": 3, "properties": ["op1"], "values": [[0], [1]]}], {}, "2 aligned values for 1"),
        ([], {"input": "Other text"}, "another sentence"),
        ([], {"id": "2"}, "none of the graphs' ids"),
        ([], {}, "found no alignments"),
    ],
)
def test_mismatched_overlay_is_rejected(align_with_overlay, nodes, fields, message):
    with pytest.raises(DataError, match=message):
        align_with_overlay(nodes, **fields)
