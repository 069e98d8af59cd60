"""Runs uvicorn inside the gateway's own event loop."""

import asyncio
import contextlib
import math
import socket
from collections.abc import AsyncIterator, Iterator
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from tactful.errors import SetupError
from tactful.limits import MAX_MESSAGE_BYTES
from tactful_services.runtime.certificates import Certificates
from tactful_services.runtime.config import Config
from tactful_services.runtime.server import host_and_port


class _Embedded(uvicorn.Server):
    def __init__(
        self, config: uvicorn.Config, stop: asyncio.Event, certificates: Certificates | None
    ) -> None:
        super().__init__(config)
        self._stop = stop
        self._certificates = certificates
        if certificates:
            config.load()
            self._context = config.ssl = certificates.context()
            config.ssl.sni_callback = self._choose_certificate

    def _choose_certificate(self, connection: Any, *_: object) -> None:
        if self._certificates and self._certificates.were_renewed():
            self._context = self._certificates.context()
        connection.context = self._context

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # The command handles them, for both servers.

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._stop.is_set()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """uvicorn would cut WebSockets at once. They get the time that gRPC's streams get."""
        for server in self.servers:
            server.close()
        connections, streams = self.server_state.connections, self.config.ws_protocol_class or ()
        for connection in [item for item in connections if not isinstance(item, streams)]:
            connection.shutdown()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self.config.timeout_graceful_shutdown):
                while connections:
                    await asyncio.sleep(0.05)
        self.config.timeout_graceful_shutdown = 1
        await super().shutdown(sockets)


@contextlib.asynccontextmanager
async def serving_http(app: ASGIApp, config: Config, port: int, stop: asyncio.Event) -> AsyncIterator[int]:
    """Yields the bound port. Draining starts when `stop` is set, so that it overlaps with gRPC's."""
    settings = uvicorn.Config(
        app,
        lifespan="off",
        log_config=None,
        log_level="warning",
        access_log=False,  # a query string may hold a key, or text
        server_header=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        ws_ping_timeout=None,  # under back-pressure, the answer to a ping waits behind the caller's chunks
        timeout_graceful_shutdown=math.ceil(config.shutdown_seconds),
    )
    certificates = Certificates(config.tls.files) if config.tls else None
    with _listen(config.host, port) as listener:
        running = asyncio.create_task(_Embedded(settings, stop, certificates).serve([listener]))
        running.add_done_callback(lambda _: stop.set())
        try:
            yield listener.getsockname()[1]
        finally:
            stop.set()
            await running


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except OSError:
        raise SetupError(
            f"cannot listen on {host_and_port(host, port)} for HTTP: the port is taken or the host is not "
            "this one; --http-port chooses another"
        ) from None
    # Connections inherit this. Without it, a short reply can wait 40 ms for the caller's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
