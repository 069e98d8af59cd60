"""What every route shares: the key, the size limit, the metrics, cancellation, and errors as responses."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from grpc import StatusCode
from pydantic import BaseModel
from pydantic_core import to_json
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from tactful.connection import REQUEST_ID
from tactful.errors import AuthenticationError, InvalidInputError, OverloadedError, TactfulError
from tactful.limits import MAX_MESSAGE_BYTES
from tactful_gateway.transport.http.shapes import first_problem
from tactful_services.runtime.callers import Caller, RateLimitError, caller
from tactful_services.runtime.outcomes import recorded

_WITHOUT_A_KEY = ("Health", "Ready")
_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNAVAILABLE: 503,
    StatusCode.DEADLINE_EXCEEDED: 504,
}


class TooLargeError(OverloadedError):
    """gRPC gives a message that is too large the status of a full queue. HTTP has one for each."""


class NotFoundError(TactfulError):
    code = StatusCode.NOT_FOUND


class CallerLeftError(TactfulError):
    code = StatusCode.CANCELLED


class Problem(BaseModel):
    code: str
    message: str


class Failure(BaseModel):
    """`code` is the name of the gRPC status."""

    error: Problem

    @classmethod
    def of(cls, error: TactfulError) -> "Failure":
        return cls(error=Problem(code=error.code.name, message=str(error)))


class Json(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return to_json(content)  # many times faster than the json module on vectors


def http_status(error: TactfulError) -> int:
    return 413 if isinstance(error, TooLargeError) else _STATUSES.get(error.code, 500)


class Route(APIRoute):
    """A route's name is its name in the metrics. A subclass gives errors another API's shape."""

    @staticmethod
    def refusal(error: TactfulError) -> Response:
        return Json(Failure.of(error), http_status(error))

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def respond(request: Request, who: Caller) -> Response:
            if self.name not in _WITHOUT_A_KEY:
                # Google's clients send the key in one of these two places.
                elsewhere = request.headers.get("x-goog-api-key") or request.query_params.get("key")
                request.app.state.keys.identify(who, elsewhere)
            try:
                return await _unless_caller_leaves(request, handle(await _read(request)))
            except RequestValidationError as error:
                raise InvalidInputError(first_problem(error.errors())) from None
            except HTTPException:
                raise InvalidInputError("the body is not JSON in UTF-8") from None
            except ClientDisconnect:
                raise CallerLeftError from None

        async def answer(request: Request) -> Response:
            caller.set(who := Caller.arriving(request.headers))
            try:
                with recorded(self.name):
                    response = await respond(request, who)
            except TactfulError as error:
                response = self.refusal(error)
                if isinstance(error, AuthenticationError):
                    response.headers["www-authenticate"] = "Bearer"
                elif isinstance(error, RateLimitError):
                    response.headers["retry-after"] = str(error.seconds)
            response.headers[REQUEST_ID] = who.request_id
            return response

        return answer


async def _read(request: Request) -> Request:
    """The request, with its body read and taken for JSON: `curl -d` and many scripts do not say so."""
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise InvalidInputError("compressed bodies are not read; send the JSON as it is")
    size, parts = int(request.headers.get("content-length", 0)), bytearray()
    if size <= MAX_MESSAGE_BYTES:
        async for part in request.stream():
            parts += part
            if (size := len(parts)) > MAX_MESSAGE_BYTES:
                break
    if size > MAX_MESSAGE_BYTES:
        raise TooLargeError(f"the body is larger than the limit of {MAX_MESSAGE_BYTES:,} bytes")

    async def replay() -> dict[str, Any]:
        return {"type": "http.request", "body": bytes(parts)}

    MutableHeaders(scope=request.scope)["content-type"] = "application/json"
    return Request(request.scope, replay)


async def _unless_caller_leaves(request: Request, work: Awaitable[Response]) -> Response:
    # Once the body is read, the only thing left to receive is the end of the connection.
    answering, leaving = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answering, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not answering.done():
            raise ClientDisconnect
        return answering.result()
    finally:
        answering.cancel()
        leaving.cancel()
