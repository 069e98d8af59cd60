"""The embedding service's side of the contract."""

from typing import Any

from tactful.v1.embedding_pb2 import EncodeRequest, EncodeResponse
from tactful_services.embedding.model import Embedder
from tactful_services.runtime.config import Config
from tactful_services.runtime.servicer import ModelServicer


class Servicer(ModelServicer):
    def __init__(self, config: Config) -> None:
        super().__init__(Embedder(config), config)

    async def Encode(self, request: EncodeRequest, context: Any = None) -> EncodeResponse:
        return EncodeResponse(results=await self.predict(request.texts))
