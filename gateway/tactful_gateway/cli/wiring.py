"""Builds a gateway from servicers in this process and services at the configured addresses."""

import contextlib
import importlib
from collections.abc import AsyncIterator, Iterable
from typing import Any

from tactful import AsyncClient
from tactful_gateway.gateway import Gateway
from tactful_gateway.services import Services
from tactful_gateway.transport.remote import RemoteService
from tactful_services.runtime.config import SERVICES, Config, ServiceName

GATEWAY_PORT = 50051
SERVICE_PORTS = {name: GATEWAY_PORT + offset for offset, name in enumerate(SERVICES, start=1)}


def load_servicer(name: ServiceName, config: Config) -> Any:
    """Exports the model if need be, and warms it up. Imported late: a gateway alone has no ONNX Runtime."""
    return importlib.import_module(f"tactful_services.{name}.service").Servicer(config)


@contextlib.asynccontextmanager
async def open_gateway(
    config: Config, needed: Iterable[ServiceName] = SERVICES, local: bool = True
) -> AsyncIterator[Gateway]:
    """A service with no address runs here or, unless `local`, is expected at its usual port."""
    async with contextlib.AsyncExitStack() as stack:
        peers = {}
        for name in needed:
            address = config.service(name).address
            if local and not address:
                peers[name] = stack.enter_context(contextlib.closing(load_servicer(name, config)))
            else:
                peers[name] = RemoteService(
                    name, address or f"127.0.0.1:{SERVICE_PORTS[name]}", config.service_timeout_seconds
                )
                stack.push_async_callback(peers[name].close)
        yield Gateway(Services(peers), config)


class _InProcessClient(AsyncClient):
    """The client's splitting and result types, with a gateway in place of the network."""

    def __init__(self, gateway: Gateway) -> None:
        self._stub = gateway  # type: ignore[assignment]

    async def _call(self, method: Any, request: Any) -> Any:
        return await method(request)


@contextlib.asynccontextmanager
async def open_client(
    server: str | None, config: Config, needed: Iterable[ServiceName]
) -> AsyncIterator[AsyncClient]:
    if server:
        async with AsyncClient(server) as client:
            yield client
    else:
        async with open_gateway(config, needed) as gateway:
            yield _InProcessClient(gateway)
