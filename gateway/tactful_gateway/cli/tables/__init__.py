"""The one place where the command line reads and writes users' files. docs/files.md gives the rules."""

from tactful_gateway.cli.tables.formats import has_table_suffix
from tactful_gateway.cli.tables.reading import Row, Table, open_table
from tactful_gateway.cli.tables.writing import Writer, open_output

__all__ = ["Row", "Table", "Writer", "has_table_suffix", "open_output", "open_table"]
