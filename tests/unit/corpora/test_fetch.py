"""Downloading, verifying and storing a corpus, from a loopback mirror."""

import gzip
import hashlib
import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from email.utils import formatdate
from typing import ClassVar

import pytest

from mrp_suite import registry
from mrp_suite.corpora.fetch import fetch_corpus, find_mismatched_files
from mrp_suite.corpora.paths import resolve_data_path
from mrp_suite.corpora.recipe import Recipe, read_text, write_split
from mrp_suite.corpora.sources import Source
from mrp_suite.errors import DataError
from mrp_suite.graph import Graph
from mrp_suite.utils.hashing import compute_file_digest

TEXTS_SOURCE = Source("https://upstream.invalid/texts.tar.gz", ("texts/*.txt",))
IDS_SOURCE = Source("https://upstream.invalid/v1/ids.txt")
MEMBERS = {"top/texts/a.txt": "Hi", "top/README": "Not extracted", "top/old/texts/a.txt": "Not extracted"}
TRAIN_CONTENT = b'{"id":"a","time":"2020-06-01","input":"Hi"}\n'


class ToyRecipe(Recipe):
    size, terms, credit = "1 train", "Free for all", "A model"
    sources: ClassVar = {"texts": TEXTS_SOURCE, "ids.txt": IDS_SOURCE}
    digests: ClassVar = {"train.mrp.gz": hashlib.sha256(TRAIN_CONTENT).hexdigest()}

    def build(self, source_directory, output_directory, dropped_counts):
        ids = read_text(source_directory / "ids.txt").split()
        graphs = [Graph(name, input=read_text(source_directory / "texts" / f"{name}.txt")) for name in ids]
        write_split(graphs, output_directory / "train.mrp.gz", "2020-06-01")
        dropped_counts["comments"] += 2


@pytest.fixture(autouse=True)
def _register_toy_recipe(data_directory, mirror):
    registry.register("recipe", "toy")(ToyRecipe)
    mirror.add_source(TEXTS_SOURCE, MEMBERS)
    mirror.add_source(IDS_SOURCE, "a\n")


@pytest.fixture
def run_failing_fetch(mrp, mirror, data_directory):
    """Run a fetch, assert that it fails and stores only complete downloads, and return its stderr."""

    def run_fetch():
        message = mrp("data", "fetch", "toy", "--mirror", mirror.url, status=1).stderr
        assert [
            path.name for path in data_directory.iterdir() if path.suffix not in (".lock", ".downloads")
        ] == []
        return message

    return run_fetch


@pytest.mark.parametrize("mirror_attribute", ["url", "directory"])
def test_corpus_is_fetched_once(mrp, mirror, data_directory, mirror_attribute):
    result = mrp("data", "fetch", "toy", "--mirror", getattr(mirror, mirror_attribute))
    assert result.stdout == f"{data_directory / 'toy'}\n"
    assert "Terms: Free for all\nLeft out: 2 comments" in result.stderr
    assert gzip.decompress((data_directory / "toy/train.mrp.gz").read_bytes()) == TRAIN_CONTENT
    assert mrp("data", "fetch", "toy", "--mirror", mirror.url).stderr == "toy is already stored\n"
    assert len(mirror.requests) == (2 if mirror_attribute == "url" else 0)


def test_list_shows_size_terms_credit_and_directory(mrp, mirror, data_directory):
    assert all(
        text in mrp("data", "list").stdout for text in ("ucca-eng", "1 train", "Free for all", "A model")
    )
    assert "stored  no" in mrp("data", "list", "toy").stdout
    fetch_corpus("toy", mirror.url)
    assert f"stored  {data_directory / 'toy'}" in mrp("data", "list", "toy").stdout
    assert mrp("data", "list", "toy", "--urls").stdout.split() == [TEXTS_SOURCE.url, IDS_SOURCE.url]


def test_resolving_data_path_fetches_missing_corpus(mirror, data_directory, monkeypatch):
    monkeypatch.setenv("MRP_SUITE_MIRROR", mirror.url)
    with pytest.raises(DataError, match="did you mean 'train'"):
        resolve_data_path("corpus:toy/trian")
    with pytest.raises(DataError, match="`mrp data list` has no mine"):
        resolve_data_path("corpus:mine/train")
    assert mirror.requests == []
    (data_directory / "toy").mkdir(parents=True)
    (data_directory / ".toy.partial/built").mkdir(parents=True)  # as a killed process leaves it
    with ThreadPoolExecutor() as pool:
        assert set(pool.map(resolve_data_path, ["corpus:toy/train"] * 3)) == {
            data_directory / "toy/train.mrp.gz"
        }
    assert len(mirror.requests) == 2
    assert not (data_directory / ".toy.partial").exists()


def test_existing_directory_is_not_modified(mrp, mirror, data_directory):
    (data_directory / "toy").mkdir(parents=True)
    (data_directory / "toy/deu.slots.tsv").write_text("1\tmine\n")
    assert resolve_data_path("corpus:toy/deu.slots") == data_directory / "toy/deu.slots.tsv"
    with pytest.raises(DataError, match="rename"):
        resolve_data_path("corpus:toy/train")
    assert "Warning" in (stderr := mrp("data", "fetch", "toy", "--mirror", mirror.url).stderr)
    assert "train.mrp.gz" in stderr
    assert [path.name for path in (data_directory / "toy").iterdir()] == ["deu.slots.tsv"]


def test_default_test_mirror_prevents_downloads(data_directory):
    with pytest.raises(DataError, match=r"nonexistent-mirror is neither an http\(s\) URL nor a directory"):
        resolve_data_path("corpus:toy/train")
    assert not data_directory.exists()


def test_unknown_corpus_name_prevents_all_downloads(mrp, mirror):
    result = mrp("data", "fetch", "toy", "ucca-en", "--mirror", mirror.url, status=2)
    assert "did you mean 'ucca-eng'" in result.stderr
    assert mirror.requests == []


def test_digest_mismatch_is_stored_only_with_no_check(mrp, mirror, data_directory, run_failing_fetch):
    mirror.add_source(TEXTS_SOURCE, {"top/texts/a.txt": "Ho"})
    assert "digest mismatch for train.mrp.gz" in run_failing_fetch()
    assert "Warning" in mrp("data", "fetch", "toy", "--mirror", mirror.url, "--no-check").stderr
    assert json.loads(read_text(data_directory / "toy/train.mrp.gz"))["input"] == "Ho"


def test_digest_is_independent_of_compression(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(TRAIN_CONTENT, 1, mtime=7))
    assert compute_file_digest(tmp_path / "a.gz") == ToyRecipe.digests["train.mrp.gz"]


@pytest.mark.parametrize(
    "checksum",
    [
        {"git_blob": "78981922613b2afb6025042ff6bd878ac1994e85"},
        {"sha256": hashlib.sha256(b"a\n").hexdigest()},
    ],
)
def test_source_checksum_is_verified(mirror, monkeypatch, run_failing_fetch, checksum):
    monkeypatch.setitem(ToyRecipe.sources, "ids.txt", replace(IDS_SOURCE, **checksum))
    mirror.add_source(IDS_SOURCE, "a\n\n")
    assert "ids.txt: the file does not have the expected checksum" in run_failing_fetch()
    mirror.add_source(IDS_SOURCE, "a\n")
    assert fetch_corpus("toy", mirror.url).is_dir()


@pytest.mark.parametrize(
    ("failure", "message", "expected_delays"),
    [
        (404, "returned 404", []),
        ("truncate", "failed (IncompleteRead", [1, 2, 4, 8, 16, 32, 64]),
        (429, "returned 429", [1, 2, 4, 8, 16, 32, 64]),
        ((429, "3600"), "Retry-After 3600 s", []),
    ],
)
def test_failed_fetch_resumes_from_complete_files(
    mirror, data_directory, run_failing_fetch, delays, failure, message, expected_delays
):
    mirror.failures["ids.txt"] = [failure] * (len(expected_delays) + 1)
    stderr = run_failing_fetch()
    assert message in stderr and "resume after 1 file(s)" in stderr
    assert delays == expected_delays
    mirror.requests.clear()
    assert find_mismatched_files(ToyRecipe(), fetch_corpus("toy", mirror.url)) == []
    assert mirror.requests == ["/upstream.invalid/v1/ids.txt"]
    assert not (data_directory / ".toy.downloads").exists()


@pytest.mark.parametrize(
    ("failures", "expected_delays"),
    [
        ([503, "truncate", "reset", 429], [1, 2, 4, 8]),
        ([(429, "60"), (403, "30"), (503, "0")], [60, 30, 4]),
        ([(429, "soon")], [1]),
    ],
)
def test_transient_failures_are_retried_with_backoff(mirror, delays, failures, expected_delays):
    mirror.failures["ids.txt"] = list(failures)
    assert find_mismatched_files(ToyRecipe(), fetch_corpus("toy", mirror.url)) == []
    assert delays == expected_delays


def test_retry_after_accepts_http_date(mirror, delays):
    mirror.failures["ids.txt"] = [(429, formatdate(time.time() + 600, usegmt=True))]
    fetch_corpus("toy", mirror.url)
    assert delays == [pytest.approx(600, abs=100)]


def test_refused_connection_is_retried_twice(delays):
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        with pytest.raises(DataError, match="refused"):
            fetch_corpus("toy", f"http://127.0.0.1:{closed_port.getsockname()[1]}")
    assert delays == [1, 2]


@pytest.mark.parametrize("content", ["<html>Sign in</html>", {"top/texts/a.txt": "Ho"}])
def test_downloads_with_invalid_content_are_not_reused(mirror, run_failing_fetch, content):
    mirror.add_source(TEXTS_SOURCE, content)
    run_failing_fetch()
    mirror.add_source(TEXTS_SOURCE, MEMBERS)
    assert find_mismatched_files(ToyRecipe(), fetch_corpus("toy", mirror.url)) == []


def test_interrupted_build_stores_nothing(monkeypatch, run_failing_fetch):
    def build_and_interrupt(self, source_directory, output_directory, dropped_counts):
        (output_directory / "train.mrp.gz").touch()
        raise KeyboardInterrupt

    monkeypatch.setattr(ToyRecipe, "build", build_and_interrupt)
    assert "Aborted" in run_failing_fetch()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"top/../../../../texts/a.txt": "Hi"}, "is outside the output directory"),
        ({"top/texts/a.txt": None}, "is not a regular file"),
        ({**MEMBERS, "other/texts/a.txt": "Hi"}, "two files named a.txt"),
        ({"top/README": ""}, "has no file texts/*.txt"),
        ("<html>Sign in</html>", "not a complete tar archive"),
    ],
)
def test_malformed_archive_is_rejected(mirror, run_failing_fetch, tmp_path, content, message):
    mirror.add_source(TEXTS_SOURCE, content)
    assert message in run_failing_fetch()
    assert list(tmp_path.rglob("a.txt")) == []
