"""Tar extraction writes only regular files, and only inside the output directory."""

import io
import tarfile

import pytest

from mrp_suite.errors import DataError
from mrp_suite.utils.files import extract_tar

MEMBERS = {"top/a.txt": b"first", "top/nested/b.bin": b"second"}


def write_archive(directory, members):
    """Write a gzipped archive. A member whose content is None is a symbolic link."""
    with tarfile.open(directory / "archive.tar.gz", "w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if content is None:
                member.type, member.linkname = tarfile.SYMTYPE, "a.txt"
            else:
                member.size = len(content)
            archive.addfile(member, io.BytesIO(content or b""))
    return directory / "archive.tar.gz"


def read_files(directory):
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def select_text_file(path):
    return path.name if path.suffix == ".txt" else None


def test_all_members_are_extracted_by_default(tmp_path):
    extract_tar(write_archive(tmp_path, MEMBERS), tmp_path / "output")
    assert read_files(tmp_path / "output") == MEMBERS


def test_get_output_name_renames_and_skips_members(tmp_path):
    archive_path = write_archive(tmp_path, {**MEMBERS, "top/link": None})
    extract_tar(archive_path, tmp_path / "output", get_output_name=select_text_file)
    assert read_files(tmp_path / "output") == {"a.txt": b"first"}


@pytest.mark.parametrize(
    ("members", "options", "message"),
    [
        ({"../outside.txt": b"text"}, {}, "is outside the output directory"),
        ({"link.txt": None}, {}, "is not a regular file"),
        ({**MEMBERS, "other/a.txt": b""}, {"get_output_name": select_text_file}, "two files named a.txt"),
        (MEMBERS, {"max_bytes": 10}, "unpacks to more than"),
        (MEMBERS, {"max_members": 1}, "unpacks to more than"),
    ],
)
def test_invalid_archive_is_rejected(tmp_path, members, options, message):
    with pytest.raises(DataError, match=message):
        extract_tar(write_archive(tmp_path, members), tmp_path / "output", **options)
    assert {path.name for path in tmp_path.iterdir()} == {"archive.tar.gz", "output"}


def test_gzip_checksum_is_verified(tmp_path):
    archive_path = write_archive(tmp_path, MEMBERS)
    content = bytearray(archive_path.read_bytes())
    content[-8] ^= 1  # the CRC-32 in the gzip trailer
    archive_path.write_bytes(content)
    with pytest.raises(DataError, match="not a complete tar archive"):
        extract_tar(archive_path, tmp_path / "output")
