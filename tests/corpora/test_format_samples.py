"""Conversion of real files against the reference corpora, and round trips of the dev sets."""

import re

import pytest

from mrp_suite.formats import ReadOptions, read, write
from mrp_suite.scoring import evaluate
from support.formats import parse_text, write_and_read


@pytest.mark.parametrize(
    ("sample", "corpus", "expected_count", "min_f1"),
    [
        ("ucca-xml", "ucca-eng/dev", 40, 1.0),
        ("pmb", "drg-eng/dev", 885, 0.999),
        ("tsdb", "eds-eng/train", 96, 1.0),
        ("treex", "ptg-eng/train", 214, 1.0),
    ],
)
def test_converted_samples_match_reference_corpus(
    data, format_samples, sample, corpus, expected_count, min_f1
):
    gold = {graph.id: graph for graph in read(data / f"{corpus}.mrp.gz")}
    texts = {graph.id: graph.input for graph in gold.values()} if sample == "ucca-xml" else {}
    converted = read(format_samples / sample, options=ReadOptions(texts, "eng"))
    system = [graph for graph in converted if graph.id in gold]
    assert len(system) == expected_count
    assert all(graph.input == gold[graph.id].input for graph in system)
    assert evaluate([gold[graph.id] for graph in system], system).f1 >= min_f1


@pytest.mark.parametrize(
    ("corpus", "format"),
    [
        ("ucca-eng/dev.mrp.gz", "ucca"),
        ("ucca-deu/dev.mrp.gz", "ucca"),
        ("eds-eng/dev.mrp.gz", "eds"),
        ("amr-little-prince/dev.amr", "amr"),
        ("amr-bio/dev.amr.gz", "amr"),
        ("amr-massive/dev.amr", "amr"),
        ("ucca-eng/dev.companion.mrp.gz", "conllu"),
    ],
)
def test_dev_set_round_trip(tmp_path, data, corpus, format):
    gold = list(read(data / corpus))
    texts = {graph.id: graph.input for graph in gold} if format == "eds" else {}
    restored, _ = write_and_read(tmp_path, gold, format, texts=texts)
    assert [graph.input for graph in restored] == [graph.input for graph in gold]
    assert evaluate(gold, restored).f1 == 1


@pytest.mark.parametrize(
    ("framework", "format"), [("dm", "sdp"), ("psd", "sdp"), ("amr", "amr"), ("eds", "eds"), ("ucca", "ucca")]
)
def test_shared_task_sample_round_trip(tmp_path, format_samples, framework, format):
    gold = [graph for graph in read(format_samples / "mrp2019/lpps.mrp.gz") if graph.framework == framework]
    restored, _ = write_and_read(
        tmp_path, gold, format, texts={graph.id: graph.input for graph in gold}, framework=framework
    )
    assert evaluate(gold, restored).f1 == 1


@pytest.mark.parametrize("language", ["ces", "deu", "zho"])
def test_conllu_round_trip_through_mrp_is_byte_identical(format_samples, tmp_path, language):
    sample = format_samples / "conllu" / f"{language}.conllu"
    write(write_and_read(tmp_path, read(sample), "mrp")[0], tmp_path / "b.conllu")
    assert (tmp_path / "b.conllu").read_bytes() == sample.read_bytes()


def test_pmb_anchors_match_alignment_file(data, format_samples):
    def get_anchors(graph):
        return [
            sorted(element.anchors for element in elements if element.anchors)
            for elements in (graph.nodes, graph.edges)
        ]

    overlays = read(data / "drg-eng/dev.alignment.mrp.gz")
    graphs = read(format_samples / "pmb/dev.txt", options=ReadOptions(alignments=True))
    pairs = zip(graphs, overlays, strict=True)
    assert [graph.id for graph, overlay in pairs if get_anchors(graph) != get_anchors(overlay)] == []


def test_inline_and_listed_isi_alignments_are_equal(tmp_path, format_samples):
    text = (format_samples / "amr/bio-aligned.amr").read_text("utf-8")
    inline, _ = parse_text(tmp_path, "inline.amr", text, alignments=True)
    listed, _ = parse_text(tmp_path, "listed.amr", re.sub(r"~e\.[\d,]+", "", text), alignments=True)
    assert sum(bool(node.anchors) for graph in inline for node in graph.nodes) > 500
    assert [graph.nodes for graph in inline] == [graph.nodes for graph in listed]
