"""The two streams, from request messages to response messages, whatever the transport."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Iterator
from typing import Any

from tactful.errors import InvalidInputError, OverloadedError
from tactful.v1.live_pb2 import FilterRequest, FilterResponse, TypingRequest, TypingResponse
from tactful_gateway.gateway import Gateway
from tactful_gateway.live.filtering import StreamFilter
from tactful_gateway.live.typing_session import TypingSession
from tactful_gateway.moderation.moderator import Moderator
from tactful_services.runtime import metrics
from tactful_services.runtime.callers import caller
from tactful_services.runtime.config import Config


class Live:
    def __init__(self, gateway: Gateway, config: Config) -> None:
        self._gateway = gateway
        self._suggestion_slots = asyncio.Semaphore(config.max_typing_suggestions)
        self._max_streams, self._streams = config.max_streams, 0
        metrics.OPEN_STREAMS.set_function(lambda: self._streams)

    @contextlib.contextmanager
    def _admitted(self) -> Iterator[None]:
        if self._streams >= self._max_streams:
            raise OverloadedError(f"{self._streams:,} streams are open, which is the limit; try again later")
        caller.get().charge([])
        self._streams += 1
        try:
            yield
        finally:
            self._streams -= 1

    def _moderator(self, policy: str) -> Moderator:
        moderator = self._gateway.moderator(policy)
        # Who wrote a text cannot be told sentence by sentence.
        moderator.policy = moderator.policy.model_copy(update={"machine_text": "ignore"})
        return moderator

    async def Filter(
        self, requests: AsyncIterable[FilterRequest], context: Any = None
    ) -> AsyncGenerator[FilterResponse, None]:
        rest = aiter(requests)
        with self._admitted():
            if first := await anext(rest, None):
                chunks = (request.text async for request in _unchanged(first, rest, "policy", "observe"))
                stream = StreamFilter(self._moderator(first.policy), first.observe)
                async for piece in stream.pieces(chunks):
                    yield piece

    async def Typing(
        self, requests: AsyncIterable[TypingRequest], context: Any = None
    ) -> AsyncGenerator[TypingResponse, None]:
        rest = aiter(requests)
        with self._admitted():
            if first := await anext(rest, None):
                session = TypingSession(self._moderator(first.policy), self._suggestion_slots)
                async with contextlib.aclosing(session.updates(_unchanged(first, rest, "policy"))) as updates:
                    async for update in updates:
                        yield update


async def _unchanged(first: Any, rest: AsyncIterator[Any], *options: str) -> AsyncIterator[Any]:
    """All the requests. A later one may leave an option out or repeat it, but not change it."""
    await caller.get().pace(first.text)
    yield first
    async for request in rest:
        for name in options:
            if (value := getattr(request, name)) and value != getattr(first, name):
                raise InvalidInputError(f"only a stream's first message can set {name}")
        await caller.get().pace(request.text)
        yield request
