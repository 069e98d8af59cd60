"""Findings as plain tables."""

from typing import Any

import regex
from tabulate import tabulate

from tactful_gateway.cli.reports.cells import cell, heading

# Names come from users' files, and must not steer the terminal.
_CONTROL = regex.compile(r"(?!\n)\p{Cc}")


def as_text(content: dict[str, Any], tables: list[str]) -> str:
    summary = [(heading(name), cell(value)) for name, value in content["summary"].items()]
    parts = [content["title"], tabulate(summary, tablefmt="plain", disable_numparse=True)]
    for name in tables:
        rows = [{column: cell(value) for column, value in row.items()} for row in content[name]]
        parts.append(f"{heading(name)}\n{tabulate(rows, 'keys', disable_numparse=True)}")
    parts.append("\n".join([*(f"Warning: {line}" for line in content["warnings"]), *content["notes"]]))
    return _CONTROL.sub("?", "\n\n".join(parts))
