"""Excel workbooks."""

import logging
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, time
from itertools import islice
from typing import Any

from tactful.errors import InvalidInputError
from tactful_gateway.cli.tables import grid
from tactful_gateway.cli.tables.columns import WantedColumns
from tactful_gateway.cli.tables.source import Contents, Source
from tactful_gateway.cli.tables.target import Target, UnwritableRowError, WriteRow
from tactful_gateway.cli.tables.values import as_text

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767  # in UTF-16 units
MAX_EXACT_INTEGER = 10**15

# Excel spells what XML cannot hold as _x000D_, and so must escape an underscore that starts such a code.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPE = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_")
_UNREADABLE = "this is not a readable xlsx workbook. Save it again as xlsx, with no password."

logger = logging.getLogger(__name__)


def read(source: Source, wanted: WantedColumns) -> Contents:
    import openpyxl

    stream = source.seekable_stream()
    try:
        workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
    except Exception:  # openpyxl has no error class for a damaged file
        raise source.error(_UNREADABLE) from None
    source.resources.callback(workbook.close)
    sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    searched: list[tuple[int, list[str]]] = []
    for sheet in sheets:
        last_row = sheet.max_row or 0
        sheet.reset_dimensions()  # some programs record too small a size, which would cut rows off
        rows = _rows(source, sheet)
        above: list[list[str]] = []
        for _, cells in islice(rows, grid.HEADER_SEARCH_LINES):
            header = list(map(as_text, cells))
            if grid.filled_width(header) and not wanted.missing(header) and grid.are_titles(above, header):
                if len(sheets) > 1:
                    logger.warning('%s: only the sheet "%s" is read.', source.name, sheet.title)
                columns = grid.name_columns(source, above, header)
                filled = ((line, cells, None) for line, cells in rows if grid.filled_width(cells))
                contents = grid.contents(columns, filled, fix="Name the extra columns.")
                return replace(contents, last_line=last_row)
            above.append(header)
        searched += enumerate(above, 1)
    raise grid.missing_header(source, wanted, searched)


def _rows(source: Source, sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    def unescaped(value: Any) -> Any:
        if isinstance(value, str):
            return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value)
        return "" if value is None else value

    try:
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield line, list(map(unescaped, values))
    except Exception:
        raise source.error(_UNREADABLE) from None


@contextmanager
def write(target: Target) -> Iterator[WriteRow]:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    if len(target.columns) > MAX_COLUMNS:
        raise InvalidInputError(f"{target.name}: a sheet holds {MAX_COLUMNS:,} columns. Write JSONL.")
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Results")
    row_count = 0

    def make_cell(value: Any) -> Any:
        if _has_native_type(value):
            return value
        text = _NEEDS_ESCAPE.sub(lambda character: f"_x{ord(character[0]):04X}_", as_text(value))
        if len(text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
            raise UnwritableRowError(f"a cell holds {MAX_CELL_LENGTH:,} characters. Write CSV or JSONL.")
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # or openpyxl takes "=..." for a formula
        return cell if text else None

    def write_values(values: Iterable[Any]) -> None:
        nonlocal row_count
        row_count += 1
        if row_count > MAX_ROWS:
            raise UnwritableRowError(f"a sheet holds {MAX_ROWS:,} rows with its header. Write CSV or JSONL.")
        sheet.append(list(map(make_cell, values)))

    try:
        write_values(target.columns)
        yield lambda row: write_values(target.values(row))
    finally:
        sheet.close()
    workbook.save(target.stream)


def _has_native_type(value: Any) -> bool:
    if isinstance(value, int):
        return abs(value) < MAX_EXACT_INTEGER
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, date | time) and getattr(value, "tzinfo", None) is None
