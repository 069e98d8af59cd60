"""The toxicity service's side of the contract."""

from typing import Any

from tactful.v1.toxicity_pb2 import ClassifyRequest, ClassifyResponse
from tactful_services.runtime.config import Config
from tactful_services.runtime.memo import key_of
from tactful_services.runtime.servicer import SAMPLE_TEXT, ModelServicer
from tactful_services.toxicity.model import Query, ToxicityModel


class Servicer(ModelServicer):
    def __init__(self, config: Config) -> None:
        super().__init__(ToxicityModel(config), config, Query(SAMPLE_TEXT, (), ()))

    async def Classify(self, request: ClassifyRequest, context: Any = None) -> ClassifyResponse:
        texts, allow, deny = list(request.texts), tuple(request.allow), tuple(request.deny)
        lists = key_of(repr((allow, deny)).encode())
        queries, keys = (
            [Query(text, allow, deny) for text in texts],
            [key_of(lists, text.encode()) for text in texts],
        )
        return ClassifyResponse(results=await self.predict_once(texts, queries, keys))
