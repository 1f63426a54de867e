"""Loading a framework's alignment rules through `Framework.alignment_rules`."""

import sys
from types import SimpleNamespace

import pytest

from mrp_suite import registry
from mrp_suite.errors import UsageError
from mrp_suite.graph import Edge, Graph, Node
from mrp_suite.graph.framework import Framework
from mrp_suite.text.alignment_rules import AlignmentRules
from support.alignment import align_graphs, format_alignments

GRAPH = Graph(
    "1", 2, "toy", input="Cats sleep", nodes=[Node(0, "sleep"), Node(1, "FELIS")], edges=[Edge(0, 1, "arg")]
)


class ToyRules(AlignmentRules):
    def configure_concepts(self, state):
        for concept in state:
            if concept.label == "FELIS":
                concept.label_words = ("cat",)


def register_framework(monkeypatch, import_path):
    class Toy(Framework):
        name, flavor, alignment_rules = "toy", 2, import_path

    monkeypatch.setitem(registry._registered_plugins["framework"], "toy", Toy)
    monkeypatch.setitem(sys.modules, "toy_rules", SimpleNamespace(ToyRules=ToyRules))


@pytest.mark.parametrize(
    ("import_path", "expected"), [(None, "FELIS=sleep"), ("toy_rules:ToyRules", "FELIS=Cats")]
)
def test_aligner_applies_rules_of_framework(monkeypatch, import_path, expected):
    register_framework(monkeypatch, import_path)
    assert format_alignments(align_graphs([GRAPH], "rules")[0]) == ["sleep=sleep", expected]


def test_invalid_import_path_is_reported(monkeypatch):
    register_framework(monkeypatch, "toy_rules:Absent")
    with pytest.raises(UsageError, match="alignment_rules 'toy_rules:Absent' of the framework 'toy'"):
        align_graphs([GRAPH])
