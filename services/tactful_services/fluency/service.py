"""The fluency service's side of the contract."""

from typing import Any

from tactful.v1.fluency_pb2 import JudgeRequest, JudgeResponse
from tactful_services.fluency.model import FluencyJudge
from tactful_services.runtime.config import Config
from tactful_services.runtime.servicer import ModelServicer


class Servicer(ModelServicer):
    def __init__(self, config: Config) -> None:
        super().__init__(FluencyJudge(config), config)

    async def Judge(self, request: JudgeRequest, context: Any = None) -> JudgeResponse:
        return JudgeResponse(results=await self.predict(request.texts))
