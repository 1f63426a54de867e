"""Conversion of exceptions into responses of the form `{"detail": "..."}`."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from mrp_suite.errors import UsageError, format_suggestion
from mrp_suite.server.inputs import replace_surrogates
from mrp_suite.server.schemas import ParseRequest

_MAX_DETAIL_CHARACTERS = 500


def add_error_handlers(app: FastAPI) -> None:
    """Register the handlers. FastAPI's own would echo the invalid input, whatever its size and encoding."""

    @app.exception_handler(UsageError)
    async def handle_usage_error(_request: Request, error: UsageError) -> JSONResponse:
        return _build_response(HTTPStatus.UNPROCESSABLE_CONTENT, str(error))

    @app.exception_handler(RequestValidationError)
    async def handle_validation_error(_request: Request, error: RequestValidationError) -> JSONResponse:
        # FastAPI decodes only JSON media types, which another site's page cannot send without a preflight.
        if isinstance(error.body, bytes):
            detail = "the request must have the header Content-Type: application/json"
            return _build_response(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, detail)
        first_error = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
        return _build_response(HTTPStatus.UNPROCESSABLE_CONTENT, _describe_validation_error(first_error))

    @app.exception_handler(HTTPStatus.BAD_REQUEST)
    async def handle_undecodable_body(_request: Request, error: Exception) -> JSONResponse:
        return _build_response(
            HTTPStatus.BAD_REQUEST, f"cannot read the body as UTF-8 JSON: {error.__cause__}"
        )

    @app.exception_handler(Exception)
    async def handle_internal_error(_request: Request, _error: Exception) -> JSONResponse:
        # The message may contain paths of the server, so only the log has it.
        return _build_response(HTTPStatus.INTERNAL_SERVER_ERROR, "internal error; see the server's log")


def _describe_validation_error(error: Mapping[str, Any]) -> str:
    match error["type"], error["loc"][1:]:
        case "json_invalid", [offset]:
            return f"the body is not valid JSON: {error['ctx']['error']} (character {offset})"
        case "extra_forbidden", [name]:
            return f"unknown option {name!r:.60}; {format_suggestion(name[:60], ParseRequest.model_fields)}"
        case _, ["sentences", index, *_]:
            return f"sentences[{index}] must be a string or a list of strings"
        case _, [name, *_]:
            return f"{name}: {error['msg']}"
    return 'the body must be a JSON object such as {"sentences": ["The kettle boiled."]}'


def _build_response(status: HTTPStatus, detail: str) -> JSONResponse:
    valid_detail = replace_surrogates(detail[:_MAX_DETAIL_CHARACTERS])
    return JSONResponse({"detail": valid_detail}, status)
