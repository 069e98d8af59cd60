"""The asyncio client."""

from collections.abc import Iterable
from typing import Any, Self

import grpc

from tactful.calls import CHANNEL_OPTIONS, score_requests, text_requests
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
from tactful.v1 import gateway_pb2 as messages
from tactful.v1.gateway_pb2_grpc import GatewayServiceStub


class AsyncClient:
    """`Client` for asyncio. Create it inside the event loop that will use it."""

    def __init__(self, address: str = "127.0.0.1:50051", timeout: float | None = 300) -> None:
        self._channel = grpc.aio.insecure_channel(address, CHANNEL_OPTIONS)
        self._stub = GatewayServiceStub(self._channel)
        self._timeout = timeout

    async def toxicity(self, texts: Iterable[str], policy: str = "") -> list[Verdict]:
        """Verdicts alone, without the work of a suggestion."""
        requests = text_requests(messages.ToxicityRequest, texts, policy=policy)
        return await self._results(self._stub.Toxicity, requests, Verdict)

    async def moderate(self, texts: Iterable[str], policy: str = "", alternatives: int = 0) -> list[Moderation]:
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

    async def score(self, sources: Iterable[str], outputs: Iterable[str]) -> ScoreList:
        """STA, SIM, FL and J for each pair. The list's `mean` has their means."""
        return ScoreList(await self._results(self._stub.Score, score_requests(sources, outputs), Scores))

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
            return await method(request, timeout=self._timeout)
        except grpc.RpcError as error:
            raise from_rpc_error(error) from None
