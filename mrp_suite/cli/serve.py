"""`mrp serve`."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import click

from mrp_suite.cli import options
from mrp_suite.errors import UsageError
from mrp_suite.server.limits import Limits
lazy from mrp_suite.server.launch import launch_server

_REQUIRED_MODULES = ("fastapi", "fastapi_swagger", "uvicorn")


def _create_limit_option(name: str, description: str) -> Callable[[Any], Any]:
    default = getattr(Limits, name.removeprefix("--").replace("-", "_"))
    help_text = f"{description} [{default}]."
    return click.option(name, type=click.IntRange(min=1), default=default, metavar="N", help=help_text)


@click.command("serve")
@click.argument("model_paths", metavar="MODEL...", nargs=-1, required=True)
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="The address to bind to [127.0.0.1].")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 selects a free port [8000]."
)
@click.option(
    "--allow-host",
    "extra_hosts",
    multiple=True,
    metavar="NAME",
    help="Accept this Host header, as from a reverse proxy; may be repeated.",
)
@options.device
@_create_limit_option("--max-body-bytes", "The size of a request body")
@_create_limit_option("--max-sentences", "Sentences per request")
@_create_limit_option("--max-queue", "Sentences in all unfinished requests")
@_create_limit_option("--max-beam", "The largest beam size of a request")
@_create_limit_option("--batch-tokens", "Tokens per batch")
@_create_limit_option("--body-timeout", "Seconds for a request body to arrive")
def serve_models(
    model_paths: tuple[str, ...],
    host: str,
    port: int,
    extra_hosts: tuple[str, ...],
    device: str | None,
    **limits: int,
) -> None:
    """Serve models over HTTP, with a page that draws their graphs.

    POST /parse takes {"sentences": [...]} and returns {"graphs": [...]}; /docs describes its options. Each
    MODEL is the directory that `mrp train` wrote, its model.tar.gz, or a starter model such as ucca-eng.
    """
    if missing_modules := [name for name in _REQUIRED_MODULES if not find_spec(name)]:
        raise UsageError(f"the server requires {', '.join(missing_modules)}: pip install 'mrp-suite[server]'")
    if not host:  # an unset shell variable would otherwise bind to every interface
        raise UsageError("--host must not be empty")
    launch_server(model_paths, host, port, extra_hosts, device, Limits(**limits))
