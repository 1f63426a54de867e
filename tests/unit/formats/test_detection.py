"""Format detection by content, where the file name does not identify the format."""

import io
import json
import sys

import pytest

from mrp_suite.errors import DataError
from mrp_suite.formats import read
from mrp_suite.formats.detection import find_input_files
from support.formats import parse_text

CONLLU = "1\tOwls\towl\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\thoot\thoot\tVERB\t_\t_\t0\troot\t_\t_\n"
SDP = "1 Owls owl NNS - + _ _ _ X\n2 hoot hoot VBP + + _ _ _ _\n3 . . . - + _ _ _ _\n".replace(" ", "\t")
SAMPLES = [
    ("mrp", '{"id": "s1", "input": "Owls hoot."}\n'),
    ("tsv", "s1\tOwls hoot.\ns2\tCats sleep.\n"),
    ("tsv", "#1\tOwls hoot.\n"),
    ("conllu", CONLLU),
    ("conllu", f"# newdoc\n# sent_id = s1\n{CONLLU}"),
    ("sdp", f"#21\n{SDP}"),
    ("amr", "# ::snt Owls hoot.\n(h / hoot-01)\n"),
    ("amr", "(u_4 / nap-01 :ARG0 (u_5 / owl))\n"),
    ("eds", "#1\n{e3:\n e3:_hoot_v_1<5:9>[]\n}\n"),
    ("pmb", 'b1 owl "n.01" x1\nb1 REF x1\n'),
    ("text", "Owls hoot.\nCats\tsleep.\nDogs bark.\n"),
    ("text", "\tAn indented paragraph.\t\n"),
    ("text", "(he/she) hoots.\n"),
    ("text", '{name} hoots.\n{"a": 1} is JSON.\n'),
    ("text", "1,200 owls hoot.\nIn 2020, cats slept.\n3,5 Eulen.\n"),
    ("text", "# 1 is the owl.\n"),
]


@pytest.mark.parametrize(("expected", "content"), SAMPLES)
def test_txt_file_and_stdin_are_detected_by_content(tmp_path, monkeypatch, expected, content):
    (path := tmp_path / "input.txt").write_text(content)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert find_input_files(path, None)[0] == find_input_files("-", None)[0] == expected
    assert list(read("-")) == list(read(path)) == list(read(path, expected)) != []


class OneBytePipe(io.RawIOBase):
    def __init__(self, content):
        self.content = io.BytesIO(content.encode())

    def readable(self):
        return True

    def readinto(self, buffer):
        return self.content.readinto(memoryview(buffer)[:1])


def test_detection_does_not_depend_on_pipe_chunk_size(monkeypatch):
    pipe = OneBytePipe(f"# newdoc\n{CONLLU}\n" * 100)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(pipe)))
    assert [len(graph.nodes) for graph in read("-")] == [2] * 100


@pytest.mark.parametrize("command", ["convert", pytest.param("companion", marks=pytest.mark.slow)])
def test_commands_keep_ids_from_stdin(mrp, command):
    output = mrp(command, "-", input="s1\tOwls hoot.\ns2\tCats sleep.\n").stdout
    graphs = map(json.loads, output.splitlines())
    assert [(graph["id"], graph["input"]) for graph in graphs] == [
        ("s1", "Owls hoot."),
        ("s2", "Cats sleep."),
    ]


def test_graphs_after_malformed_first_line_are_not_read_as_sentences(tmp_path):
    with pytest.raises(DataError, match=r"a\.txt:1: not one complete JSON object"):
        parse_text(tmp_path, "a.txt", 'Results\n{"id": 1}\n{"id": 2}\n')


@pytest.mark.parametrize(
    "content", ['id,text\n1,Owls hoot.\n2,"Yes, cats."\n', "s1;Owls hoot.\ns2;Cats sleep.\n"]
)
def test_csv_is_not_read_as_sentences(tmp_path, content):
    with pytest.raises(DataError, match="look like CSV"):
        parse_text(tmp_path, "a.txt", content)


@pytest.mark.parametrize("first_line", ['<?xml version="1.0"?>', '<corpus lang="en">'])
def test_unknown_xml_is_not_read_as_sentences(tmp_path, first_line):
    with pytest.raises(DataError, match="the content is XML"):
        parse_text(tmp_path, "a.txt", f"{first_line}\n<s>Owls hoot.</s>\n")


def test_sentence_in_first_column_is_ambiguous(tmp_path):
    with pytest.raises(DataError, match=r"--from tsv .* --from text"):
        parse_text(tmp_path, "a.txt", "The owl hoots.\tDie Eule ruft.\n")
    assert next(read(tmp_path / "a.txt", "text")).input == "The owl hoots.\tDie Eule ruft."


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-16", "utf-32-le"])
@pytest.mark.parametrize("content", ["Owls hoot.\r\n", "s1\tOwls hoot.\n", '{"id": 1}\n', CONLLU])
def test_utf16_is_rejected(mrp, tmp_path, encoding, content):
    (tmp_path / "a.txt").write_bytes(content.encode(encoding))
    assert "not UTF-8" in mrp("convert", tmp_path / "a.txt", status=1).stderr
    assert "<stdin>: not UTF-8" in mrp("convert", "-", input=content.encode(encoding), status=1).stderr


def test_nul_after_first_buffer_is_rejected(tmp_path):
    with pytest.raises(DataError, match="NUL bytes"):
        parse_text(tmp_path, "a.txt", "Owls hoot.\n" * 5000 + "C\0a\0t\0")
