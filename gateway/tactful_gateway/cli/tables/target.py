"""What a format's writer is given, and what it gives back."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, Any

from tactful.errors import InvalidInputError


@dataclass(frozen=True)
class Target:
    name: str
    stream: IO[bytes]
    input_columns: list[str]
    result_columns: dict[str, type]  # under their names in the file

    @property
    def columns(self) -> list[str]:
        return [*self.input_columns, *self.result_columns]

    def values(self, row: dict[str, Any]) -> list[Any]:
        """The row in column order, for formats whose columns are fixed at the start."""
        if row.keys() - self.columns:
            raise UnwritableRowError(
                "it has a column that the first row lacks. Read from a file, not a pipe, or write JSONL."
            )
        return [row.get(column) for column in self.columns]


class UnwritableRowError(InvalidInputError):
    """The format cannot hold this row. The writer adds the file's name and the row's number."""


WriteRow = Callable[[dict[str, Any]], object]
OpenRowWriter = Callable[[Target], AbstractContextManager[WriteRow]]
