"""The compact file in which a saved model stores the lexicons of its tasks."""

import bz2
from collections.abc import Mapping
from itertools import pairwise, takewhile
from operator import eq
from pathlib import Path

import msgspec

from mrp_suite.graph.lexicon import Lexicon
from mrp_suite.utils.files import write_atomically

# A limit on decompression, because a model may be untrusted.
_MAX_BYTES = 100 * 10**6


type _Rows = list[str]


def _pack_table(table: Mapping[str, str]) -> _Rows:
    """Front-code the sorted keys.

    A row is the count of characters to drop from the previous key, the suffix to add, a tab and the value.
    """
    rows = []
    for previous, key in pairwise(["", *sorted(table)]):
        length = sum(takewhile(bool, map(eq, previous, key, strict=False)))
        count = chr(ord("0") + len(previous) - length)
        rows.append(f"{count}{key[length:]}\t{' '.join(table[key].split())}")
    return rows


def _unpack_table(rows: _Rows) -> dict[str, str]:
    table, key = {}, ""
    for row in rows:
        suffix, _, value = row[1:].rpartition("\t")
        key = key[: len(key) - ord(row[0]) + ord("0")] + suffix
        table[key] = value
    return table


class _PackedLexicon(msgspec.Struct):
    framework: str
    notice: str
    tables: tuple[_Rows, _Rows, _Rows]


def write_lexicons(lexicons: Mapping[str, Lexicon], path: Path) -> None:
    """Write the lexicon of each task name to `path`, or delete that file if there is none."""
    if not lexicons:
        path.unlink(missing_ok=True)
        return
    packed_lexicons = {
        name: _PackedLexicon(
            lexicon.framework,
            lexicon.notice,
            (_pack_table(lexicon.entries), _pack_table(lexicon.labels), _pack_table(lexicon.lemmas)),
        )
        for name, lexicon in sorted(lexicons.items())
    }
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(bz2.compress(msgspec.json.encode(packed_lexicons)))


def read_lexicons(path: Path) -> dict[str, Lexicon]:
    """Read the lexicon of each task name; there is none if `path` does not exist.

    Raises:
        ValueError: The file is corrupt or too large.
    """
    if not path.exists():
        return {}
    decompressor = bz2.BZ2Decompressor()
    try:
        content = decompressor.decompress(path.read_bytes(), _MAX_BYTES)
    except OSError as error:
        raise ValueError(f"{path.name}: {error}") from error
    if not decompressor.eof:
        raise ValueError(f"{path.name} is truncated, or unpacks to more than {_MAX_BYTES} bytes")
    lexicons = {}
    for name, packed in msgspec.json.decode(content, type=dict[str, _PackedLexicon]).items():
        entries, labels, lemmas = map(_unpack_table, packed.tables)
        lexicons[name] = Lexicon(packed.framework, entries, labels, lemmas, packed.notice)
    return lexicons
