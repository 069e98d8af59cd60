"""Builds a gateway from servicers in this process and services at the configured addresses."""

import contextlib
import functools
import importlib
from collections.abc import AsyncIterator, Iterable
from pathlib import Path
from typing import Any

from tactful import BatchClient
from tactful.errors import InvalidInputError
from tactful.limits import MAX_TEXT_CHARACTERS
from tactful.v1.batch_pb2 import RunRequest, RunResponse
from tactful_gateway.batch import Batch
from tactful_gateway.cli import datasets
from tactful_gateway.gateway import Gateway
from tactful_gateway.services import Services
from tactful_gateway.transport.remote import RemoteService
from tactful_services.runtime.config import SERVICES, Config, ServiceName

GATEWAY_PORT = 50051
SERVICE_PORTS = {name: GATEWAY_PORT + offset for offset, name in enumerate(SERVICES, start=1)}
_CLEAN_NAMES = ["text", "sentence", "word", "reference", "neutral_comment1", "polite_comment", "neutral1"]


def load_servicer(name: ServiceName, config: Config, on_demand: bool = False) -> Any:
    """Exports the model if need be, and warms it up. Imported late: a gateway alone has no ONNX Runtime."""
    servicer = importlib.import_module(f"tactful_services.{name}.service").Servicer(config)
    if name in ("detox", "fluency") and not on_demand:
        servicer.load_for_serving()
    return servicer


def read_sentences(path: Path, encoding: str) -> list[str]:
    """The distinct texts of a corpus or a word list."""
    rows = datasets.read_rows(path.expanduser(), encoding, {"text": _CLEAN_NAMES})
    if long := next((row for row in rows if len(row.fields["text"]) > MAX_TEXT_CHARACTERS), None):
        raise InvalidInputError(
            f"{path}, line {long.line} is past the limit of {MAX_TEXT_CHARACTERS:,} characters"
        )
    if not (texts := list(dict.fromkeys(text for row in rows if (text := row.fields["text"].strip())))):
        raise InvalidInputError(f"{path} holds no text")
    return texts


@contextlib.asynccontextmanager
async def open_services(
    config: Config, needed: Iterable[ServiceName], local: bool = True, on_demand: bool = True
) -> AsyncIterator[Services]:
    """A service with no address runs here or, unless `local`, is expected at its usual port."""
    async with contextlib.AsyncExitStack() as stack:
        peers = {}
        for name in needed:
            address = config.service(name).address
            if local and not address:
                peers[name] = stack.enter_context(contextlib.closing(load_servicer(name, config, on_demand)))
            else:
                peers[name] = RemoteService(name, address or f"127.0.0.1:{SERVICE_PORTS[name]}", config)
                stack.push_async_callback(peers[name].close)
        yield Services(peers)


@contextlib.asynccontextmanager
async def open_gateway(
    config: Config, needed: Iterable[ServiceName] = SERVICES, local: bool = True, on_demand: bool = False
) -> AsyncIterator[Gateway]:
    """A server prepares every configured rewriting method as it starts; a command, those that it uses."""
    read_corpus = functools.cache(lambda method: read_sentences(method.corpus, method.encoding))
    for method in config.methods.values():
        if method.kind == "retrieve" and not on_demand:
            read_corpus(method)
    async with open_services(config, needed, local, on_demand) as services:
        yield Gateway(services, config, read_corpus)


class _InProcessClient(BatchClient):
    """The client's splitting and result types, with a gateway in place of the network."""

    def __init__(self, batch: Batch) -> None:
        self._stub = self._FIELDS
        self._batch = batch

    async def _exchange(self, request: RunRequest) -> RunResponse:
        return await self._batch.answer(request)


@contextlib.asynccontextmanager
async def open_client(
    server: str | None, config: Config, needed: Iterable[ServiceName]
) -> AsyncIterator[BatchClient]:
    """For a command, whose work gives way to a server's live calls."""
    if server:
        async with BatchClient(server, api_key=config.client.plain_key, tls=config.client.files) as client:
            yield client
    else:
        async with open_gateway(config, needed, on_demand=True) as gateway:
            yield _InProcessClient(Batch(gateway, config))
