"""The commands that take texts or a file and give one result for each."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from tactful import AsyncClient, results
from tactful.errors import InvalidInputError
from tactful_gateway.cli import jobs
from tactful_gateway.cli.datasets import OUTPUT_NAMES, REFERENCE_NAMES, SOURCE_NAMES, TEXT_NAMES
from tactful_gateway.cli.inputs import Input, Shard, check_published_names
from tactful_gateway.cli.options import ConfigFile, DeviceFlag, Encoding, Overwrite, PrecisionFlag, Server
from tactful_gateway.cli.submission import SubmissionFlag, as_submission
from tactful_gateway.cli.tables import has_table_suffix
from tactful_gateway.rewriting.rewriter import services_for
from tactful_gateway.scoring.scorer import SCORERS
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
ShardFlag = Annotated[str | None, typer.Option(metavar="I/N", help="Do only part I of N, counting from 0.")]
Restart = Annotated[bool, typer.Option("--restart", help="Discard an unfinished job's results.")]
Record = Annotated[
    Path | None, typer.Option(help="For the run's models and options. Default: OUTPUT.run.json.")
]

_TEXT = {"text": [*TEXT_NAMES, "toxic"]}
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
    server: str | None, config: Path | None, device: str | None, precision: str | None, **sections: Any
) -> Config:
    if server and (device or precision):
        raise InvalidInputError("--device and --precision are the server's to choose; drop them or --server")
    return load_config(config, device=device, precision=precision, **sections)


def _report(bad_rows: int) -> None:
    if bad_rows:
        rows = "1 row has" if bad_rows == 1 else f"{bad_rows:,} rows have"
        raise InvalidInputError(f"{rows} an error in place of a result; the others are done")


def on_texts(
    context: typer.Context, inputs: Inputs = None, text: Texts = None, output: Output = None,
    column: Column = None, policy: PolicyFlag = "", method: Method = "", alternatives: Alternatives = 0,
    submission: SubmissionFlag = None,
    format: Format = None, encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False,
    shard: ShardFlag = None, restart: Restart = False, record: Record = None,
    server: Server = None, device: DeviceFlag = None, precision: PrecisionFlag = None,
    config: ConfigFile = None,
) -> None:  # fmt: skip
    command = context.info_name or ""
    task = _TASKS[command]
    task = replace(task, columns={"text": [column]}) if column else replace(task, check=check_published_names)
    flags = {"policy": policy, "method": method, "alternatives": alternatives}
    for flag, value in flags.items():
        if value:
            if command not in _COMMANDS_WITH[flag]:
                raise InvalidInputError(f"--{flag} is for {' and '.join(_COMMANDS_WITH[flag])} only")
            task = replace(task, call=partial(task.call, **{flag: value}))
    given = _file_or_texts(inputs, text)
    source = given if isinstance(given, Path) else [{"text": item} for item in given]
    if submission:
        if command != "detect" or not isinstance(given, Path):
            raise InvalidInputError("--submission is for detect only, on a file with the columns Id and Text")
        task = as_submission(task, submission)
    settings = settings_for(server, config, device, precision)
    if method:  # Only a server knows what its own methods need.
        task = replace(
            task, services=["detox", *SCORERS] if server else services_for(method, settings.methods)
        )
    chosen = settings.policies.get(policy or "default")
    if command in _COMMANDS_WITH["policy"] and chosen and chosen.machine_text != "ignore":
        task = replace(task, services=[*task.services, "detector"])
    options = {"command": command, **flags, "submission": submission}
    task = replace(task, options={name: value for name, value in options.items() if value})
    rows = Input(source, format, encoding, shard=Shard.parse(shard))
    _report(jobs.run(task, rows, jobs.Destination(output, overwrite, restart, record), server, settings))


def score(
    inputs: Annotated[list[str], typer.Argument(metavar="FILE [OUTPUTS] | SOURCE OUTPUT")],
    output: Output = None, source_column: Column = None, output_column: Column = None,
    reference_column: Column = None,
    raw: Annotated[bool, typer.Option("--raw", help="Also give the scores before calibration.")] = False,
    format: Format = None, encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False,
    shard: ShardFlag = None, restart: Restart = False, record: Record = None,
    server: Server = None, device: DeviceFlag = None, precision: PrecisionFlag = None,
    config: ConfigFile = None,
) -> None:  # fmt: skip
    """Gives STA, SIM, FL, J and quality for each `source` and `output`, and their means on standard error.

    A second file holds a system's outputs, one for each row of the first.
    """
    files = [Path(item) for item in inputs if len(inputs) == 1 or _names_a_file(item)]
    if len(inputs) > 2 or len(files) not in (0, len(inputs)):
        raise InvalidInputError("give one file, a file and its outputs, or a source text and an output text")
    columns = {
        "source": [source_column] if source_column else [*SOURCE_NAMES, "text"],
        "output": [output_column] if output_column else [*OUTPUT_NAMES, *REFERENCE_NAMES],
    }
    if reference_column:
        columns["reference"] = [reference_column]
    totals: Counter[str] = Counter()
    left_out = [] if raw else [name for name in results.Scores.__slots__ if name.startswith("raw_")]
    task = jobs.Task(
        columns,
        SCORERS,
        results.Scores,
        partial(AsyncClient.score, raw=raw),
        lambda scores: totals.update(
            {name: scores[name] for name in scores if name not in left_out}, pairs=1
        ),
        optional_columns={} if reference_column else {"reference": REFERENCE_NAMES},
        left_out=left_out,
        options={"command": "score", "raw": raw},
        check=check_published_names,
    )
    if reference_column and not files:
        raise InvalidInputError("--reference-column is for a file")
    rows = Input(
        files[0] if files else [dict(zip(columns, inputs, strict=True))],
        format,
        encoding,
        files[1] if len(files) > 1 else None,
        output_column,
        Shard.parse(shard),
    )
    settings = settings_for(server, config, device, precision)
    bad_rows = jobs.run(task, rows, jobs.Destination(output, overwrite, restart, record), server, settings)
    if pairs := totals.pop("pairs", 0):
        means = "  ".join(f"{name.upper()} {total / pairs:.4f}" for name, total in totals.items())
        print(f"Means of {pairs:,} pairs: {means}", file=sys.stderr)
    _report(bad_rows)
