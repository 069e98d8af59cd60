"""The gateway's calls, from request message to response message, whatever the transport."""

import asyncio
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from tactful.errors import InvalidInputError, TactfulError
from tactful.limits import MAX_ALTERNATIVES, check_call, check_paired
from tactful.v1 import gateway_pb2 as messages
from tactful.v1.embedding_pb2 import MatchRequest, MatchResponse
from tactful.v1.fluency_pb2 import PerplexityRequest, PerplexityResponse
from tactful.v1.model_pb2 import ModelInfo
from tactful_gateway.moderation.moderator import Moderator
from tactful_gateway.moderation.verdicts import Policies
from tactful_gateway.rewriting.rewriter import ReadCorpus, Rewriter
from tactful_gateway.scoring import languages, scorer
from tactful_gateway.scoring.formulas import FORMULA, mean_scores
from tactful_gateway.services import Services, together
from tactful_services.runtime.callers import caller
from tactful_services.runtime.config import Config, ServiceName

_DESCRIBE_SECONDS = 5


def admitted(texts: Sequence[str], field: str = "texts") -> list[str]:
    """The texts, if they are within a call's limits and the rate of the caller's key."""
    listed = list(texts)
    check_call(listed, field)
    caller.get().charge(listed)
    return listed


class Gateway:
    def __init__(self, services: Services, config: Config, read_corpus: ReadCorpus | None = None) -> None:
        self._rewriter = Rewriter(services, config.methods, read_corpus)
        self._services = services
        self.peers = list(services.peers.values())
        self._checks = config.checks
        self._policies = Policies(config.policies)
        self._check_languages = config.check_languages

    def moderator(self, policy: str) -> Moderator:
        return Moderator(self._services, self._checks, self._policies.named(policy))

    async def Toxicity(
        self, request: messages.ToxicityRequest, context: Any = None
    ) -> messages.ToxicityResponse:
        return messages.ToxicityResponse(
            results=await self.moderator(request.policy).verdicts(admitted(request.texts))
        )

    async def Moderate(
        self, request: messages.ModerateRequest, context: Any = None
    ) -> messages.ModerateResponse:
        texts, moderator = admitted(request.texts), self.moderator(request.policy)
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
        rewrites = await self._rewriter.rewrite(admitted(request.texts), request.method)
        return messages.RewriteResponse(results=[messages.Rewriting(rewrite=text) for text in rewrites])

    async def Embed(self, request: messages.EmbedRequest, context: Any = None) -> messages.EmbedResponse:
        return messages.EmbedResponse(results=await self._services.embed(admitted(request.texts)))

    async def Detect(self, request: messages.DetectRequest, context: Any = None) -> messages.DetectResponse:
        return messages.DetectResponse(results=await self._services.inspect(admitted(request.texts)))

    async def Score(self, request: messages.ScoreRequest, context: Any = None) -> messages.ScoreResponse:
        sources, outputs = admitted(request.sources, "sources"), list(request.outputs)
        references = list(request.references) or [""] * len(sources)
        for field, texts in {"outputs": outputs, "references": references}.items():
            check_call(texts, field)
            check_paired(sources, texts, field)
        triples = list(zip(sources, outputs, references, strict=True))
        scores = await scorer.score(self._services, triples, request.raw, self._check_languages)
        return messages.ScoreResponse(results=scores, mean=mean_scores(scores))

    async def Match(self, request: MatchRequest) -> MatchResponse:
        admitted(request.sources, "sources")
        role = "embedding/bertscore" if request.bertscore else "embedding"
        await self._check_vocabulary("embedding", role, [*request.sources, *request.outputs])
        return await self._services.peers["embedding"].Match(request)

    async def Perplexity(self, request: PerplexityRequest) -> PerplexityResponse:
        await self._check_vocabulary("fluency", "fluency/perplexity", admitted(request.texts))
        return await self._services.peers["fluency"].Perplexity(request)

    async def _check_vocabulary(self, service: ServiceName, role: str, texts: Sequence[str]) -> None:
        if self._check_languages:
            models = await self._services.describe(service)
            languages.check_vocabularies([model for model in models if model.service == role], texts)

    async def Info(self, request: messages.InfoRequest, context: Any = None) -> messages.InfoResponse:
        names = list(self._services.peers)
        held = await together(*map(self._describe, names))
        return messages.InfoResponse(
            version=version("tactful"),
            models=[models[0] for models in held if models],
            unavailable=[name for name, models in zip(names, held, strict=True) if not models],
            other_models=[model for models in held for model in models[1:]],
            formula=FORMULA,
        )

    async def _describe(self, service: ServiceName) -> list[ModelInfo]:
        try:
            return await asyncio.wait_for(self._services.describe(service), _DESCRIBE_SECONDS)
        except (TactfulError, TimeoutError):
            return []
