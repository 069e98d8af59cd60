"""The detector service's side of the contract."""

from typing import Any

from tactful.v1.detector_pb2 import InspectRequest, InspectResponse
from tactful_services.detector.model import load_detector
from tactful_services.runtime.config import Config
from tactful_services.runtime.servicer import SAMPLE_TEXT, ModelServicer


class Servicer(ModelServicer):
    def __init__(self, config: Config) -> None:
        super().__init__(load_detector(config), config, SAMPLE_TEXT)

    async def Inspect(self, request: InspectRequest, context: Any = None) -> InspectResponse:
        return InspectResponse(results=await self.predict_once(request.texts))
