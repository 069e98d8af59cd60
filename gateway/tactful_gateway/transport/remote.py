"""A model service in another process, called just as its servicer would be."""

import asyncio
import functools
import importlib
from typing import Any

import grpc

from tactful.connection import REQUEST_ID, call_metadata, open_channel
from tactful.errors import SetupError, UnavailableError, from_rpc_error
from tactful.v1.model_pb2_grpc import ModelServiceStub
from tactful_services.runtime.callers import caller
from tactful_services.runtime.certificates import Certificates
from tactful_services.runtime.config import Config, ServiceName
from tactful_services.runtime.priority import is_batch, traffic


class RemoteService:
    def __init__(self, service: ServiceName, address: str, config: Config) -> None:
        self._service = service
        self._address = address
        self._timeout = config.service_timeout_seconds
        self._tls = config.client.files
        self._certificates = Certificates(self._tls) if self._tls else None
        self._metadata = {batch: call_metadata(config.client.plain_key, batch) for batch in (False, True)}
        self._retiring: set[asyncio.Task[None]] = set()
        self._connect()
        for name in self._methods:
            setattr(self, name, functools.partial(self._call, name))

    def _connect(self) -> None:
        self._channel = open_channel(grpc.aio, self._address, self._tls, is_service=True)
        stubs = importlib.import_module(f"tactful.v1.{self._service}_pb2_grpc")
        own = getattr(stubs, f"{self._service.title()}ServiceStub")
        self._methods = vars(own(self._channel)) | vars(ModelServiceStub(self._channel))

    async def _call(self, method: str, request: Any) -> Any:
        if self._certificates and self._certificates.were_renewed():
            self._retiring.add(closing := asyncio.create_task(self._channel.close(self._timeout)))
            closing.add_done_callback(self._retiring.discard)
            self._connect()
        who = caller.get()
        onward = {REQUEST_ID: who.request_id, "traceparent": who.trace_parent}
        metadata = (*self._metadata[is_batch.get()], *(item for item in onward.items() if item[1]))
        try:
            # Awaited in the caller's task, so the caller's cancellation ends it too.
            with traffic.call():
                timeout = min(self._timeout, who.seconds_left)
                return await self._methods[method](request, timeout=timeout, metadata=metadata)
        except grpc.RpcError as failure:
            if failure.code() == grpc.StatusCode.UNIMPLEMENTED:
                raise SetupError(f"{self._service}.address points at some other service") from None
            if failure.code() == grpc.StatusCode.UNAUTHENTICATED:  # no fault of the caller's own key
                raise UnavailableError(f"the {self._service} service refuses client.api_key") from None
            error = from_rpc_error(failure)
            raise type(error)(f"the {self._service} service: {error}") from None

    async def close(self) -> None:
        await self._channel.close()
