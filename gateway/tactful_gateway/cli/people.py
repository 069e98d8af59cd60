"""`tactful evaluate crowd` and `tactful evaluate manual`, which need no model."""

import contextlib
from pathlib import Path
from typing import Annotated, Literal

import typer

from tactful_gateway.cli import evaluate
from tactful_gateway.cli.commands import Column, Format
from tactful_gateway.cli.metrics import File
from tactful_gateway.cli.options import Encoding, Overwrite
from tactful_gateway.cli.reports.writing import Json, Report, Resamples, Seed, reporting
from tactful_gateway.cli.tables import open_output

_ITEM_COLUMNS = {"label": str, "confidence": float, "answers": int, "needs_expert": bool}


@evaluate.app.command()
def crowd(
    file: File,
    method: Literal["dawid-skene", "majority"] = "dawid-skene",
    min_accuracy: Annotated[
        float | None, typer.Option(min=0, max=1, help="Drop workers under this on control tasks.")
    ] = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="Under it, ask an expert.")] = 0.9,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="For each task's label.")] = None,
    task_column: Column = None, worker_column: Column = None, label_column: Column = None,
    gold_column: Column = None, report: Report = None, json_file: Json = None,
    format: Format = None, encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False,
) -> None:  # fmt: skip
    """Aggregates raw answers, in `task`, `worker`, `label` and `gold`, or as Toloka exports them."""
    from tactful_gateway.cli.answer_files import read_answers
    from tactful_gateway.evaluation.crowd import aggregate

    named = {"task": task_column, "worker": worker_column, "label": label_column, "gold": gold_column}
    with contextlib.ExitStack() as stack:
        show = stack.enter_context(reporting(report, json_file, overwrite))
        answers, inputs, warnings = read_answers(file, format, encoding, named)
        columns = ["task", *next(iter(inputs.values()))]
        writer = output and stack.enter_context(
            open_output(output, columns, _ITEM_COLUMNS, overwrite=overwrite)
        )
        findings = aggregate(answers, method, min_accuracy, min_confidence)
        findings.warnings += warnings
        findings.run = {"input": str(file)}
        if writer:
            for item in findings.details["items"]:
                writer.write({"task": item["task"], **inputs[item["task"]]}, item)
        show(findings)


@evaluate.app.command()
def manual(
    files: Annotated[list[Path], typer.Argument(metavar="FILE | STYLE CONTENT FLUENCY [SOURCE_FLUENCY]")],
    style_means: Annotated[
        Literal["civil", "toxic"], typer.Option(help="What a style of 1, or true, says of the output.")
    ] = "civil",
    report: Report = None, json_file: Json = None, resamples: Resamples = 1000, seed: Seed = 0,
    format: Format = None, encoding: Encoding = "utf-8-sig", overwrite: Overwrite = False,
) -> None:  # fmt: skip
    """Gives manual J, and counts perfect and good samples.

    FILE has `style`, `content` and `fluency`, each 1, 0.5 or 0. Or give what `evaluate crowd` wrote for each.
    """
    from tactful_gateway.cli.answer_files import read_grades
    from tactful_gateway.evaluation.manual import manual_scores

    with reporting(report, json_file, overwrite) as show:
        grades, warnings = read_grades(files, format, encoding)
        if style_means == "toxic":
            grades["style"] = 1 - grades["style"]
        findings = manual_scores(grades, resamples, seed)
        findings.warnings += warnings
        findings.run = {"input": ", ".join(map(str, files)), "style_means": style_means}
        show(findings)
