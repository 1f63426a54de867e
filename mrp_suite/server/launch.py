"""One run of the server: binding the socket, loading the models, and serving until a signal arrives."""

import gc
import logging
import signal
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from ipaddress import ip_address

import uvicorn

from mrp_suite.errors import ModelError, UsageError
from mrp_suite.server.limits import Limits
lazy from mrp_suite.graph.model import get_failure_reason
lazy from mrp_suite.inference.predictor import Predictor
lazy from mrp_suite.server.app import create_app
lazy from mrp_suite.server.input_warnings import capture_warnings

_LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")

logger = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    """Shuts down gracefully on SIGHUP too, unless that is ignored, as under `nohup`."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        with super().capture_signals():
            if not hasattr(signal, "SIGHUP") or signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
                yield
                return
            previous_handler = signal.signal(signal.SIGHUP, self.handle_exit)
            try:
                yield
            finally:
                signal.signal(signal.SIGHUP, previous_handler)


def launch_server(
    model_paths: Sequence[str],
    host: str,
    port: int,
    extra_hosts: Sequence[str],
    device: str | None,
    limits: Limits,
) -> None:
    """Serve models until SIGINT, SIGTERM or SIGHUP, and then finish the requests in flight.

    Args:
        model_paths: The models, as `mrp_suite.load` accepts them.
        host: The address or host name to bind to.
        port: The port; 0 selects a free one.
        extra_hosts: Further accepted values of the `Host` header.
        device: The device of the models.
        limits: The limits on requests.

    Raises:
        UsageError: If the address cannot be bound, or a model would never be used.
        ModelError: If a model cannot be loaded, or fails on a test sentence.
    """
    # The socket is bound first, so that a port conflict is reported before the models take seconds to load.
    with bind_socket(host, port) as listener:
        address, port = listener.getsockname()[:2]
        allowed_hosts = list_allowed_hosts(host, address, extra_hosts)
        predictors = [Predictor.from_path(path, device) for path in model_paths]
        app = create_app(predictors, limits, allowed_hosts)
        for predictor in predictors:
            _warm_up_model(predictor)
        if not ip_address(address).is_loopback:
            logger.warning(f"{host} is reachable from other machines, and the server has no authentication.")
        logger.info(f"Serving on http://{_format_host(address)}:{port}/ (Ctrl-C stops it)")
        config = uvicorn.Config(app, ws="none", lifespan="on", log_level="warning", access_log=False)
        with _freeze_heap(), suppress(KeyboardInterrupt):
            _Server(config).run([listener])


def _warm_up_model(predictor: Predictor) -> None:
    """Load the encoder and the tokenizer, so that a broken model fails at start-up."""
    with capture_warnings([]):
        graphs = predictor.parse(["Owls hoot."])
    if reason := next(filter(None, map(get_failure_reason, graphs)), None):
        raise ModelError(f"the model {predictor.model_path} cannot parse a test sentence: {reason}")


@contextmanager
def _freeze_heap() -> Iterator[None]:
    """Exempt the libraries and dictionaries from garbage collection, which pauses every request."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()  # nanobind would report frozen objects as leaks at exit


def bind_socket(host: str, port: int) -> socket.socket:
    """Return a listening TCP socket, or raise `UsageError`."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UsageError(f"cannot listen on {host}, port {port}: {error.strerror}") from error
    # Connections inherit this. Without it, a response body waits 40 ms for the ACK of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def list_allowed_hosts(host: str, address: str, extra_hosts: Sequence[str]) -> list[str]:
    """Return the accepted `Host` headers of a server whose `host` resolves to `address`.

    On loopback the check prevents DNS rebinding, by which a web page reaches the server under its own domain.

    Raises:
        UsageError: If one of `extra_hosts` has a scheme, a port or a wildcard.
    """
    for name in extra_hosts:
        if "*" in name or ":" in name.rpartition("]")[2]:
            raise UsageError(f"--allow-host takes a host name without scheme, port or wildcard, got {name!r}")
    if not ip_address(address).is_loopback and not extra_hosts:
        return ["*"]
    return [*_LOOPBACK_HOSTS, _format_host(host), _format_host(address), *extra_hosts]


def _format_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host
