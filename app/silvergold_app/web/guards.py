"""What the server refuses. Any page open in the same browser can send it requests."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from silvergold_env.io import fields, files

MOST_BODY_BYTES = 2**20
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # any port, so that an SSH tunnel works
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Refusal(Exception):
    """A request that is turned down, with a `kind` that the page has words for."""

    def __init__(self, status: int, kind: str, message: str) -> None:
        super().__init__(message)
        self.status, self.kind = status, kind


def refuse(_: Request, error: Exception) -> Response:
    if not isinstance(error, Refusal):
        error = Refusal(500, "disk", str(error)) if isinstance(error, OSError) else Refusal(400, "invalid", str(error))
    return JSONResponse({"kind": error.kind, "message": str(error)}, error.status)


async def admit_own_page(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
    host = request.headers.get("host", "")
    own_origin = f"http://{host}"
    if not _OWN_HOST.fullmatch(host) or request.headers.get("origin", own_origin) != own_origin:
        return refuse(request, Refusal(403, "foreign", "this server answers only its own page, at 127.0.0.1"))
    response = await respond(request)
    response.headers.update(_HEADERS)
    return response


async def read_body(request: Request) -> Any:
    """A request's JSON, read the way a file is, since it may be one."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BODY_BYTES:
            raise Refusal(413, "too_large", f"it is larger than the limit of {MOST_BODY_BYTES // 2**20} MB")
    return fields.mapping(files.parse_json(files.decode(bytes(body))), "the content")
