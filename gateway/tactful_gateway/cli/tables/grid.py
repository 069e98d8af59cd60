"""Rows of cells under a header: what CSV, TSV and xlsx have in common."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from tactful_gateway.cli.tables.columns import WantedColumns, refuse_doubled
from tactful_gateway.cli.tables.source import BadCells, Contents, Record, Source
from tactful_gateway.cli.tables.values import as_text

HEADER_SEARCH_LINES = 50

Cells = tuple[int, list[Any], str | None]  # a line number, its cells, and what is wrong with them

logger = logging.getLogger(__name__)


def filled_width(cells: Sequence[Any]) -> int:
    """The number of cells up to the last one that is not blank."""
    width = len(cells)
    while width and isinstance(cells[width - 1], str) and not cells[width - 1].strip():
        width -= 1
    return width


def are_titles(rows_above: Sequence[Sequence[str]], header: Sequence[str]) -> bool:
    """Tells a header under a title from a data row that happens to hold a word such as "toxic"."""
    filled = [row for row in rows_above if filled_width(row)]
    if filled_width(header) == 1:
        set_apart = len(filled) <= 1 or not filled_width(rows_above[-1])
        return set_apart and all(_table_width(row) <= 1 for row in filled)
    return all(filled_width(row) == 1 or _table_width(row) < _table_width(header) for row in filled)


def _table_width(cells: Sequence[str]) -> int:
    # A comma followed by a space is a title's punctuation.
    return sum(not cell.startswith(" ") for cell in cells[: filled_width(cells)])


def missing_header(source: Source, wanted: WantedColumns, rows: Iterable[tuple[int, list[str]]]) -> Exception:
    filled = [(line, cells) for line, cells in rows if filled_width(cells)]
    line, cells = min(filled, key=lambda row: len(wanted.missing(row[1])), default=(1, []))
    if wanted.missing(cells):
        return source.error(wanted.describe_missing(cells), line)
    return source.error(
        f"{wanted.describe_missing([])} If line {line} is the header, delete the rows above it.", filled[0][0]
    )


def name_columns(source: Source, rows_above: Sequence[Sequence[str]], header: Sequence[str]) -> list[str]:
    line = len(rows_above) + 1
    if any(map(filled_width, rows_above)):
        logger.warning("%s: the header is on line %d; the title above it is skipped.", source.name, line)
    named = enumerate(header[: filled_width(header)], 1)
    columns = [name.strip() or f"column_{position}" for position, name in named]
    refuse_doubled(source, columns, line)
    return columns


def contents(columns: list[str], rows: Iterable[Cells], fix: str, delimiter: str = "\t") -> Contents:
    def records() -> Iterator[Record]:
        for line, cells, problem in rows:
            named = dict(zip_longest(columns, cells[: len(columns)], fillvalue=""))
            if (width := filled_width(cells)) > len(columns):
                problem = problem or f"{width} cells, but the header has {len(columns)}. {fix}"
                named[columns[-1]] = delimiter.join(map(as_text, cells[len(columns) - 1 : width]))
            yield line, BadCells(named, problem) if problem else named

    return Contents(columns, records())
