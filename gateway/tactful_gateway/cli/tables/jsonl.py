"""JSON Lines: one object a line."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from tactful_gateway.cli.tables.columns import WantedColumns
from tactful_gateway.cli.tables.grid import HEADER_SEARCH_LINES
from tactful_gateway.cli.tables.source import BadCells, Contents, Record, Source
from tactful_gateway.cli.tables.target import Target, WriteRow
from tactful_gateway.cli.tables.values import as_json, encode_text

_SURROGATE = re.compile("[\ud800-\udfff]")


def read(source: Source, wanted: WantedColumns) -> Contents:
    if source.stream.seekable():
        # Any row may bring a new key, and most outputs need all their columns before the first row.
        start = source.stream.tell()
        columns = list({key: None for _, cells in _objects(source) for key in cells})
        source.stream.seek(start)
        records = _objects(source)
    else:
        records = _objects(source)
        first = []
        for record in islice(records, HEADER_SEARCH_LINES):
            first.append(record)
            if not isinstance(record[1], BadCells):
                break
        columns = [key for _, cells in first for key in cells]
        records = chain(first, records)
    if not columns and (opening := next(records, None)):  # nothing here is JSON Lines
        line, cells = opening
        raise source.error(
            cells.problem if isinstance(cells, BadCells) else wanted.describe_missing([]), line
        )
    columns = columns or [names[0] for names in wanted.required.values()]
    roles = wanted.assign(source, columns)

    def checked(cells: dict[str, Any]) -> dict[str, Any]:
        for role, key in {}.items() if isinstance(cells, BadCells) else roles.items():
            text = cells.get(key)
            if role in wanted.required and key not in cells:
                return BadCells(cells, f'the key "{key}" is missing. Add it or delete the line.')
            if isinstance(text, list | dict):
                return BadCells(cells, f'"{key}" is not a string. Put its value in quotes.')
            if isinstance(text, str) and _SURROGATE.search(text):
                return BadCells(cells, f'"{key}" holds half of a surrogate pair. Delete that escape.')
        return cells

    return Contents(columns, ((line, checked(cells)) for line, cells in records))


def _objects(source: Source) -> Iterator[Record]:
    def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(cells := dict(pairs)) < len(pairs):
            raise ValueError("a key appears twice")
        return cells

    decoder = json.JSONDecoder(object_pairs_hook=unique_keys)
    fix = "Write one complete JSON object a line."

    def parsed(line: str) -> dict[str, Any]:
        try:
            cells = decoder.decode(line.rstrip())
        except json.JSONDecodeError as error:
            return BadCells({}, f"bad JSON at character {error.pos + 1} ({error.msg}). {fix}")
        except (ValueError, RecursionError) as error:
            return BadCells({}, f"bad JSON ({error}). {fix}")
        return cells if isinstance(cells, dict) else BadCells({}, f"this is not a JSON object. {fix}")

    return ((number, parsed(line)) for number, line in source.lines() if line.strip())


@contextmanager
def write(target: Target) -> Iterator[WriteRow]:
    yield lambda row: target.stream.write(encode_text(as_json(row) + "\n"))
