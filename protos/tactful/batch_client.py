"""The asyncio client for long jobs."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable
from types import SimpleNamespace
from typing import Any

import grpc

from tactful.async_client import AsyncClient
from tactful.calls import pair_requests, text_requests
from tactful.connection import Tls
from tactful.errors import DeadlineError, TactfulError, UnavailableError, from_status
from tactful.v1.batch_pb2 import RunRequest, RunResponse
from tactful.v1.batch_pb2_grpc import BatchServiceStub
from tactful.v1.embedding_pb2 import MatchRequest
from tactful.v1.fluency_pb2 import PerplexityRequest


class BatchClient(AsyncClient):
    """`AsyncClient` over one stream, whose work gives way to live calls and so has no deadline by default.

    Once the stream breaks, every call fails: another server may hold other models.
    """

    # Each method of the stub stands for its field in a RunRequest.
    _FIELDS: Any = SimpleNamespace(**{name.title(): name for name in RunRequest.DESCRIPTOR.fields_by_name})

    def __init__(
        self, address: str = "127.0.0.1:50051", timeout: float | None = None,
        *, api_key: str | None = None, tls: Tls | None = None,
    ) -> None:  # fmt: skip
        super().__init__(address, timeout, api_key=api_key, tls=tls)
        self._stub = self._FIELDS
        self._unsent: asyncio.Queue[RunRequest] = asyncio.Queue()
        self._unanswered: deque[asyncio.Future[RunResponse | None]] = deque()
        self._reading: asyncio.Task[None] | None = None
        self._end: TactfulError = UnavailableError("the batch stream has ended")

    async def match(
        self, sources: Iterable[str], outputs: Iterable[str], bertscore: bool = False
    ) -> list[float]:
        """For each pair, the cosine of the mean token vectors, or BERTScore's F1."""
        requests = pair_requests(MatchRequest, {"sources": sources, "outputs": outputs}, bertscore=bertscore)
        return [
            item.similarity for request in requests for item in (await self._call("match", request)).results
        ]

    async def perplexity(self, texts: Iterable[str]) -> list[float | None]:
        """Under the server's language model. None for an empty text."""
        return [
            item.perplexity if item.HasField("perplexity") else None
            for request in text_requests(PerplexityRequest, texts)
            for item in (await self._call("perplexity", request)).results
        ]

    async def settings(self) -> str:
        """A digest of the gateway's policies, checks and methods."""
        return (await self._exchange(RunRequest(info={}))).settings

    async def close(self) -> None:
        if self._reading:
            self._reading.cancel()
        await super().close()

    async def _call(self, method: Any, request: Any) -> Any:
        response = await self._exchange(RunRequest(**{method: request}))
        if response.HasField("failure"):
            raise from_status(grpc.StatusCode[response.failure.code], response.failure.message)
        return getattr(response, method)

    async def _exchange(self, request: RunRequest) -> RunResponse:
        self._reading = self._reading or asyncio.create_task(self._read())
        if self._reading.done():
            raise self._end
        self._unanswered.append(answer := asyncio.get_running_loop().create_future())
        self._unsent.put_nowait(request)
        try:
            response = await asyncio.wait_for(answer, self._timeout)
        except TimeoutError:
            raise DeadlineError(f"no answer in {self._timeout} seconds") from None
        if response is None:
            raise self._end
        return response

    async def _requests(self) -> AsyncIterator[RunRequest]:
        while True:
            yield await self._unsent.get()

    async def _read(self) -> None:
        try:
            async for response in self._responses(BatchServiceStub(self._channel).Run, self._requests()):
                if not (answer := self._unanswered.popleft()).done():
                    answer.set_result(response)
        except TactfulError as error:
            self._end = error
        finally:
            for answer in self._unanswered:
                if not answer.done():
                    answer.set_result(None)
