"""`tactful serve` and `tactful export`."""

import asyncio
import contextlib
import logging
import signal
from typing import Annotated, Literal

import typer
from prometheus_client import start_http_server

from tactful.errors import InvalidInputError, SetupError
from tactful_gateway.cli.options import ConfigFile, DeviceFlag, PrecisionFlag, Threads
from tactful_gateway.cli.wiring import GATEWAY_PORT, SERVICE_PORTS, load_servicer, open_gateway
from tactful_services.runtime.config import SERVICES, Config, ServiceName, load_config
from tactful_services.runtime.server import host_and_port, serving

Part = Literal["gateway", "toxicity", "embedding", "fluency", "detox", "detector"]
Model = Annotated[str | None, typer.Option(help="For one SERVICE: a hub name, a folder or a trained file.")]
logger = logging.getLogger(__name__)


def _model_flag(service: str | None, model: str | None) -> dict[str, dict[str, str]]:
    if model is None:
        return {}
    if service not in SERVICES:
        raise InvalidInputError(f"--model needs a SERVICE: one of {', '.join(SERVICES)}")
    return {service: {"model": model}}


def serve(
    service: Annotated[Part | None, typer.Argument(help="Default: everything, in this process.")] = None,
    host: Annotated[str | None, typer.Option(help="Default: 127.0.0.1.")] = None,
    port: Annotated[
        int | None, typer.Option(help="For gRPC. Default: 50051; 50052 to 50056 for the services.")
    ] = None,
    metrics_port: Annotated[int | None, typer.Option(help="For Prometheus. Default: off.")] = None,
    model: Model = None,
    device: DeviceFlag = None,
    precision: PrecisionFlag = None,
    threads: Threads = None,
    config: ConfigFile = None,
) -> None:
    """Serves the gateway and its models, or one of the six."""
    settings = load_config(
        config,
        host=host,
        port=port,
        metrics_port=metrics_port,
        device=device,
        precision=precision,
        threads=threads,
        **_model_flag(service, model),
    )
    asyncio.run(_serve(service, settings))


async def _serve(service: Part | None, config: Config) -> None:
    async with contextlib.AsyncExitStack() as stack:
        servicers: dict[str, object]
        if service is None or service == "gateway":
            port = GATEWAY_PORT
            servicers = {
                "gateway": await stack.enter_async_context(open_gateway(config, local=service is None))
            }
        else:
            port = SERVICE_PORTS[service]
            servicer = stack.enter_context(contextlib.closing(load_servicer(service, config)))
            servicers = {service: servicer, "model": servicer}
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        _serve_metrics(config)
        port = await stack.enter_async_context(
            serving(servicers, config, port if config.port is None else config.port)
        )
        logger.info("Serving %s on %s", service or "Tactful", host_and_port(config.host, port))
        await stop.wait()


def _serve_metrics(config: Config) -> None:
    if config.metrics_port is not None:
        try:
            start_http_server(config.metrics_port, config.host)
        except OSError as error:
            raise SetupError(
                f"cannot serve metrics on port {config.metrics_port}: {error.strerror}"
            ) from None


def export(
    service: Annotated[ServiceName | None, typer.Argument(help="Default: all five.")] = None,
    model: Model = None,
    device: DeviceFlag = None,
    precision: PrecisionFlag = None,
    config: ConfigFile = None,
) -> None:
    """Fills the cache ahead of time, so that serving needs neither the network nor torch."""
    from tactful_services.export.cache import exported
    from tactful_services.export.spec import Source

    settings = load_config(config, device=device, precision=precision, **_model_flag(service, model))
    for name in [service] if service else SERVICES:
        print(
            name,
            exported(Source.configured(name, settings), settings.wanted_precision, settings.cache_dir),
            sep="\t",
        )
        if settings.device == "cpu":  # A GPU's export may be made on a machine without one.
            load_servicer(name, settings).close()
