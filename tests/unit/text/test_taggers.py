"""The tagger interface."""

import sys

import pytest

from mrp_suite.errors import ModelError
from mrp_suite.graph import Graph
from mrp_suite.text.companion import build_companion_graphs
from mrp_suite.text.taggers import Analysis, Tagger


def test_missing_package_error_names_extra(mrp, monkeypatch):
    monkeypatch.setitem(sys.modules, "ufal.udpipe", None)
    result = mrp("companion", "-", "--tagger", "udpipe", "--model", "x", status=2)
    assert "mrp-suite[udpipe]" in result.stderr


class UppercaseTagger(Tagger):
    def tag(self, sentences, language):
        return [[Analysis(upos=word.upper()) for word in words[:2]] for words in sentences]


def test_empty_sentence_does_not_shift_tags():
    inputs = [Graph(str(index), input=text) for index, text in enumerate(["a b", "", "c"])]
    graphs = build_companion_graphs(inputs, UppercaseTagger(""))
    assert [[node.get("upos") for node in graph.nodes] for graph in graphs] == [["A", "B"], [], ["C"]]


def test_wrong_analysis_count_is_rejected():
    with pytest.raises(ModelError, match="2 analyses for the 3 tokens"):
        list(build_companion_graphs([Graph("1", input="a b c")], UppercaseTagger("")))
