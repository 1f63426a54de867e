"""The URLs and checksums of upstream files."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

lazy import pooch


@dataclass(frozen=True)
class Source:
    """A file to download. It needs a checksum only if a file that is built from it has no digest.

    Attributes:
        url: The upstream URL.
        members: For a tar archive, glob patterns of the files to extract, relative to its top directory.
        sha256: The SHA-256 of the file.
        git_blob: The git blob id of the file.
    """

    url: str
    members: tuple[str, ...] = ()
    sha256: str | None = None
    git_blob: str | None = None

    def get_url(self, mirror: str | None) -> str:
        """Return `MIRROR/HOST/PATH`, or the upstream URL if `mirror` is None.

        >>> Source("https://example.org/a/b.txt").get_url("http://127.0.0.1:8000/")
        'http://127.0.0.1:8000/example.org/a/b.txt'
        """
        return f"{mirror.rstrip('/')}/{self.url.partition('://')[2]}" if mirror else self.url

    def matches_checksums(self, path: Path) -> bool:
        """Return whether the file at `path` matches every checksum that is set."""
        if self.sha256 and pooch.file_hash(str(path)) != self.sha256:
            return False
        if not self.git_blob:
            return True
        # A blob id hashes a header as well as the content, so pooch cannot compute it.
        content = path.read_bytes()
        blob_hash = hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False)
        return blob_hash.hexdigest() == self.git_blob


@dataclass(frozen=True)
class GitHubRepository:
    """A repository, named `OWNER/NAME`, at a fixed commit."""

    repository: str
    commit: str

    def get_file_source(self, path: str, git_blob: str | None = None) -> Source:
        """Return the source for the file at `path` in the repository."""
        url = f"https://raw.githubusercontent.com/{self.repository}/{self.commit}/{path}"
        return Source(url, git_blob=git_blob)

    def get_archive_source(self, *patterns: str) -> Source:
        """Return the source for the files that match any glob in `patterns`, downloaded as one archive."""
        return Source(f"https://github.com/{self.repository}/archive/{self.commit}.tar.gz", patterns)
