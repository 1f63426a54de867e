"""Hexadecimal digests of values and files.

Checkpoints, caches and experiment workspaces store these digests, so their encodings must not change.
"""

import hashlib
import json

import msgspec

from mrp_suite.utils.files import PathLike, open_bytes


def compute_digest(value: object) -> str:
    """Return the SHA-256 of the JSON encoding of `value`. The order of dictionary keys is significant."""
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


def compute_canonical_digest(value: object) -> str:
    """Return the SHA-256 of the JSON encoding of `value`, with dictionary keys and sets sorted.

    `Path` objects are encoded as null, so the digest does not change when a directory is moved.
    """
    encoded = msgspec.json.encode(value, enc_hook=lambda path: None, order="deterministic")
    return hashlib.sha256(encoded).hexdigest()


def compute_short_digest(value: object) -> str:
    """Return the 128-bit BLAKE2b of the JSON encoding of `value`, for cache keys and file names."""
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=16).hexdigest()


def compute_file_digest(path: PathLike) -> str:
    """Return the SHA-256 of a file's decompressed content; the compressed bytes vary with zlib's version."""
    with open_bytes(path) as stream:
        return hashlib.sha256(stream.read()).hexdigest()
