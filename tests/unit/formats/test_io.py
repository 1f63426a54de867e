"""Behavior that all formats share: line endings, byte-order marks, directories and skipped records."""

import gzip
import unicodedata

import pytest

from mrp_suite.errors import DataError, UsageError
from mrp_suite.formats import ReadOptions, read, write
from mrp_suite.formats.anchoring import anchor_tokens
from mrp_suite.graph import Anchor, Graph, Node
from support.formats import parse_text, write_and_read

WRITABLE_FORMATS = ["mrp", "amr", "ucca", "eds", "conllu", "sdp"]


def build_graph(graph_id, *forms, separator=" "):
    """Build a graph that every format can store: one node that spans the whole input."""
    text = separator.join(forms)
    return Graph(graph_id, 0, input=text, tops=[1], nodes=[Node(1, "word", anchors=[Anchor(0, len(text))])])


@pytest.mark.parametrize("format", [*WRITABLE_FORMATS, "text"])
@pytest.mark.parametrize(
    "transform",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n\n", "\n \n\n") + "\n\n",
        lambda text: text.rstrip("\n"),
    ],
    ids=["crlf", "bom", "blank-lines", "no-final-newline"],
)
def test_line_endings_bom_and_blank_lines_are_ignored(tmp_path, format, transform):
    write([build_graph("1", "Café"), build_graph("2", "🦉")], tmp_path / "clean", format)
    (tmp_path / "modified").write_bytes(transform((tmp_path / "clean").read_text("utf-8")).encode())
    clean = list(read(tmp_path / "clean", format))
    assert len(clean) == 2
    assert list(read(tmp_path / "modified", format)) == clean


@pytest.mark.parametrize("format", ["mrp", "amr", "ucca", "text"])
@pytest.mark.parametrize("separator", ["\u2028", "\t", "\x85", " 🦉 "])
def test_unicode_separators_in_input_are_preserved(tmp_path, format, separator):
    graph = build_graph("1", unicodedata.normalize("NFD", "Café"), "shut", separator=separator)
    assert [restored.input for restored in write_and_read(tmp_path, [graph], format)[0]] == [graph.input]


@pytest.mark.parametrize("key", ["properties", "attributes"])
def test_edge_attributes_are_read_from_both_keys(tmp_path, key):
    edge = f'{{"source": 0, "target": 0, "{key}": ["remote"], "values": [true]}}'
    (graph,), _ = parse_text(tmp_path, "a.mrp", f'{{"id": 1, "nodes": [{{"id": 0}}], "edges": [{edge}]}}')
    assert graph.edges[0].has_flag("remote")


@pytest.mark.parametrize(
    ("forms", "text", "expected"),
    [
        (["Café", "🦉", "!"], "Cafe\u0301 🦉!", ["Cafe\u0301", "🦉", "!"]),
        (["Cafe\u0301", "s"], "Cafés", ["Café", "s"]),
        (["-LRB-", "a", "--", "b", "..."], "(a—b…", ["(", "a", "—", "b", "…"]),
        (["10 000", "it's"], "10\xa0000\u200b It ’s ", ["10\xa0000", "It ’s"]),
    ],
)
def test_tokens_are_anchored_despite_spelling_variants(forms, text, expected):
    assert [text[anchor.start : anchor.end] for anchor in anchor_tokens(forms, text)] == expected


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(
            gzip.compress(text.encode()) if name.endswith(".gz") else text.encode()
        )
    return directory


def test_directory_is_read_recursively_in_name_order(tmp_path, caplog):
    files = {
        "b.txt": "# a release\n\n# ::snt Bee\n(b / bee)",
        "a/c.amr.gz": "(a / ant)",
        "README.txt": "About the corpus",
        "._b.txt": "\0",
        "b.txt~": "(o / old)",
        ".git/x.mrp": "{",
    }
    graphs = list(read(write_files(tmp_path, files)))
    assert [(graph.id, graph.nodes[0].label) for graph in graphs] == [("1", "ant"), ("2", "bee")]
    assert "skipped 1 file(s)" in caplog.text
    assert "README.txt" in caplog.text


def test_ids_from_multiple_text_files_are_unique(tmp_path):
    graphs = read(
        write_files(tmp_path, {"a.txt": "(and/or) x", "b.txt": "y"}), options=ReadOptions(language="eng")
    )
    assert [(graph.id, graph.language) for graph in graphs] == [("a.txt:1", "eng"), ("b.txt:1", "eng")]


def test_mixed_directory_requires_explicit_format(tmp_path):
    write_files(tmp_path, {"a.amr": "(a / ant)", "b.mrp": '{"id": "b"}'})
    with pytest.raises(UsageError, match=r"several formats \(amr, mrp\)"):
        list(read(tmp_path))
    assert [graph.id for graph in read(tmp_path, "mrp")] == ["b"]


def test_explicit_format_applies_to_files_without_suffix(tmp_path):
    assert [graph.id for graph in read(write_files(tmp_path, {"part1": '{"id": "b"}'}), "mrp")] == ["b"]


@pytest.mark.parametrize("format", [None, "ucca", "tsdb"])
def test_empty_directory_is_rejected(tmp_path, format):
    with pytest.raises(DataError, match="the directory contains no"):
        list(read(write_files(tmp_path, {".DS_Store": ""}), format))


@pytest.mark.parametrize("format", ["mrp", "eds", "conllu", "sdp", "text", "tsv"])
def test_byte_order_marks_of_concatenated_files_are_ignored(tmp_path, format):
    write([build_graph("1", "Owls")], tmp_path / "part", format)
    part = (tmp_path / "part").read_text()
    (tmp_path / "clean").write_text(part * 2)
    (tmp_path / "concatenated").write_text(f"\ufeff{part}" * 2, "utf-8")
    assert list(read(tmp_path / "concatenated", format)) == list(read(tmp_path / "clean", format))


@pytest.mark.parametrize(
    ("name", "valid", "malformed"),
    [
        ("a.conllu", "1\tOwls" + "\t_" * 8, "1\tOwls"),
        ("a.sdp", "1\tOwls\t_\t_\t+\t-\t_", "1\tOwls"),
        ("a.clf", "b1 REF x1", "b1 REF"),
        ("a.eds", "{e1: e1:_rain_v_1[]}", "{e1: e1:_rain_v_1[ARG1]}"),
        ("a.eds", "{e1: e1:_rain_v_1[]}", "{e1: e1:_rain_v_1[ARG1 x2]}"),
    ],
)
def test_malformed_record_is_reported_without_shifting_ids(tmp_path, name, valid, malformed):
    errors = []
    graphs, _ = parse_text(
        tmp_path, name, f"{valid}\n\n{malformed}\n\n{valid}\n", on_unreadable=errors.append
    )
    assert ([graph.id for graph in graphs], [error.location.line for error in errors]) == (["1", "3"], [3])
