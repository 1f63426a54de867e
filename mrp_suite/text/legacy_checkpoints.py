"""Loading checkpoints in PyTorch's non-zip format, which Stanza writes, with `weights_only=True`.

PyTorch supports `weights_only` for zip checkpoints alone. The conversion here reads pickle opcodes without
executing any, so PyTorch's restricted unpickler remains the only code that unpickles the file.
"""

import io
import os
import pickletools
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO
from unittest.mock import patch

lazy import torch

# The protocol 2 pickle of PyTorch's magic number.
_MAGIC_PREFIX = b"\x80\x02\x8a\x0al\xfc\x9cF\xf9 j\xa8P\x19."
_ELEMENT_SIZES = {
    f"torch {name}Storage": size
    for size, names in {
        1: ("Bool", "Byte", "Char"),
        2: ("BFloat16", "Half", "Short"),
        4: ("Float", "Int"),
        8: ("Double", "Long"),
    }.items()
    for name in names
}


@contextmanager
def accept_legacy_checkpoints() -> Iterator[None]:
    """Patch `torch.load` to convert a non-zip file in memory and load it with `weights_only=True`."""
    original_load = torch.load

    def load_checkpoint(source: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(source, str | os.PathLike):
            with Path(source).open("rb") as file:
                if file.read(len(_MAGIC_PREFIX)) == _MAGIC_PREFIX:
                    source, options = _convert_to_zip(file), {**options, "weights_only": True}
        return original_load(source, *arguments, **options)

    # Stanza calls `torch.load` on paths that it derives itself, and has no hook for another loader.
    with patch.object(torch, "load", load_checkpoint):
        yield


def _convert_to_zip(file: BinaryIO) -> io.BytesIO:
    """Convert `file`, which is positioned after the magic number. Raise `ValueError` if it is malformed."""
    for _ in ("protocol version", "system information"):
        _read_strings(file)
    pickled, storage_types = _read_object(file)
    converted = io.BytesIO()
    with zipfile.ZipFile(converted, "w") as archive:
        archive.writestr("archive/data.pkl", pickled)
        archive.writestr("archive/version", "3\n")
        archive.writestr("archive/byteorder", "little")
        for key in _read_strings(file):
            if (element_size := _ELEMENT_SIZES.get(storage_types.get(key, ""))) is None:
                raise ValueError(f"{file.name}: storage {key!r} has an unsupported type")
            byte_count = int.from_bytes(file.read(8), "little") * element_size
            if file.tell() + byte_count > os.fstat(file.fileno()).st_size:
                raise ValueError(f"{file.name} is truncated")
            archive.writestr(f"archive/data/{key}", file.read(byte_count))
    converted.seek(0)
    return converted


def _read_strings(file: BinaryIO) -> list[str]:
    """Return the string constants of the next pickle."""
    return [argument for _, argument, _ in pickletools.genops(file) if isinstance(argument, str)]


def _read_object(file: BinaryIO) -> tuple[bytes, dict[str, str]]:
    """Return the next pickle with the zip format's persistent ids, and the type of each storage by key.

    A non-zip id is `("storage", type, key, device, size, None)`; a zip id lacks the last element.
    """
    start = file.tell()
    memo: dict[Any, Any] = {}
    recent_opcodes: list[tuple[str, Any, Any]] = []  # name, argument and offset; excludes PUT opcodes
    storage_types, removed_offsets = {}, []
    for opcode, argument, offset in pickletools.genops(file):
        if opcode.name.endswith("PUT"):
            memo[argument] = recent_opcodes[-1][1] if recent_opcodes else None
            continue
        if opcode.name == "BINPERSID":
            match recent_opcodes:
                case [
                    (_, storage_type, _),
                    (_, str(key), _),
                    _,
                    _,
                    ("NONE", _, none_offset),
                    ("TUPLE", _, _),
                ]:
                    storage_types[key] = storage_type
                    removed_offsets.append(none_offset)
                case _:
                    raise ValueError(f"{file.name} contains an object that is not a plain tensor")
        value = memo.get(argument) if opcode.name.endswith("GET") else argument
        recent_opcodes = [*recent_opcodes[-5:], (opcode.name, value, offset)]
    end = file.tell()
    file.seek(start)
    pickled = bytearray(file.read(end - start))
    for offset in reversed(removed_offsets):
        del pickled[offset - start]
    return bytes(pickled), storage_types
