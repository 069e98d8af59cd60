"""The five services as the gateway's logic sees them: through the contract, near or far."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from tactful.limits import split_calls
from tactful.v1 import detector_pb2, detox_pb2, embedding_pb2, fluency_pb2, model_pb2, toxicity_pb2
from tactful_services.runtime.config import ServiceName


class Services:
    """Each peer is a servicer in this process or a `RemoteService`. Lists may be of any size."""

    def __init__(self, peers: Mapping[ServiceName, Any]) -> None:
        self.peers = peers

    async def classify(
        self, texts: Sequence[str], allow: Sequence[str] = (), deny: Sequence[str] = ()
    ) -> list[toxicity_pb2.Classification]:
        return await _in_calls(
            texts,
            lambda part: self.peers["toxicity"].Classify(
                toxicity_pb2.ClassifyRequest(texts=texts[part], allow=allow, deny=deny)
            ),
        )

    async def embed(self, texts: Sequence[str]) -> list[embedding_pb2.Embedding]:
        return await _in_calls(
            texts, lambda part: self.peers["embedding"].Encode(embedding_pb2.EncodeRequest(texts=texts[part]))
        )

    async def judge(self, texts: Sequence[str]) -> list[fluency_pb2.Judgement]:
        return await _in_calls(
            texts, lambda part: self.peers["fluency"].Judge(fluency_pb2.JudgeRequest(texts=texts[part]))
        )

    async def assess(self, rewrites: Sequence[fluency_pb2.Evidence]) -> list[fluency_pb2.Assessment]:
        return await _in_calls(
            [item.source + item.output + item.reference for item in rewrites],
            lambda part: self.peers["fluency"].Assess(fluency_pb2.AssessRequest(rewrites=rewrites[part])),
        )

    async def inspect(self, texts: Sequence[str]) -> list[detector_pb2.Detection]:
        return await _in_calls(
            texts, lambda part: self.peers["detector"].Inspect(detector_pb2.InspectRequest(texts=texts[part]))
        )

    async def propose(
        self, originals: Sequence[detox_pb2.Original], candidates: int, method: str = ""
    ) -> list[detox_pb2.Proposal]:
        return await _in_calls(
            [original.text for original in originals],
            lambda part: self.peers["detox"].Propose(
                detox_pb2.ProposeRequest(originals=originals[part], candidates=candidates, method=method)
            ),
        )

    async def describe(self, service: ServiceName) -> list[model_pb2.ModelInfo]:
        """The service's own model, and then any others that it holds."""
        response = await self.peers[service].Describe(model_pb2.DescribeRequest())
        return list(response.models)


async def _in_calls(texts: Sequence[str], call: Callable[[slice], Awaitable[Any]]) -> list[Any]:
    # One part at a time, so that a single caller cannot fill a service's queue.
    return [
        result for part in split_calls([len(text) for text in texts]) for result in (await call(part)).results
    ]


async def together(*calls: Awaitable[Any]) -> list[Any]:
    """Runs calls at once. The first failure cancels the rest and is raised as itself."""
    tasks = [asyncio.ensure_future(call) for call in calls]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
