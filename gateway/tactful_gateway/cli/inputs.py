"""A job's rows: from arguments or a file, with a system's outputs beside them, and of one shard only."""

import contextlib
import logging
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tactful.errors import InvalidInputError
from tactful.limits import MAX_TEXT_CHARACTERS
from tactful_gateway.cli.datasets import OUTPUT_NAMES, REFERENCE_NAMES, Roles
from tactful_gateway.cli.tables import Row, Table, has_table_suffix, open_table
from tactful_gateway.cli.tables.columns import comparable, free_names

logger = logging.getLogger(__name__)


class Shard(NamedTuple):
    number: int
    total: int

    @classmethod
    def parse(cls, text: str | None) -> "Shard":
        if text is None:
            return cls(0, 1)
        if not (found := re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())) or int(found[1]) >= int(
            found[2]
        ):
            raise InvalidInputError(
                "--shard takes I/N, where I counts from 0 to N-1: 0/4 is the first of four"
            )
        return cls(int(found[1]), int(found[2]))

    def bounds(self, rows: int) -> tuple[int, int]:
        """Shards are stretches of the file, so their outputs need only be put end to end."""
        return rows * self.number // self.total, rows * (self.number + 1) // self.total


@dataclass(frozen=True)
class Input:
    source: Path | list[dict[str, str]]  # a file, or rows from the command line
    format: str | None = None
    encoding: str = "utf-8-sig"
    outputs: Path | None = None  # a system's outputs, one for each row of the source
    output_column: str | None = None  # in that file
    shard: Shard = Shard(0, 1)  # noqa: RUF009 - immutable


@dataclass(frozen=True)
class Rows:
    name: str | None  # None for arguments
    columns: list[str]
    roles: dict[str, str]
    rows: Iterable[Row]
    count: int | None  # where it is known
    fraction_read: Callable[[], float | None] = lambda: None


@contextlib.contextmanager
def open_rows(given: Input, required: Roles, optional: Roles) -> Iterator[Rows]:
    if not isinstance(given.source, Path):
        listed = [_checked(Row(number, cells, cells)) for number, cells in enumerate(given.source, start=1)]
        if bad := next((row for row in listed if row.problem), None):
            raise InvalidInputError(f"text {bad.line}: {bad.problem}")
        listed = listed[slice(*given.shard.bounds(len(listed)))]
        yield Rows(None, list(required), {role: role for role in required}, listed, len(listed))
        return
    if given.outputs:
        required = {role: names for role, names in required.items() if role != "output"}
    with contextlib.ExitStack() as stack:
        is_counted = bool(given.outputs) or given.shard.total > 1
        copy = _copy_of_pipe(given.source, stack) if is_counted else None
        path = given.source

        def reopen() -> Table:
            return open_table(
                path, required, optional, format=given.format, encoding=given.encoding, copy=copy
            )

        table = stack.enter_context(reopen())
        columns, roles, rows, count = table.columns, table.roles, table.good_and_bad_rows(), None
        if is_counted:
            with reopen() as counted:
                count = sum(1 for _ in counted.good_and_bad_rows())
            if given.outputs:
                column = free_names(columns, ["output"], prefix="system_")["output"]
                columns, roles = [*columns, column], roles | {"output": column}
                outputs = read_outputs(given.outputs, given, table.name, count, stack)
                rows = (_joined(row, output, column) for row, output in zip(rows, outputs, strict=False))
            start, stop = given.shard.bounds(count)
            rows, count = islice(rows, start, stop), stop - start
        yield Rows(table.name, columns, roles, map(_checked, rows), count, table.fraction_read)


def read_outputs(
    path: Path, given: Input, beside: str, count: int, stack: contextlib.ExitStack
) -> Iterator[Row]:
    """A system's outputs, which must be as many as the rows that they go beside."""
    if path == given.source == Path("-"):
        raise InvalidInputError("only one file can come from standard input")
    copy, format = _copy_of_pipe(path, stack), None if has_table_suffix(path.name) else "txt"

    names = [given.output_column] if given.output_column else [*OUTPUT_NAMES, "text"]

    def reopen() -> Table:
        return open_table(path, {"output": names}, format=format, encoding=given.encoding, copy=copy)

    found = filled = 0
    with reopen() as counted:
        for found, row in enumerate(counted.good_and_bad_rows(), start=1):
            filled = found if row.problem or row.fields["output"].strip() else filled
    if not filled <= count <= found:  # blank lines may trail
        raise InvalidInputError(
            f"{beside} has {count:,} rows, but {counted.name} has {max(filled, min(found, count)):,}. "
            "Give one output for each row, in order."
        )
    return islice(stack.enter_context(reopen()).good_and_bad_rows(), count)


def _joined(row: Row, output: Row, column: str) -> Row:
    problem = row.problem or (output.problem and f"line {output.line} of the outputs: {output.problem}")
    return Row(row.line, {**row.cells, column: output.fields["output"]}, row.fields | output.fields, problem)


def _checked(row: Row) -> Row:
    for role, text in row.fields.items():
        if len(text) > MAX_TEXT_CHARACTERS and not row.problem:
            problem = f"the {role} has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS:,}"
            return replace(row, problem=problem)
    return row


def _copy_of_pipe(path: Path, stack: contextlib.ExitStack) -> Path | None:
    """A pipe cannot be counted and then read."""
    if path != Path("-") and not path.is_fifo():
        return None
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input")
    with copy.open("wb") as target:
        shutil.copyfileobj(
            sys.stdin.buffer if path == Path("-") else stack.enter_context(path.open("rb")), target
        )
    return copy


def check_published_names(rows: Rows) -> None:
    """Two of the names that published files use need a second look."""
    if comparable(rows.roles.get("text", "")) == "toxic" and "neutral1" not in map(comparable, rows.columns):
        # Outside ParaDetox it holds labels, and a "1" would come back clean.
        raise InvalidInputError(
            f'{rows.name}: no column named "text". Rename it, or name yours with --column.'
        )
    if (output := rows.roles.get("output")) and comparable(output) in REFERENCE_NAMES:
        logger.warning('%s: the references in "%s" are scored as the outputs.', rows.name, output)
