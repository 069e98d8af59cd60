"""A model service in another process, called just as its servicer would be."""

import importlib
from collections.abc import Awaitable, Callable
from typing import Any

import grpc

from tactful.calls import BATCH_METADATA, CHANNEL_OPTIONS
from tactful.errors import SetupError, from_rpc_error
from tactful.v1.model_pb2_grpc import ModelServiceStub
from tactful_services.runtime.config import ServiceName
from tactful_services.runtime.priority import is_batch, traffic


class RemoteService:
    def __init__(self, service: ServiceName, address: str, timeout: float) -> None:
        self._service = service
        self._timeout = timeout
        self._channel = grpc.aio.insecure_channel(address, CHANNEL_OPTIONS)
        stubs = importlib.import_module(f"tactful.v1.{service}_pb2_grpc")
        for stub in (getattr(stubs, f"{service.title()}ServiceStub"), ModelServiceStub):
            for name, method in vars(stub(self._channel)).items():
                setattr(self, name, self._translated(method))

    def _translated(self, method: Any) -> Callable[[Any], Awaitable[Any]]:
        async def call(request: Any) -> Any:
            try:
                # Awaited in the caller's task, so the caller's deadline or cancellation ends it too.
                with traffic.call():
                    metadata = (BATCH_METADATA,) if is_batch.get() else None
                    return await method(request, timeout=self._timeout, metadata=metadata)
            except grpc.RpcError as failure:
                if failure.code() == grpc.StatusCode.UNIMPLEMENTED:
                    raise SetupError(f"{self._service}.address points at some other service") from None
                error = from_rpc_error(failure)
                raise type(error)(f"the {self._service} service: {error}") from None

        return call

    async def close(self) -> None:
        await self._channel.close()
