"""Sends findings where the flags say."""

import contextlib
import json
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from tactful.errors import InvalidInputError
from tactful_gateway.cli.tables.values import encode_text
from tactful_gateway.cli.tables.writing import atomic_file, refuse_existing
from tactful_gateway.evaluation.findings import Findings, plain

Report = Annotated[Path | None, typer.Option(help="An HTML file to write.")]
Json = Annotated[
    Path | None, typer.Option("--json", help='A JSON file to write, or "-" in place of the tables.')
]
Resamples = Annotated[int, typer.Option(min=20, help="For the bootstrap.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1)]


@contextlib.contextmanager
def reporting(
    report: Path | None, json_file: Path | None, overwrite: bool
) -> Iterator[Callable[[Findings], None]]:
    """The files are opened first, so that a bad name is refused before the work and not after it."""
    from tactful_gateway.cli.reports.terminal import as_text

    if report and json_file and report.resolve() == json_file.resolve():
        raise InvalidInputError("--report and --json name the same file")
    is_piped = json_file == Path("-")
    with contextlib.ExitStack() as stack:
        files = {}
        for kind, path in {"html": report, "json": None if is_piped else json_file}.items():
            if path:
                refuse_existing(path, overwrite)
                files[kind] = stack.enter_context(atomic_file(path, overwrite))

        def show(findings: Findings) -> None:
            findings.run = {"version": version("tactful"), **findings.run}
            parts = {
                name: getattr(findings, name) for name in ("title", "summary", "warnings", "notes", "run")
            }
            content = plain(parts | findings.tables | findings.details | {"examples": findings.examples})
            as_json = json.dumps(content, ensure_ascii=False, indent=2)
            print(as_json if is_piped else as_text(content, list(findings.tables)))
            if "json" in files:
                files["json"].write(encode_text(as_json + "\n"))
            if "html" in files:
                from tactful_gateway.cli.reports.page import as_html

                files["html"].write(encode_text(as_html(findings, content)))

        yield show
