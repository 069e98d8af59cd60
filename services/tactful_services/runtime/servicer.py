"""What the five servicers share."""

from collections.abc import Sequence
from typing import Any

from tactful.limits import check_call, check_paired
from tactful.v1.model_pb2 import DescribeRequest, DescribeResponse
from tactful_services.runtime.batcher import Batcher
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Model


class ModelServicer:
    """Its methods are called by gRPC or, in one process, straight from the gateway, with no context."""

    def __init__(self, model: Model, config: Config) -> None:
        self.info = model.info
        self._batcher = Batcher(model, config)
        self._others: list[ModelServicer] = []

    def serve_too(self, model: Model, role: str, config: Config) -> "ModelServicer":
        """A further model, with a queue of its own."""
        model.info.service = f"{self.info.service}/{role}"
        self._others.append(ModelServicer(model, config))
        return self._others[-1]

    async def Describe(self, request: DescribeRequest, context: Any = None) -> DescribeResponse:
        return DescribeResponse(
            models=[self.info, *(other.info for other in self._others if other.info.name)]
        )

    async def predict(self, texts: Sequence[str], items: Sequence[Any] | None = None) -> list[Any]:
        """Runs the model on the texts, or on `items` that carry them."""
        texts = list(texts)
        check_call(texts)
        return await self._batcher.submit(items or texts, [len(text) for text in texts])

    async def predict_pairs(
        self, firsts: Sequence[str], seconds: Sequence[str], items: Sequence[Any]
    ) -> list[Any]:
        """Runs the model on `items` that each carry two texts."""
        check_paired(firsts, seconds)
        check_call(seconds, "outputs")
        return await self.predict(firsts, items)

    def close(self) -> None:
        for other in self._others:
            other.close()
        self._batcher.close()
