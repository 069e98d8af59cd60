"""The gateway's calls, from request message to response message, whatever the transport."""

import asyncio
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from tactful.errors import InvalidInputError, TactfulError
from tactful.limits import MAX_ALTERNATIVES, check_call, check_paired
from tactful.v1 import gateway_pb2 as messages
from tactful.v1.model_pb2 import ModelInfo
from tactful_gateway.moderation.moderator import Moderator
from tactful_gateway.moderation.verdicts import Policies
from tactful_gateway.rewriting.rewriter import ReadCorpus, Rewriter
from tactful_gateway.scoring.comparing import compare
from tactful_gateway.scoring.formulas import mean_scores
from tactful_gateway.services import Services, together
from tactful_services.runtime.config import Config, ServiceName

_DESCRIBE_SECONDS = 5


def _admitted(texts: Sequence[str], field: str = "texts") -> list[str]:
    listed = list(texts)
    check_call(listed, field)
    return listed


class Gateway:
    def __init__(self, services: Services, config: Config, read_corpus: ReadCorpus | None = None) -> None:
        self._rewriter = Rewriter(services, config.methods, read_corpus)
        self._services = services
        self._checks = config.checks
        self._policies = Policies(config.policies)

    def moderator(self, policy: str) -> Moderator:
        return Moderator(self._services, self._checks, self._policies.named(policy))

    async def Toxicity(
        self, request: messages.ToxicityRequest, context: Any = None
    ) -> messages.ToxicityResponse:
        return messages.ToxicityResponse(
            results=await self.moderator(request.policy).verdicts(_admitted(request.texts))
        )

    async def Moderate(
        self, request: messages.ModerateRequest, context: Any = None
    ) -> messages.ModerateResponse:
        texts, moderator = _admitted(request.texts), self.moderator(request.policy)
        if request.alternatives > MAX_ALTERNATIVES:
            raise InvalidInputError(
                f"alternatives is {request.alternatives}; the limit is {MAX_ALTERNATIVES}"
            )
        results = await moderator.verdicts(texts)
        await moderator.add_suggestions(texts, results, request.alternatives)
        return messages.ModerateResponse(results=results)

    async def Rewrite(
        self, request: messages.RewriteRequest, context: Any = None
    ) -> messages.RewriteResponse:
        rewrites = await self._rewriter.rewrite(_admitted(request.texts), request.method)
        return messages.RewriteResponse(results=[messages.Rewriting(rewrite=text) for text in rewrites])

    async def Embed(self, request: messages.EmbedRequest, context: Any = None) -> messages.EmbedResponse:
        return messages.EmbedResponse(results=await self._services.embed(_admitted(request.texts)))

    async def Detect(self, request: messages.DetectRequest, context: Any = None) -> messages.DetectResponse:
        return messages.DetectResponse(results=await self._services.inspect(_admitted(request.texts)))

    async def Score(self, request: messages.ScoreRequest, context: Any = None) -> messages.ScoreResponse:
        sources, outputs = _admitted(request.sources, "sources"), _admitted(request.outputs, "outputs")
        check_paired(sources, outputs)
        scores = [
            item.scores for item in await compare(self._services, list(zip(sources, outputs, strict=True)))
        ]
        return messages.ScoreResponse(results=scores, mean=mean_scores(scores))

    async def Info(self, request: messages.InfoRequest, context: Any = None) -> messages.InfoResponse:
        names = list(self._services.peers)
        models = await together(*map(self._describe, names))
        return messages.InfoResponse(
            version=version("tactful"),
            models=[model for model in models if model],
            unavailable=[name for name, model in zip(names, models, strict=True) if not model],
        )

    async def _describe(self, service: ServiceName) -> ModelInfo | None:
        try:
            return await asyncio.wait_for(self._services.describe(service), _DESCRIBE_SECONDS)
        except (TactfulError, TimeoutError):
            return None
