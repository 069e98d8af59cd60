"""What the five servicers share."""

import asyncio
import contextvars
import logging
from collections.abc import Sequence
from typing import Any

from tactful.errors import OverloadedError, TactfulError, UnavailableError
from tactful.limits import check_call, check_paired
from tactful.v1.model_pb2 import DescribeRequest, DescribeResponse
from tactful_services.runtime import metrics
from tactful_services.runtime.batcher import Batcher
from tactful_services.runtime.config import Config
from tactful_services.runtime.memo import Memo, key_of
from tactful_services.runtime.model import Model
from tactful_services.runtime.outcomes import concealed

SAMPLE_TEXT = "The meeting moved to Tuesday, so please send the report a day earlier than we had agreed."
logger = logging.getLogger(__name__)


class ModelServicer:
    """Its methods are called by gRPC or, in one process, straight from the gateway, with no context."""

    def __init__(self, model: Model, config: Config, sample: Any = None) -> None:
        """`sample` is an item that a sound model never fails on. It tells a broken model from a bad text."""
        self.info = model.info
        self._batcher = Batcher(model, config)
        self._others: list[ModelServicer] = []
        self._memo, self._hits = Memo(config.cache_megabytes), metrics.CACHE_HITS.labels(self.info.service)
        self._sample = sample
        self._is_suspect = self._is_broken = False
        self._trial: asyncio.Task[None] | None = None
        metrics.MODEL_UP.labels(self.info.service).set_function(lambda: self.can_serve)

    @property
    def can_serve(self) -> bool:
        return not (self._is_broken or self._batcher.has_hung)

    def check(self) -> bool:
        """Called several times a second. Returns whether any of this service's models has hung."""
        if has_hung := self._batcher.has_hung:
            self._batcher.fail_waiting_calls(self._outage())
        elif self._is_suspect and self._sample is not None and (not self._trial or self._trial.done()):
            self._trial = asyncio.create_task(self._try_the_sample(), context=contextvars.Context())
        return any([has_hung, *(other.check() for other in self._others)])

    async def _try_the_sample(self) -> None:
        try:
            await self._batcher.submit([self._sample], [len(SAMPLE_TEXT)])
        except OverloadedError:
            return
        except Exception:
            if not self._is_broken:
                logger.error("The %s model fails on its sample, and is out of service", self.info.service)
            self._is_broken = True
        else:
            self._is_suspect = self._is_broken = False

    def _outage(self) -> UnavailableError:
        return UnavailableError(f"the {self.info.service} model {'fails' if self._is_broken else 'has hung'}")

    def serve_too(self, model: Model, role: str, config: Config) -> "ModelServicer":
        """A further model, with a queue of its own."""
        model.info.service = f"{self.info.service}/{role}"
        self._others.append(ModelServicer(model, config))
        return self._others[-1]

    async def Describe(self, request: DescribeRequest, context: Any = None) -> DescribeResponse:
        if not self.can_serve:
            raise self._outage()
        return DescribeResponse(
            models=[self.info, *(other.info for other in self._others if other.info.name)]
        )

    async def predict(self, texts: Sequence[str], items: Sequence[Any] | None = None) -> list[Any]:
        """Runs the model on the texts, or on `items` that carry them."""
        texts = list(texts)
        check_call(texts)
        if not self.can_serve:
            raise self._outage()
        try:
            return await self._batcher.submit(items or texts, [len(text) for text in texts])
        except Exception as error:
            self._is_suspect |= not isinstance(error, TactfulError)
            raise concealed(f"the {self.info.service} model", error) from None

    async def predict_once(
        self, texts: Sequence[str], items: Sequence[Any] | None = None, keys: Sequence[bytes] | None = None
    ) -> list[Any]:
        """`predict`, for each distinct text that is not remembered. `items` need `keys` of their own."""
        texts = list(texts)
        check_call(texts)
        keys = keys or [key_of(text.encode()) for text in texts]
        results = {key: self._memo.get(key) for key in keys}
        wanted = {key: index for index, key in enumerate(keys) if results[key] is None}
        self._hits.inc(len(keys) - len(wanted))
        if places := wanted.values():
            found = await self.predict([texts[i] for i in places], items and [items[i] for i in places])
            for key, result in zip(wanted, found, strict=True):
                results[key] = result
                self._memo.put(key, result)
        return [results[key] for key in keys]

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
