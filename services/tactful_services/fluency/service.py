"""The fluency service's side of the contract."""

from typing import Any

from tactful.errors import SetupError
from tactful.v1 import fluency_pb2 as messages
from tactful_services.export.spec import Source
from tactful_services.fluency.model import FluencyJudge
from tactful_services.fluency.perplexity import LanguageModel
from tactful_services.fluency.quality.model import QualityJudge
from tactful_services.runtime.config import Config
from tactful_services.runtime.servicer import SAMPLE_TEXT, ModelServicer


class Servicer(ModelServicer):
    def __init__(self, config: Config) -> None:
        super().__init__(FluencyJudge(config), config, SAMPLE_TEXT)
        self._judge = QualityJudge(config)
        self._quality = self.serve_too(self._judge, "quality", config)
        source = Source.for_metrics("fluency", config)
        self._language_model = source and self.serve_too(LanguageModel(source, config), "perplexity", config)

    def load_for_serving(self) -> None:
        self._judge.check()

    async def Judge(self, request: messages.JudgeRequest, context: Any = None) -> messages.JudgeResponse:
        return messages.JudgeResponse(results=await self.predict_once(request.texts))

    async def Perplexity(
        self, request: messages.PerplexityRequest, context: Any = None
    ) -> messages.PerplexityResponse:
        if not self._language_model:
            raise SetupError("perplexity needs fluency.language_model in the server's config")
        return messages.PerplexityResponse(results=await self._language_model.predict(request.texts))

    async def Assess(self, request: messages.AssessRequest, context: Any = None) -> messages.AssessResponse:
        rewrites = list(request.rewrites)
        sources, outputs = [item.source for item in rewrites], [item.output for item in rewrites]
        return messages.AssessResponse(results=await self._quality.predict_pairs(sources, outputs, rewrites))
