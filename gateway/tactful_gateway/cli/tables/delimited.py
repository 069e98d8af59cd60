"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from tactful_gateway.cli.tables import grid
from tactful_gateway.cli.tables.columns import WantedColumns
from tactful_gateway.cli.tables.quoting import quoted, split_rows
from tactful_gateway.cli.tables.source import Contents, Source
from tactful_gateway.cli.tables.target import Target, WriteRow
from tactful_gateway.cli.tables.values import as_text, encode_text, guard_formula, unguard_formula

_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*\s*', re.IGNORECASE)


def read(source: Source, wanted: WantedColumns, usual_delimiter: str) -> Contents:
    lines = source.lines()
    delimiters = list(dict.fromkeys(usual_delimiter + "\t,;|"))
    head: list[str] = []
    for number, line in islice(lines, grid.HEADER_SEARCH_LINES):
        if number == 1 and (hint := _EXCEL_HINT.fullmatch(line)):
            delimiters, line = [hint[1]], ""
        head.append(line)
        if not (delimiter := _header_delimiter(head, delimiters, wanted)):
            continue
        header = _split(line, delimiter)
        padded = _is_padded(line, delimiter)
        if line.count('"') % 2:  # a quoted column name may hold a line break
            _, header, problem = next(
                split_rows(source, chain([(number, line)], lines), delimiter, len(header), padded)
            )
            if problem:
                raise source.error(problem, number)
        columns = grid.name_columns(source, [_split(above, delimiter) for above in head[:-1]], header)
        rows = split_rows(source, lines, delimiter, len(header), padded)
        return grid.contents(
            list(map(unguard_formula, columns)),
            ((number, list(map(unguard_formula, cells)), problem) for number, cells, problem in rows),
            fix=f"Put quotes round cells that hold {delimiter!r}, or name the extra columns.",
            delimiter=delimiter,
        )
    splits = ((number, _split(line, each)) for number, line in enumerate(head, 1) for each in delimiters)
    raise grid.missing_header(source, wanted, splits)


def _header_delimiter(head: list[str], delimiters: list[str], wanted: WantedColumns) -> str | None:
    """The delimiter that makes a header of the last of these lines."""
    for delimiter in delimiters:
        header = _split(head[-1], delimiter)
        if not grid.filled_width(header) or wanted.missing(header):
            continue
        # A lone name has no delimiter of its own, so the lines above may be a table under any of them.
        rivals = delimiters if len(header) == 1 else [delimiter]
        if all(grid.are_titles([_split(line, rival) for line in head[:-1]], header) for rival in rivals):
            return delimiter
    return None


def _split(line: str, delimiter: str) -> list[str]:
    line = line[: csv.field_size_limit()]
    padded = f'{delimiter} "' in line
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=padded), [])


def _is_padded(header: str, delimiter: str) -> bool:
    """Typed by hand, as in `id, text`."""
    first, *rest = header.split(delimiter)
    return bool(rest) and first == first.strip() and all(name.startswith(" ") for name in rest)


@contextmanager
def write(target: Target, delimiter: str) -> Iterator[WriteRow]:
    # Before Python 3.13, csv.writer leaves a carriage return unquoted unless lines end with one.
    needs_quotes = re.compile(f'["\r\n{delimiter}]')

    def write_values(values: Iterable[Any]) -> None:
        texts = [guard_formula(as_text(value)) for value in values]
        # A tab between a single pair of quotes could be read as a cell boundary between stray ones.
        quote_all = delimiter == "\t" and any("\t" in text for text in texts)
        cells = [quoted(text) if quote_all or needs_quotes.search(text) else text for text in texts]
        if not "".join(cells).strip():
            cells[0] = quoted(cells[0])  # or it would read as an empty row
        target.stream.write(encode_text(delimiter.join(cells) + "\n"))

    write_values(target.columns)
    yield lambda row: write_values(target.values(row))
