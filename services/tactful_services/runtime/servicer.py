"""What the five servicers share."""

from collections.abc import Sequence
from typing import Any

from tactful.limits import check_call
from tactful.v1.model_pb2 import DescribeRequest, DescribeResponse
from tactful_services.runtime.batcher import Batcher
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Model


class ModelServicer:
    """Its methods are called by gRPC or, in one process, straight from the gateway, with no context."""

    def __init__(self, model: Model, config: Config) -> None:
        self.info = model.info
        self._batcher = Batcher(model, config)

    async def Describe(self, request: DescribeRequest, context: Any = None) -> DescribeResponse:
        return DescribeResponse(models=[self.info])

    async def predict(self, texts: Sequence[str], items: Sequence[Any] | None = None) -> list[Any]:
        """Runs the model on the texts, or on `items` that carry them."""
        texts = list(texts)
        check_call(texts)
        return await self._batcher.submit(items or texts, [len(text) for text in texts])

    def close(self) -> None:
        self._batcher.close()
