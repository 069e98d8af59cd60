"""The one place where a call's outcome becomes a status code, a metric, a span and a log line."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Any

import grpc

from tactful.connection import BATCH_METADATA, REQUEST_ID
from tactful.errors import AuthenticationError, TactfulError
from tactful_services.runtime import metrics, priority, traces
from tactful_services.runtime.callers import Caller, Keys, caller
from tactful_services.runtime.logs import place_of

logger = logging.getLogger("tactful_services.calls")


def concealed(work: str, error: Exception) -> TactfulError:
    """A library's message may quote the text that it failed on, so only the place is logged."""
    if isinstance(error, TactfulError):
        return error
    logger.error("%s failed with %s", work, place_of(error))
    return TactfulError(f"{work} failed with {type(error).__name__}; see the server's log")


@contextlib.contextmanager
def recorded(method: str) -> Iterator[None]:
    """Counts a call, and lets only Tactful's own errors out of it."""
    started, code = time.perf_counter(), grpc.StatusCode.OK
    end_span = traces.start(method, caller.get())
    try:
        yield
    except (asyncio.CancelledError, GeneratorExit):
        code = grpc.StatusCode.CANCELLED
        raise
    except Exception as error:
        known = concealed(method, error)
        code = known.code
        raise known from None
    finally:
        seconds = time.perf_counter() - started
        metrics.CALLS.labels(method, code.name).inc()
        metrics.CALL_SECONDS.labels(method).observe(seconds)
        if end_span:
            end_span(code)
        if logger.isEnabledFor(logging.DEBUG):
            fields = {"method": method, "code": code.name, "seconds": round(seconds, 4)}
            logger.info("%s %s %.4f s", *fields.values(), extra={"fields": fields})


class CallInterceptor(grpc.aio.ServerInterceptor):
    """Health and reflection pass as they are: probes have no key, and the contract is public."""

    def __init__(self, keys: Keys) -> None:
        self._keys = keys

    async def intercept_service(self, continuation: Callable[[Any], Awaitable[Any]], details: Any) -> Any:
        handler = await continuation(details)
        if handler is None or not details.method.startswith("/tactful."):
            return handler
        method = details.method.rpartition("/")[2]
        who = Caller.arriving(dict(details.invocation_metadata or ()))
        try:
            self._keys.identify(who)
        except AuthenticationError as error:
            return _refusing(method, who, error)

        async def unary(request: Any, context: Any) -> Any:
            priority.is_batch.set(BATCH_METADATA in who.headers.items())
            async with _with_status(method, who, context):
                return await handler.unary_unary(request, context)

        async def stream(requests: Any, context: Any) -> None:
            async with (
                _with_status(method, who, context),
                contextlib.aclosing(handler.stream_stream(requests, context)) as responses,
            ):
                async for response in responses:
                    await _write(context, response)

        codecs = handler.request_deserializer, handler.response_serializer
        if handler.stream_stream:
            return grpc.stream_stream_rpc_method_handler(stream, *codecs)
        return grpc.unary_unary_rpc_method_handler(unary, *codecs)


def _refusing(method: str, who: Caller, error: TactfulError) -> Any:
    """A stream's handler, even for a unary call: only that can answer before the message is read."""

    async def refuse(_: Any, context: Any) -> None:
        async with _with_status(method, who, context):
            raise error

    return grpc.stream_stream_rpc_method_handler(refuse)


@contextlib.asynccontextmanager
async def _with_status(method: str, who: Caller, context: Any) -> AsyncIterator[None]:
    if (seconds := context.time_remaining()) is not None:
        who.deadline = time.monotonic() + seconds
    caller.set(who)  # each call has a task of its own
    # Not in the leading metadata, after which gRPC would no longer retry the call.
    context.set_trailing_metadata([(REQUEST_ID, who.request_id)])
    try:
        with recorded(method):
            yield
    except TactfulError as error:
        await context.abort(error.code, str(error))


async def _write(context: Any, response: Any) -> None:
    try:
        await context.write(response)
    except grpc.aio.InternalError:  # how gRPC says that the caller has left
        raise asyncio.CancelledError from None
