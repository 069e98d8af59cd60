"""The detox service's side of the contract."""

from typing import Any

from tactful.v1.detox_pb2 import ProposeRequest, ProposeResponse
from tactful_services.detox.model import Tagger
from tactful_services.runtime.config import Config
from tactful_services.runtime.servicer import ModelServicer


class Servicer(ModelServicer):
    def __init__(self, config: Config) -> None:
        super().__init__(Tagger(config), config)

    async def Propose(self, request: ProposeRequest, context: Any = None) -> ProposeResponse:
        items = [(original, request.candidates or 1) for original in request.originals]
        return ProposeResponse(results=await self.predict([original.text for original, _ in items], items))
