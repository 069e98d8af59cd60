"""A WebSocket for each stream of LiveService, with one JSON message a frame."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any
from urllib.parse import unquote

from fastapi import APIRouter, WebSocket, WebSocketDisconnect, status
from google.protobuf.message_factory import GetMessageClass
from pydantic import ValidationError, create_model

from tactful.connection import REQUEST_ID
from tactful.errors import AuthenticationError, InvalidInputError, TactfulError
from tactful.v1 import live_pb2
from tactful_gateway.live.service import Live
from tactful_gateway.transport.http.routing import CallerLeftError, Failure
from tactful_gateway.transport.http.shapes import first_problem, model_of, to_json
from tactful_services.runtime.callers import Caller, caller
from tactful_services.runtime.outcomes import recorded

STREAMS = live_pb2.DESCRIPTOR.services_by_name["LiveService"].methods


def routes(live: Live) -> APIRouter:
    router = APIRouter()
    for stream in STREAMS:
        router.add_api_websocket_route(f"/v1/{stream.name.lower()}", _endpoint(live, stream))
    return router


def _endpoint(live: Live, stream: Any) -> Callable[[WebSocket], Awaitable[None]]:
    message = GetMessageClass(stream.input_type)
    # A WebSocket cannot be half closed, so a field says that the input is over.
    frame = create_model("Frame", __base__=model_of(stream.input_type), end=(bool, False))

    async def requests(socket: WebSocket) -> AsyncIterator[Any]:
        while (event := await socket.receive())["type"] == "websocket.receive":
            try:
                given = frame.model_validate_json(event.get("text") or event.get("bytes") or "")
            except ValidationError as error:
                raise InvalidInputError(first_problem(error.errors())) from None
            fields = given.model_dump(exclude_unset=True)
            is_last = fields.pop("end", False)
            if fields:
                yield message(**fields)
            if is_last:
                return
            await asyncio.sleep(0)  # frames that are already here arrive with no pause for other callers
        raise CallerLeftError

    async def converse(socket: WebSocket) -> None:
        caller.set(who := Caller.arriving(socket.headers))
        # A browser cannot set a header, so it offers "tactful" and "key.KEY" as subprotocols.
        offered = socket.scope.get("subprotocols", [])
        key = next((unquote(item.removeprefix("key.")) for item in offered if item.startswith("key.")), None)
        await socket.accept(
            "tactful" if "tactful" in offered else None, [(REQUEST_ID.encode(), who.request_id.encode())]
        )
        with contextlib.suppress(CallerLeftError):
            try:
                with recorded(stream.name):
                    socket.app.state.keys.identify(who, key)
                    async with contextlib.aclosing(getattr(live, stream.name)(requests(socket))) as responses:
                        async for response in responses:
                            await _sent(socket.send_json(to_json(response)))
                code = status.WS_1000_NORMAL_CLOSURE
            except CallerLeftError:
                return
            except TactfulError as error:
                await _sent(socket.send_text(Failure.of(error).model_dump_json()))
                is_callers = isinstance(error, InvalidInputError | AuthenticationError)
                code = status.WS_1008_POLICY_VIOLATION if is_callers else status.WS_1011_INTERNAL_ERROR
            await _sent(socket.close(code))

    return converse


async def _sent(sending: Awaitable[None]) -> None:
    try:
        await sending
    except (WebSocketDisconnect, RuntimeError):  # uvicorn raises the second once it has closed the socket
        raise CallerLeftError from None
