"""Runs one of the gateway's calls over a file, or over texts given as arguments.

Rows are read in chunks. A chunk's results come from the journal of an earlier run, or else from the models,
and are written in order. A row that cannot be read, or that a model fails on, gets an error of its own.
An outage stops the job, which can then be resumed.
"""

import asyncio
import contextlib
import dataclasses
import json
import logging
import types
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Union, get_args, get_origin

from tqdm import tqdm

from tactful import BatchClient
from tactful.errors import InvalidInputError, TactfulError
from tactful.results import as_plain
from tactful_gateway.cli.datasets import Roles
from tactful_gateway.cli.inputs import Input, Rows, open_rows
from tactful_gateway.cli.journal import Journal, digest, open_journal
from tactful_gateway.cli.provenance import model_lines, provenance
from tactful_gateway.cli.tables import Row, Writer, open_output
from tactful_gateway.cli.tables.writing import atomic_file, refuse_existing
from tactful_gateway.cli.wiring import open_client
from tactful_services.runtime.config import Config, ServiceName

ERROR = "error"
_CHUNK_ROWS = 256
_CHUNK_CHARACTERS = 50_000
# One chunk is read and another written while a third is with the models.
_CHUNKS_IN_FLIGHT = 2
_ERRORS_SHOWN = 10

Result = dict[str, Any]
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Task:
    columns: Roles  # the accepted names for each input role
    services: Sequence[ServiceName]
    result: Any  # a dataclass of tactful.results
    call: Callable[..., Awaitable[Sequence[Any]]]  # takes a client and a list for each role
    on_result: Callable[[Result], object] = lambda _: None
    keeps_input: bool = True  # the input's columns are written before the results, and errors after them
    optional_columns: Roles = field(default_factory=dict)
    left_out: Sequence[str] = ()  # fields of the result
    options: Mapping[str, Any] = field(default_factory=dict)  # all that makes this call what it is
    check: Callable[[Rows], object] = lambda _: None


@dataclass(frozen=True)
class Destination:
    path: Path | None
    overwrite: bool = False
    restart: bool = False
    record: Path | None = None


def run(task: Task, given: Input, destination: Destination, server: str | None, config: Config) -> int:
    """Returns the number of bad rows."""
    path = None if destination.path == Path("-") else destination.path
    if destination.record:
        refuse_existing(destination.record, destination.overwrite)
    with contextlib.ExitStack() as stack:
        rows = stack.enter_context(open_rows(given, task.columns, task.optional_columns))
        task.check(rows)
        fields = [item for item in dataclasses.fields(task.result) if item.name not in task.left_out]
        output = open_output(
            path,
            rows.columns if task.keeps_input else [],
            {item.name: _column_type(item.type) for item in fields},
            overwrite=destination.overwrite,
            optional_columns={ERROR: str} if task.keeps_input and rows.name else {},
            sole_writer=True,
        )
        journal = stack.enter_context(open_journal(path))
        job = _Job(task, rows, journal, stack.enter_context(output))

        async def process() -> dict[str, Any]:
            async with open_client(server, config, task.services) as client:
                record = await job.describe(client) | {"shard": "/".join(map(str, given.shard))}
                identity = {name: value for name, value in record.items() if name != "models"}
                journal.begin(model_lines(record) | identity, destination.restart)
                await job.process(client)
                return record

        record = asyncio.run(process()) | {"input": rows.name, "rows": job.written, "bad_rows": job.failed}
        if record_path := destination.record or (path and path.with_name(f"{path.name}.run.json")):
            with atomic_file(record_path, overwrite=True) as file:
                file.write(json.dumps(record, indent=2).encode() + b"\n")
        elif rows.name:
            logger.info("Run with %s", "; ".join(model_lines(record).values()))
    return job.failed


class _Job:
    def __init__(self, task: Task, rows: Rows, journal: Journal, writer: Writer) -> None:
        self.written = self.failed = 0
        self._task, self._rows, self._journal, self._writer = task, rows, journal, writer
        # A column that stands in for a required role cannot also fill an optional one.
        taken = {rows.roles[role] for role in task.columns}
        optional = [
            role for role in task.optional_columns if role in rows.roles and rows.roles[role] not in taken
        ]
        self._roles = [*task.columns, *optional]

    async def describe(self, client: BatchClient) -> dict[str, Any]:
        # This loads any model that is loaded on demand, and makes a bad option one error, not one a row.
        await self._task.call(client, *(["?"] for _ in self._roles))
        columns = {role: self._rows.roles[role] for role in self._roles}
        return {
            **self._task.options,
            "columns": columns,
            **await provenance(client, self._task.services),
        }

    async def process(self, client: BatchClient) -> None:
        rows = self._rows
        with tqdm(total=rows.count, unit=" rows", disable=None if rows.name else True, delay=0.5) as progress:
            async with contextlib.aclosing(self._finished(client)) as finished:
                async for chunk, results in finished:
                    for row, result in zip(chunk, results, strict=True):
                        self._write(row, result)
                    if rows.count is None and (fraction := rows.fraction_read()):
                        progress.total = round(self.written / fraction)
                    progress.update(len(chunk))
            progress.total = self.written

    async def _finished(self, client: BatchClient) -> AsyncGenerator[tuple[list[Row], list[Result]], None]:
        pending: deque[tuple[list[Row], str, asyncio.Future[list[Result]]]] = deque()

        async def oldest() -> tuple[list[Row], list[Result]]:
            chunk, key, call = pending.popleft()
            self._journal.remember(key, results := await call)
            return chunk, results

        try:
            for chunk in _chunks(self._rows.rows):
                key = digest([row.problem or [row.fields[role] for role in self._roles] for row in chunk])
                if (recalled := self._journal.recall(key)) is not None:
                    yield chunk, recalled
                    continue
                pending.append((chunk, key, asyncio.ensure_future(self._results(client, chunk))))
                if len(pending) == _CHUNKS_IN_FLIGHT:
                    yield await oldest()
            while pending:
                yield await oldest()
        finally:
            for *_, call in pending:
                call.cancel()
            await asyncio.gather(*(call for *_, call in pending), return_exceptions=True)

    async def _results(self, client: BatchClient, chunk: list[Row]) -> list[Result]:
        found = iter(await self._of_good_rows(client, [row for row in chunk if not row.problem]))
        return [{ERROR: row.problem} if row.problem else next(found) for row in chunk]

    async def _of_good_rows(self, client: BatchClient, rows: list[Row]) -> list[Result]:
        """Halves a call that fails, down to the rows that are the cause."""
        try:
            lists = ([row.fields[role] for row in rows] for role in self._roles)
            return list(map(as_plain, await self._task.call(client, *lists)))
        except TactfulError as error:
            if type(error) not in (TactfulError, InvalidInputError) or not self._rows.name:
                raise
            if len(rows) == 1:
                await self.describe(client)  # raises if the fault is not this row's
                return [{ERROR: str(error)}]
        middle = len(rows) // 2
        return await self._of_good_rows(client, rows[:middle]) + await self._of_good_rows(
            client, rows[middle:]
        )

    def _write(self, row: Row, result: Result) -> None:
        self.written += 1
        if ERROR in result:
            self.failed += 1
            result = {ERROR: f"line {row.line}: {result[ERROR]}"}
            if self.failed <= _ERRORS_SHOWN:
                logger.warning("%s, %s", self._rows.name, result[ERROR])
        else:
            self._task.on_result(result)
        self._writer.write(row.cells if self._task.keeps_input else {}, result)


def _chunks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    chunk: list[Row] = []
    characters = 0
    for row in rows:
        chunk.append(row)
        characters += max(map(len, row.fields.values()))
        if len(chunk) == _CHUNK_ROWS or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _column_type(annotation: Any) -> type:
    origin = get_origin(annotation)
    if origin in (types.UnionType, Union):
        return _column_type(get_args(annotation)[0])
    return str if origin is Literal else origin or annotation
