"""Runs a command inside the test's own process, which spares each one a second or two of imports."""

import json
from typing import NamedTuple

from typer.testing import CliRunner

from tactful import TactfulError
from tactful_gateway.cli.app import app


class Outcome(NamedTuple):
    stdout: str
    error: TactfulError | None


def run(*arguments, input=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=input)
    if result.exception and not isinstance(result.exception, TactfulError):
        raise AssertionError(result.output) from result.exception
    return Outcome(result.stdout, result.exception)


def lines(*arguments, input=None):
    outcome = run(*arguments, input=input)
    assert not outcome.error
    return list(map(json.loads, outcome.stdout.splitlines()))


def evaluated(*arguments):
    outcome = run("evaluate", *arguments, "--json", "-")
    assert not outcome.error
    return json.loads(outcome.stdout)


def saved(folder, name, *rows):
    (path := folder / name).write_text("".join(f"{row}\n" for row in rows), encoding="utf-8")
    return path
