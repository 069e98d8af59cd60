"""Files of people's answers and grades, read whole."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tactful.errors import InvalidInputError
from tactful_gateway.cli.tables import Row, open_table
from tactful_gateway.cli.tables.columns import comparable
from tactful_gateway.cli.tables.values import as_text
from tactful_gateway.evaluation.manual import CRITERIA

_WORKER = ["worker", "worker_id", "performer", "annotator", "rater", "ASSIGNMENT:worker_id"]
_TASK = ["task", "task_id", "item", "ASSIGNMENT:task_id"]
_ANSWER_NAMES = {
    "task": _TASK,
    "label": ["label", "answer"],
    "gold": ["gold", "golden"],
    "status": ["ASSIGNMENT:status"],
}
_GRADE_NAMES = {
    "style": ["style", "human_sta", "sta"],
    "content": ["content", "human_sim", "sim"],
    "fluency": ["fluency", "human_fl", "fl"],
}
_OPTIONAL_GRADES = {"source_fluency": 1, "acceptability": math.nan}
_GRADES = {
    **dict.fromkeys(["1", "true", "yes", "fluent"], 1.0),
    **dict.fromkeys(["0.5", "partly", "partial"], 0.5),
    **dict.fromkeys(["0", "false", "no"], 0.0),
}


def _spelled_alike(label: Any) -> str:
    """Spreadsheets turn true into TRUE, and pandas turns 1 into 1.0 in a column with gaps."""
    text = as_text(label).strip()
    try:
        return f"{float(text.replace(',', '.')):.15g}"
    except ValueError:
        return text.lower() if text.lower() in ("true", "false") else text


def read_answers(
    path: Path, format: str | None, encoding: str, named: Mapping[str, str | None]
) -> tuple[pd.DataFrame, dict[str, dict[str, Any]], list[str]]:
    """The answers, each task's input columns from Toloka, and any warnings."""
    required = {"worker": _WORKER} | {role: [name] for role, name in named.items() if name}
    optional = {role: names for role, names in _ANSWER_NAMES.items() if role not in required}
    with open_table(path, required, optional, format=format, encoding=encoding) as table:
        rows, roles, columns = list(table), table.roles, table.columns

    def starting(prefix: str) -> list[str]:
        return [column for column in columns if comparable(column).startswith(prefix)]

    shown, labels = starting("input:"), [roles["label"]] if "label" in roles else starting("output:")
    if len(labels) != 1 or not ("task" in roles or shown):
        role = "task" if len(labels) == 1 else "label"
        raise InvalidInputError(
            f'{path}: there is no single "{role}" column. Name yours with --{role}-column.'
        )
    gold = roles.get("gold") or next((c for c in starting("golden:") if c[7:] == labels[0][7:]), "")
    answers, inputs, numbers = [], {}, dict[tuple[str, ...], str]()
    for row in rows:
        label = _spelled_alike(row.cells.get(labels[0]))
        if not label or row.fields.get("status", "").strip().upper() in ("REJECTED", "SKIPPED", "EXPIRED"):
            continue
        cells = {column: as_text(row.cells.get(column)) for column in shown}
        task = (
            row.fields["task"]
            if "task" in roles
            else numbers.setdefault((*cells.values(),), str(len(numbers)))
        )
        if not task.strip() or not row.fields["worker"].strip():
            raise InvalidInputError(f"{path}, line {row.line}: an answer needs its task and its worker")
        inputs[task.strip()] = cells
        answers.append(
            (task.strip(), row.fields["worker"].strip(), label, _spelled_alike(row.cells.get(gold)))
        )
    if not answers:
        raise InvalidInputError(f"{path} holds no answers")
    skipped = len(rows) - len(answers)
    warnings = [f"{skipped:,} rows are left out: they have no label, or were rejected."] if skipped else []
    return pd.DataFrame(answers, columns=["task", "worker", "label", "gold"], dtype=object), inputs, warnings


def read_grades(paths: Sequence[Path], format: str | None, encoding: str) -> tuple[pd.DataFrame, list[str]]:
    if len(paths) not in (1, 3, 4):
        raise InvalidInputError(
            "give one file, or one each for style, content, fluency and the sources' fluency"
        )
    if len(paths) == 1:
        grades, needed = _of_one_file(paths[0], format, encoding), CRITERIA
    else:
        needed = [*CRITERIA, "source_fluency"][: len(paths)]
        columns = {name: _by_task(path, format, encoding) for name, path in zip(needed, paths, strict=False)}
        grades = pd.DataFrame(columns).rename_axis("item").reset_index().assign(system="output")
    grades = grades.assign(**{name: value for name, value in _OPTIONAL_GRADES.items() if name not in grades})
    if (whole := grades.dropna(subset=[*CRITERIA, "source_fluency"])).empty:
        raise InvalidInputError(f"{paths[0]}: no item has a grade for each of {', '.join(needed)}")
    missing = len(grades) - len(whole)
    return whole.copy(), [
        f"{missing:,} of {len(grades):,} rows are left out: they lack a grade."
    ] if missing else []


def _of_one_file(path: Path, format: str | None, encoding: str) -> pd.DataFrame:
    optional = {name: [name] for name in ("system", "source", "output", *_OPTIONAL_GRADES)}
    optional |= {"item": [*_TASK, "id"], "rater": _WORKER}
    with open_table(path, _GRADE_NAMES, optional, format=format, encoding=encoding) as table:
        rows, roles = list(table), table.roles
    keys = (
        ["item"]
        if "item" in roles
        else [role for role in ("source", "output") if {role, "rater"} <= roles.keys()]
    )
    if "rater" in roles and not keys:
        raise InvalidInputError(f'{path}: with raters, a column "item" must say which rows are of one sample')
    graded = [role for role in (*CRITERIA, *_OPTIONAL_GRADES) if role in roles]
    return pd.DataFrame(
        [
            (
                row.fields.get("system", "").strip() or "output",
                " -> ".join(row.fields[key].strip() for key in keys) or str(number),
                *(_grade(path, row, role) for role in graded),
            )
            for number, row in enumerate(rows, start=1)
        ],
        columns=["system", "item", *graded],
    )


def _by_task(path: Path, format: str | None, encoding: str) -> pd.Series:
    with open_table(path, {"task": _TASK, "label": ["label"]}, format=format, encoding=encoding) as table:
        rows = list(table)
    grades = pd.Series(
        [_grade(path, row, "label") for row in rows], [row.fields["task"] for row in rows], float
    )
    if grades.index.has_duplicates:
        raise InvalidInputError(
            f"{path}: a task has several labels. Aggregate them with `tactful evaluate crowd`."
        )
    return grades


def _grade(path: Path, row: Row, role: str) -> float:
    text = _spelled_alike(row.fields[role]).lower()
    if text and text not in _GRADES:
        raise InvalidInputError(f'{path}, line {row.line}: "{role}" must be one of {", ".join(_GRADES)}')
    return _GRADES.get(text, math.nan)
