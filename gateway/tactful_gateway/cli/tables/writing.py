"""Writing input rows with their results, so that a file appears whole or not at all."""

import gzip
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from types import MappingProxyType
from typing import IO, Any

from tactful.errors import InvalidInputError
from tactful_gateway.cli.tables.columns import free_names
from tactful_gateway.cli.tables.formats import FORMATS, choose_format
from tactful_gateway.cli.tables.target import Target, UnwritableRowError, WriteRow

RESULT_PREFIX = "tactful_"


class Writer:
    """`result_names` maps each result column to its name in the file."""

    def __init__(self, target: Target, write_row: WriteRow, result_names: dict[str, str], live: bool) -> None:
        self.result_names = result_names
        self._target = target
        self._write_row = write_row
        self._live = live
        self._row_count = 0

    def write(self, cells: Mapping[str, Any], result: Mapping[str, Any]) -> None:
        self._row_count += 1
        named = {name: result.get(column) for column, name in self.result_names.items()}
        try:
            if taken := named.keys() & cells.keys():
                raise UnwritableRowError(
                    f'a result would replace its "{min(taken)}", which the first row lacks. '
                    "Read from a file, not a pipe."
                )
            self._write_row({**cells, **named})
        except UnwritableRowError as error:
            raise InvalidInputError(f"{self._target.name}, row {self._row_count}: {error}") from None
        if self._live:
            self._target.stream.flush()


def open_output(
    path: Path | None,
    input_columns: Sequence[str],
    result_columns: Mapping[str, type],
    *,
    format: str | None = None,
    overwrite: bool = False,
    optional_columns: Mapping[str, type] = MappingProxyType({}),
    sole_writer: bool = False,
) -> AbstractContextManager[Writer]:
    """Opens `path`, or standard output for None or "-".

    Plain text leaves `optional_columns` out. A `sole_writer` takes over what a killed one left.
    """
    path = None if path == Path("-") else path
    name = str(path or "standard output")
    file_format, gzipped = choose_format(name, format or (None if path else "jsonl"))
    if path:
        refuse_existing(path, overwrite)
    if file_format is not FORMATS["txt"]:
        result_columns = {**result_columns, **optional_columns}
    result_names = free_names(input_columns, result_columns, RESULT_PREFIX)
    result_types = {result_names[column]: kind for column, kind in result_columns.items()}

    @contextmanager
    def opened() -> Iterator[Writer]:
        with ExitStack() as stack:
            stream: Any = sys.stdout.buffer
            if path:
                stream = stack.enter_context(atomic_file(path, overwrite, sole_writer))
            stack.callback(stream.flush)
            if gzipped:
                # With no name and no time in it, equal results are equal files.
                stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
            target = Target(name, stream, list(input_columns), result_types)
            yield Writer(target, stack.enter_context(file_format.write(target)), result_names, live=not path)

    return opened()


def refuse_existing(path: Path, overwrite: bool) -> None:
    if path.exists() and not path.is_file():
        raise InvalidInputError(f"{path}: this is a folder or a device. Name a file.")
    if path.exists() and not overwrite:
        raise InvalidInputError(f"{path}: the file exists. Choose another name, or pass --overwrite.")


def hidden_beside(path: Path, suffix: str) -> Path:
    """A name that belongs to this file alone, however long its own is."""
    final = path.resolve()
    return final.with_name(f".{final.name[:50]}.{zlib.crc32(os.fsencode(final.name)):08x}.{suffix}")


@contextmanager
def atomic_file(path: Path, overwrite: bool, sole_writer: bool = False) -> Iterator[IO[bytes]]:
    final = path.resolve()  # write through a link, not over it
    partial = hidden_beside(path, "partial" if sole_writer else f"{secrets.token_hex(4)}.partial")
    try:
        partial.unlink(missing_ok=True)
        stream = partial.open("xb")
    except OSError as error:
        raise InvalidInputError(f"{path}: cannot be written ({error.strerror}). Check the folder.") from None
    try:
        with stream:
            if final.exists():
                shutil.copymode(final, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        refuse_existing(path, overwrite)  # it may have appeared while the job ran
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)
