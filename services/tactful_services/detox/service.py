"""The detox service's side of the contract."""

import importlib
import threading
from typing import Any

from tactful.errors import InvalidInputError, SetupError
from tactful.v1.detox_pb2 import Original, ProposeRequest, ProposeResponse
from tactful.v1.model_pb2 import DescribeRequest, DescribeResponse
from tactful_services.detox.methods.passages import Order
from tactful_services.detox.model import DefaultRewriter
from tactful_services.runtime.config import Config
from tactful_services.runtime.memo import key_of
from tactful_services.runtime.method_config import DEFAULT, MAX_CANDIDATES, Neural, method_named
from tactful_services.runtime.model import Model
from tactful_services.runtime.servicer import SAMPLE_TEXT, ModelServicer

# Named, not imported: a server that has only the default method loads nothing of the others.
_MODELS = {
    "duplicate": "baselines:Duplicate",
    "delete": "baselines:Delete",
    "condbert": "filling:CondBert",
    "lewis": "filling:Lewis",
    "seq2seq": "generating:Seq2Seq",
    "detoxgpt": "generating:DetoxGpt",
}


def load_method(name: str, config: Config) -> Model:
    settings = method_named(name, config.methods)
    if settings.kind not in _MODELS:
        raise InvalidInputError(f"the method {name} runs in the gateway, not in the detox service")
    module, model_class = _MODELS[settings.kind].split(":")
    model = getattr(importlib.import_module(f"tactful_services.detox.methods.{module}"), model_class)(
        settings, config
    )
    model.info.service = f"detox/{name}"
    return model


class Servicer(ModelServicer):
    """Each method has a queue of its own, so that a slow one does not hold up the default."""

    def __init__(self, config: Config) -> None:
        super().__init__(DefaultRewriter(config), config, (Original(text=SAMPLE_TEXT), 1))
        self._config = config
        self._methods: dict[str, ModelServicer] = {}
        self._is_serving = False

    def load_for_serving(self) -> None:
        """Loads the configured methods now. From here on, no caller can start a download or an export."""
        for name, settings in self._config.methods.items():
            if settings.kind in _MODELS:
                self._method(name)
        self._is_serving = True

    def _method(self, name: str) -> ModelServicer:
        if name not in self._methods:
            if self._is_serving and isinstance(method_named(name, self._config.methods), Neural):
                raise SetupError(
                    f"the method {name} is not loaded: add [methods.{name}] to the server's config"
                )
            self._methods[name] = ModelServicer(load_method(name, self._config), self._config)
            self._others.append(self._methods[name])
        return self._methods[name]

    async def Propose(self, request: ProposeRequest, context: Any = None) -> ProposeResponse:
        texts, count = [original.text for original in request.originals], request.candidates or 1
        if request.method in ("", DEFAULT):
            items = [(original, count) for original in request.originals]
            keys = [key_of(count.to_bytes(4), original.SerializeToString()) for original in request.originals]
            return ProposeResponse(results=await self.predict_once(texts, items, keys))
        if count > MAX_CANDIDATES:
            raise InvalidInputError(f"candidates is {count:,}; the limit is {MAX_CANDIDATES}")
        method, dropped = self._method(request.method), threading.Event()
        try:
            return ProposeResponse(
                results=await method.predict(texts, [Order(text, count, dropped) for text in texts])
            )
        finally:
            dropped.set()

    async def Describe(self, request: DescribeRequest, context: Any = None) -> DescribeResponse:
        await super().Describe(request)  # fails in an outage
        networks = [method.info for method in self._methods.values() if method.info.precision]
        return DescribeResponse(models=[self.info, *networks])
