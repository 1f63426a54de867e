"""Models on the Hugging Face hub, named `hf://OWNER/NAME[@REVISION]`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy import huggingface_hub
lazy from huggingface_hub import errors as hub_errors
lazy from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from mrp_suite.errors import ModelError, UsageError
from mrp_suite.utils.files import PathLike

# `Path` collapses the two slashes.
_PREFIX_PATTERN = re.compile(r"hf://?")
_REPOSITORY_PATTERN = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\w\S*))?", re.ASCII)


def is_hub_name(name: PathLike) -> bool:
    """Return whether `name` starts with `hf://`."""
    return bool(_PREFIX_PATTERN.match(str(name)))


def parse_hub_name(name: PathLike) -> tuple[str, str | None]:
    """Return the repository id and the revision in `name`, whose `hf://` is optional.

    >>> parse_hub_name("hf://owner/name@refs/pr/1")
    ('owner/name', 'refs/pr/1')

    Raises:
        UsageError: `name` is malformed.
    """
    prefix = _PREFIX_PATTERN.match(str(name))
    if ".." in str(name) or not (
        match := _REPOSITORY_PATTERN.fullmatch(str(name), prefix.end() if prefix else 0)
    ):
        raise UsageError(
            f"expected a repository such as hf://OWNER/NAME or hf://OWNER/NAME@REVISION, got {str(name)!r}"
        )
    return match[1], match[2]


def download_model_file(name: PathLike, file_name: str) -> Path:
    """Return the path of a repository's file in the hub's cache. A cached commit needs no request.

    Raises:
        UsageError: `name` is malformed.
        ModelError: The repository, revision or file does not exist, or the download fails.
    """
    repository, revision = parse_hub_name(name)
    with translate_hub_errors(f"cannot download the model hf://{repository}"):
        try:
            return Path(huggingface_hub.hf_hub_download(repository, file_name, revision=revision))
        except hub_errors.RevisionNotFoundError as error:
            raise ModelError(f"hf://{repository} has no revision {revision!r}") from error
        except hub_errors.RemoteEntryNotFoundError as error:
            raise ModelError(
                f"hf://{repository} is not a model of `mrp upload`: it has no {file_name}"
            ) from error


@contextmanager
def translate_hub_errors(context: str) -> Iterator[None]:
    """Re-raise the errors of the hub client as `ModelError`, with `context` before the reason."""
    try:
        yield
    except (OSError, ValueError, httpx.HTTPError) as error:
        reason = " ".join(str(error).split())
        if isinstance(error, hub_errors.RepositoryNotFoundError):
            reason = "the repository does not exist, or needs a token (`hf auth login` or HF_TOKEN)"
        elif isinstance(error, hub_errors.HfHubHTTPError) and error.response.status_code in (401, 403):
            reason = "the token is missing or lacks the permission (`hf auth login` or HF_TOKEN)"
        raise ModelError(f"{context}: {reason}") from error
