"""Findings as one HTML file that loads nothing and runs nothing."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from jinja2 import Environment, PackageLoader

from tactful_gateway.cli.provenance import model_lines
from tactful_gateway.cli.reports.cells import cell, heading
from tactful_gateway.cli.reports.plots import as_data_url
from tactful_gateway.evaluation.findings import Findings

# A space goes with the word after it, or spaces alone would match and chop up a replaced phrase.
_UNIT = re.compile(r"\s*(?:\w+|\S)|\s+")


def as_html(findings: Findings, content: dict[str, Any]) -> str:
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)
    environment.filters.update(cell=cell, heading=heading)
    return environment.get_template("page.html").render(
        content=content,
        tables=findings.tables,
        details=findings.details,
        plots=[(plot.title, as_data_url(plot)) for plot in findings.plots],
        models=model_lines(findings.run) if "models" in findings.run else {},
        diff=diff,
    )


def diff(source: str, output: str) -> Iterator[tuple[str, str]]:
    """Stretches of text, each with its tag."""
    before: Sequence[str] = _UNIT.findall(source)
    after: Sequence[str] = _UNIT.findall(output)
    for operation, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if end > start:
            yield "span" if operation == "equal" else "del", "".join(before[start:end])
        if operation in ("replace", "insert"):
            yield "ins", "".join(after[new_start:new_end])
