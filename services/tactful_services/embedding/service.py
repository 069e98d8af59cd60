"""The embedding service's side of the contract."""

from typing import Any

from tactful.errors import SetupError
from tactful.v1.embedding_pb2 import EncodeRequest, EncodeResponse, MatchRequest, MatchResponse
from tactful_services.embedding.matching import BertScore, MeanVectors
from tactful_services.embedding.model import Embedder
from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.servicer import SAMPLE_TEXT, ModelServicer


class Servicer(ModelServicer):
    def __init__(self, config: Config) -> None:
        super().__init__(embedder := Embedder(config), config, SAMPLE_TEXT)
        self._means = self.serve_too(MeanVectors(embedder.tokens), "tokens", config)
        source = Source.for_metrics("embedding", config)
        self._bertscore = source and self.serve_too(BertScore(source, config), "bertscore", config)

    async def Encode(self, request: EncodeRequest, context: Any = None) -> EncodeResponse:
        return EncodeResponse(results=await self.predict_once(request.texts))

    async def Match(self, request: MatchRequest, context: Any = None) -> MatchResponse:
        if not (model := self._bertscore if request.bertscore else self._means):
            raise SetupError("BERTScore needs embedding.bertscore_model in the server's config")
        pairs = list(zip(request.sources, request.outputs, strict=False))
        return MatchResponse(results=await model.predict_pairs(request.sources, request.outputs, pairs))
