"""`loads`, `dumps`, and open files in `read` and `write`."""

import gzip
import io
from collections import Counter
from pathlib import Path

import pytest

import mrp_suite as mrp
from mrp_suite import registry
from mrp_suite.errors import DataError, Location, UsageError
from mrp_suite.formats import Format, ReadOptions
from mrp_suite.formats.submission import write_submission

SAMPLE_DIRECTORY = Path(mrp.__file__).parent / "corpora" / "sample"


def read_sample(framework):
    return list(mrp.read(SAMPLE_DIRECTORY / framework / "dev.mrp"))


@pytest.mark.parametrize(
    ("format", "framework"),
    [("mrp", "ptg"), ("amr", "amr"), ("eds", "eds"), ("ucca", "ucca"), ("tsv", "amr")],
)
def test_strings_and_streams_match_files(tmp_path, format, framework):
    graphs, path, dropped_counts = read_sample(framework)[:1], tmp_path / "graphs", Counter()
    expected_counts = mrp.write(graphs, path, format)
    text = mrp.dumps(graphs, format, dropped_counts)
    assert (text, dropped_counts) == (path.read_text(), expected_counts)
    mrp.write(graphs, buffer := io.BytesIO(), format)
    assert buffer.getvalue() == path.read_bytes()
    expected = list(mrp.read(path, format))
    assert mrp.loads(text, format) == mrp.loads(text) == expected
    assert mrp.loads("\ufeff" + text.replace("\n", "\r\n"), format) == expected
    assert mrp.loads(text.encode(), format) == expected


@pytest.mark.parametrize(("open_file", "mode"), [(open, "rb"), (gzip.open, "rb"), (gzip.open, "rt")])
def test_compressed_file_is_read_in_any_mode(tmp_path, open_file, mode):
    mrp.write(graphs := read_sample("eds"), tmp_path / "graphs.mrp.gz")
    with open_file(tmp_path / "graphs.mrp.gz", mode) as stream:
        assert list(mrp.read(stream)) == graphs
        assert not stream.closed


def test_file_name_selects_the_output_format(tmp_path):
    graph = read_sample("amr")[0]
    with (tmp_path / "out.amr").open("w") as stream:
        mrp.write(graph, stream)
        mrp.write(graph, stream)
    assert (tmp_path / "out.amr").read_text() == 2 * mrp.dumps(graph, "amr")


def test_binary_format_is_read_from_bytes(tmp_path):
    write_submission(graphs := read_sample("amr"), "", tmp_path / "out.zip")
    assert mrp.loads((tmp_path / "out.zip").read_bytes(), "submission") == graphs


def test_plugin_that_opens_its_own_path_reads_streams(monkeypatch):
    class UpperCaseFormat(Format):
        def read(self, path, options):
            for number, line in enumerate(Path(str(path)).read_text().splitlines(), 1):
                if not line.isupper():
                    raise DataError("lower case", Location(str(path), number))
                yield mrp.Graph(str(number), input=line), Location(str(path), number)

    monkeypatch.setitem(registry._registered_plugins["format"], "upper", UpperCaseFormat)
    assert [graph.input for graph in mrp.loads("A\nB", "upper")] == ["A", "B"]
    with pytest.raises(DataError, match=r"^<stream>:2: lower case"):
        mrp.loads("A\nb", "upper")


def test_skipped_graph_is_reported_with_the_stream_name():
    errors = []
    assert len(mrp.loads('{"id": "1"}\n{', "mrp", ReadOptions(on_unreadable=errors.append))) == 1
    assert [error.location[:2] for error in errors] == [("<stream>", 2)]


def test_invalid_streams_are_rejected(tmp_path):
    assert mrp.loads("") == []
    with pytest.raises(DataError, match="not valid Unicode"):
        mrp.loads("\ud800", "text")
    with pytest.raises(UsageError, match="must be a string or bytes"):
        mrp.loads(tmp_path)
    with pytest.raises(UsageError, match="expected a path or an open file"):
        list(mrp.read(3))
    with (tmp_path / "out.txt").open("w", encoding="ascii") as stream:
        graphs = mrp.read(stream)
        with pytest.raises(DataError, match="cannot encode"):
            mrp.write(mrp.Graph("1", input="é"), stream)
    with pytest.raises(UsageError, match="closed"):
        list(graphs)
