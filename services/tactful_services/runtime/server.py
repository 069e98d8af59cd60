"""A gRPC server's life: bind, serve with health and reflection, drain."""

import asyncio
import contextlib
import importlib
from collections.abc import AsyncIterator, Mapping, Sequence

import grpc
from grpc_health.v1 import health_pb2_grpc
from grpc_health.v1.health import SERVICE_NAME as HEALTH_SERVICE
from grpc_health.v1.health import aio as health_servicers
from grpc_health.v1.health_pb2 import HealthCheckResponse
from grpc_reflection.v1alpha import reflection

from tactful.errors import SetupError
from tactful.limits import MAX_MESSAGE_BYTES
from tactful_services.runtime.callers import Keys
from tactful_services.runtime.certificates import Certificates
from tactful_services.runtime.config import Config
from tactful_services.runtime.health import Health
from tactful_services.runtime.outcomes import CallInterceptor
from tactful_services.runtime.servicer import ModelServicer

_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.so_reuseport", 0),  # or two servers share a port silently
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),  # a gateway pings its services
]


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@contextlib.asynccontextmanager
async def serving(
    servicers: Mapping[str, object], config: Config, port: int, *,
    models: Sequence[ModelServicer] = (), health: Health | None = None, keys: Keys | None = None,
) -> AsyncIterator[int]:  # fmt: skip
    """Serves warmed-up servicers, keyed by their proto file's name, and yields the bound port."""
    # A client looks for new replicas only when a connection ends. Calls in progress keep the old one.
    age = ("grpc.max_connection_age_ms", round(1000 * config.max_connection_seconds))
    interceptor = CallInterceptor(keys or Keys(config.api_keys))
    server = grpc.aio.server(interceptors=[interceptor], options=[*_OPTIONS, age])
    names = []
    for proto, servicer in servicers.items():
        service = f"{proto.title()}Service"
        stubs = importlib.import_module(f"tactful.v1.{proto}_pb2_grpc")
        getattr(stubs, f"add_{service}Servicer_to_server")(servicer, server)
        names.append(f"tactful.v1.{service}")
    status = health_servicers.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(status, server)
    reflection.enable_server_reflection([*names, HEALTH_SERVICE, reflection.SERVICE_NAME], server)

    address = host_and_port(config.host, port)
    try:
        if config.tls:
            port = server.add_secure_port(address, Certificates(config.tls.files).grpc_server_credentials())
        else:
            port = server.add_insecure_port(address)
    except RuntimeError:
        raise SetupError(
            f"cannot listen on {address}: the port is taken or the host is not this one"
        ) from None

    async def report(is_ready: bool) -> None:
        for name in ["", *names]:
            await status.set(
                name, HealthCheckResponse.SERVING if is_ready else HealthCheckResponse.NOT_SERVING
            )

    watching = asyncio.create_task((health or Health(config.hang_seconds)).watch(models, report))
    await server.start()
    try:
        yield port
    finally:
        watching.cancel()
        await status.enter_graceful_shutdown()
        await server.stop(config.shutdown_seconds)
