"""The contract checks accept every built-in plugin, and reject plugins that violate their contracts."""

import pytest
import torch

from mrp_frameworks.eds.framework import Eds
from mrp_parsers.tupa.parser import TupaParser
from mrp_suite import Anchor, Edge, Graph, Node, read, registry, testing, write
from mrp_suite.formats import Format
from mrp_suite.formats.mrp import MrpFormat
from mrp_suite.scoring.mrp_metric import MrpMetric
from mrp_suite.text.aligner import Aligner
from support.parsers import TINY_STACK_TRANSFORMER_SETTINGS
from support.tiny_models import TINY_TUPA_CONFIG, get_sample_path

#: The framework on which a plugin is checked, unless that is EDS.
FRAMEWORK_BY_PLUGIN = {
    **dict.fromkeys(("amr", "smatch", "stack-transformer"), "amr"),
    **dict.fromkeys(("ucca", "ucca-semeval"), "ucca"),
    **dict.fromkeys(("sbn", "sbn-lines", "sbn-multiline"), "sbn"),
}
PARSER_SETTINGS = {
    "tupa": TINY_TUPA_CONFIG,
    "hit-scir": {
        "transitions": "eds",
        **dict.fromkeys(["input_size", "lstm_size", "item_size", "mlp_size"], 16),
    },
    "stack-transformer": TINY_STACK_TRANSFORMER_SETTINGS,
}
#: The formats that are checked on a real file, with its path below `format_samples`.
REAL_SAMPLE_PATHS = {"pmb": "pmb/dev.txt", "treex": "treex/f00001.treex.gz", "tsdb": "tsdb/mrs"}
SENTENCE_PAIRS = [
    (["the", "owl"], ["the", "Eule"]),
    (["the", "cat", "slept"], ["the", "Katze"]),
    (["owl"], ["Eule"]),
]


def parametrize_plugins(kind, excluded_names=()):
    return pytest.mark.parametrize(
        "name", [name for name in registry.list_names(kind) if name not in excluded_names]
    )


def get_test_graphs(plugin_name, count=3):
    if plugin_name in ("conllu", "sdp"):
        nodes = [Node(0, "owls", anchors=[Anchor(0, 4)]), Node(1, "hoot", anchors=[Anchor(5, 9)])]
        return [Graph("1", 0, "dm", input="owls hoot", tops=[1], nodes=nodes, edges=[Edge(1, 0, "ARG1")])]
    return list(read(get_sample_path(FRAMEWORK_BY_PLUGIN.get(plugin_name, "eds"), "dev")))[:count]


@parametrize_plugins("framework")
def test_builtin_framework_passes(name):
    testing.check_framework(name, read(get_sample_path(name, "dev")))


@parametrize_plugins("format", excluded_names=REAL_SAMPLE_PATHS)
def test_builtin_format_passes(name, mrp, tmp_path):
    if name == "submission":
        path = tmp_path / "sample.zip"
        mrp("submit", get_sample_path("eds", "dev"), get_sample_path("eds", "dev"), "-o", path)
    else:
        path, graphs = tmp_path / "sample", get_test_graphs(name)
        testing.check_writer(name, graphs)
        write(graphs, path, name)
    if registry.load("format", name).read is not Format.read:
        testing.check_reader(name, path)


@pytest.mark.parametrize("name", REAL_SAMPLE_PATHS)
def test_builtin_reader_passes_on_real_sample(name, format_samples):
    testing.check_reader(name, format_samples / REAL_SAMPLE_PATHS[name])


@parametrize_plugins("metric")
def test_builtin_metric_passes(name):
    testing.check_metric(name, get_test_graphs(name))


@parametrize_plugins("aligner")
def test_builtin_aligner_passes(name):
    graphs = get_test_graphs("amr")
    graphs[0].nodes[1].anchors = [Anchor(4, 8)]  # the aligner `given` needs an existing alignment
    testing.check_aligner(name, graphs)


@parametrize_plugins("word_aligner")
def test_builtin_word_aligner_passes(name, tiny_encoder):
    fields = registry.load("word_aligner", name).settings_type.__struct_fields__
    settings = {"model_name": str(tiny_encoder)} if "model_name" in fields else {}
    testing.check_word_aligner({"type": name, **settings}, SENTENCE_PAIRS)


@parametrize_plugins("projector")
def test_builtin_projector_passes(name):
    section = {"type": name, "word_aligner": "fast-align"}
    testing.check_projector(section, get_test_graphs("amr", 1), ["Das Mädchen öffnete eine Kiste."], "deu")


@parametrize_plugins("parser")
def test_builtin_parser_passes(name):
    section = {"type": name, **PARSER_SETTINGS.get(name, {})}
    testing.check_parser(section, FRAMEWORK_BY_PLUGIN.get(name, "eds"), get_test_graphs(name))


@parametrize_plugins("encoder")
def test_builtin_encoder_passes(name, tiny_encoder):
    sentences = [source for source, _ in SENTENCE_PAIRS]
    testing.check_encoder({"type": name, "model_name": str(tiny_encoder)}, sentences)


class EdgeDroppingFramework(Eds):
    name = "broken"

    def decode(self, graph, tokens):
        graph = super().decode(graph, tokens)
        graph.edges.pop()
        return graph


class EdgeDroppingWriter(MrpFormat):
    def write(self, graphs, stream, dropped_counts):
        super().write((Graph(graph.id, nodes=graph.nodes) for graph in graphs), stream, dropped_counts)


class NodeDroppingWriter(MrpFormat):
    def write(self, graphs, stream, dropped_counts):
        super().write((Graph(graph.id, input=graph.input) for graph in graphs), stream, dropped_counts)


class UnicodeErrorReader(MrpFormat):
    def read(self, path, options):
        path.read_text("utf-8")
        return super().read(path, options)


class GoldOnlyMetric(MrpMetric):
    def score(self, gold, system):
        return super().score(gold, gold)


class CharacterAligner(Aligner):
    def align(self, graphs, sentences):
        copies = [graph.copy() for graph in graphs]
        for node in (node for graph in copies for node in graph.nodes):
            node.anchors = [Anchor(0, 1)]
        return copies


class InputIgnoringParser(TupaParser):
    def loss(self, vectors, batch):
        return super().loss(torch.zeros_like(vectors), batch)


def check_eds_reader(name, _graphs):
    testing.check_reader(name, get_sample_path("eds"))


def check_eds_parser(name, graphs):
    testing.check_parser({**TINY_TUPA_CONFIG, "type": name}, "eds", graphs)


@pytest.mark.parametrize(
    ("kind", "plugin_class", "check_plugin", "expected_message"),
    [
        ("framework", EdgeDroppingFramework, testing.check_framework, "must invert `encode`"),
        ("format", EdgeDroppingWriter, testing.check_writer, "counted no dropped item"),
        ("format", NodeDroppingWriter, testing.check_writer, "counted no dropped item"),
        ("format", UnicodeErrorReader, check_eds_reader, "not UTF-8"),
        ("metric", GoldOnlyMetric, testing.check_metric, "must score 0"),
        ("aligner", CharacterAligner, testing.check_aligner, "must be one token"),
        ("parser", InputIgnoringParser, check_eds_parser, "word vectors"),
        ("metric", MrpMetric, lambda name, _: testing.check_metric(name, []), "at least one graph"),
    ],
)
def test_contract_violation_is_detected(monkeypatch, kind, plugin_class, check_plugin, expected_message):
    monkeypatch.setitem(registry._registered_plugins[kind], "broken", plugin_class)
    graphs = get_test_graphs("eds")
    for graph in graphs:
        graph.framework = "broken"
    with pytest.raises(AssertionError, match=expected_message):
        check_plugin("broken", graphs)
