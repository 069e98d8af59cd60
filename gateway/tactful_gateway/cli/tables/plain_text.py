"""One text a line, as systems hand in their outputs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tactful.errors import InvalidInputError
from tactful_gateway.cli.tables.columns import WantedColumns
from tactful_gateway.cli.tables.source import Contents, Source
from tactful_gateway.cli.tables.target import Target, UnwritableRowError, WriteRow
from tactful_gateway.cli.tables.values import as_text, encode_text


def read(source: Source, wanted: WantedColumns) -> Contents:
    if len(wanted.required) != 1:
        raise source.error(
            f"plain text has one column, but this needs {' and '.join(wanted.required)}. "
            "Use a table, and name its format with --format if the suffix does not."
        )
    [role] = wanted.required
    records = ((number, {role: line.rstrip("\r\n")}) for number, line in source.lines())
    return Contents([role], records, roles={role: role})


@contextmanager
def write(target: Target) -> Iterator[WriteRow]:
    if len(target.result_columns) != 1:
        raise InvalidInputError(
            f"{target.name}: plain text holds only one result column. Write TSV or JSONL."
        )
    [column] = target.result_columns

    def write_row(row: dict[str, Any]) -> None:
        text = as_text(row[column])
        if "\n" in text or "\r" in text:
            raise UnwritableRowError("a line break would shift the rows after it. Write TSV or JSONL.")
        target.stream.write(encode_text(text + "\n"))

    yield write_row
