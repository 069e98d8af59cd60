"""The asyncio client."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterable, Iterable
from typing import Any, Self

import grpc

from tactful.calls import score_requests, text_requests
from tactful.connection import Tls, call_metadata, open_channel
from tactful.errors import from_rpc_error
from tactful.results import (
    Detection,
    Embedding,
    Info,
    Moderation,
    Result,
    Rewriting,
    ScoreList,
    Scores,
    Verdict,
    from_message,
)
from tactful.streams import Chunks, Draft, Drafts, Feed, Piece, Update
from tactful.v1 import gateway_pb2 as messages
from tactful.v1.gateway_pb2_grpc import GatewayServiceStub
from tactful.v1.live_pb2_grpc import LiveServiceStub


class AsyncClient:
    """`Client` for asyncio. Create it inside the event loop that will use it."""

    def __init__(
        self, address: str = "127.0.0.1:50051", timeout: float | None = 300, batch: bool = False,
        *, api_key: str | None = None, tls: Tls | None = None,
    ) -> None:  # fmt: skip
        self._metadata = call_metadata(api_key, batch)
        self._channel = open_channel(grpc.aio, address, tls)
        self._stub = GatewayServiceStub(self._channel)
        self._live = LiveServiceStub(self._channel)
        self._timeout = timeout

    async def toxicity(self, texts: Iterable[str], policy: str = "") -> list[Verdict]:
        """Verdicts alone, without the work of a suggestion."""
        requests = text_requests(messages.ToxicityRequest, texts, policy=policy)
        return await self._results(self._stub.Toxicity, requests, Verdict)

    async def moderate(
        self, texts: Iterable[str], policy: str = "", alternatives: int = 0
    ) -> list[Moderation]:
        """Verdicts and, for toxic text, a checked suggestion or the reason why there is none."""
        requests = text_requests(messages.ModerateRequest, texts, policy=policy, alternatives=alternatives)
        return await self._results(self._stub.Moderate, requests, Moderation)

    async def rewrite(self, texts: Iterable[str], method: str = "") -> list[Rewriting]:
        """The rewriter's own output, unchecked."""
        return await self._results(
            self._stub.Rewrite, text_requests(messages.RewriteRequest, texts, method=method), Rewriting
        )

    async def embed(self, texts: Iterable[str]) -> list[Embedding]:
        return await self._results(self._stub.Embed, text_requests(messages.EmbedRequest, texts), Embedding)

    async def detect(self, texts: Iterable[str]) -> list[Detection]:
        return await self._results(self._stub.Detect, text_requests(messages.DetectRequest, texts), Detection)

    async def score(
        self, sources: Iterable[str], outputs: Iterable[str], references: Iterable[str] | None = None,
        raw: bool = False,
    ) -> ScoreList:  # fmt: skip
        """STA, SIM, FL, J and `quality` for each pair. The list's `mean` has their means."""
        requests = score_requests(sources, outputs, references, raw)
        return ScoreList(await self._results(self._stub.Score, requests, Scores))

    def filter_stream(
        self, chunks: AsyncIterable[str] | Iterable[str], policy: str = "", observe: bool = False
    ) -> AsyncGenerator[Piece, None]:
        """A chatbot's output, checked sentence by sentence."""
        return self._stream(self._live.Filter, Chunks(chunks, policy, observe), Piece)

    def typing_session(
        self, drafts: AsyncIterable[str | Draft] | Iterable[str | Draft], policy: str = ""
    ) -> AsyncGenerator[Update, None]:
        """Verdicts and suggestions for the drafts of a message, numbered from 1."""
        return self._stream(self._live.Typing, Drafts(drafts, policy), Update)

    async def info(self) -> Info:
        return from_message(Info, await self._call(self._stub.Info, messages.InfoRequest()))

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _results(self, method: Any, requests: Iterable[Any], kind: type[Result]) -> list[Result]:
        return [
            from_message(kind, item)
            for request in requests
            for item in (await self._call(method, request)).results
        ]

    async def _call(self, method: Any, request: Any) -> Any:
        try:
            return await method(request, timeout=self._timeout, metadata=self._metadata)
        except grpc.RpcError as error:
            raise from_rpc_error(error) from None

    async def _stream(self, method: Any, feed: Feed, kind: type[Result]) -> AsyncGenerator[Result, None]:
        async with contextlib.aclosing(self._responses(method, feed)) as responses:
            async for response in responses:
                yield from_message(kind, response)
                if feed.is_last(response):
                    return
        if feed.error:
            raise feed.error

    async def _responses(self, method: Any, requests: AsyncIterable[Any]) -> AsyncGenerator[Any, None]:
        call = method(metadata=self._metadata)
        # A write that races with the server's error replaces it with "Internal error from Core"
        # (grpc/grpc#36066), so the status is noted at the moment when it arrives.
        statuses: list[grpc.RpcError] = []
        call.add_done_callback(lambda _: statuses.append(_status_now(call)))
        sending = asyncio.create_task(_send(call, requests))
        try:
            async for response in call:
                yield response
        except grpc.RpcError as error:
            raise from_rpc_error(statuses[-1] if statuses else error) from None
        finally:
            sending.cancel()
            call.cancel()


async def _send(call: Any, requests: AsyncIterable[Any]) -> None:
    try:
        async for request in requests:
            await call.write(request)
        await call.done_writing()
    except (grpc.RpcError, grpc.aio.BaseError, asyncio.InvalidStateError):
        pass  # The call has ended, and its reader will hear why.
    except asyncio.CancelledError:  # perhaps from the iterator, and then the reader must not wait for ever
        call.cancel()
        raise


def _status_now(call: Any) -> grpc.RpcError:
    """The call has ended, so its coroutines return at their first step."""
    found = []
    for read in (call.code, call.details):
        try:
            read().send(None)
        except StopIteration as stop:
            found.append(stop.value)
    code, details = found
    return grpc.aio.AioRpcError(code, grpc.aio.Metadata(), grpc.aio.Metadata(), details)
