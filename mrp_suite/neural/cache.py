"""The disk cache of a frozen encoder's word vectors.

Each encoder identity has a directory of shards. A shard is a memory-mapped array of float16 vectors, with an
index file that maps the digests of its sentences to their row offsets.
"""

import io
import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from mrp_suite.errors import UsageError
from mrp_suite.runtime.batching import AdaptiveBatcher, batch_by_token_count
from mrp_suite.utils.directories import get_cache_directory
from mrp_suite.utils.files import write_atomically
from mrp_suite.utils.hashing import compute_short_digest

DEFAULT_GIGABYTES = 10.0
WORDS_PER_SHARD = 4096
# No write takes this long, so an older temporary file was left by a killed process.
_MAX_TEMPORARY_FILE_SECONDS = 24 * 3600
_DIGEST_GLOB = "[0-9a-f]" * 32


def get_size_limit() -> float:
    """Return the cache's size limit in bytes.

    Raises:
        UsageError: `MRP_SUITE_CACHE_GB` is not a number.
    """
    gigabytes = os.environ.get("MRP_SUITE_CACHE_GB") or DEFAULT_GIGABYTES
    try:
        return float(gigabytes) * 1e9
    except ValueError as error:
        raise UsageError(f"MRP_SUITE_CACHE_GB must be a number, got {gigabytes!r}") from error


def list_shards() -> list[Path]:
    """Return the shards of all encoders, and no other file in the cache directory."""
    return list(get_cache_directory().glob(f"{_DIGEST_GLOB}/{_DIGEST_GLOB}.npy"))


def remove_shard(shard: Path) -> None:
    """Delete `shard` and its index file, if they exist."""
    shard.with_suffix(".json").unlink(missing_ok=True)
    shard.unlink(missing_ok=True)


def _write_shard(shard: Path, vectors: np.ndarray, row_offsets: dict[str, int]) -> None:
    """Write a shard and its index file, or raise an `OSError` with the path and the reason."""
    # Given a real file, NumPy reports a short write without its errno.
    buffer = io.BytesIO()
    np.save(buffer, vectors)
    try:
        with (
            write_atomically(shard.with_suffix(".json")) as index_file,
            write_atomically(shard) as array_file,
        ):
            index_file.write_text(json.dumps(row_offsets))
            array_file.write_bytes(buffer.getvalue())
    except OSError as error:
        advice = "run `mrp cache clear`, or set MRP_SUITE_CACHE to another directory"
        message = f"cannot write the encoder cache in {shard.parent}: {error.strerror}; {advice}"
        raise OSError(error.errno, message) from error


def get_or_compute_vectors(
    identity: str,
    sentences: Sequence[Sequence[str]],
    encode: Callable[[list[int]], list[np.ndarray]],
    advance_progress: Callable[[int], None],
) -> list[np.ndarray]:
    """Read each sentence's vectors from the cache, after computing and storing the missing ones.

    Args:
        identity: The result of `Encoder.identity`.
        sentences: The word forms of each sentence.
        encode: Computes the vectors of the sentences with the given indices.
        advance_progress: Called with each number of completed sentences.

    Returns:
        A memory-mapped array with one row per word for each sentence.

    Raises:
        OSError: A shard cannot be written.
    """
    directory = get_cache_directory() / compute_short_digest(identity)
    keys = [compute_short_digest(list(forms)) for forms in sentences]
    key_to_index = {key: index for index, key in enumerate(keys)}
    lengths = [len(forms) for forms in sentences]
    vectors_by_key: dict[str, np.ndarray] = {}

    def read_shard(shard: Path, row_offsets: dict[str, int]) -> None:
        array = np.asarray(np.load(shard, mmap_mode="c"))
        for key in row_offsets.keys() & key_to_index.keys():
            vectors_by_key[key] = array[row_offsets[key] : row_offsets[key] + lengths[key_to_index[key]]]
        with suppress(OSError):  # another user's shard, or one that was just evicted
            os.utime(shard)

    for index_file in sorted(directory.glob("*.json")):
        try:
            row_offsets = json.loads(index_file.read_bytes())
            if not row_offsets.keys().isdisjoint(key_to_index):
                read_shard(index_file.with_suffix(".npy"), row_offsets)
        except FileNotFoundError, ValueError, EOFError:  # corrupt, or just evicted by another process
            remove_shard(index_file.with_suffix(".npy"))
    missing_indices = sorted(
        (key_to_index[key] for key in key_to_index.keys() - vectors_by_key.keys()),
        key=lambda index: (lengths[index], index),
    )
    advance_progress(len(sentences) - len(missing_indices))
    batcher = AdaptiveBatcher(WORDS_PER_SHARD)
    for batch in batch_by_token_count(lengths, WORDS_PER_SHARD, missing_indices):
        vectors = batcher.map_with_oom_retry(encode, lengths, batch)
        offsets = np.cumsum([0, *map(len, vectors[:-1])]).tolist()
        row_offsets = dict(zip((keys[index] for index in batch), offsets, strict=True))
        shard = directory / f"{compute_short_digest(row_offsets)}.npy"
        _write_shard(shard, np.concatenate(vectors), row_offsets)
        try:
            read_shard(shard, row_offsets)
        except FileNotFoundError:  # already evicted by another process
            vectors_by_key.update(zip(row_offsets, vectors, strict=True))
        advance_progress(len(batch))
    _remove_stale_temporary_files()
    _evict_shards()
    return [vectors_by_key[key] for key in keys]


def _remove_stale_temporary_files() -> None:
    for path in get_cache_directory().glob(f"{_DIGEST_GLOB}/.{_DIGEST_GLOB}.*.tmp"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _MAX_TEMPORARY_FILE_SECONDS:
                path.unlink()


def _evict_shards() -> None:
    """Delete the least recently used shards beyond the size limit. Existing memory maps stay valid."""
    remaining_bytes = get_size_limit()
    shard_stats = {}
    for shard in list_shards():
        with suppress(FileNotFoundError):
            shard_stats[shard] = shard.stat()
    for shard in sorted(shard_stats, key=lambda shard: -shard_stats[shard].st_mtime):
        remaining_bytes -= shard_stats[shard].st_size
        if remaining_bytes < 0:
            with suppress(PermissionError):  # Windows cannot delete a memory-mapped file
                remove_shard(shard)
