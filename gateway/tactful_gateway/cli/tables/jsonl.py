"""JSON Lines: one object a line."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from tactful_gateway.cli.tables.columns import WantedColumns
from tactful_gateway.cli.tables.source import Contents, Record, Source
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
        first = list(islice(records, 1))
        columns = [key for _, cells in first for key in cells]
        records = chain(first, records)
    columns = columns or [names[0] for names in wanted.required.values()]
    roles = wanted.assign(source, columns)

    def checked_records() -> Iterator[Record]:
        for line, cells in records:
            for role, key in roles.items():
                text = cells.get(key)
                if role in wanted.required and key not in cells:
                    raise source.error(f'the key "{key}" is missing. Add it or delete the line.', line)
                if isinstance(text, list | dict):
                    raise source.error(f'"{key}" is not a string. Put its value in quotes.', line)
                if isinstance(text, str) and _SURROGATE.search(text):
                    raise source.error(f'"{key}" holds half of a surrogate pair. Delete that escape.', line)
            yield line, cells

    return Contents(columns, checked_records())


def _objects(source: Source) -> Iterator[Record]:
    def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(cells := dict(pairs)) < len(pairs):
            raise ValueError("a key appears twice")
        return cells

    decoder = json.JSONDecoder(object_pairs_hook=unique_keys)
    fix = "Write one complete JSON object a line."
    for number, line in source.lines():
        if not line.strip():
            continue
        try:
            cells = decoder.decode(line.rstrip())
        except json.JSONDecodeError as error:
            raise source.error(
                f"bad JSON at character {error.pos + 1} ({error.msg}). {fix}", number
            ) from None
        except (ValueError, RecursionError) as error:
            raise source.error(f"bad JSON ({error}). {fix}", number) from None
        if not isinstance(cells, dict):
            raise source.error(f"this is not a JSON object. {fix}", number)
        yield number, cells


@contextmanager
def write(target: Target) -> Iterator[WriteRow]:
    yield lambda row: target.stream.write(encode_text(as_json(row) + "\n"))
