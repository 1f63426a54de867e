"""Process-wide settings, which a command may change and a library must not: logging, signals and malloc."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
lazy import ctypes
lazy import multiprocessing
lazy import platform

import click

_LOGGED_PACKAGES = ("mrp_suite", "mrp_frameworks", "mrp_parsers", "mrp_alignment")
_TERMINATION_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
# Parameters of glibc's `mallopt`.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class _StderrHandler(logging.Handler):
    """Writes log records to the current standard error, even if it was replaced after configuration."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        click.echo(prefix + record.getMessage(), err=True)


_STDERR_HANDLER = _StderrHandler()


def configure_logging() -> None:
    """Send the packages' log records of level INFO and above to standard error."""
    for package in _LOGGED_PACKAGES:
        logging.getLogger(package).addHandler(_STDERR_HANDLER)
        logging.getLogger(package).setLevel(logging.INFO)


def configure_allocator() -> None:
    """Make glibc retain freed memory.

    By default it unmaps a large tensor's pages at once, and the next batch page-faults them in again.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 256 * 2**20)


class _SignalExit(SystemExit):
    """Has the exit status that shells report for a signal: 128 plus the signal number."""


def _handle_signal(signal_number: int, _frame: FrameType | None) -> None:
    if isinstance(sys.exception(), _SignalExit):
        return  # `timeout` and job schedulers signal twice; the second signal must not abort the cleanup
    for worker in multiprocessing.active_children():
        worker.terminate()  # otherwise its process pool would wait for the queued jobs
    raise _SignalExit(128 + signal_number)


@contextmanager
def exit_on_termination_signal() -> Iterator[None]:
    """On SIGTERM or SIGHUP, terminate the worker processes and raise `SystemExit` in the main thread.

    A terminated command thus cleans up as it does after Ctrl-C. A signal that is ignored, as under `nohup`,
    or that already has a handler is left unchanged.
    """
    is_main_thread = threading.current_thread() is threading.main_thread()
    handled_signals = [
        signal_number
        for signal_number in _TERMINATION_SIGNALS
        if is_main_thread and signal.getsignal(signal_number) == signal.SIG_DFL
    ]
    for signal_number in handled_signals:
        signal.signal(signal_number, _handle_signal)
    try:
        yield
    finally:
        for signal_number in handled_signals:
            signal.signal(signal_number, signal.SIG_DFL)
