"""Redirection of the warnings about a request's input from the log to the client that sent it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from mrp_suite.inference import requests
from mrp_suite.text import input_checks

_messages: ContextVar[list[str] | None] = ContextVar("messages", default=None)


def _redirect_record(record: logging.LogRecord) -> bool:
    if (messages := _messages.get()) is not None:
        messages.append(record.getMessage())
    return messages is None


requests.logger.addFilter(_redirect_record)
input_checks.logger.addFilter(_redirect_record)


@contextmanager
def capture_warnings(messages: list[str]) -> Iterator[None]:
    """Append the input warnings of the current thread or task to `messages`, instead of logging them."""
    with _messages.set(messages):
        yield
