"""The sentence formats `tsv` and `text`, and `read_texts`."""

import pytest

from mrp_suite.errors import DataError
from mrp_suite.formats import write
from mrp_suite.formats.io import read_texts
from mrp_suite.graph import Graph, Node
from support.formats import write_and_read


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ('7\t"Er sagte ""ja""."', 'Er sagte "ja".'),
        ('"7"\t"Ja."', "Ja."),
        ('7\t"Ja,\tja."\t\t', "Ja,\tja."),
        ('7\t"Ja."', '"Ja."'),
        ('7\t"Ja", sagte er, "nein"', '"Ja", sagte er, "nein"'),
    ],
)
def test_csv_quoting_is_removed_and_literal_quotes_are_kept(tmp_path, line, text):
    (tmp_path / "deu.tsv").write_text(f"{line}\n")
    assert read_texts(tmp_path / "deu.tsv") == {"7": text}


def test_third_column_is_rejected(tmp_path):
    (tmp_path / "deu.tsv").write_text("1\tJa.\n2\tNein.\tchecked\n")
    with pytest.raises(DataError, match=r"deu\.tsv:2.*third column"):
        read_texts(tmp_path / "deu.tsv")


def test_missing_id_is_rejected(tmp_path):
    (tmp_path / "deu.tsv").write_text("1\tJa.\n\tNein.\n")
    with pytest.raises(DataError, match=r"deu\.tsv:2.*expected an id"):
        read_texts(tmp_path / "deu.tsv")


@pytest.mark.parametrize("header", ["id\ttext", "Translations\t\nid\ttext", '"Sent_ID"\t"Sentence"'])
def test_header_row_is_skipped(tmp_path, header):
    (tmp_path / "deu.tsv").write_text(f"{header}\n1\tJa.\n\t\n")
    assert read_texts(tmp_path / "deu.tsv") == {"1": "Ja."}


def test_title_without_header_is_reported(tmp_path, caplog):
    (tmp_path / "deu.tsv").write_text("Translations\t\n1\tJa.\n")
    assert read_texts(tmp_path / "deu.tsv") == {"Translations": "", "1": "Ja."}
    assert "deu.tsv:1: the id 'Translations' has no sentence" in caplog.text


@pytest.mark.parametrize("content", ["text\tid\nJa.\t1\n", "Die Eule ruft.\ts1\n"])
def test_swapped_columns_are_rejected(tmp_path, content):
    (tmp_path / "deu.tsv").write_text(content)
    with pytest.raises(DataError, match="text before the id"):
        read_texts(tmp_path / "deu.tsv")


@pytest.mark.parametrize("graph_id", ["s 1", '"s1"'])
@pytest.mark.parametrize("text", ["Ja.", '"Ja."', '"Ja ""nein"""', "Ja\tja\t", '"Ja", sagte er', ""])
def test_tsv_round_trip(tmp_path, graph_id, text):
    assert write_and_read(tmp_path, [Graph(graph_id, input=text)], "tsv") == (
        [Graph(graph_id, input=text)],
        {},
    )


def test_sentence_writers_count_dropped_items(tmp_path):
    graphs = [Graph("s1", input="Ja,\nja.", nodes=[Node(0)])]
    expected = {"nodes": 1, "line breaks inside a sentence": 1}
    assert write(graphs, tmp_path / "a.tsv") == expected
    assert (tmp_path / "a.tsv").read_text() == "s1\tJa, ja.\n"
    assert write(graphs, tmp_path / "a.txt") == {**expected, "ids (the format tsv keeps them)": 1}
