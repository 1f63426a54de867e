"""The FastAPI application: its endpoints, its page and its OpenAPI documentation."""

import asyncio
from collections.abc import Sequence
from http import HTTPStatus
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi_swagger import patch_fastapi

from mrp_suite.graph import Graph
from mrp_suite.inference.predictor import Predictor
from mrp_suite.server.body_limits import BodyLimitMiddleware
from mrp_suite.server.error_handlers import add_error_handlers
from mrp_suite.server.limits import Limits
from mrp_suite.server.responses import check_format, encode_graphs, encode_views
from mrp_suite.server.schemas import ErrorResponse, HealthResponse, ParseRequest, ParseResponse
from mrp_suite.server.service import ParsingService
from mrp_suite.visualization.html import read_asset

_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src blob: data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_ERROR_DESCRIPTIONS = {
    HTTPStatus.REQUEST_TIMEOUT: "The body did not arrive within `body_timeout`.",
    HTTPStatus.CONTENT_TOO_LARGE: "The request exceeds `max_body_bytes` or `max_sentences`.",
    HTTPStatus.UNSUPPORTED_MEDIA_TYPE: "The content type is not JSON.",
    HTTPStatus.UNPROCESSABLE_CONTENT: "The body or an option is invalid.",
    HTTPStatus.SERVICE_UNAVAILABLE: "The queue is full. Retry after the seconds in `Retry-After`.",
}


def create_app(predictors: Sequence[Predictor], limits: Limits, allowed_hosts: Sequence[str]) -> FastAPI:
    """Create the application.

    Args:
        predictors: The models. A framework is parsed by the first that has it for the request's language.
        limits: The limits on requests.
        allowed_hosts: The accepted values of the `Host` header, without ports; `*` accepts any.

    Raises:
        UsageError: If a model would never be used.
    """
    service = ParsingService(predictors, limits)
    app = FastAPI(
        title="MRP Suite",
        summary="Parses text into meaning representation graphs. `GET /health` lists the limits.",
        version=version("mrp-suite"),
        lifespan=lambda _: service.queue.run_worker(),
        telemetry={"tracing": False, "metrics": False, "logs": False},
        # FastAPI's documentation pages load their scripts from a CDN; `patch_fastapi` serves a local copy.
        docs_url=None,
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
    )
    patch_fastapi(app, redirect_from_root_to_docs=False)
    app.add_middleware(BodyLimitMiddleware, limits=limits)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=allowed_hosts, www_redirect=False)
    add_error_handlers(app)
    _add_api_routes(app, service, limits)
    _add_page_routes(app, service)
    return app


def _add_api_routes(app: FastAPI, service: ParsingService, limits: Limits) -> None:
    error_responses: dict[int | str, dict[str, Any]] = {
        status.value: {"model": ErrorResponse, "description": description}
        for status, description in _ERROR_DESCRIPTIONS.items()
    }

    @app.post("/parse", response_model=ParseResponse, responses=error_responses)
    async def parse_sentences(body: ParseRequest, request: Request) -> Response:
        """Return a graph for each sentence and framework. A sentence that fails gets an empty graph."""

        async def build_body(graphs: list[Graph], warnings: list[str]) -> bytes:
            arguments = (graphs, warnings, body.format, body.min_confidence)
            if body.format == "mrp":  # faster than a switch to another thread
                return encode_graphs(*arguments)
            return await asyncio.to_thread(encode_graphs, *arguments)

        check_format(body.format)
        content = await service.parse_request(body, build_body, request.is_disconnected)
        return Response(content, media_type="application/json")

    @app.get("/health")
    async def get_health() -> HealthResponse:
        """Return the loaded frameworks, the queue length and the limits, without waiting for the queue."""
        frameworks = service.models.list_frameworks()
        return HealthResponse(frameworks=frameworks, queued_sentences=service.queued_count, limits=limits)


def _add_page_routes(app: FastAPI, service: ParsingService) -> None:
    directory = files("mrp_suite.server.assets")
    for path, media_type, content in (
        ("/", "text/html", directory.joinpath("page.html").read_text("utf-8")),
        ("/page.css", "text/css", directory.joinpath("page.css").read_text("utf-8")),
        ("/page.js", "text/javascript", directory.joinpath("page.js").read_text("utf-8")),
        ("/viewer.css", "text/css", read_asset("viewer.css")),
        ("/viewer.js", "text/javascript", read_asset("viewer.js")),
    ):
        _add_asset_route(app, path, media_type, content)

    @app.post("/views", include_in_schema=False)
    async def parse_into_views(body: ParseRequest, request: Request) -> Response:
        async def build_body(graphs: list[Graph], warnings: list[str]) -> bytes:
            return await asyncio.to_thread(encode_views, graphs, warnings)

        content = await service.parse_request(body, build_body, request.is_disconnected)
        return Response(content, media_type="application/json")


def _add_asset_route(app: FastAPI, path: str, media_type: str, content: str) -> None:
    @app.get(path, include_in_schema=False)
    async def get_asset() -> Response:
        return Response(content, headers=_PAGE_HEADERS, media_type=media_type)
