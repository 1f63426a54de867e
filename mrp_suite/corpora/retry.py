"""The retry policy of downloads. pooch's own retries ignore `Retry-After`, and also repeat a 404."""

import logging
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from mrp_suite.errors import DataError, Location

#: The backoff doubles from 1 s, so these retries span about two minutes.
MAX_RETRIES = 7
#: For a host that cannot be resolved or reached, which usually means that the computer is offline.
MAX_CONNECT_RETRIES = 2
MAX_RETRY_AFTER_SECONDS = 900

_TRANSIENT_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
_TRANSIENT_ERRORS = (
    requests.ConnectionError,
    requests.Timeout,
    requests.exceptions.ChunkedEncodingError,
    requests.exceptions.ContentDecodingError,
)

logger = logging.getLogger(__name__)


class DownloadError(DataError):
    """One file could not be obtained. The files that were downloaded before it are still valid."""


def call_with_retries(download: Callable[[], object], url: str) -> None:
    """Call `download` until it succeeds, with exponential backoff and never sooner than `Retry-After`.

    Raises:
        DownloadError: The failure is permanent, the retries are exhausted, or `Retry-After` is too long.
    """
    for retry_count in count():
        try:
            download()
        except requests.RequestException as error:
            reason, retry_after = _format_error(error), _get_retry_after(error)
            if retry_after > MAX_RETRY_AFTER_SECONDS:
                reason += f", with Retry-After {retry_after:.0f} s"
                raise DownloadError(reason, Location(url)) from error
            if retry_count >= (MAX_RETRIES if retry_after else _get_retry_limit(error)):
                raise DownloadError(reason, Location(url)) from error
            delay = max(retry_after, 2**retry_count)
            logger.info("%s: %s; retrying in %.0f s", url, reason, delay)
            time.sleep(delay)
        else:
            return


def _get_retry_limit(error: requests.RequestException) -> int:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return MAX_RETRIES if error.response.status_code in _TRANSIENT_STATUSES else 0
    cause = _get_root_cause(error)
    if isinstance(cause, ssl.SSLCertVerificationError):
        return 0
    is_unreachable = isinstance(cause, socket.gaierror | ConnectionRefusedError)
    if is_unreachable or isinstance(error, requests.ConnectTimeout):
        return MAX_CONNECT_RETRIES
    return MAX_RETRIES if isinstance(error, _TRANSIENT_ERRORS) else 0


def _get_retry_after(error: requests.RequestException) -> float:
    """Return the `Retry-After` header (a number or a date) in seconds; 0 if it is absent or invalid."""
    if error.response is not None and (header := error.response.headers.get("Retry-After")):
        with suppress(InvalidHeader, ValueError):
            return Retry().parse_retry_after(header)
    return 0


def _format_error(error: requests.RequestException) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server returned {error.response.status_code} {error.response.reason}"
    return f"the download failed ({_get_root_cause(error)})"


def _get_root_cause(error: BaseException) -> BaseException:
    """Return the innermost exception: Requests wraps a `ConnectionRefusedError` in three others."""
    inner_error = error.__cause__ or error.__context__
    return _get_root_cause(inner_error) if inner_error else error
