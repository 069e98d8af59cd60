"""A gRPC server's life: bind, serve with health and reflection, drain."""

import contextlib
import importlib
from collections.abc import AsyncIterator, Mapping

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from tactful.errors import SetupError
from tactful.limits import MAX_MESSAGE_BYTES
from tactful_services.runtime.config import Config
from tactful_services.runtime.outcomes import StatusInterceptor

_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.so_reuseport", 0),  # or two servers share a port silently
]


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@contextlib.asynccontextmanager
async def serving(servicers: Mapping[str, object], config: Config, port: int) -> AsyncIterator[int]:
    """Serves warmed-up servicers, keyed by their proto file's name, and yields the bound port."""
    server = grpc.aio.server(interceptors=[StatusInterceptor()], options=_OPTIONS)
    names = []
    for proto, servicer in servicers.items():
        service = f"{proto.title()}Service"
        stubs = importlib.import_module(f"tactful.v1.{proto}_pb2_grpc")
        getattr(stubs, f"add_{service}Servicer_to_server")(servicer, server)
        names.append(f"tactful.v1.{service}")
    status = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(status, server)
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)

    address = host_and_port(config.host, port)
    try:
        port = server.add_insecure_port(address)
    except RuntimeError:
        raise SetupError(
            f"cannot listen on {address}: the port is taken or the host is not this one"
        ) from None
    await server.start()
    for name in ["", *names]:
        await status.set(name, health_pb2.HealthCheckResponse.SERVING)
    try:
        yield port
    finally:
        await status.enter_graceful_shutdown()
        await server.stop(config.shutdown_seconds)
