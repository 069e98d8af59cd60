"""Which code reads and writes each format."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from tactful.errors import InvalidInputError, MissingExtraError
from tactful_gateway.cli.tables import delimited, jsonl, parquet, plain_text, xlsx
from tactful_gateway.cli.tables.columns import WantedColumns
from tactful_gateway.cli.tables.source import Contents, Source
from tactful_gateway.cli.tables.target import OpenRowWriter


@dataclass(frozen=True)
class Format:
    read: Callable[[Source, WantedColumns], Contents]
    write: OpenRowWriter
    library: str | None = None


FORMATS = {
    "tsv": Format(partial(delimited.read, usual_delimiter="\t"), partial(delimited.write, delimiter="\t")),
    "csv": Format(partial(delimited.read, usual_delimiter=","), partial(delimited.write, delimiter=",")),
    "jsonl": Format(jsonl.read, jsonl.write),
    "txt": Format(plain_text.read, plain_text.write),
    "parquet": Format(parquet.read, parquet.write, library="pyarrow"),
    "xlsx": Format(xlsx.read, xlsx.write, library="openpyxl"),
}
ALIASES = {"ndjson": "jsonl", "text": "txt"}


def choose_format(file_name: str, requested: str | None) -> tuple[Format, bool]:
    """The format to use, and whether the file is gzipped."""
    lowered = file_name.lower()
    name = (requested or Path(lowered.removesuffix(".gz")).suffix).lower().lstrip(".")
    gzipped = lowered.endswith(".gz") or name.endswith(".gz")
    name = name.removesuffix(".gz")
    chosen = FORMATS.get(ALIASES.get(name, name))
    if chosen is None:
        cause = f'unknown format "{requested}"' if requested else "the suffix names no known format"
        raise InvalidInputError(f"{file_name}: {cause}. Use a suffix or --format from: {', '.join(FORMATS)}.")
    if chosen.library and gzipped:
        raise InvalidInputError(f"{file_name}: {name} is compressed already. Use it without gzip.")
    if chosen.library and find_spec(chosen.library) is None:
        raise MissingExtraError("tables", f"Reading or writing {name}")
    return chosen, gzipped


def has_table_suffix(file_name: str) -> bool:
    suffix = Path(file_name.lower().removesuffix(".gz")).suffix[1:]
    return suffix in FORMATS or suffix in ALIASES or suffix in ("json", "xls")
