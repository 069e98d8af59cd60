"""Opening a user's file as a stream of rows."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

from tactful.errors import InvalidInputError
from tactful_gateway.cli.tables.columns import WantedColumns
from tactful_gateway.cli.tables.formats import choose_format
from tactful_gateway.cli.tables.source import BadCells, Contents, Source
from tactful_gateway.cli.tables.values import as_text


@dataclass(frozen=True)
class Row:
    line: int  # where it starts in the file, for messages
    cells: dict[str, Any]  # every input column under its own name
    fields: dict[str, str]  # the wanted columns by role
    problem: str | None = None  # why the row cannot be used


class Table:
    """An open file, to be iterated once. `roles` maps each role found to the file's column."""

    def __init__(self, source: Source, contents: Contents, roles: dict[str, str]) -> None:
        self.name = source.name
        self.columns = contents.columns
        self.roles = roles
        self._source = source
        self._contents = contents
        self._line = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._source.resources.close()

    def __iter__(self) -> Iterator[Row]:
        for row in self.good_and_bad_rows():
            if row.problem:
                raise self._source.error(row.problem, row.line)
            yield row

    def good_and_bad_rows(self) -> Iterator[Row]:
        for line, cells in self._contents.records:
            self._line = line
            fields = {role: as_text(cells.get(column)) for role, column in self.roles.items()}
            yield Row(line, cells, fields, cells.problem if isinstance(cells, BadCells) else None)

    def fraction_read(self) -> float | None:
        last_line = self._contents.last_line
        if last_line is None:
            return self._source.fraction_read()
        return self._line / last_line if self._line <= last_line and last_line else None


def open_table(
    path: Path,
    required: Mapping[str, Sequence[str]],
    optional: Mapping[str, Sequence[str]] = MappingProxyType({}),
    *,
    format: str | None = None,
    encoding: str = "utf-8-sig",
    copy: Path | None = None,
) -> Table:
    """Opens `path`, or standard input for "-". Each role lists its accepted column names, best first.

    `copy` holds what has already been read from a pipe at `path`.
    """
    piped = path == Path("-")
    name = "standard input" if piped else str(path)
    file_format, gzipped = choose_format(name, format or ("txt" if piped else None))
    resources = ExitStack()
    try:
        stream = (
            sys.stdin.buffer if piped and not copy else resources.enter_context((copy or path).open("rb"))
        )
    except OSError as error:
        raise InvalidInputError(f"{name}: cannot be read ({error.strerror}). Check the path.") from None
    source = Source(name, stream, gzipped, encoding, resources)
    wanted = WantedColumns(required, optional)
    try:
        contents = file_format.read(source, wanted)
        return Table(source, contents, contents.roles or wanted.assign(source, contents.columns))
    except BaseException:
        resources.close()
        raise
