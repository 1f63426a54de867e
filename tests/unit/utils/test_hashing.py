"""The digests keep the encodings that stored files depend on."""

import gzip
from hashlib import blake2b, sha256
from pathlib import Path

from mrp_suite.utils.hashing import (
    compute_canonical_digest,
    compute_digest,
    compute_file_digest,
    compute_short_digest,
)

VALUE = {"b": "ü", "a": [1, None]}


def test_digest_preserves_key_order():
    assert compute_digest(VALUE) == sha256('{"b":"ü","a":[1,null]}'.encode()).hexdigest()


def test_canonical_digest_sorts_keys_and_ignores_paths():
    expected = sha256('[{"a":[1,null],"b":"ü"},null]'.encode()).hexdigest()
    assert compute_canonical_digest([VALUE, Path("runs")]) == expected


def test_short_digest_uses_ascii_json():
    assert (
        compute_short_digest(VALUE)
        == blake2b(rb'{"b": "\u00fc", "a": [1, null]}', digest_size=16).hexdigest()
    )


def test_file_digest_covers_decompressed_content(tmp_path):
    (tmp_path / "text.gz").write_bytes(gzip.compress(b"text"))
    assert compute_file_digest(tmp_path / "text.gz") == sha256(b"text").hexdigest()
