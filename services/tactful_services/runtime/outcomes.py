"""The one place where a call's outcome becomes a status code and a metric."""

import asyncio
import contextlib
import logging
import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Any

import grpc

from tactful.calls import BATCH_METADATA
from tactful.errors import TactfulError
from tactful_services.runtime import metrics, priority

logger = logging.getLogger(__name__)


@contextlib.contextmanager
def recorded(method: str) -> Iterator[None]:
    """Counts a call, and lets only Tactful's own errors out of it."""
    started, code = time.perf_counter(), grpc.StatusCode.OK
    try:
        yield
    except (asyncio.CancelledError, GeneratorExit):
        code = grpc.StatusCode.CANCELLED
        raise
    except TactfulError as error:
        code = error.code
        raise
    except Exception as error:
        code = grpc.StatusCode.INTERNAL
        # A library's message may quote the text that it failed on, so only the place is logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        logger.error("%s failed with %s at:\n%s", method, type(error).__name__, place)
        raise TactfulError(f"{method} failed with {type(error).__name__}; see the server's log") from None
    finally:
        metrics.CALLS.labels(method, code.name).inc()
        metrics.CALL_SECONDS.labels(method).observe(time.perf_counter() - started)


class StatusInterceptor(grpc.aio.ServerInterceptor):
    async def intercept_service(self, continuation: Callable[[Any], Awaitable[Any]], details: Any) -> Any:
        handler = await continuation(details)
        if handler is None or not details.method.startswith("/tactful."):
            return handler
        method = details.method.rpartition("/")[2]
        is_batch = BATCH_METADATA in map(tuple, details.invocation_metadata or ())

        async def unary(request: Any, context: Any) -> Any:
            async with _with_status(method, context):
                with priority.setting(priority.is_batch, is_batch):
                    return await handler.unary_unary(request, context)

        async def stream(requests: Any, context: Any) -> None:
            async with (
                _with_status(method, context),
                contextlib.aclosing(handler.stream_stream(requests, context)) as responses,
            ):
                async for response in responses:
                    await _write(context, response)

        codecs = handler.request_deserializer, handler.response_serializer
        if handler.stream_stream:
            return grpc.stream_stream_rpc_method_handler(stream, *codecs)
        return grpc.unary_unary_rpc_method_handler(unary, *codecs)


@contextlib.asynccontextmanager
async def _with_status(method: str, context: Any) -> AsyncIterator[None]:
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
