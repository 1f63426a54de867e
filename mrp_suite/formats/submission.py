"""The submission format of the shared task: a ZIP archive with exactly one MRP file."""

import io
import zlib
from collections.abc import Iterable, Iterator
from typing import TextIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from mrp_suite.errors import DataError, Location, UsageError
from mrp_suite.formats.base import DroppedCounts, ReadOptions
from mrp_suite.formats.mrp import MrpFormat, dumps, parse_lines
from mrp_suite.graph import Graph
from mrp_suite.utils.files import PathLike, get_display_name, open_bytes, write_atomically

SUBMISSION_SUFFIX = ".zip"
GRAPHS_FILENAME = "submission.mrp"
README_FILENAME = "README.md"
_ZIP_SYSTEM_UNIX = 3
_ZIP_FILE_ATTRIBUTES = 0o100644 << 16


class SubmissionFormat(MrpFormat):
    """The archive that `mrp submit` writes."""

    suffixes = (SUBMISSION_SUFFIX,)
    is_low_priority = True

    def read(self, path: PathLike, options: ReadOptions) -> Iterator[tuple[Graph, Location]]:
        """Yield the graphs of the archive's MRP file, without extracting it to disk."""
        file_name = get_display_name(path)
        location = Location(file_name)
        with open_bytes(path) as stream:
            buffer = io.BytesIO(stream.read())  # ZipFile must seek, and a pipe cannot
        try:
            with ZipFile(buffer) as archive:
                member = _find_mrp_member(archive, location)
                with io.TextIOWrapper(archive.open(member), encoding="utf-8-sig") as lines:
                    yield from parse_lines(lines, f"{file_name}/{member}", options)
        except UnicodeDecodeError as error:
            raise DataError("the archive's MRP file is not UTF-8 text; save it as UTF-8", location) from error
        # Encryption or an unknown compression method raises RuntimeError, and an invalid offset ValueError.
        except (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error) as error:
            raise DataError(f"not a readable ZIP archive ({error})", location) from error

    def write(self, graphs: Iterable[Graph], stream: TextIO, dropped_counts: DroppedCounts) -> None:
        """Raise `UsageError`: only `write_submission` writes an archive."""
        raise UsageError("a submission is checked against the task's input, so write it with `mrp submit`")


def write_submission(graphs: Iterable[Graph], readme: str, path: PathLike) -> None:
    """Write a reproducible archive: its bytes do not depend on the time, the user or the platform."""
    contents = {README_FILENAME: readme, GRAPHS_FILENAME: "".join(f"{dumps(graph)}\n" for graph in graphs)}
    with write_atomically(path) as temporary_path, ZipFile(temporary_path, "w") as archive:
        for file_name, text in contents.items():
            member = ZipInfo(file_name)  # the timestamp defaults to 1980-01-01
            member.create_system, member.external_attr = _ZIP_SYSTEM_UNIX, _ZIP_FILE_ATTRIBUTES
            archive.writestr(member, text, ZIP_DEFLATED)


def _find_mrp_member(archive: ZipFile, location: Location) -> str:
    members = [name for name in archive.namelist() if name.endswith(".mrp")]
    if len(members) != 1:
        actual = f"{len(members)}: {', '.join(members[:5])}" if members else "none (the suffix is lower case)"
        raise DataError(f"expected exactly one *.mrp file, but this archive has {actual}", location)
    return members[0]
