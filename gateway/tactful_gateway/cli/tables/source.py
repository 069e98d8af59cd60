"""What a format's reader is given, and what it gives back."""

import gzip
import io
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import IO, Any

from tactful.errors import InvalidInputError

Record = tuple[int, dict[str, Any]]  # a line number and that row's cells


class BadCells(dict[str, Any]):
    """What could be made of a row that cannot be trusted. The rows after it can be."""

    def __init__(self, cells: dict[str, Any], problem: str) -> None:
        super().__init__(cells)
        self.problem = problem


@dataclass(frozen=True)
class Contents:
    columns: list[str]
    records: Iterator[Record]
    last_line: int | None = None  # for a format whose progress is counted in rows; 0 when unknown
    roles: dict[str, str] | None = None  # for a format whose columns have no names to match


@dataclass(frozen=True)
class Source:
    name: str
    stream: IO[bytes]
    gzipped: bool
    encoding: str
    resources: ExitStack  # closed with the table

    def error(self, problem: str, line: int | None = None) -> InvalidInputError:
        return InvalidInputError(
            f"{self.name}, line {line}: {problem}" if line else f"{self.name}: {problem}"
        )

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines, with their endings."""
        stream: Any = gzip.GzipFile(fileobj=self.stream, mode="rb") if self.gzipped else self.stream
        stream = _KeptOpen(stream)
        try:
            text = io.TextIOWrapper(stream, self.encoding, newline="")
        except LookupError:
            raise self.error(f'unknown --encoding "{self.encoding}". Try utf-8, utf-16 or cp1251.') from None
        number = 0
        try:
            for number, line in enumerate(text, 1):
                yield number, line.removeprefix("\ufeff") if number == 1 else line
        except UnicodeError as error:
            # Decoding runs a block ahead of the lines handed out.
            ahead = error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
            raise self.error(
                f"this is not {self.encoding.removesuffix('-sig')} text. "
                "Name the file's encoding with --encoding, such as cp1251 or utf-16.",
                number + ahead + 1,
            ) from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise self.error("the gzip data is damaged or cut short. Copy it again.", number + 1) from None

    def seekable_stream(self) -> IO[bytes]:
        """Parquet and xlsx keep their index at the end, so a pipe has to go to disk first."""
        if self.stream.seekable():
            return self.stream
        copy = self.resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(self.stream, copy)
        return copy

    def fraction_read(self) -> float | None:
        try:
            size = os.fstat(self.stream.fileno()).st_size
            return self.stream.tell() / size if size else None
        except (OSError, ValueError):  # a pipe, or closed already
            return None


class _KeptOpen(io.BufferedIOBase):
    """TextIOWrapper closes what it wraps, but the stream may be standard input or be read twice."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._read: Callable[[int], bytes] = stream.read1

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        return self._read(size)
