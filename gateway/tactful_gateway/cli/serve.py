"""`tactful serve`."""

import asyncio
import contextlib
import gc
import logging
import signal
import sys
from typing import Annotated, Literal

import typer

from tactful.errors import InvalidInputError
from tactful_gateway.batch import Batch
from tactful_gateway.cli.options import ConfigFile, DeviceFlag, Model, PrecisionFlag, Threads, model_flag
from tactful_gateway.cli.wiring import GATEWAY_PORT, SERVICE_PORTS, load_servicer, open_gateway
from tactful_gateway.live.service import Live
from tactful_services.runtime import logs, traces
from tactful_services.runtime.callers import Keys
from tactful_services.runtime.certificates import Certificates
from tactful_services.runtime.config import SERVICES, Config, load_config
from tactful_services.runtime.health import Health
from tactful_services.runtime.probes import serve_probes
from tactful_services.runtime.server import host_and_port, serving
from tactful_services.runtime.servicer import ModelServicer

HTTP_PORT = 8080

Part = Literal["gateway", "toxicity", "embedding", "fluency", "detox", "detector"]
logger = logging.getLogger(__name__)


def serve(
    service: Annotated[Part | None, typer.Argument(help="Default: everything, in this process.")] = None,
    host: Annotated[str | None, typer.Option(help="Default: 127.0.0.1.")] = None,
    port: Annotated[
        int | None, typer.Option(help="For gRPC. Default: 50051; 50052 to 50056 for the services.")
    ] = None,
    http_port: Annotated[
        int | None,
        typer.Option(help="For HTTP and the playground. Default: 8080, or off if --port is given."),
    ] = None,
    openai_moderations: Annotated[
        bool, typer.Option("--openai-moderations", help="Serve /v1/moderations: harassment and hate only.")
    ] = False,
    metrics_port: Annotated[int | None, typer.Option(help="For Prometheus. Default: off.")] = None,
    model: Model = None,
    device: DeviceFlag = None,
    precision: PrecisionFlag = None,
    threads: Threads = None,
    config: ConfigFile = None,
) -> None:
    """Serves the gateway and its models, or one of the six."""
    if service in SERVICES and (http_port is not None or openai_moderations):
        raise InvalidInputError("only the gateway serves HTTP; drop --http-port and --openai-moderations")
    settings = load_config(
        config,
        host=host,
        port=port,
        http_port=http_port,
        openai_moderations=openai_moderations or None,
        metrics_port=metrics_port,
        device=device,
        precision=precision,
        threads=threads,
        **model_flag(service, model),
    )
    if settings.openai_moderations and service not in SERVICES and _http_port(settings) is None:
        raise InvalidInputError("--openai-moderations needs --http-port when --port is given")
    settings.check_exposure()
    if settings.tls:
        Certificates(settings.tls.files)  # bad files are named now, not after the models have loaded
    logs.configure(settings)
    # A container's first process ignores a signal that it has no handler for.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    import uvloop  # late, since Windows has none and runs the other commands

    uvloop.run(_serve(service, settings))


def _http_port(config: Config) -> int | None:
    """Whoever moves the gRPC port is likely to run several servers, which could not share 8080."""
    return HTTP_PORT if config.http_port is None and config.port is None else config.http_port


async def _serve(service: Part | None, config: Config) -> None:
    async with contextlib.AsyncExitStack() as stack:
        servicers: dict[str, object]
        stop, health, keys = asyncio.Event(), Health(config.hang_seconds), Keys(config.api_keys)
        if config.metrics_port is not None:
            serve_probes(health, config.host, config.metrics_port)
        if config.otlp_endpoint:
            stack.enter_context(traces.exporting(config.otlp_endpoint, service or "gateway"))
        if service is None or service == "gateway":
            port = GATEWAY_PORT
            gateway = await stack.enter_async_context(open_gateway(config, local=service is None))
            models = [peer for peer in gateway.peers if isinstance(peer, ModelServicer)]
            live = Live(gateway, config)
            servicers = {"gateway": gateway, "live": live, "batch": Batch(gateway, config)}
            if (http_port := _http_port(config)) is not None:
                # Imported late: FastAPI takes longer to load than some commands take to run.
                from tactful_gateway.transport.http.app import build_app
                from tactful_gateway.transport.http.server import serving_http

                http_port = await stack.enter_async_context(
                    serving_http(build_app(gateway, live, config, keys), config, http_port, stop)
                )
                url = f"{'https' if config.tls else 'http'}://{host_and_port(config.host, http_port)}"
                logger.info("HTTP and the playground are at %s", url)
        else:
            port = SERVICE_PORTS[service]
            servicer = stack.enter_context(contextlib.closing(load_servicer(service, config)))
            servicers, models = {service: servicer, "model": servicer}, [servicer]
        gc.freeze()  # or each full collection would walk the vocabularies while calls wait
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        port = port if config.port is None else config.port
        port = await stack.enter_async_context(
            serving(servicers, config, port, models=models, health=health, keys=keys)
        )
        logger.info("Serving %s on %s", service or "Tactful", host_and_port(config.host, port))
        await stop.wait()
