"""The toxicity service's side of the contract."""

from typing import Any

from tactful.v1.toxicity_pb2 import ClassifyRequest, ClassifyResponse
from tactful_services.runtime.config import Config
from tactful_services.runtime.servicer import SAMPLE_TEXT, ModelServicer
from tactful_services.toxicity.model import Query, ToxicityModel


class Servicer(ModelServicer):
    def __init__(self, config: Config) -> None:
        super().__init__(ToxicityModel(config), config, Query(SAMPLE_TEXT, (), ()))

    async def Classify(self, request: ClassifyRequest, context: Any = None) -> ClassifyResponse:
        texts, allow, deny = list(request.texts), tuple(request.allow), tuple(request.deny)
        return ClassifyResponse(
            results=await self.predict(texts, [Query(text, allow, deny) for text in texts])
        )
