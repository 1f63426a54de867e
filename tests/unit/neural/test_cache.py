import os
from pathlib import Path

import numpy as np
import pytest

from mrp_suite.neural import cache


@pytest.fixture(autouse=True)
def _set_cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("MRP_SUITE_CACHE", str(tmp_path))


def collect_cache_misses(identity, sentences):
    """Request vectors for `sentences`, whose characters are their words, and return the encoded sentences."""
    missed_indices = []

    def encode(indices):
        missed_indices.extend(indices)
        return [np.array([[ord(word)] * 500 for word in sentences[index]], np.float16) for index in indices]

    vectors = cache.get_or_compute_vectors(identity, sentences, encode, lambda _: None)
    assert ["".join(map(chr, rows[:, 0].astype(int))) for rows in vectors] == sentences
    return [sentences[index] for index in missed_indices]


def test_each_sentence_is_encoded_once_until_evicted_or_corrupt(mrp, tmp_path, monkeypatch):
    assert collect_cache_misses("one", ["abc", "d", "abc"]) == ["d", "abc"]
    [oldest_shard] = cache.list_shards()
    assert collect_cache_misses("one", ["ef", "d"]) == ["ef"]
    os.utime(oldest_shard, (0, 0))
    monkeypatch.setenv("MRP_SUITE_CACHE_GB", "0.000005")
    assert collect_cache_misses("two", ["d"]) == ["d"]
    assert len(cache.list_shards()) == 2
    assert not oldest_shard.exists()
    for shard in cache.list_shards():
        shard.write_bytes(shard.read_bytes()[:200])
    assert collect_cache_misses("two", ["d"]) == ["d"]
    (tmp_path / "unrelated.npy").touch()
    mrp("cache", "clear")
    assert "encoders 0" in " ".join(mrp("cache", "info").stdout.split())
    assert (tmp_path / "unrelated.npy").exists()


def test_write_error_reports_path_and_reason(tmp_path):
    resource = pytest.importorskip("resource")
    vectors = [np.zeros((1, 100_000), np.float16)]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    # A file size limit causes a short write, as a full disk does.
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"File too large.*MRP_SUITE_CACHE") as raised:
            cache.get_or_compute_vectors("encoder", [["a"]], lambda _: vectors, lambda _: None)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert str(tmp_path) in str(raised.value)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_concurrent_eviction_is_tolerated_and_stale_temporary_files_are_removed(tmp_path, monkeypatch):
    temporary_files = [tmp_path / ("0" * 32) / f".{digit * 32}.npy.0a1b2c3d.tmp" for digit in "12"]
    temporary_files[0].parent.mkdir()
    for file in temporary_files:
        file.touch()
    os.utime(temporary_files[0], (0, 0))
    original_replace = Path.replace

    def replace_and_evict(source, target):
        original_replace(source, target)
        for shard in cache.list_shards():
            cache.remove_shard(shard)

    monkeypatch.setattr(Path, "replace", replace_and_evict)
    vectors = cache.get_or_compute_vectors(
        "encoder", [["a"], ["b"]], lambda batch: [np.full((1, 2), index) for index in batch], lambda _: None
    )
    assert [array.tolist() for array in vectors] == [[[0, 0]], [[1, 1]]]
    assert [file.exists() for file in temporary_files] == [False, True]
