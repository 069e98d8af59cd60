"""Runs one of the gateway's calls over a file, or over texts given as arguments."""

import asyncio
import contextlib
import dataclasses
import types
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Union, get_args, get_origin

from tqdm import tqdm

from tactful import AsyncClient
from tactful.errors import InvalidInputError
from tactful.limits import MAX_TEXT_CHARACTERS
from tactful.results import as_plain
from tactful_gateway.cli.tables import Row, Writer, open_output, open_table
from tactful_gateway.cli.wiring import open_client
from tactful_services.runtime.config import Config, ServiceName

_CHUNK_ROWS = 256
_CHUNK_CHARACTERS = 50_000
# One chunk is read and another written while a third is with the models.
_CHUNKS_IN_FLIGHT = 2


@dataclass(frozen=True)
class Task:
    columns: Mapping[str, Sequence[str]]  # the accepted names for each input role
    services: Sequence[ServiceName]
    result: Any  # a dataclass of tactful.results
    call: Callable[..., Awaitable[Sequence[Any]]]  # takes a client and a list for each role
    on_result: Callable[[Any], object] = lambda _: None
    keeps_input: bool = True  # the input's columns are written before the results


@dataclass(frozen=True)
class Files:
    input: Path | list[dict[str, str]]  # a file, or rows from the command line
    output: Path | None
    format: str | None
    encoding: str
    overwrite: bool


def run(task: Task, files: Files, server: str | None, config: Config) -> None:
    with contextlib.ExitStack() as stack:
        rows: Iterable[Row]
        if isinstance(files.input, Path):
            rows = table = stack.enter_context(
                open_table(files.input, task.columns, format=files.format, encoding=files.encoding)
            )
            columns, fraction_read, place = table.columns, table.fraction_read, f"{files.input}, line"
        else:
            rows = [Row(number, cells, cells) for number, cells in enumerate(files.input, start=1)]
            columns, fraction_read, place = list(task.columns), lambda: None, "text"
        result_columns = {field.name: _column_type(field.type) for field in dataclasses.fields(task.result)}
        writer = stack.enter_context(
            open_output(
                files.output, columns if task.keeps_input else [], result_columns, overwrite=files.overwrite
            )
        )

        async def process() -> None:
            async with open_client(server, config, task.services) as client:
                with tqdm(unit=" rows", disable=not isinstance(files.input, Path), delay=0.5) as progress:
                    await _process(
                        task, client, _chunks(rows, place, progress, fraction_read), writer, progress
                    )

        asyncio.run(process())


async def _process(
    task: Task, client: AsyncClient, chunks: Iterable[list[Row]], writer: Writer, progress: "tqdm[Any]"
) -> None:
    pending: deque[tuple[list[Row], asyncio.Future[Sequence[Any]]]] = deque()

    async def write_oldest() -> None:
        chunk, call = pending.popleft()
        for row, result in zip(chunk, await call, strict=True):
            writer.write(row.cells if task.keeps_input else {}, as_plain(result))
            task.on_result(result)
        progress.update(len(chunk))

    try:
        for chunk in chunks:
            lists = [[row.fields[role] for row in chunk] for role in task.columns]
            pending.append((chunk, asyncio.ensure_future(task.call(client, *lists))))
            if len(pending) == _CHUNKS_IN_FLIGHT:
                await write_oldest()
        while pending:
            await write_oldest()
    finally:
        for _, call in pending:
            call.cancel()
        await asyncio.gather(*(call for _, call in pending), return_exceptions=True)


def _chunks(
    rows: Iterable[Row], place: str, progress: "tqdm[Any]", fraction_read: Callable[[], float | None]
) -> Iterator[list[Row]]:
    chunk: list[Row] = []
    characters = count = 0
    for count, row in enumerate(rows, start=1):
        length = max(map(len, row.fields.values()))
        if length > MAX_TEXT_CHARACTERS:
            raise InvalidInputError(
                f"{place} {row.line} has {length:,} characters; the limit is {MAX_TEXT_CHARACTERS:,}"
            )
        chunk.append(row)
        characters += length
        if len(chunk) == _CHUNK_ROWS or characters >= _CHUNK_CHARACTERS:
            if fraction := fraction_read():
                progress.total = max(count, round(count / fraction))
            yield chunk
            chunk, characters = [], 0
    progress.total = count
    if chunk:
        yield chunk


def _column_type(annotation: Any) -> type:
    origin = get_origin(annotation)
    if origin in (types.UnionType, Union):
        return _column_type(get_args(annotation)[0])
    return str if origin is Literal else origin or annotation
