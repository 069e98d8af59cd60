"""Splitting lines into cells, when a quote may be CSV quoting or just a character of the text."""

import csv
import logging
from collections import deque
from collections.abc import Iterator

from tactful_gateway.cli.tables.grid import Cells, filled_width
from tactful_gateway.cli.tables.source import Source

# Also bounds how far an unclosed quote is followed.
MAX_QUOTED_CHARACTERS = 1 << 24
csv.field_size_limit(max(csv.field_size_limit(), MAX_QUOTED_CHARACTERS))
_UNCLOSED = (
    f"a quoted cell does not end at a closing quote within {MAX_QUOTED_CHARACTERS:,} characters. "
    "Put quotes round the whole cell and double those inside it."
)

logger = logging.getLogger(__name__)


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def split_rows(
    source: Source, lines: Iterator[tuple[int, str]], delimiter: str, width: int, padded: bool
) -> Iterator[Cells]:
    """`width` is the number of cells in the header; `padded` says that a space follows each delimiter."""
    put_back: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def take_line() -> str | None:
        line = put_back.popleft() if put_back else next(lines, None)
        if line is None:
            return None
        taken.append(line)
        return line[1]

    def split_literally(line: str) -> list[str]:
        line = line.rstrip("\r\n")
        return line.split(delimiter) if width > 1 else [line]

    def quotes_are_text(cells: list[str] | None) -> bool:
        first_line = taken[0][1]
        if width == 1 and (len(cells) > 1 if cells is not None else _closes_its_quotes(first_line)):
            return True
        if delimiter != "\t":
            return False
        if cells is None:
            return _closes_its_quotes(first_line) or len(split_literally(first_line)) >= width
        # Two stray quotes can pair up and swallow whole cells and rows. Then each line is a full row.
        if width == 1 or not any("\t" in cell for cell in cells):
            return False
        if any(len(split_literally(line)) != width for _, line in taken if line.strip("\r\n")):
            return False
        if len(cells) != width:
            return True
        record = "".join(line for _, line in taken).rstrip("\r\n")
        if '""' in record or record == "\t".join(map(quoted, cells)):  # only a CSV writer does these
            return False
        logger.warning(
            "%s, lines %d to %d: read as rows with stray quotes. If they are one row, quote all its cells.",
            source.name,
            taken[0][0],
            taken[-1][0],
        )
        return True

    while True:
        taken.clear()
        reader = csv.reader(iter(take_line, None), delimiter=delimiter, skipinitialspace=padded, strict=True)
        try:
            cells: list[str] | None = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        number, first_line = taken[0]
        is_literal = quotes_are_text(cells)
        problem = _UNCLOSED if cells is None and not is_literal else None
        if cells is None or is_literal:
            put_back.extendleft(reversed(taken[1:]))
            cells = split_literally(first_line)
        if filled_width(cells) or _is_blank_text(first_line, cells):
            yield number, cells, problem


def _is_blank_text(line: str, cells: list[str]) -> bool:
    """Quotes tell a blank text from an empty row, unless every cell is just a pair of them."""
    quotes = line.count('"')
    return quotes > 0 and (any(cells) or quotes < max(2 * len(cells), 3))


def _closes_its_quotes(line: str) -> bool:
    return line.count('"') % 2 == 0
