"""What the server refuses. Other users of the machine, and any page open in the browser, can send it requests."""

import asyncio
import re
import secrets
from typing import Any

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from silvergold_app.refusal import Refusal
from silvergold_env.io import fields, files

MOST_BODY_BYTES = 2**20
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, so that an SSH tunnel works
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def refuse(_: object, error: Exception) -> Response:
    if not isinstance(error, Refusal):
        error = Refusal("disk", str(error), 500) if isinstance(error, OSError) else Refusal("invalid", str(error))
    return JSONResponse({"kind": error.kind, "message": str(error)}, error.status)


class OwnPageOnly:
    """Middleware that admits only the server's own page, and answers for a request that Ctrl+C cuts short."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, answered = HTTPConnection(scope).headers, False

        async def send_guarded(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        host, app = headers.get("host", ""), self._app
        if not _OWN_HOST.fullmatch(host) or headers.get("origin", f"http://{host}") != f"http://{host}":
            app = refuse(scope, Refusal("foreign", "this server answers only its own page, at 127.0.0.1", 403))
        try:
            await app(scope, receive, send_guarded)
        except asyncio.CancelledError:
            if not answered:
                await refuse(scope, Refusal("offline", "the server is stopping", 503))(scope, receive, send)


def check_token(request: Request, token: str) -> None:
    """It comes in a header, since a browser would send a cookie to every other port of this machine too."""
    if not secrets.compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {token}".encode()):
        raise Refusal("token", "open the address that `silvergold play` printed, with its token", 403)


async def read_content(request: Request) -> bytes:
    content = bytearray()
    try:
        async for chunk in request.stream():
            content += chunk
            if len(content) > MOST_BODY_BYTES:
                raise Refusal("too_large", f"it is larger than the limit of {MOST_BODY_BYTES // 2**20} MB", 413)
    except ClientDisconnect:
        raise ValueError("the request was dropped") from None
    return bytes(content)


async def read_body(request: Request) -> Any:
    return fields.mapping(files.parse_json(await read_content(request)), "the content")
