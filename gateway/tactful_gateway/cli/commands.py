"""The commands that take texts or a file and give one result for each."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tactful import AsyncClient, results
from tactful.errors import InvalidInputError
from tactful_gateway.cli import jobs
from tactful_gateway.cli.datasets import OUTPUT_NAMES, SOURCE_NAMES, TEXT_NAMES
from tactful_gateway.cli.options import ConfigFile, DeviceFlag, Encoding, Overwrite, PrecisionFlag, Server
from tactful_gateway.cli.submission import SubmissionFlag, as_submission
from tactful_gateway.cli.tables import has_table_suffix
from tactful_gateway.rewriting.rewriter import services_for
from tactful_services.runtime.config import Config, load_config

Inputs = Annotated[
    list[str] | None,
    typer.Argument(metavar="FILE | TEXT...", help='One file, "-" for standard input, or texts.'),
]
Texts = Annotated[
    list[str] | None, typer.Option("--text", help="A text, even if it looks like a file's name.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Default: JSON lines on standard output.")
]
Format = Annotated[str | None, typer.Option("--format", help="The input's format. Default: by its suffix.")]
Column = Annotated[str | None, typer.Option(help="The column to read.")]
PolicyFlag = Annotated[str, typer.Option(help="A policy's name in the config.")]
Method = Annotated[str, typer.Option(help="For rewrite: a method, or several joined by commas.")]
Alternatives = Annotated[int, typer.Option(min=0, max=3, help="For moderate: more checked rewrites.")]

_TEXT = {"text": TEXT_NAMES}
_TASKS = {
    "toxicity": jobs.Task(_TEXT, ["toxicity"], results.Verdict, AsyncClient.toxicity),
    "moderate": jobs.Task(
        _TEXT, ["toxicity", "detox", "embedding", "fluency"], results.Moderation, AsyncClient.moderate
    ),
    "rewrite": jobs.Task(_TEXT, ["detox"], results.Rewriting, AsyncClient.rewrite),
    "embed": jobs.Task(_TEXT, ["embedding"], results.Embedding, AsyncClient.embed),
    "detect": jobs.Task(_TEXT, ["detector"], results.Detection, AsyncClient.detect),
}
_COMMANDS_WITH = {"policy": ["toxicity", "moderate"], "method": ["rewrite"], "alternatives": ["moderate"]}
HELP = {
    "toxicity": "Gives a verdict, scores and spans.",
    "moderate": "Gives a verdict and, for toxic text, a checked civil rewrite.",
    "rewrite": "Gives the rewriter's own output, unchecked.",
    "embed": "Gives sentence vectors.",
    "detect": "Says whether a person or a machine wrote each text.",
}


def _file_or_texts(arguments: Sequence[str] | None, texts: Sequence[str] | None) -> Path | list[str]:
    arguments = arguments or []
    # A mistyped file name must be an error, not a text that comes back "clean".
    files = [argument for argument in arguments if _names_a_file(argument)]
    if files and (len(arguments) > 1 or texts):
        raise InvalidInputError(
            "give one file, or texts; put --text before a text that looks like a file's name"
        )
    if not arguments and not texts:
        raise InvalidInputError('give a file, "-" for standard input, or texts')
    return Path(files[0]) if files else [*arguments, *(texts or [])]


def _names_a_file(argument: str) -> bool:
    one_word = len(argument.split()) == 1
    return (
        argument == "-"
        or has_table_suffix(argument)
        or os.path.isfile(argument)  # noqa: PTH113 - Path raises on a long text
        or (one_word and argument.startswith(("/", "./", "../")))
    )


def settings_for(
    server: str | None, config: Path | None, device: str | None, precision: str | None
) -> Config:
    if server and (device or precision):
        raise InvalidInputError("--device and --precision are the server's to choose; drop them or --server")
    return load_config(config, device=device, precision=precision)


def on_texts(
    context: typer.Context, inputs: Inputs = None, text: Texts = None, output: Output = None,
    column: Column = None, policy: PolicyFlag = "", method: Method = "", alternatives: Alternatives = 0,
    submission: SubmissionFlag = None,
    format: Format = None, encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False,
    server: Server = None, device: DeviceFlag = None, precision: PrecisionFlag = None,
    config: ConfigFile = None,
) -> None:  # fmt: skip
    task = _TASKS[context.info_name or ""]
    if column:
        task = replace(task, columns={"text": [column]})
    for flag, value in {"policy": policy, "method": method, "alternatives": alternatives}.items():
        if value:
            if context.info_name not in _COMMANDS_WITH[flag]:
                raise InvalidInputError(f"--{flag} is for {' and '.join(_COMMANDS_WITH[flag])} only")
            task = replace(task, call=partial(task.call, **{flag: value}))
    given = _file_or_texts(inputs, text)
    source = given if isinstance(given, Path) else [{"text": item} for item in given]
    if submission:
        if context.info_name != "detect" or not isinstance(given, Path):
            raise InvalidInputError("--submission is for detect only, on a file with the columns Id and Text")
        task = as_submission(task, submission)
    settings = settings_for(server, config, device, precision)
    if method and not server:
        task = replace(task, services=services_for(method, settings.methods))
    chosen = settings.policies.get(policy or "default")
    if context.info_name in _COMMANDS_WITH["policy"] and chosen and chosen.machine_text != "ignore":
        task = replace(task, services=[*task.services, "detector"])
    jobs.run(task, jobs.Files(source, output, format, encoding, overwrite), server, settings)


def score(
    inputs: Annotated[list[str], typer.Argument(metavar="FILE | SOURCE OUTPUT", show_default=False)],
    output: Output = None, source_column: Column = None, output_column: Column = None,
    format: Format = None, encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False,
    server: Server = None, device: DeviceFlag = None, precision: PrecisionFlag = None,
    config: ConfigFile = None,
) -> None:  # fmt: skip
    """Gives STA, SIM, FL and J for each pair of `source` and `output`, and their means on standard error."""
    if len(inputs) > 2:
        raise InvalidInputError("give one file, or a source text and an output text")
    columns = {
        "source": [source_column] if source_column else SOURCE_NAMES,
        "output": [output_column] if output_column else OUTPUT_NAMES,
    }
    totals: Counter[str] = Counter()
    task = jobs.Task(
        columns,
        ["toxicity", "embedding", "fluency"],
        results.Scores,
        AsyncClient.score,
        lambda scores: totals.update(results.as_plain(scores), pairs=1),
    )
    source = Path(inputs[0]) if len(inputs) == 1 else [dict(zip(columns, inputs, strict=True))]
    jobs.run(
        task,
        jobs.Files(source, output, format, encoding, overwrite),
        server,
        settings_for(server, config, device, precision),
    )
    if pairs := totals.pop("pairs", 0):
        means = "  ".join(f"{name.upper()} {total / pairs:.4f}" for name, total in totals.items())
        print(f"Means of {pairs:,} pairs: {means}", file=sys.stderr)
