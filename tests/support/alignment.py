"""Helpers for the tests of concept aligners."""

from mrp_suite import config
from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.formats import ReadOptions, read
from mrp_suite.text.tokenizer import tokenize


def read_amr(directory, sentence, penman, comments="", language="eng", alignments=False):
    """Write one AMR with its sentence and comment lines to `directory`, and read it as a graph."""
    path = directory / "graph.amr"
    path.write_text(f"# ::id 1\n# ::snt {sentence}\n{comments}{penman}\n", encoding="utf-8")
    return next(read(path, options=ReadOptions(language=language, alignments=alignments)))


def read_sample(framework):
    """Read the training graphs of the built-in sample corpus."""
    return list(read(resolve_data_path(f"corpus:sample/{framework}/train")))


def align_graphs(graphs, aligner="combined"):
    """Align `graphs` to the built-in tokenizer's tokens."""
    sentences = [tokenize(graph.input, graph.language) for graph in graphs]
    return config.build("aligner", aligner).align(graphs, sentences)


def format_alignments(graph):
    """Return `label=token+token` for each node and constant, in graph order."""
    return [
        f"{label or 'box'}={'+'.join(graph.input[anchor.start : anchor.end] for anchor in anchors)}"
        for node in graph.nodes
        for label, anchors in [(node.label, node.anchors), *zip(node.values, node.anchorings, strict=True)]
    ]
