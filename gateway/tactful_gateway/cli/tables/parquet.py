"""Parquet."""

import io
import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tactful_gateway.cli.tables.columns import WantedColumns, refuse_doubled
from tactful_gateway.cli.tables.source import Contents, Record, Source
from tactful_gateway.cli.tables.target import Target, WriteRow
from tactful_gateway.cli.tables.values import as_text, encode_text

# Small, because a row may hold an embedding as Python floats.
BATCH_ROWS = 2048


def read(source: Source, wanted: WantedColumns) -> Contents:
    import pyarrow as pa
    import pyarrow.parquet as pq

    problem = "this is not readable Parquet. Export it again, or name its real format with --format."
    try:
        file = pq.ParquetFile(source.seekable_stream(), buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OSError):
        raise source.error(problem) from None
    refuse_doubled(source, file.schema_arrow.names)

    def records() -> Iterator[Record]:
        rows = (row for batch in file.iter_batches(BATCH_ROWS) for row in batch.to_pylist())
        try:
            yield from enumerate(rows, 1)
        except (pa.ArrowException, OSError, ValueError):
            raise source.error(problem) from None

    return Contents(file.schema_arrow.names, records(), last_line=file.metadata.num_rows)


@contextmanager
def write(target: Target) -> Iterator[WriteRow]:
    """The schema comes first in Parquet but is known only after the last row, so batches wait on disk."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    declared = {str: pa.string(), float: pa.float64(), bool: pa.bool_(), int: pa.int64()}
    types = [pa.null()] * len(target.input_columns)
    types += [declared.get(kind, pa.null()) for kind in target.result_columns.values()]
    rows: list[list[Any]] = []

    with tempfile.TemporaryFile() as waiting:

        def set_batch_aside() -> None:
            columns = list(zip(*rows, strict=True))
            types[:] = map(_widened_type, types, columns)
            pickle.dump(columns, waiting)
            rows.clear()

        def write_row(row: dict[str, Any]) -> None:
            rows.append(target.values(row))
            if len(rows) == BATCH_ROWS:
                set_batch_aside()

        yield write_row
        if rows:
            set_batch_aside()
        schema = pa.schema(zip(target.columns, map(_storable_type, types), strict=True))
        end = waiting.tell()
        waiting.seek(0)
        with pq.ParquetWriter(target.stream, schema) as writer:
            while waiting.tell() < end:
                arrays = list(map(_array, schema.types, pickle.load(waiting)))
                writer.write_batch(pa.record_batch(arrays, schema=schema))


def _widened_type(so_far: Any, values: tuple[Any, ...]) -> Any:
    """The type that holds these values too. Text holds any mixture."""
    import pyarrow as pa

    if so_far == pa.string():
        return so_far
    try:
        schemas = [pa.schema({"column": kind}) for kind in (so_far, pa.array(values).type)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except (pa.ArrowException, OverflowError, UnicodeError):
        return pa.string()


def _storable_type(kind: Any) -> Any:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        pq.ParquetWriter(io.BytesIO(), pa.schema({"column": kind})).close()
    except pa.ArrowException:  # such as a struct with no fields
        return pa.string()
    return kind


def _array(kind: Any, values: tuple[Any, ...]) -> Any:
    import pyarrow as pa

    if kind == pa.string():
        return pa.array([None if value is None else encode_text(as_text(value)) for value in values], kind)
    return pa.array(values, kind)
