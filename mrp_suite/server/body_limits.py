"""ASGI middleware that limits the size of a request body and the time that it takes to arrive."""

import asyncio
from http import HTTPStatus

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mrp_suite.server.limits import Limits


class BodyLimitMiddleware:
    """Raises 413 or 408 when an endpoint reads a body that exceeds `limits`, whether or not it is chunked.

    FastAPI's `max_body_size` has no timeout, so a stalled upload would block shutdown, and its response is
    plain text that does not state the limit.
    """

    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app = app
        self._limits = limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        deadline = asyncio.get_running_loop().time() + self._limits.body_timeout
        declared_size = int(Headers(scope=scope).get("content-length", 0))
        received_size, has_more_body = 0, True

        async def receive_within_limits() -> Message:
            nonlocal received_size, has_more_body
            if not has_more_body:
                return await receive()
            self._check_size(declared_size)
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                detail = f"the request body did not arrive within {self._limits.body_timeout:g} seconds"
                raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, detail, {"Connection": "close"}) from None
            received_size += len(message.get("body", b""))
            has_more_body = message.get("more_body", False)
            self._check_size(received_size)
            return message

        await self._app(scope, receive_within_limits, send)

    def _check_size(self, size: int) -> None:
        if size > self._limits.max_body_bytes:
            detail = f"the request body is larger than {self._limits.max_body_bytes} bytes; split it"
            raise HTTPException(HTTPStatus.CONTENT_TOO_LARGE, detail)
